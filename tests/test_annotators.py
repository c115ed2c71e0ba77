"""People and rules as voters, with no gold labels or with a few."""

import json
from itertools import combinations

import numpy as np
import pytest

import voteens
from support import voteens_command
from voteens import VoteensError
from voteens_loop import merge, review

TYPES = ("LOC", "ORG", "PER")
MISSES = {"ana": 0.05, "ben": 0.1, "cy": 0.15, "di": 0.2, "eli": 0.25, "flo": 0.45}


def word(number):
    return "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}").title()


def truth(count=120):
    """Each text has three names, which recur, between words of its own."""
    rng, records = np.random.default_rng(0), []
    for number in range(count):
        names = rng.choice(60, 3, replace=False).tolist()
        text = "".join(f"{word(name)} {word(100 + number).lower()} " for name in names) + "."
        label = [[14 * at, 14 * at + 6, TYPES[name % 3]] for at, name in enumerate(names)]
        records.append({"id": number, "text": text, "label": label})
    return records


def crowd():
    """Three people read each text. Each misses some names, and `eli` often takes an ORG for a PER."""
    rng, people = np.random.default_rng(1), {name: [] for name in MISSES}
    for record in truth():
        for name in rng.choice(list(MISSES), 3, replace=False).tolist():
            kept = [each for each in record["label"] if rng.random() > MISSES[name]]
            kept = [[a, b, "PER" if (name, kind) == ("eli", "ORG") else kind] for a, b, kind in kept]
            people[name].append(record | {"label": kept})
    return people


def write(path, records):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(json.dumps(each) + "\n" for each in records))
    return path


def as_files(folder, people, change=lambda _, record: record):
    return [write(folder / f"{x}.jsonl", [change(at, y) for at, y in enumerate(own)]) for x, own in people.items()]


def labels(path):
    documents = voteens.read_documents(path, on_notice=lambda _: None)
    return {each.text: {(x.start, x.end, x.type) for x in each.entities} for each in documents}


def f1(path, records):
    found = labels(path)
    pairs = [(found[each["text"]], set(map(tuple, each["label"]))) for each in records]
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowd")
    return voteens.combine(None, as_files(folder / "people", crowd()), folder / "run")


def test_parts_are_joined_and_the_people_ranked_with_no_warning(run):
    assert not run.results.notices
    assert [each.id for each in voteens.read_documents(run.folder / "combined.jsonl")] == list(range(120))
    assert f1(run.folder / "combined.jsonl", truth()) > max(97, f1(run.folder / "union.jsonl", truth()))
    voters = {each.name: each for each in voteens.open_run(run.folder).results.voters}
    assert {name: each.records for name, each in voters.items()} == {x: len(own) for x, own in crowd().items()}
    assert set(list(voters)[-2:]) == {"eli", "flo"}
    assert (voters["eli"].worst_type, voters["eli"].precision < 80 < voters["flo"].precision) == ("ORG", True)
    assert voters["flo"].recall == pytest.approx(55, abs=10)
    assert "most often wrong" in (run.folder / "report.html").read_text(encoding="utf-8").lower()


def test_agreement_is_that_of_the_shared_text(run):
    people = {name: {x["id"]: set(map(tuple, x["label"])) for x in own} for name, own in crowd().items()}
    both = either = 0
    for one, other in combinations(people, 2):
        pairs = [(people[one][at], people[other][at]) for at in people[one].keys() & people[other].keys()]
        agreed, given = 200 * sum(len(a & b) for a, b in pairs), sum(len(a) + len(b) for a, b in pairs)
        assert run.results.agreement[one][other] == pytest.approx(agreed / given, abs=0.01)
        both, either = both + agreed, either + given
    figure, low, high = run.results.overall_agreement
    assert low < figure == pytest.approx(both / either, abs=0.01)
    assert figure < high < low + 15


def label_studio(folder):
    tasks = {each["id"]: {"id": each["id"], "data": {"text": each["text"]}, "annotations": []} for each in truth(121)}
    for name, own in crowd().items():
        for each in own:
            result = [{"type": "labels", "value": {"start": a, "end": b, "labels": [x]}} for a, b, x in each["label"]]
            tasks[each["id"]]["annotations"].append({"completed_by": {"email": f"{name}@a.org"}, "result": result})
    return [write(folder / "export.json", [list(tasks.values())])]


def prodigy(folder):
    def record(name, each):
        spans = [{"start": a, "end": b, "label": kind} for a, b, kind in each["label"]]
        return {"text": each["text"], "spans": spans, "answer": "accept", "_annotator_id": name}

    return [write(folder / "export.jsonl", [record(name, each) for name, own in crowd().items() for each in own])]


def doccano(folder):
    """It lists every document for every user."""
    own = {name: {each["id"]: each["label"] for each in records} for name, records in crowd().items()}
    as_files(folder, {x: [y | {"label": own[x].get(y["id"], []), "Comments": []} for y in truth()] for x in own})
    return [folder]


def without_ids(folder):
    return as_files(folder, crowd(), lambda _, record: {"text": record["text"], "label": record["label"]})


def renumbered(folder):
    return as_files(folder, crowd(), lambda at, record: record | {"id": at})


def columns(folder):
    files = [path.with_suffix(".conll") for path in without_ids(folder)]
    for path in files:
        voteens.write_corpus(voteens.read_corpus(path.with_suffix(".jsonl")), path, "conll")
    return files


def test_files_of_columns_give_columns_and_take_gold_with_offsets(tmp_path):
    files, gold = columns(tmp_path / "in"), write(tmp_path / "gold.jsonl", truth()[:20])
    assert f1(voteens.combine(None, files, tmp_path / "run").folder / "combined.conll", truth()) > 97
    [combined] = voteens.combine(gold, files, tmp_path / "run").folder.glob("combined.*")
    assert (len(labels(combined)), f1(combined, truth()[:20])) == (120, 100)


@pytest.mark.parametrize("make", [label_studio, prodigy, doccano, without_ids, renumbered])
def test_every_shape_of_the_same_labels_gives_the_same_result(run, tmp_path, make):
    other = voteens.combine(None, make(tmp_path / "in"), tmp_path / "run")
    found, usual = (labels(each.folder / "combined.jsonl") for each in (other, run))
    assert (len(other.results.voters), found.keys()) == (6, usual.keys())
    # In doccano's export, a text that somebody read and left empty looks unread.
    assert sum(found[text] != usual[text] for text in usual) <= (4 if make is doccano else 0)


@pytest.mark.parametrize("to", ["doccano", "label-studio"])
def test_disputes_go_to_a_tool_and_come_back_to_stand_as_they_are(run, tmp_path, to):
    disputes, people = review(run.folder), crowd()
    assert [each.doubt for each in disputes] == sorted((each.doubt for each in disputes), reverse=True)
    for each in disputes[0].disputes:
        said = {x: y["label"] for x, own in people.items() for y in own if y["id"] == disputes[0].document.id}
        entity = [each["start"], each["end"], each["type"]]
        assert (each["for"], each["against"]) == tuple([x for x in said if (entity in said[x]) == y] for y in (1, 0))

    sent = tmp_path / "sent.json"
    assert voteens_command("review", run.folder, "--top", "3", "--to", to, "--output", sent).returncode == 0
    sent.write_text(sent.read_text().replace('"LOC"', '"ODD"').replace('"PER"', '"ODD"'))
    settled, merged = labels(sent), merge(run, sent, tmp_path / "new")
    assert (merged.matched, len(settled), merged.changed > 0) == (3, 3, True)
    assert labels(merged.files[0]) == labels(run.folder / "combined.jsonl") | settled

    again = voteens.combine(merged.files[1], [run.folder.parent / "people"], tmp_path / "again")
    found = labels(again.folder / "combined.jsonl")
    assert (len(found), {text: found[text] for text in settled}) == (120, settled)
    assert not {each.document.text for each in review(again)} & settled.keys()
    more = write(tmp_path / "more.jsonl", [x for x in truth() if x["text"] not in settled][:1])
    assert len(labels(merge(again, more, tmp_path / "newer").files[1])) == 4


def test_gold_for_a_part_mends_a_mistake_that_everyone_makes_in_the_rest(tmp_path):
    def mistaken(at, record):
        wrong = [[a, b, "PER" if record["text"][a:b] == word(0) and at % 3 else x] for a, b, x in record["label"]]
        return record | {"label": wrong}

    files, gold = as_files(tmp_path / "in", crowd(), mistaken), write(tmp_path / "gold.jsonl", truth()[:70])
    alone, guided = (voteens.combine(x, files, tmp_path / str(bool(x))).folder / "combined.jsonl" for x in (None, gold))
    assert f1(guided, truth()[:70]) == 100
    assert f1(guided, truth()[70:]) > f1(alone, truth()[70:])


def rules(folder):
    """Each knows a third of the names, of any type, and no two know the same."""
    names = [{word(number) for number in range(first, first + 20)} for first in (0, 20, 40)]
    found = (
        [x | {"label": [y for y in x["label"] if x["text"][y[0] : y[1]] in own]} for x in truth()] for own in names
    )
    return as_files(folder, {f"rule-{at}": each for at, each in enumerate(found)})


def test_rules_are_taken_to_be_narrow_unless_the_user_says_otherwise(tmp_path):
    files = rules(tmp_path / "in")
    run = voteens.combine(None, files, tmp_path / "run")
    assert f1(run.folder / "combined.jsonl", truth()) == 100
    assert [(bool(each.narrow), each.precision) for each in run.results.voters] == [(True, None)] * 3
    assert "No two outputs mark the same words" in " ".join(run.results.verdict)
    voted = voteens.load(run.folder).vote_documents({each.stem: voteens.read_corpus(each) for each in files})
    assert sum(len(each.entities) for each in voted) == 360

    run = voteens.combine(None, files, tmp_path / "run", general=["rule-*"])
    assert not any(each.narrow for each in run.results.voters)
    with pytest.raises(VoteensError, match="no member is called 'rules'"):
        voteens.combine(None, files, tmp_path / "run", narrow=["rules"])


def test_with_gold_for_a_part_of_rules_text_the_union_is_scored_and_the_rest_is_written(tmp_path):
    files = rules(tmp_path / "in")
    run = voteens.combine(write(tmp_path / "gold.jsonl", truth()[:40]), files, tmp_path / "run")
    union = run.results.systems["union"]
    assert (union.kind, union.cross_validated.f1, union.cross_validated.gold) == ("baseline", 100, 120)
    assert f1(run.folder / "combined.jsonl", truth()) == 100


def test_two_people_with_no_text_in_common_are_joined_and_not_judged(tmp_path):
    files = as_files(tmp_path / "in", {"ana": truth()[:60], "ben": truth()[60:]})
    results = voteens.combine(None, files, tmp_path / "run").results
    assert f1(tmp_path / "run/combined.jsonl", truth()) == 100
    assert (results.overall_agreement, results.voters[0].precision, results.voters[0].recall) == (None, None, None)
    assert "No two outputs share any text" in " ".join(results.verdict)
