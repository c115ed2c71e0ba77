"""Train many sequence taggers, learn how far to trust each on each class, and vote.

`__all__` is the public API. Every submodule but `voteens.testing` is private.
"""

from voteens.api import combine, learn_vote, load, open_run, run
from voteens.arrays import Floats, Ints, State
from voteens.corpus import Corpus, Entity, Sentence
from voteens.errors import Notice, VoteensError
from voteens.estimators import EstimatorClassifier
from voteens.features.table import Features
from voteens.files import InputFile
from voteens.genes import Breeder, pareto_front
from voteens.hookspecs import hookimpl
from voteens.interfaces.classifier import Batch, Classifier, OutsideClassifier, Prediction, Tagger
from voteens.interfaces.encoding import Ballots, Encoding, VoteRule, VoteSpace
from voteens.interfaces.feature_set import FeatureSet, TokenFeature, WordFeature
from voteens.interfaces.format import Format, ReadOptions, Source
from voteens.interfaces.language import Language
from voteens.interfaces.optimizer import Optimizer, Problem, Search
from voteens.interfaces.report import Report
from voteens.labels import LabelSet, Scheme, Task
from voteens.linear import Decoder, LinearTagger
from voteens.models.model import Model
from voteens.reading import read_corpus
from voteens.results import Results, Run, System
from voteens.scoring import Score
from voteens.spans import Spans
from voteens.text import Text

__all__ = [
    "Ballots",
    "Batch",
    "Breeder",
    "Classifier",
    "Corpus",
    "Decoder",
    "Encoding",
    "Entity",
    "EstimatorClassifier",
    "FeatureSet",
    "Features",
    "Floats",
    "Format",
    "InputFile",
    "Ints",
    "LabelSet",
    "Language",
    "LinearTagger",
    "Model",
    "Notice",
    "Optimizer",
    "OutsideClassifier",
    "Prediction",
    "Problem",
    "ReadOptions",
    "Report",
    "Results",
    "Run",
    "Scheme",
    "Score",
    "Search",
    "Sentence",
    "Source",
    "Spans",
    "State",
    "System",
    "Tagger",
    "Task",
    "Text",
    "TokenFeature",
    "VoteRule",
    "VoteSpace",
    "VoteensError",
    "WordFeature",
    "combine",
    "hookimpl",
    "learn_vote",
    "load",
    "open_run",
    "pareto_front",
    "read_corpus",
    "run",
]
