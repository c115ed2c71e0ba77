import json
import re

import pytest
from seqeval.metrics import f1_score

import voteens
from support import ROOT, label_lists, toy_corpus, write_columns
from voteens import Mention, VoteensError
from voteens_loop import distil, suggest

POOL = [" ".join(tokens) for tokens in toy_corpus(300, seed=5).text.sentences()]
ENDINGS = {"ji": "PER", "pur": "LOC", "corp": "ORG"}


class Oracle:
    """A recognizer that knows the toy corpus's rule, and fails once it has read `limit` texts."""

    def __init__(self, limit=10**6):
        self.read, self.limit = [], limit

    def __call__(self, text):
        if len(self.read) >= self.limit:
            raise KeyboardInterrupt
        self.read.append(text)
        return [
            Mention(ENDINGS[each[1]], *each.span())
            for each in re.finditer(r"(?:\w+(?:ji|pur|corp) )?\w+(ji|pur|corp)\b", text)
        ]


@pytest.fixture(scope="module", autouse=True)
def _short_recipe():
    """The manual's test distils with the whole of it."""
    first = {"classifiers": voteens.recipe()["classifiers"][:1]}
    first["classifiers"][0]["params"]["lean"] = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voteens.recipe", lambda: first)
        yield


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    """As `init --recognizer` writes it, with no dev set."""
    folder = tmp_path_factory.mktemp("teacher")
    write_columns(folder / "train.conll", toy_corpus(10))
    write_columns(folder / "test.conll", toy_corpus(150, seed=1))
    (folder / "e.toml").write_text(
        '[data]\ntrain = "train.conll"\ntest = "test.conll"\ndev = 0.0\n[tuning]\nfolds = 2\n'
    )
    return voteens.run(folder / "e.toml", folder / "run", jobs=1, recognizers={"oracle": Oracle()})


def distilled(teacher, pool, folder, oracle=None, **options):
    options = {"on_notice": lambda _: None, "recognizers": {"oracle": oracle or Oracle()}} | options
    return distil(teacher.folder, pool, folder, from_="tokens", jobs=1, **options)


@pytest.fixture(scope="module")
def student(teacher, tmp_path_factory):
    held_out = [each.text for each in teacher.splits["test"].documents()]
    longest = max(held_out, key=len)
    return distilled(teacher, [*POOL, *held_out, f"and {longest}"], tmp_path_factory.mktemp("student"))


def test_the_student_learns_from_the_teacher_and_needs_no_recognizer(teacher, student):
    test = teacher.splits["test"]
    tagged = voteens.Corpus.from_sentences(voteens.load(student.run.folder).tag(test.text.sentences()))
    assert student.models["student"].f1 == pytest.approx(
        100 * f1_score(*(label_lists(each.entities, test.text) for each in (test, tagged)))
    )
    assert student.models["teacher"].f1 >= student.models["student"].f1 > student.models["plain recipe"].f1
    assert student.models["student"].size == (student.run.folder / "model.voteens").stat().st_size
    assert tuple((student.run.folder / "distilled-from/verdict.txt").read_text().splitlines()) == student.verdict
    assert voteens.open_run(student.run.folder).results.verdict == student.run.results.verdict


def test_the_labels_are_marked_and_no_held_out_sentence_is_among_them(teacher, student):
    lines = (student.run.folder / "distilled-from/model-labelled.jsonl").read_text().splitlines()
    records = [json.loads(each) for each in lines]
    assert {each["labels_by"] for each in records} == {"model-labelled"}
    assert 250 < len(records) <= len(POOL)
    assert {" ".join(each["tokens"]) for each in records} <= set(POOL)
    trained = set(student.run.splits["train"].text.sentences())
    assert all(trained.isdisjoint(student.run.splits[name].text.sentences()) for name in ("dev", "test"))


def test_the_student_is_chosen_on_gold_labels(teacher, student):
    assert set(student.run.splits["dev"].text.sentences()) < set(teacher.splits["train"].text.sentences())
    assert student.run.results.experiment["tuning"]["folds"] == 1


def test_interrupted_labelling_resumes(teacher, student, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        distilled(teacher, POOL, tmp_path, Oracle(limit=200))
    steps = []
    done = distilled(teacher, POOL, tmp_path, on_progress=lambda *step: steps.append(step))
    labelling = [step for step in steps if step[0].startswith("Labelling")]
    assert 0 < labelling[0][1] < labelling[-1][1] == labelling[-1][2]
    assert done.models["student"].f1 == student.models["student"].f1


class Failing(Oracle):
    """It has no answer for some texts."""

    def __init__(self, failing):
        super().__init__()
        self.failing = set(failing)

    def __call__(self, text):
        return None if text in self.failing else super().__call__(text)


def test_an_outage_teaches_nothing_and_resuming_asks_for_just_what_is_missing(teacher, student, tmp_path):
    with pytest.raises(VoteensError, match=r"no answer for .* so no student is trained"):
        distilled(teacher, POOL, tmp_path, Failing(POOL[100:]))
    assert not (tmp_path / "model.voteens").exists()
    notices = []
    done = distilled(teacher, POOL, tmp_path, Failing(POOL[280:]), on_notice=notices.append)
    assert {each.text for each in done.run.splits["train"].documents()}.isdisjoint(POOL[280:])
    assert any("learns from the others" in each.message for each in notices)
    distilled(teacher, POOL, tmp_path, oracle := Oracle())
    assert sorted(oracle.read) == sorted(POOL[280:])
    name = "distilled-from/model-labelled.jsonl"
    assert (tmp_path / name).read_text() == (student.run.folder / name).read_text()


def test_a_text_with_no_answer_is_not_suggested_as_one_with_no_entities(teacher):
    model, notices = voteens.load(teacher.folder, recognizers={"oracle": Failing(POOL[5:])}), []
    chosen = suggest(model, POOL[:10], from_="tokens", on_notice=notices.append)
    assert {each.document.text for each in chosen} == set(POOL[:5])
    assert "5 in texts for which the model has no answer" in notices[0].message


def test_the_student_remembers_the_runs_map(tmp_path, train, command):
    write_columns(tmp_path / "train.conll", toy_corpus(80))
    test = write_columns(tmp_path / "test.conll", toy_corpus(30, seed=1))
    run = train(tmp_path, 'train = "train.conll"\ntest = "test.conll"\nmap = { PER = "name", ORG = "O" }', "")
    done = distil(run, POOL[:20], tmp_path / "student", jobs=1, on_notice=lambda _: None)
    assert voteens.load(done.run.folder).type_map == voteens.load(run.folder).type_map
    assert f"{done.models['student'].f1:.2f}" in command("evaluate", done.run.folder, test).stdout


def test_the_command_says_when_the_student_is_no_better(tmp_path, train, command):
    write_columns(tmp_path / "train.conll", toy_corpus(150))
    (tmp_path / "pool.txt").write_text("\n".join(POOL[:20]))
    done = command("distil", train(tmp_path).folder, "--unlabelled", tmp_path / "pool.txt", "-o", tmp_path / "s")
    assert re.search(r"F1 +tokens a second +size", done.stdout), done.stderr
    assert "no better than the plain recipe" in done.stdout


@pytest.mark.parametrize(
    ("pool", "message"), [([], "this is empty"), (["नदी के पार एक गाँव है।"], "mostly in the Devanagari script")]
)
def test_a_bad_pool_is_refused_before_any_work(teacher, tmp_path, pool, message):
    with pytest.raises(VoteensError, match=message):
        distilled(teacher, pool, tmp_path / "student")
    assert not (tmp_path / "student").exists()


def test_a_student_is_not_replaced_by_what_is_made_from_it(teacher, student):
    folder = student.run.folder
    with pytest.raises(VoteensError, match="the teacher is in this folder"):
        distil(folder / "plain-recipe", POOL, folder)
    with pytest.raises(VoteensError, match="is from this run"):
        distil(teacher, folder / "distilled-from/model-labelled.jsonl", folder)


def test_a_folder_that_is_not_its_own_is_refused(teacher):
    for folder in (teacher.folder, teacher.folder.parent):
        with pytest.raises(VoteensError, match="--output"):
            distilled(teacher, POOL, folder)


@pytest.mark.parametrize(("name", "message"), [("combined", "cannot label new text"), ("span-vote", "first release")])
def test_a_run_that_cannot_teach_says_why(tmp_path, name, message):
    with pytest.raises(VoteensError, match=message):
        distil(ROOT / "tests/fixtures/format-1" / name, ["सीमा वर्मा कल रात पटना पहुँचीं।"], tmp_path / "student")
