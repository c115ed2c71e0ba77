"""The one thread that has the model. More would only wait for the interpreter, and the event loop stays free."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from typing import Any

import attrs

from voteens import Target
from voteens_serve.service import Record, Service


@attrs.frozen
class _Waiting:
    texts: Sequence[str]
    options: tuple[Target, float]
    records: Future[list[Record]] = attrs.field(factory=Future)


class Worker:
    def __init__(self, service: Service) -> None:
        self._service, self._thread = service, ThreadPoolExecutor(1, "model")
        self._waiting: deque[_Waiting] = deque()

    async def run(self, work: Callable[..., list[Record]], *arguments: Any) -> list[Record]:
        return await asyncio.wrap_future(self._thread.submit(work, *arguments))

    async def tag(self, texts: Sequence[str], target: Target, min_confidence: float) -> list[Record]:
        """Requests that came while the model was busy share its next call, as a call has a cost of its own."""
        self._waiting.append(request := _Waiting(texts, (target, min_confidence)))
        self._thread.submit(self._tag_waiting)
        return await asyncio.wrap_future(request.records)

    def _tag_waiting(self) -> None:
        taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
        wanted = [each for each in taken if each.records.set_running_or_notify_cancel()]
        for _, alike in groupby(wanted, lambda each: each.options):
            if len(requests := list(alike)) > 1:
                with suppress(Exception):
                    self._answer(requests)
            # After a failure the rest are tagged apart, so that one client's text cannot fail another's request.
            for each in (each for each in requests if not each.records.done()):
                try:
                    self._answer([each])
                except Exception as error:
                    each.records.set_exception(error)

    def _answer(self, requests: Sequence[_Waiting]) -> None:
        answers = self._service.tag([each.texts for each in requests], *requests[0].options)
        for request, records in zip(requests, answers, strict=True):
            request.records.set_result(records)
