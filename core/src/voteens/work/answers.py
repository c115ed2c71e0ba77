"""A recognizer's answers, kept one by one as they come. They may have cost hours or money."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from voteens.corpus.documents import Document, Mention

_SECONDS_BETWEEN_WRITES = 0.2
_LEAST_BYTES_A_ROW = 32
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_GET = "SELECT entities, seconds FROM answers WHERE text = ?"
_PUT = "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)"


class AnswerStore:
    """It holds a hash of each text, and no text. With no path, or one that `failed`, it has and keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self.failed = False
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._unwritten: list[tuple[bytes, str, float]] = []
        self._written_at = 0.0

    def get(self, texts: Iterable[str]) -> dict[str, tuple[Document, float]]:
        """The answer for each text that has one, and the seconds that it took."""
        found = {}
        for text in texts:
            with suppress(IndexError, TypeError, ValueError):
                listed, seconds = self._execute(_GET, [[_key(text)]])[0]
                entities = (Mention(kind, start, end, confidence=sure) for kind, start, end, sure in json.loads(listed))
                found[text] = Document(text, tuple(entities)), float(seconds)
        return found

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
        self._execute(_PUT, self._unwritten)
        self._unwritten, self._written_at = [], time.monotonic()

    def _execute(self, statement: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """Once for each row of arguments, in one transaction. A damaged file is made again from what is whole."""
        if not (self._path and rows):
            return []
        try:
            try:
                return self._transact(self._path, statement, rows)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                    raise
                self._transact(self._path, _PUT, self._salvage(self._path))
                return self._transact(self._path, statement, rows)
        except (OSError, sqlite3.Error):
            self.failed = True
            return []

    def _transact(self, path: Path, statement: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        if not self._database:
            path.touch(0o600)
            self._database = sqlite3.connect(path, timeout=60)
            self._database.execute("CREATE TABLE IF NOT EXISTS answers (text BLOB PRIMARY KEY, entities, seconds)")
        with self._database as database:
            return [found for row in rows for found in database.execute(statement, row)]

    def _salvage(self, path: Path) -> list[Any]:
        """The rows that can still be read. The file is removed."""
        rows: list[Any] = []
        if database := self._database:
            database.execute("PRAGMA writable_schema = ON")  # Otherwise a file that was cut short gives nothing.
            for number in range(path.stat().st_size // _LEAST_BYTES_A_ROW):
                with suppress(sqlite3.Error):
                    rows += database.execute("SELECT * FROM answers WHERE rowid = ?", [number])
            database.close()
        self._database = None
        path.unlink()
        return rows


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()
