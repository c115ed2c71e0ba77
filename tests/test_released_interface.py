"""What a release published stays. Additions pass; removals and new demands fail."""

import attrs
import pytest
from surface import INTERNALS, SECTIONS, breaks, surface

import voteens
import voteens_loop
from support import ROOT
from voteens.cli import app

RELEASED = set((ROOT / "tests/fixtures/released-interface.txt").read_text(encoding="utf-8").splitlines())


def test_all_that_was_released_is_still_there():
    assert breaks(RELEASED, surface()) == []


def without_field(cls, name):
    kept = {field.name: attrs.field(default=None) for field in attrs.fields(cls) if field.name != name}
    return attrs.make_class(cls.__name__, kept)


def without_flags(_):
    pass


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda patch: patch.setattr(voteens, "__all__", voteens.__all__[1:]), "gone: voteens.Ballots"),
        (lambda patch: patch.delattr(voteens.Model, "save"), "gone: voteens.Model.save"),
        (lambda patch: patch.delattr(voteens.Document, "with_strings"), "gone: voteens.Document.with_strings"),
        (lambda patch: patch.setattr(voteens_loop, "review", lambda run: None), "gone: voteens_loop.review: top"),
        (lambda patch: patch.delattr(voteens_loop.Finding, "advice"), "gone: voteens_loop.Finding.advice"),
        (lambda patch: patch.setattr(voteens, "load", lambda file: None), "gone: voteens.load: path"),
        (lambda patch: patch.setattr(voteens, "load", lambda path, key: None), "new: voteens.load: key is required"),
        (
            lambda patch: patch.setattr(voteens, "load", lambda key=0, path=0: None),
            "gone: voteens.load: path is argument 0",
        ),
        (lambda patch: patch.setattr(app, "registered_commands", app.registered_commands[1:]), "gone: voteens init"),
        (
            lambda patch: (
                patch.setattr(app.registered_commands[1], "callback", without_flags)
                or patch.setattr(app.registered_commands[1], "name", "run")
            ),
            "gone: voteens run: --jobs",
        ),
        (
            lambda patch: patch.setitem(SECTIONS, "data.", without_field(SECTIONS["data."], "strict")),
            "gone: experiment data.strict",
        ),
        (
            lambda patch: patch.setattr(voteens, "Results", without_field(voteens.Results, "verdict")),
            "gone: results.json verdict",
        ),
    ],
)
def test_the_lock_notices_a_break(monkeypatch, change, expected):
    change(monkeypatch)
    assert expected in breaks(RELEASED, surface())


def test_the_lock_lets_an_addition_pass(monkeypatch):
    monkeypatch.setattr(voteens, "load", lambda path, *, recognizers=None, more=None: None)
    monkeypatch.setattr(voteens.Model, "more", lambda self, needed: None, raising=False)
    assert breaks(RELEASED, surface()) == []


def test_the_lock_leaves_internals_free_to_change():
    assert not [line for line in RELEASED if line.startswith((*INTERNALS, "voteens.Model: ", "voteens_loop.Finding: "))]
