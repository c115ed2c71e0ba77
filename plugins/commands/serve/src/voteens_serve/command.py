"""`voteens serve`."""

import os
from importlib.util import find_spec
from pathlib import Path

import attrs

from voteens import Console, Target, VoteensError

_EXTRA = ("defusedxml", "fastapi", "fastapi_offline", "uvicorn")
_MOST_MEGABYTES = 100

_HOST = {"help": "Listen here. Any but a loopback address needs a token in VOTEENS_TOKEN.", "metavar": "ADDRESS"}
_PORT = {"help": "Default: 8000. With 0, any that is free.", "metavar": "N"}
_MAX_BODY = {"help": "Refuse a larger request. Default: 5.", "metavar": "MB"}
_MAX_QUEUE = {"help": "Refuse a request while so many are in hand. Default: 64.", "metavar": "N"}


@attrs.frozen
class Serve:
    """Put a model behind HTTP: an API, a page to try it on, and a backend for Label Studio."""

    model: Path = attrs.field(metadata={"help": "A model.voteens file, or its run folder."})
    host: str = attrs.field(default="127.0.0.1", kw_only=True, metadata=_HOST)
    port: int = attrs.field(default=8000, kw_only=True, metadata=_PORT)
    target: Target = attrs.field(factory=Target, kw_only=True, metadata={"help": "For requests that name none."})
    max_body: float = attrs.field(default=5, kw_only=True, metadata=_MAX_BODY)
    max_queue: int = attrs.field(default=64, kw_only=True, metadata=_MAX_QUEUE)

    def run(self, console: Console) -> None:
        self._check()
        from voteens_serve.app import application
        from voteens_serve.guard import TOKEN_VARIABLE, Rules
        from voteens_serve.listening import bound_socket, serve_until_stopped
        from voteens_serve.service import Service

        with bound_socket(self.host, self.port) as socket:
            token, body_bytes = os.environ.get(TOKEN_VARIABLE, ""), round(self.max_body * 1e6)
            rules = Rules(self.host, socket.getsockname()[0], token, body_bytes, self.max_queue)
            # Nothing listens until the model is warm, so /health cannot be green before that.
            service = Service.of(self.model, self.target)
            if point := service.model.operating_point(**self.target):
                console.tell(str(point))
            serve_until_stopped(application(service, rules, console.warn), socket, console)

    def _check(self) -> None:
        if not all(map(find_spec, _EXTRA)):
            raise VoteensError(
                "serve needs FastAPI, which comes with the `serve` extra. From the voteens source folder: "
                "pip install '.[serve]' (or './plugins/commands/serve[serve]' if you installed the parts)."
            )
        if not 0 <= self.port < 2**16:
            raise VoteensError(f"--port must be from 0 to 65535, not {self.port}.")
        if not 0 < self.max_body <= _MOST_MEGABYTES:
            raise VoteensError(f"--max-body is in megabytes, above 0 and up to {_MOST_MEGABYTES}.")
        if self.max_queue < 1:
            raise VoteensError("--max-queue must be at least 1.")
