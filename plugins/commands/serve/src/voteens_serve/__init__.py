"""Put a model behind HTTP."""

import voteens
from voteens_serve.command import Serve

VOTEENS_INTERFACE = 1


@voteens.hookimpl
def voteens_commands() -> dict[str, type[voteens.Command]]:
    return {"serve": Serve}
