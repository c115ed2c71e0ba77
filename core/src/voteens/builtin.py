"""What core ships, offered through the same hooks as any other plugin."""

from voteens.features.ngrams import Ngrams
from voteens.features.paper import PaperFeatures
from voteens.features.recognized import Recognized
from voteens.features.shape import Shape
from voteens.formats.conll import Conll
from voteens.formats.jsonl import Jsonl
from voteens.formats.plain_text import LinesFormat, RawTextFormat, TokensFormat
from voteens.formats.spans import SpansFormat
from voteens.interfaces.hooks import hookimpl
from voteens.voting.baselines import ClassWeighted, F1Weighted, Greedy, Majority, SpanMajority, Union
from voteens.voting.encodings import BinaryVote, RealVote, SpanVote, SparseVote

VOTEENS_INTERFACE = 1


@hookimpl
def voteens_feature_sets() -> dict[str, type]:
    return {
        "paper": PaperFeatures,
        "ngrams": Ngrams,
        "shape": Shape,
        "recognizers": Recognized,
    }


@hookimpl
def voteens_combiners() -> dict[str, type]:
    return {
        "majority": Majority,
        "f1-weighted": F1Weighted,
        "class-weighted": ClassWeighted,
        "greedy": Greedy,
        "span-majority": SpanMajority,
        "union": Union,
    }


@hookimpl
def voteens_encodings() -> dict[str, type]:
    return {"binary": BinaryVote, "real": RealVote, "sparse": SparseVote, "span": SpanVote}


@hookimpl
def voteens_formats() -> dict[str, type]:
    return {
        "conll": Conll,
        "jsonl": Jsonl,
        "lines": LinesFormat,
        "spans": SpansFormat,
        "text": RawTextFormat,
        "tokens": TokensFormat,
    }
