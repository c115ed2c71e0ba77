"""Asking for a recall or a precision, explanations, and rules that always apply."""

import json
import re

import attrs
import numpy as np
import pytest
from typer.testing import CliRunner

import voteens
from support import ROOT, label_lists, toy_corpus, write_columns
from voteens import Corpus, VoteensError
from voteens.cli import app
from voteens.corpus.alignment import Aligned
from voteens.features.recognized import Recognized, with_answers
from voteens.plugins.commands import application
from voteens.voting.member_types import learn_type_map
from voteens_stacker import Stacker

LABELS = voteens.LabelSet(("MAIL", "PER"), "bio")
DATA = 'data = { train = "train.txt", dev = "dev.txt", test = "test.txt" }\n'
CRF = '[[classifiers]]\nplugin = "crf"\nparams = { algorithm = "adagrad", lean = %s }\n'
SYSTEMS = {
    "stacker": 'tuning.select = "stacker"\n'
    + CRF % "[-1, 1, 3, 6]"
    + '[[ensembles]]\ncombiner = "stacker"\nparams.trees = false\n',
    "token vote": 'tuning.select = "majority"\n' + CRF % "[-1, 1, 3, 6]",
    "lone member": CRF % "[]",
}
IDS = r"""[[recognizers]]
plugin = "patterns"
name = "rules"
params.expressions = { ID = '\d{8}[A-Z]', PER = '[a-z]+ji' }
"""


def hard_corpus(sentences, seed):
    """Names that end in `pur` are labelled a third of the time, so the usual answer leaves them out."""
    rng, made = np.random.default_rng(seed), []
    for each in toy_corpus(sentences, seed).sentences():
        kept = tuple(entity for entity in each.entities if entity.type != "LOC" or rng.random() < 1 / 3)
        made.append(attrs.evolve(each, entities=kept))
    return Corpus.from_sentences(made)


def run(folder, experiment, **options):
    for seed, (split, size) in enumerate({"train": 200, "dev": 500, "test": 300}.items()):
        if not (folder / f"{split}.txt").exists():
            write_columns(folder / f"{split}.txt", hard_corpus(size, seed))
    (folder / "e.toml").write_text(DATA + experiment)
    options.setdefault("on_notice", lambda _: None)
    return voteens.run(folder / "e.toml", folder / "run", jobs=1, cache=folder / "cache", **options)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return {name: run(tmp_path_factory.mktemp("point"), experiment) for name, experiment in SYSTEMS.items()}


@pytest.fixture(scope="module")
def model(runs):
    return voteens.load(runs["stacker"].folder)


def reached(model, gold, match="covered", **target):
    found = list(model.tag_documents(gold, **target, **({"match": match} if target else {})))
    return voteens.score(gold, found, match=match, on_notice=lambda _: None)


def command(*arguments, **options):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_kind_of_system_reaches_more_than_its_usual_recall(runs, system):
    model, gold = voteens.load(runs[system].folder), runs[system].gold["test"]
    assert reached(model, gold).recall < 93 <= reached(model, gold, recall=93).recall
    assert reached(model, gold, precision=96).precision >= 96
    assert reached(model, gold, "maximal", recall=90).recall >= 90
    assert (
        runs[system].results.curves["covered"]
        == model.curve()
        == voteens.open_run(runs[system].folder).results.curves["covered"]
    )


def test_a_request_for_one_type_leaves_the_others_as_they_were(runs, model):
    gold = runs["stacker"].gold["test"]
    usual, asked = reached(model, gold), reached(model, gold, recall={"LOC": 70})
    assert usual.types["LOC"].recall < 70 <= asked.types["LOC"].recall
    assert usual.types["PER"].predicted == asked.types["PER"].predicted
    both = model.operating_point(recall=[90, "LOC=70", "PER=50"]).thresholds
    assert both["PER"] == both["ORG"] == model.operating_point(recall=90).thresholds["ORG"] >= both["LOC"]


def test_the_most_that_can_be_promised_is_named_and_can_be_asked_for(model):
    with pytest.raises(VoteensError, match="cannot be promised") as refusal:
        model.tag_documents([], recall=100)
    most = float(re.search(r"can be is ([\d.]+)", str(refusal.value))[1])
    assert model.operating_point(recall=most)
    with pytest.raises(VoteensError):
        model.operating_point(recall=most + 0.11)


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"recall": 0.98}, "in percent"),
        ({"recall": "nan"}, "in percent"),
        ({"precision": "PER="}, "in percent"),
        ({"recall": {"PERSON": 90}}, "no type 'PERSON'"),
        ({"recall": 90, "match": "exact"}, "match cannot be"),
        ({"recall": 93, "precision": 97}, "cannot both be promised"),
        ({"recall": 90, "min_confidence": 0.5}, "Give only one"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(model, target, message):
    with pytest.raises(VoteensError, match=message):
        model.tag("dr kamoji", **target)


def test_a_model_with_no_curve_says_to_run_it_again():
    labels = [["B-PER", "O"], ["O", "B-PER"]]
    with pytest.warns(UserWarning, match="."):
        unchecked = voteens.learn_vote(None, {"a": labels, "b": labels})
    for each in (unchecked, voteens.load(next(ROOT.glob("tests/fixtures/format-2/**/model.voteens")))):
        with pytest.raises(VoteensError, match=r"Run it again|every token"):
            each.operating_point(recall=90)


def test_the_commands_say_the_cost_and_show_promised_beside_achieved(runs, model, tmp_path):
    folder, text = runs["stacker"].folder, "the near kamopur ."
    tagged = command("tag", folder, "--recall", "93", input=text)
    assert [each["text"] for each in json.loads(tagged.stdout)["entities"]] == ["kamopur"]
    assert tagged.stderr.strip() == str(model.operating_point(recall=93))
    arguments = "evaluate", folder, folder.parent / "test.txt", "--recall", "93", "--recall", "LOC=70"
    figures = json.loads(command(*arguments, "--json").stdout)
    achieved = [(each["asked"], each["achieved"]) for each in figures["promises"]]
    assert achieved == [(93, figures["recall"]), (70, figures["types"]["LOC"]["recall"])]
    assert all(asked < recall for asked, recall in achieved)
    assert 0.9 * figures["documents"] < figures["clean_documents"] < figures["documents"]
    assert figures["f1_interval"][0] < figures["f1"] < figures["f1_interval"][1]
    assert "promised" in command(*arguments, "--report", tmp_path / "page.html").stdout
    for page in (folder / "report.html", tmp_path / "page.html"):
        assert "Recall or precision" in page.read_text(encoding="utf-8")


def test_a_vote_over_outside_outputs_takes_a_recall(tmp_path):
    gold = hard_corpus(600, 0)
    everything = toy_corpus(600, 0)
    outputs = {"all": everything, "sure": attrs.evolve(gold, entities=gold.entities.with_types(["PER", "ORG"]))}
    files = [write_columns(tmp_path / f"{name}.txt", each) for name, each in outputs.items()]
    voteens.combine(gold, files, tmp_path / "run", on_notice=lambda _: None)
    assert "B-LOC" in command("vote", tmp_path / "run", *files, "--recall", "97").stdout
    model, wanted = voteens.load(tmp_path / "run"), label_lists(gold.entities, gold.text)
    recalls = [voteens.score(wanted, model.vote(outputs, recall=each)).recall for each in (None, 97)]
    assert recalls[0] < 97 <= recalls[1]


def test_a_command_plugin_gets_the_options():
    @attrs.frozen
    class Asks:
        """Takes a target."""

        target: voteens.Target = attrs.field(factory=voteens.Target, kw_only=True)

    made = []
    for typed in ([], ["--recall", "98", "--recall", "PER=99", "--match", "Type"]):
        CliRunner().invoke(application("asks", Asks, made.append), typed, catch_exceptions=False)
    assert [each.target for each in made] == [{}, {"recall": ["98", "PER=99"], "match": "type"}]


@pytest.mark.parametrize("target", [{}, {"recall": 93}])
@pytest.mark.parametrize("system", SYSTEMS)
def test_an_explanation_agrees_with_the_answer(runs, system, target):
    model, texts = (
        voteens.load(runs[system].folder),
        ["", *(" ".join(each) for each in toy_corpus(60, 7).text.sentences())],
    )
    texts += ["dr kamoji kamopur near rijicorp joined sutapur tamoji"]
    explained, reasons = list(model.explain(texts, **target)), set()
    for each, answer in zip(explained, model.tag_documents(texts, **target), strict=True):
        assert tuple(decision.entity for decision in each.decisions if decision.is_in_answer) == answer.entities
        assert all(member.text == answer.text for member in each.members.values())
        for decision in each.decisions:
            reasons.add(decision.reason)
            if decision.threshold is not None and decision.entity.confidence != decision.threshold:
                assert (decision.reason == "below") == (decision.entity.confidence < decision.threshold)
    assert explained[1].document.sentences
    assert explained[1].members
    assert {"kept", "below" if target or system == "stacker" else "outvoted"} <= reasons


def test_kept_types_need_no_vote_and_no_gold_and_cost_no_score(tmp_path):
    test = write_columns(tmp_path / "test.txt", hard_corpus(100, 2))
    test.write_text(test.read_text() + "\ndr\tO\nkamoji\tB-PER\n12345678Z\tI-PER\n\n12345678Z\tO\n")
    notices = []
    without = run(tmp_path, SYSTEMS["stacker"] + IDS, on_notice=notices.append)
    evaluation = "evaluate", tmp_path / "run", test, "--json"
    figures = command(*evaluation).stdout
    assert "ID" not in voteens.load(without.folder).types
    assert any('keep = ["ID"]' in str(each) for each in notices)
    with pytest.raises(VoteensError, match="its keep names 'Id', which it never gives"):
        run(tmp_path, SYSTEMS["stacker"] + IDS + 'keep = ["Id"]')
    kept = run(tmp_path, SYSTEMS["stacker"] + IDS + 'keep = ["ID"]')
    assert kept.results.systems["stacker"].test == without.results.systems["stacker"].test
    assert command(*evaluation).stdout == figures
    model, text = voteens.load(kept.folder), "dr kamoji12345678Z saw 87654321X"
    for target in ({}, {"precision": 93}, {"recall": 93}, {"min_confidence": 1}):
        [found] = model.tag_documents([text], **target)
        assert [(each.text, each.confidence) for each in found.entities if each.type == "ID"] == [
            ("12345678Z", 1),
            ("87654321X", 1),
        ]
    [explained] = model.explain(["the dr kamoji saw 12345678Z ."], recall=93)
    in_answer = [(each.entity.text, each.reason) for each in explained.decisions if each.is_in_answer]
    assert in_answer == [("kamoji", "kept"), ("12345678Z", "keep")]


def test_a_text_that_a_keeping_recognizer_did_not_answer_has_no_answer(tmp_path):
    def rules(text):
        return None if "fault" in text else [(*each.span(), "ID") for each in re.finditer(r"\d{8}", text)]

    entry = '[[recognizers]]\nplugin = "python"\nname = "rules"\nkeep = ["ID"]\n'
    folder = run(tmp_path, SYSTEMS["lone member"] + entry, recognizers={"rules": rules}).folder
    with pytest.warns(UserWarning, match="no usable answer"):
        found = list(voteens.load(folder, recognizers={"rules": rules}).tag_documents(["a fault", "a 12345678"]))
    assert [(each.abstains, len(each.entities)) for each in found] == [(True, 0), (False, 1)]


def test_one_hit_among_misses_does_not_give_a_type_another_name():
    gold = [["B-MAIL", "O", "B-PER"]] * 30 + [["O", "B-MAIL", "O"], ["O", "O", "O"]]
    rules = [["B-EMAIL", "O", "O"]] * 30 + [["O", "B-ID", "O"]] * 2
    names = [["O", "O", "B-PER"]] * 30 + [["O", "O", "O"]] * 2
    ballots = voteens.Ballots.of([read_labels(rules), read_labels(names)], np.arange(33) * 3, LABELS)
    assert learn_type_map(read_labels(rules), read_labels(gold), LABELS).tagset == {"EMAIL": "MAIL", "ID": "O"}
    ballots = attrs.evolve(ballots, own=(read_labels(rules), read_labels(names)))
    rule = Stacker(prune=False).learn(ballots, read_labels(gold), np.random.default_rng(0))
    assert all(start % 3 != 1 for _, start, _ in Stacker().candidates(rule, ballots))


def read_labels(sentences):
    labels = [label for sentence in sentences for label in sentence]
    return voteens.Spans.from_triples((each[2:], at, at + 1) for at, each in enumerate(labels) if each != "O")


def test_a_type_that_training_hardly_saw_is_no_feature():
    def seen(*types):
        text = voteens.Text.from_sentences([["w"]] * len(types))
        found = voteens.Spans.from_triples((name, at, at + 1) for at, name in enumerate(types) if name != "O")
        return with_answers(text, {"rules": Aligned(found)})

    state = Recognized().fit(seen(*["MAIL"] * 5, "ID", "O"), voteens.Language())
    label = next(Recognized().features(seen("MAIL", "ID", "NEW"), state))
    assert list(label.values) == ["S-MAIL", "O", "O"]


def test_a_dev_set_that_is_harder_than_the_training_set_sets_the_promise(tmp_path):
    write_columns(tmp_path / "train.txt", toy_corpus(600, 0))
    for seed, split in enumerate(("dev", "test"), 1):
        write_columns(tmp_path / f"{split}.txt", toy_corpus(200, seed, noise=0.3))
    done = run(tmp_path, "tuning.folds = 2\n" + CRF % "[2]")
    most = max(voteens.load(done.folder).curve(match="maximal").promised_recall)
    assert most < done.results.systems[done.results.selected].test.recall < 90
