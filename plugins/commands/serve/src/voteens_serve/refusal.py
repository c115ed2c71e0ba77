"""The reply to a request that gets no answer."""

import json
from collections.abc import Mapping

from fastapi import Response


class RefusalError(Exception):
    """Its reason is sent to the client and may be logged, so it never quotes a text."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.reason, self.headers = status, reason, headers

    def response(self) -> Response:
        return Response(json.dumps({"detail": self.reason}), self.status, self.headers, "application/json")
