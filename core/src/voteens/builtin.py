"""What core ships, offered through the same hooks as any other plugin."""

from voteens.features.columns import Columns
from voteens.features.gazetteer import Gazetteer
from voteens.features.ngrams import Ngrams
from voteens.features.paper import PaperFeatures
from voteens.features.shape import Shape
from voteens.hookspecs import hookimpl

VOTEENS_INTERFACE = 1


@hookimpl
def voteens_feature_sets() -> dict[str, type]:
    return {"paper": PaperFeatures, "ngrams": Ngrams, "shape": Shape, "gazetteer": Gazetteer, "columns": Columns}
