"""Find wrong labels, choose what to label next, and distil a slow model into a fast one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import voteens
from voteens_loop.commands import Distil, Review, Suggest

if TYPE_CHECKING:
    from voteens_loop.disputes import Dispute
    from voteens_loop.distilling import distil
    from voteens_loop.findings import Fault, Finding
    from voteens_loop.merging import Merged, merge
    from voteens_loop.reviewing import review
    from voteens_loop.suggesting import Suggestion, suggest
    from voteens_loop.verdict import Distilled

VOTEENS_INTERFACE = 1

__all__ = ["Dispute", "Distilled", "Fault", "Finding", "Merged", "Suggestion", "distil", "merge", "review", "suggest"]

_HOMES = {
    "Dispute": "disputes",
    "Distilled": "verdict",
    "Fault": "findings",
    "Finding": "findings",
    "Merged": "merging",
    "Suggestion": "suggesting",
    "distil": "distilling",
    "merge": "merging",
    "review": "reviewing",
    "suggest": "suggesting",
}


def __getattr__(name: str) -> Any:
    """Every command of voteens imports this module, so the rest waits until it is asked for."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


@voteens.hookimpl
def voteens_commands() -> dict[str, type[voteens.Command]]:
    return {"review": Review, "suggest": Suggest, "distil": Distil}
