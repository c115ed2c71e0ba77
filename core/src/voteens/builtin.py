"""What core ships, offered through the same hooks as any other plugin."""

from voteens.features.paper import PaperFeatures
from voteens.hookspecs import hookimpl

VOTEENS_INTERFACE = 1


@hookimpl
def voteens_feature_sets() -> dict[str, type]:
    return {"paper": PaperFeatures}
