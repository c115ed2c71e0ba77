"""The CSV format."""

import voteens
from voteens_csv.format import Spreadsheet

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"csv": Spreadsheet}
