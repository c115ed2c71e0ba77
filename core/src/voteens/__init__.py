"""Train many sequence taggers, learn how far to trust each on each class, and vote.

`__all__` is the public API. Every submodule but `voteens.testing` is private.
"""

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
from voteens.interfaces.format import Format
from voteens.interfaces.language import Language
from voteens.interfaces.optimizer import Optimizer, Problem, Search
from voteens.interfaces.report import Report
from voteens.labels import LabelSet, Task
from voteens.linear import Decoder, LinearTagger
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
    "Notice",
    "Optimizer",
    "OutsideClassifier",
    "Prediction",
    "Problem",
    "Report",
    "Results",
    "Run",
    "Score",
    "Search",
    "Sentence",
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
    "hookimpl",
    "pareto_front",
]
