"""The routes."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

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
    # One thread has the model, as more would only wait for the interpreter. The event loop stays free for /health.
    worker = ThreadPoolExecutor(1, "model")

    async def reply(key: str, work: Callable[..., list[Record]], *arguments: Any) -> Response:
        content = await asyncio.wrap_future(worker.submit(lambda: to_json({key: work(*arguments)})))
        return Response(content, media_type="application/json")

    @app.post("/tag", response_model=bodies.Documents, tags=["Texts"])
    async def tag(body: bodies.ToTag) -> Response:
        """The entities of each text, as `voteens tag --to spans` gives them."""
        return await reply("documents", service.tag, body.texts, body.target, body.min_confidence)

    @app.post("/redact", response_model=bodies.Documents, tags=["Texts"])
    async def redact(body: bodies.ToRedact) -> Response:
        """Each text with its entities hidden, as `voteens redact` gives it. Its `entities` are the placeholders."""
        return await reply("documents", service.redact, body.texts, body.target, body.style, body.types)

    @app.post("/explain", response_model=bodies.Explanations, tags=["Texts"])
    async def explain(body: bodies.ToExplain) -> Response:
        """Each candidate and why it was kept or lost, as `voteens explain --json` gives them."""
        return await reply("documents", service.explain, body.texts, body.target, body.about)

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
            log(f"a Label Studio project has no label for {', '.join(lacking)}, so its predictions leave those out.")
        return {"model_version": service.version}

    @app.post("/predict", tags=[_LABEL_STUDIO])
    async def predict(body: label_studio.Tasks) -> Response:
        """`results` has a prediction for each task, in the names of the project's own labelling setup."""
        return await reply("results", label_studio.predictions, service, body)

    @app.post("/webhook", tags=[_LABEL_STUDIO])
    async def webhook() -> dict[str, str]:
        """Does nothing, as this server does not train. Export the project, and run an experiment on that."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html")

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """In place of FastAPI's own reply, which repeats the input."""
    body = request.scope["endpoint"].__annotations__.get("body")
    keys = [field.alias or name for name, field in body.model_fields.items()] if body else ["recall"]
    return RefusalError(422, bodies.reason_for(error.errors()[0], keys)).response()
