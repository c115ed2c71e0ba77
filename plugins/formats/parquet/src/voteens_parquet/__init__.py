"""The Parquet format."""

import voteens
from voteens_parquet.format import Parquet

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_formats() -> dict[str, type]:
    return {"parquet": Parquet}
