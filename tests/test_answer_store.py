"""A file of a recognizer's answers, and what is left of it after damage."""

import os
from contextlib import closing

import pytest

from voteens import Document, Mention
from voteens.work.answers import AnswerStore

ANSWERS = {f"text {n}": Document(f"text {n}", (Mention("N", 5, 5 + len(str(n))),)) for n in range(1000)}
PAGE = 4096


def fill(path):
    """The answers that were there already."""
    with closing(AnswerStore(path)) as store:
        found = {text: answer for text, (answer, _) in store.get(ANSWERS).items()}
        for text in sorted(ANSWERS.keys() - found.keys()):
            store.put(ANSWERS[text], 1.0)
    assert not store.failed
    return found


@pytest.mark.parametrize(
    ("damage", "least"),
    [
        (lambda content: b"no database" * 50, 0),
        (lambda content: content.replace(b"entities", b"entitiez"), 0),
        (lambda content: content[: len(content) // 2], 350),
        (lambda content: content[: 2 * PAGE] + bytes(PAGE) + content[3 * PAGE :], 900),
        (lambda content: content[: 4 * PAGE] + b"\xff" * 3 * PAGE + content[7 * PAGE :], 750),
        (lambda content: content.replace(b'[["N"', b'[["\xff"', 5), 995),
    ],
)
def test_a_damaged_file_is_rebuilt_from_what_is_whole(tmp_path, damage, least):
    fill(path := tmp_path / "answers.sqlite")
    path.write_bytes(damage(path.read_bytes()))
    found = fill(path)
    assert len(found) >= least
    assert all(answer == ANSWERS[text] for text, answer in found.items())
    assert fill(path) == ANSWERS
    assert os.name != "posix" or not path.stat().st_mode & 0o077
