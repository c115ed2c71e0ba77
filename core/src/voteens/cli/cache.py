"""`voteens cache`."""

from pathlib import Path
from typing import Annotated

import typer

from voteens.base.errors import VoteensError
from voteens.cli.terminal import say
from voteens.work.cache import Cache, default_folder


def cache(
    folder: Annotated[
        Path | None,
        typer.Option("--cache", metavar="DIR", help="The cache folder. Default: $VOTEENS_CACHE, or your user cache."),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Remove all that voteens keeps there.")] = False,
) -> None:
    """Show the size of the cache of trained members, or clear it."""
    from rich.filesize import decimal

    store = Cache(folder or default_folder())
    if store.folder.exists() and not store.folder.is_dir():
        raise VoteensError(f"{store.folder}: this is a file. The cache is a folder.")
    count = store.entry_count()
    contents = f"{count} {'entry' if count == 1 else 'entries'}, {decimal(store.size())}"
    if clear:
        store.clear()
    say(f"{store.folder}: {'removed ' if clear else ''}{contents}")
