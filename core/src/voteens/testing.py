"""Conformance checks for each kind of plugin. No experiment needs them, so they are installed apart from core."""

from importlib.util import find_spec

if not find_spec("voteens_testing"):
    raise ImportError("voteens.testing is missing. In the voteens source folder: pip install './testing[testing]'")

from voteens_testing import *  # noqa: F403
from voteens_testing import __all__ as __all__
