"""The routes."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from pydantic_core import to_json

from voteens import Target
from voteens_serve import bodies, label_studio
from voteens_serve.guard import Guard, Rules
from voteens_serve.refusal import RefusalError
from voteens_serve.service import Record, Service
from voteens_serve.worker import Worker

_PAGE = Path(__file__).with_name("page")
_LABEL_STUDIO = "Label Studio"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": bodies.Refused, "description": "The request is at fault."},
    "5XX": {"model": bodies.Refused, "description": "A member failed or gave no answer, or the queue is full."},
}


def application(service: Service, rules: Rules, log: Callable[[str], None]) -> FastAPI:
    app = FastAPIOffline(
        title="voteens",
        version=service.version,
        description="Finds, hides and explains entities. A server with a token needs `Authorization: Bearer TOKEN`.",
        redoc_url=None,
        responses=_REFUSALS,
        exception_handlers={RequestValidationError: _invalid},
        # FastAPI would hand bodies and errors to any OpenTelemetry exporter that the environment sets up.
        telemetry=dict.fromkeys(("tracing", "metrics", "logs", "auto_configure"), False),
    )
    app.add_middleware(Guard, rules=rules, log=log)
    worker = Worker(service)
    log_once = lru_cache(log)  # Label Studio calls /setup before every prediction.

    @app.post("/tag", response_model=bodies.Documents, tags=["Texts"])
    async def tag(body: bodies.ToTag) -> Response:
        """The entities of each text, as `voteens tag --to spans` gives them."""
        return _reply(documents=await worker.tag(body.texts, body.target, body.min_confidence))

    @app.post("/redact", response_model=bodies.Documents, tags=["Texts"])
    async def redact(body: bodies.ToRedact) -> Response:
        """Each text with its entities hidden, as `voteens redact` gives it. Its `entities` are the placeholders."""
        return _reply(documents=await worker.run(service.redact, body.texts, body.target, body.style, body.types))

    @app.post("/explain", response_model=bodies.Explanations, tags=["Texts"])
    async def explain(body: bodies.ToExplain) -> Response:
        """Each candidate and why it was kept or lost, as `voteens explain --json` gives them."""
        return _reply(documents=await worker.run(service.explain, body.texts, body.target, body.about))

    @app.get("/health", tags=["Server"])
    async def health() -> dict[str, str]:
        """It answers only once the model and its recognizers are loaded and warm. It needs no token."""
        return {"status": "UP", "model_class": "voteens"}

    @app.get("/model", response_model=bodies.Description, tags=["Server"])
    async def model(recall: float | None = None) -> Record:
        """The model's types, and the operating point of the server or of this recall."""
        return service.describe(Target() if recall is None else Target(recall=recall))

    @app.post("/setup", tags=[_LABEL_STUDIO])
    async def setup(body: label_studio.Setup) -> dict[str, str]:
        """Checks that the project has a label for some type of the model. Nothing is stored."""
        controls = label_studio.controls_in(body.label_config, service.model.types)
        if lacking := [name for name in service.model.types if not any(name in each.labels for each in controls)]:
            log_once(f"a Label Studio project has no label for {', '.join(lacking)}, so its predictions lack those.")
        return {"model_version": service.version}

    @app.post("/predict", tags=[_LABEL_STUDIO])
    async def predict(body: label_studio.Tasks) -> Response:
        """`results` has a prediction for each task, in the names of the project's own labelling setup."""
        return _reply(results=await worker.run(label_studio.predictions, service, body))

    @app.post("/webhook", tags=[_LABEL_STUDIO])
    async def webhook() -> dict[str, str]:
        """Does nothing, as this server does not train. Export the project, and run an experiment on that."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _reply(**content: list[Record]) -> Response:
    """A ready response is not passed through its `response_model`, which would take time and drop keys."""
    return Response(to_json(content), media_type="application/json")


async def _invalid(request: Request, error: RequestValidationError) -> NoReturn:
    """In place of FastAPI's own reply, which repeats the input."""
    body = request.scope["endpoint"].__annotations__.get("body")
    keys = [field.alias or name for name, field in body.model_fields.items()] if body else ["recall"]
    raise RefusalError(422, bodies.reason_for(error.errors()[0], keys))
