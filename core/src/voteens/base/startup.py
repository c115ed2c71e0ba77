"""Until the command has loaded, Ctrl-C ends it with no traceback. A program that imports voteens is left alone."""

import signal
import sys
from pathlib import Path

_AS_MODULE = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == "voteens"
_AS_SCRIPT = bool(sys.argv) and Path(sys.argv[0]).name in ("voteens", "voteens.exe")
_IS_CHANGED = (_AS_MODULE or _AS_SCRIPT) and signal.getsignal(signal.SIGINT) is signal.default_int_handler

if _IS_CHANGED:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def finish_startup() -> None:
    """From now on there may be workers and half-written files, so Ctrl-C must unwind."""
    if _IS_CHANGED:
        signal.signal(signal.SIGINT, signal.default_int_handler)
