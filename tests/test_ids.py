"""Outputs are matched by their documents' ids where the files share them, and otherwise by their text."""

import json

import pytest

import voteens
from support import voteens_command
from voteens import VoteensError

TEXTS = {
    "a": "Mira left Pune before the rains came",
    "b": "Jordan is in the news again",
    "c": "Jordan is in the news again",
    "d": "Anil took the slow train north",
    "e": "Puri waits for its pilgrims every summer",
    "f": "Sen sang until the lamps went out",
    "g": "Odisha counts its votes tomorrow",
}
"""Each opens with an entity. Two are equal, but are labelled differently."""
TYPES = dict(zip(TEXTS, ["PER", "PER", "LOC", "PER", "LOC", "PER", "LOC"], strict=True))
shapes = pytest.mark.parametrize("shape", ["spans", "tokens"])


def write(path, names, shape, ids=None, **fields):
    def record(name, known_as):
        first, *rest = TEXTS[name].split()
        if shape == "tokens":
            return {"id": known_as, "tokens": [first, *rest], "ner_tags": [f"B-{TYPES[name]}", *"O" * len(rest)]}
        return {"id": known_as, "text": TEXTS[name], "entities": [{"type": TYPES[name], "start": 0, "end": len(first)}]}

    records = [record(name, known_as) | fields for name, known_as in zip(names, ids or names, strict=True)]
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def counts(gold, output):
    score = voteens.score(gold, output, on_notice=lambda notice: None)
    return score.correct, score.predicted, score.gold


def answers(path):
    return {each.id: [entity.type for entity in each.entities] for each in voteens.read_corpus(path).documents()}


@shapes
@pytest.mark.parametrize("output_shape", ["spans", "tokens"])
@pytest.mark.parametrize(
    ("in_gold", "in_output", "right"),
    [("abcd", "acbd", 4), ("bc", "cb", 2), ("abcd", "cd", 2), ("abcd", "defg", 1), ("ab", "ac", 1)],
)
def test_score_matches_by_id(tmp_path, shape, output_shape, in_gold, in_output, right):
    gold, output = write(tmp_path / "g.jsonl", in_gold, shape), write(tmp_path / "o.jsonl", in_output, output_shape)
    assert counts(gold, output) == (right, right, len(in_gold))


@shapes
@pytest.mark.parametrize("names", ["abcd", "bca", "bbbca"])
@pytest.mark.parametrize("numbering", [[1, 2, 3, 4, 5], [0, 10, 20, 30, 40], [4, 3, 2, 1, 0], list("vwxyz")])
def test_tools_that_number_in_their_own_way_are_matched_by_text(tmp_path, shape, names, numbering):
    gold = write(tmp_path / "g.jsonl", names, shape, range(len(names)))
    output = write(tmp_path / "o.jsonl", names, shape, numbering[: len(names)])
    assert counts(gold, output) == (len(names),) * 3


@shapes
@pytest.mark.parametrize("ids", ["abc", "xyz", "cxy"])
def test_another_text_is_refused_whatever_its_ids(tmp_path, shape, ids):
    gold, output = write(tmp_path / "g.jsonl", "abc", shape), write(tmp_path / "o.jsonl", "efg", shape, ids)
    with pytest.raises(VoteensError, match="another text"):
        voteens.score(gold, output)
    with pytest.raises(VoteensError, match="another text"):
        voteens.combine(None, [gold, output], tmp_path / "run")


@shapes
def test_with_no_gold_the_result_has_every_document_with_its_id_and_fields(tmp_path, shape):
    # The first two share no document, so the third must join them.
    files = [
        write(tmp_path / "one.jsonl", "abd", shape),
        write(tmp_path / "two.jsonl", "fgc", shape, source="radio"),
        write(tmp_path / "three.jsonl", "def", shape, year=2020),
    ]
    voteens.combine(None, files, tmp_path / "run")
    done = voteens_command("vote", tmp_path / "run", *files, "--output", tmp_path / "voted.jsonl")
    assert done.returncode == 0, done.stderr
    assert "abstains" in done.stderr
    for result in (tmp_path / "run/combined.jsonl", tmp_path / "voted.jsonl"):
        assert answers(result) == {name: [kind] for name, kind in TYPES.items()}
        fields = {each.id: each.fields for each in voteens.read_corpus(result).documents()}
        assert [fields[name] for name in "adf"] == [{}, {"year": 2020}, {"source": "radio", "year": 2020}]


def test_an_empty_document_that_one_output_has_is_in_the_result(tmp_path):
    files = [write(tmp_path / "one.jsonl", "abd", "spans"), write(tmp_path / "two.jsonl", "a", "spans")]
    files[1].write_text(files[1].read_text() + '{"id": "z", "text": "", "entities": []}\n')
    voteens.combine(None, files, tmp_path / "run")
    assert set(answers(tmp_path / "run/combined.jsonl")) == set("abdz")


@shapes
def test_with_gold_an_output_abstains_on_the_documents_that_it_lacks(tmp_path, shape):
    gold = write(tmp_path / "gold.jsonl", "abcde", shape)
    files = [write(tmp_path / "one.jsonl", "edcba", shape), write(tmp_path / "two.jsonl", "cfg", shape)]
    run = voteens.combine(gold, files, tmp_path / "run")
    found = run.predictions["cross_validated"]
    assert [kind for kind, _, _ in found["one"]] == [TYPES[name] for name in "abcde"]
    assert list(found["two"]) == list(found["one"])[2:3]
    assert any("4 of 5 sentences" in each.message for each in run.results.notices)
