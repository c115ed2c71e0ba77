"""Train many sequence taggers, learn how far to trust each on each class, and vote.

`__all__` is the public API. Every submodule but `voteens.testing` is private.
"""

import voteens.base.startup  # noqa: F401
from voteens.api import combine, learn_vote, load, open_run, recipe, rehearse, run, write_corpus
from voteens.base.arrays import Bools, Floats, Ints, State, offsets_of, ranges
from voteens.base.compiling import compiled
from voteens.base.errors import MissingTextError, Notice, VoteensError
from voteens.base.files import InputFile, write_output
from voteens.base.permissions import make_folder
from voteens.corpus.conventions import TokenConventions
from voteens.corpus.copies import without_copies
from voteens.corpus.corpus import Corpus
from voteens.corpus.documents import Document, Mention
from voteens.corpus.labels import LabelSet, Scheme, Task
from voteens.corpus.letters import Letters
from voteens.corpus.nesting import Nesting
from voteens.corpus.raw_text import RawText
from voteens.corpus.scoring import Score
from voteens.corpus.sentences import Entity, Sentence
from voteens.corpus.spans import Spans
from voteens.corpus.splitter import LineSplitter
from voteens.corpus.text import Text
from voteens.corpus.token_pattern import token_pattern
from voteens.corpus.type_map import TypeMap
from voteens.corpus.words import find_strings, whole_words
from voteens.features.window import check_window
from voteens.formats.reading import read_corpus, read_documents
from voteens.formats.table import Table
from voteens.interfaces.ballots import Ballots, VoteRule
from voteens.interfaces.classifier import Batch, Classifier, OutsideClassifier, Prediction, Tagger
from voteens.interfaces.combiner import Combiner
from voteens.interfaces.command import Command, Console
from voteens.interfaces.encoding import Encoding, VoteSpace
from voteens.interfaces.executor import Dispatch, Executor
from voteens.interfaces.feature_set import FeatureSet, TokenFeature, WordFeature
from voteens.interfaces.features import Features
from voteens.interfaces.feeder import Feeder
from voteens.interfaces.format import DocumentFormat, Format
from voteens.interfaces.hooks import hookimpl
from voteens.interfaces.language import Language
from voteens.interfaces.optimizer import Optimizer, Problem, Search
from voteens.interfaces.recipe import RecipePart, RecipeRequest
from voteens.interfaces.recognizer import Recognizer
from voteens.interfaces.report import Report
from voteens.interfaces.results import Curve, Doubt, Results, Run, System, Voter
from voteens.interfaces.source import ReadOptions, Source, other_fields
from voteens.interfaces.target import OperatingPoint, Target
from voteens.models.explanation import Decision, Explanation
from voteens.models.model import Model
from voteens.running.comparing import Standings
from voteens.scorer import compare, score
from voteens.toolkit.breeding import Breeder, pareto_front
from voteens.toolkit.estimators import EstimatorClassifier
from voteens.toolkit.linear import Decoder, LinearTagger
from voteens.voting.candidates import Candidates, Overlaps
from voteens.work.executor import Workers, open_workers

__all__ = [
    "Ballots",
    "Batch",
    "Bools",
    "Breeder",
    "Candidates",
    "Classifier",
    "Combiner",
    "Command",
    "Console",
    "Corpus",
    "Curve",
    "Decision",
    "Decoder",
    "Dispatch",
    "Document",
    "DocumentFormat",
    "Doubt",
    "Encoding",
    "Entity",
    "EstimatorClassifier",
    "Executor",
    "Explanation",
    "FeatureSet",
    "Features",
    "Feeder",
    "Floats",
    "Format",
    "InputFile",
    "Ints",
    "LabelSet",
    "Language",
    "Letters",
    "LineSplitter",
    "LinearTagger",
    "Mention",
    "MissingTextError",
    "Model",
    "Nesting",
    "Notice",
    "OperatingPoint",
    "Optimizer",
    "OutsideClassifier",
    "Overlaps",
    "Prediction",
    "Problem",
    "RawText",
    "ReadOptions",
    "RecipePart",
    "RecipeRequest",
    "Recognizer",
    "Report",
    "Results",
    "Run",
    "Scheme",
    "Score",
    "Search",
    "Sentence",
    "Source",
    "Spans",
    "Standings",
    "State",
    "System",
    "Table",
    "Tagger",
    "Target",
    "Task",
    "Text",
    "TokenConventions",
    "TokenFeature",
    "TypeMap",
    "VoteRule",
    "VoteSpace",
    "VoteensError",
    "Voter",
    "WordFeature",
    "Workers",
    "check_window",
    "combine",
    "compare",
    "compiled",
    "find_strings",
    "hookimpl",
    "learn_vote",
    "load",
    "make_folder",
    "offsets_of",
    "open_run",
    "open_workers",
    "other_fields",
    "pareto_front",
    "ranges",
    "read_corpus",
    "read_documents",
    "recipe",
    "rehearse",
    "run",
    "score",
    "token_pattern",
    "whole_words",
    "without_copies",
    "write_corpus",
    "write_output",
]
