"""Write text again with its entities hidden."""

import voteens
from voteens_redact.command import Redact
from voteens_redact.finding import NoAnswerError, Policy
from voteens_redact.hiding import Style, hide
from voteens_redact.redacting import redact

VOTEENS_INTERFACE = 1

__all__ = ["NoAnswerError", "Policy", "Style", "hide", "redact"]


@voteens.hookimpl
def voteens_commands() -> dict[str, type[voteens.Command]]:
    return {"redact": Redact}
