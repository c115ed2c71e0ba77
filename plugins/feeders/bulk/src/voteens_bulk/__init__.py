"""Tagging in bulk: workers, resuming and progress, and tables of JSON lines."""

import voteens
from voteens_bulk.feeder import Bulk
from voteens_bulk.json_rows import JsonRows

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_feeders() -> dict[str, type[voteens.Feeder]]:
    return {"bulk": Bulk}


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"json-rows": JsonRows}
