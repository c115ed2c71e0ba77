"""How the command starts. A program that imports voteens is left alone.

Until the command has loaded, Ctrl-C ends it with no traceback. The garbage collector passes over what is imported then,
and over everything at exit, since searching it takes much of a short command's time.
"""

import atexit
import gc
import signal
import sys
from pathlib import Path

_AS_MODULE = sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] == "voteens"
_AS_SCRIPT = bool(sys.argv) and Path(sys.argv[0]).name in ("voteens", "voteens.exe")
# A worker is given its parent's `argv`, and never comes to `finish_startup`.
_PAUSES_COLLECTOR = _AS_MODULE or (_AS_SCRIPT and sys.argv[0] in sys.orig_argv)
_IS_CHANGED = (_AS_MODULE or _AS_SCRIPT) and signal.getsignal(signal.SIGINT) is signal.default_int_handler

if _IS_CHANGED:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
if _PAUSES_COLLECTOR:
    gc.disable()


def finish_startup() -> None:
    """From now on there may be workers and half-written files, so Ctrl-C must unwind."""
    if _IS_CHANGED:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if _PAUSES_COLLECTOR:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
