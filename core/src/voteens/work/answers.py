"""A recognizer's answers, kept one by one as they come. They may have cost hours or money."""

import hashlib
import json
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from voteens.corpus.documents import Document, Mention

_SECONDS_BETWEEN_WRITES = 0.2


class AnswerStore:
    """If its file cannot be used, it has nothing and keeps nothing, and `failed` says so."""

    def __init__(self, path: Path) -> None:
        self.failed = False
        self._database: sqlite3.Connection | None = None
        self._unwritten: list[tuple[bytes, str, float]] = []
        self._written_at = 0.0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=60)
            self._database.execute("CREATE TABLE IF NOT EXISTS answers (text BLOB PRIMARY KEY, entities, seconds)")
        except (OSError, sqlite3.Error):
            self.failed = True

    def get(self, text: str) -> tuple[Document, float] | None:
        """The answer, and the seconds that it took."""
        query = "SELECT entities, seconds FROM answers WHERE text = ?"
        with suppress(sqlite3.Error, TypeError, ValueError):
            if self._database and (row := self._database.execute(query, [_key(text)]).fetchone()):
                entities = (Mention(kind, start, end, confidence=sure) for kind, start, end, sure in json.loads(row[0]))
                return Document(text, tuple(entities)), row[1]
        return None

    def put(self, answer: Document, seconds: float) -> None:
        entities = [(m.type, int(m.start), int(m.end), m.confidence and float(m.confidence)) for m in answer.entities]
        self._unwritten.append((_key(answer.text), json.dumps(entities), seconds))
        if time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
            self._write()

    def close(self) -> None:
        self._write()
        if self._database:
            self._database.close()

    def _write(self) -> None:
        try:
            if self._database and self._unwritten:
                with self._database:
                    self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", self._unwritten)
        except sqlite3.Error:
            self.failed = True
        self._unwritten, self._written_at = [], time.monotonic()


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
