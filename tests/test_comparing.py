import json
from itertools import pairwise

import numpy as np
import pytest
from nervaluate import Evaluator
from typer.testing import CliRunner

import voteens
from support import label_lists, toy_corpus, write_columns
from voteens import Corpus, Document, Mention, VoteensError
from voteens.cli import app


def command(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False)


def random_labels(rng):
    return rng.choice(["O", "B-A", "I-A", "B-B", "I-B"], (60, 12), p=[0.2, 0.15, 0.35, 0.1, 0.2]).tolist()


def valid(labels):
    return [[f"B{b[1:]}" if b[0] == "I" and a[1:] != b[1:] else b for a, b in pairwise(["O", *row])] for row in labels]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("match", "theirs"), [("maximal", "strict"), ("partial", "partial"), ("type", "ent_type"), ("boundaries", "exact")]
)
def test_every_match_is_nervaluates_overall_and_by_type(match, theirs, seed):
    rng = np.random.default_rng(seed)
    gold, output = valid(random_labels(rng)), valid(random_labels(rng))
    expected = Evaluator(gold, output, tags=["A", "B"], loader="list").evaluate()
    standings = voteens.compare(gold, {"mine": output}, match=match)
    found = standings.scores["mine"]
    for mine, its in [(found, expected["overall"]), *((found.types[t], expected["entities"][t]) for t in "AB")]:
        right = its[theirs]
        assert (mine.correct, mine.predicted, mine.gold) == (right.correct, right.actual, right.possible)
        assert [mine.precision, mine.recall, mine.f1] == pytest.approx(
            [100 * right.precision, 100 * right.recall, 100 * right.f1]
        )
    assert np.mean(standings.intervals["mine"]) == pytest.approx(found.f1, abs=1)


@pytest.fixture
def files(tmp_path):
    corpus = toy_corpus(60)
    gold = write_columns(tmp_path / "gold", corpus)
    text = gold.read_text(encoding="utf-8")
    (tmp_path / "renamed").write_text(text.replace("-PER", "-PERSON").replace("I-LOC", "O"), encoding="utf-8")
    (tmp_path / "poor").write_text(text.replace("-ORG", "-LOC").replace("I-LOC", "O"), encoding="utf-8")
    return gold, tmp_path / "poor", tmp_path / "renamed"


def test_several_outputs_are_ranked_with_paired_intervals_as_in_python(files):
    gold, poor, renamed = files
    arguments = gold, poor, f"good={renamed}", "--map", "good:PERSON=PER"
    found = json.loads(command(*arguments, "--json").stdout)
    alone = json.loads(command(gold, poor, "--json").stdout)
    [gap] = found["comparisons"]

    assert list(alone) == ["precision", "recall", "f1", "correct", "predicted", "gold", "types"]
    assert alone.items() <= found["outputs"]["poor"].items()
    assert (found["best"], gap["system"], gap["against"]) == ("good", "poor", "good")
    assert gap["low"] < gap["difference"] == pytest.approx(alone["f1"] - found["outputs"]["good"]["f1"])
    assert gap["difference"] < gap["high"] < 0
    standings = voteens.compare(gold, {"good": renamed, "poor": poor}, map={"PERSON": "PER"})
    assert (standings.comparisons[0].low, standings.comparisons[0].high) == (gap["low"], gap["high"])
    table = command(*arguments)
    assert f"({gap['low']:+.2f} to {gap['high']:+.2f})" in table.stdout.splitlines()[2]
    assert "unlikely to be chance" in table.stdout
    assert not table.stderr


def test_strange_types_an_unused_map_and_a_copy_of_the_gold_are_warned_of(files):
    gold, _, renamed = files
    warned = command(gold, renamed, f"copy={gold}", "--map", "PERSN=PER").stderr
    assert "renamed: these types are not in the gold labels, so they count against it: PERSON" in warned
    assert "Did you mean 'PERSON'?" in warned
    assert "copy: this output has exactly the gold entities" in warned


def test_paths_corpora_documents_sentences_and_labels_score_alike(files):
    gold, output = (voteens.read_corpus(path) for path in files[:2])

    def forms(path, corpus):
        return path, corpus, corpus.documents(), list(corpus.sentences()), label_lists(corpus.entities, corpus.text)

    found = [voteens.score(a, b) for a in forms(files[0], gold) for b in forms(files[1], output)]
    assert 0 < found[0].f1 < 100
    assert found == [found[0]] * 25


def test_entities_with_offsets_are_compared_by_their_characters():
    gold, output = ([Document("Kolkatans wept", (Mention("LOC", 0, end),))] for end in (7, 9))
    assert [voteens.score(gold, output, match=match).f1 for match in ("maximal", "partial", "type")] == [0, 50, 100]


def test_an_abstention_is_missed_and_unlabelled_gold_is_left_out():
    texts = ["Mira left for home.", "Ravi came by train.", "Sita sang all night."]
    labelled = [Document(text, (Mention("PER", 0, 4),)) for text in texts]
    gold = Corpus.from_documents([*labelled[:2], Document(texts[2], abstains=True)])
    notices = []
    standings = voteens.compare(gold, {"short": [labelled[0], labelled[2]]}, on_notice=notices.append)
    found = standings.scores["short"]
    assert (found.correct, found.predicted, found.gold, standings.abstained) == (1, 1, 2, {"short": 1})
    said = "\n".join(map(str, notices))
    assert "1 of the 3 sentences have no gold labels" in said
    assert "short: the gold entities where it abstains (1) count as missed" in said


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        (["B-X", "O"], {}, "list of labels for each sentence"),
        (None, {}, "give a path"),
        ([{"text": "a b"}], {}, "give a path"),
        ([["B-X"]], {}, "has 1 tokens"),
        ([Document("a b", (Mention("X", 2, 9),))], {}, "output:1: the entity 'X' from 2 to 9"),
        ([["O", "O"]], {"match": "partal"}, "Did you mean 'partial'"),
    ],
)
def test_a_mistake_in_python_is_named(output, options, message):
    with pytest.raises(VoteensError, match=message):
        voteens.score([["B-X", "O"]], output, **options)


@pytest.mark.parametrize("language", ["hau", "bam"])
def test_masakhaner_outputs_get_their_published_scores(data_root, language):
    root = data_root / "masakhane-ner/MasakhaNER2.0"
    folders = sorted((root / "baseline_models_results").glob(f"{language}_*"))
    outputs = (f"{folder.name}={folder / 'test_predictions1.txt'}" for folder in folders)
    found = json.loads(command(root / "data" / language / "test.txt", *outputs, "--json").stdout)["outputs"]
    published = {f.name: 100 * float((f / "test_result1.txt").read_text(encoding="utf-8").split()[2]) for f in folders}
    assert len(published) == 6
    assert {name: each["f1"] for name, each in found.items()} == pytest.approx(published, abs=0.1)
