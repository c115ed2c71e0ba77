import json
from collections import Counter

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import voteens
from support import ROOT, toy_corpus, write_columns
from voteens import Corpus, Entity, Sentence, Spans, Text, VoteensError
from voteens_loop import review
from voteens_loop.elsewhere import NO_TYPE, Uses

OLD = ROOT / "tests/fixtures/format-1"
# By kind: the sentence, its wrong labels and its right ones.
PLANTED = {
    "missed": ("today near zulupur said", [], [("LOC", 2, 3)]),
    "spurious": ("a good day went and", [("PER", 1, 3)], []),
    "type": ("the dr zalaji went", [("ORG", 2, 3)], [("PER", 2, 3)]),
    "boundary": ("the joined zinacorp today", [("ORG", 2, 4)], [("ORG", 2, 3)]),
    "inconsistent": ("saw near zedpur and", [("PER", 2, 3)], [("LOC", 2, 3)]),
}


def sentence(words, labels):
    return Sentence((*words.split(), "."), tuple(Entity(*each) for each in labels))


@pytest.fixture(scope="module")
def run(tmp_path_factory, train):
    folder = tmp_path_factory.mktemp("planted")
    wrong = [sentence(words, labels) for words, labels, _ in PLANTED.values()]
    usual = [sentence(f"{word} near zedpur", [("LOC", 2, 3)]) for word in ("a", "the", "went")]
    write_columns(folder / "train.conll", Corpus.from_sentences([*toy_corpus(200).sentences(), *wrong, *usual]))
    write_columns(folder / "test.conll", toy_corpus(30, seed=1, noise=0.5))
    return train(folder, 'train = "train.conll"\ntest = "test.conll"')


def test_each_kind_of_error_comes_first_with_its_place_and_its_fix(run):
    findings = {each.kind: each for each in review(run.folder, top=5)}
    lines = (run.folder.parent / "train.conll").read_text().split("\n")
    for kind, (words, labelled, right) in PLANTED.items():
        found = findings[kind]
        assert Sentence(found.tokens, found.entities) == sentence(words, labelled)
        assert Sentence(found.tokens, found.suggested) == sentence(words, right)
        assert [line.split("\t")[0] for line in lines[found.line - 1 :][: len(found.tokens)]] == list(found.tokens)
        assert list(run.splits[found.split].text.sentences())[found.sentence] == found.tokens
    assert lines[int(findings["inconsistent"].faults[0].elsewhere.rpartition(":")[2]) - 1] == "zedpur\tB-LOC"


def test_the_command_prints_the_same_findings_most_suspect_first(run, command):
    done = command("review", run.folder)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert records == [each.to_dict() for each in review(run)]
    assert records[0].keys() >= {"split", "sentence", "file", "line", "suspicion", "tokens", "entities", "suggested"}
    assert [each["suspicion"] for each in records] == sorted((each["suspicion"] for each in records), reverse=True)


def test_the_test_set_is_reviewed_only_when_asked_for_and_with_a_warning(run):
    assert "test" not in {each.split for each in review(run)}
    with pytest.warns(UserWarning, match="flatters the model"):
        assert {each.split for each in review(run, split="test")} == {"test"}


def test_no_test_label_shapes_a_finding_about_the_training_set(run):
    assert review(attrs.evolve(run, splits={**run.splits, "test": run.splits["train"]})) == review(run)


def test_the_report_shows_the_first_findings_in_context(run):
    from voteens_html.page import render_page

    section = render_page(run).partition('<section id="doubts">')[2].partition("</section>")[0]
    labelled, suggested = next(each for each in section.split("<li>") if "zalaji" in each).split("Suggested")
    assert "the dr <mark>zalaji&nbsp;<bdi>ORG</bdi></mark> went" in " ".join(labelled.split())
    assert "<mark>zalaji&nbsp;<bdi>PER</bdi>" in suggested


def test_a_combined_run_is_reviewed_too(run, tmp_path):
    gold, outputs = run.folder.parent / "train.conll", []
    for number in range(2):
        tagged = voteens.load(run.folder).tag(voteens.read_corpus(gold).text.sentences())
        tagged[200:205] = [sentence(words, right) for words, _, right in PLANTED.values()]
        tagged[number] = Sentence(tagged[number].tokens)
        outputs.append(write_columns(tmp_path / f"{number}.conll", Corpus.from_sentences(tagged)))
    combined = voteens.combine(gold, outputs, tmp_path / "run", on_notice=lambda _: None)
    assert {each.sentence for each in review(combined.folder, top=5)} == set(range(200, 205))
    unchecked = voteens.combine(None, outputs, tmp_path / "no-gold", on_notice=lambda _: None)
    assert {each.record for each in review(unchecked.folder, on_notice=lambda _: None)} <= {0, 1}
    with pytest.raises(VoteensError, match="no gold labels"):
        review(unchecked.folder, split="train")


def test_a_run_with_no_folds_has_its_dev_set_reviewed(tmp_path, train):
    write_columns(tmp_path / "train.conll", toy_corpus(100, noise=0.3))
    run = train(tmp_path, rest="")
    with pytest.warns(UserWarning, match="only dev is reviewed.*tuning.folds=3"):
        assert {each.split for each in review(run)} == {"dev"}
    with pytest.raises(VoteensError, match="no out-of-fold votes on train"):
        review(run, split="train")


@pytest.mark.parametrize("name", ["span-vote", "tokens-task", "combined"])
def test_a_run_of_the_first_release_has_what_it_scored_reviewed(name):
    with pytest.warns(UserWarning, match="first release"):
        [first] = review(OLD / name, top=1)
    lines = (ROOT / first.file).read_text(encoding="utf-8").split("\n")
    assert lines[first.line - 1].startswith(f"{first.tokens[0]}\t")
    assert first.suggested != first.entities


@pytest.mark.parametrize(("options", "message"), [({"top": 0}, "at least 1"), ({"split": "val"}, "It has: train, dev")])
def test_a_bad_option_is_refused(run, options, message):
    with pytest.raises(VoteensError, match=message):
        review(run, **options)


def test_findings_are_never_written_over_the_corpus(run, command):
    before = (corpus := run.folder.parent / "train.conll").read_bytes()
    done = command("review", run.folder, "--output", corpus)
    assert (done.returncode, corpus.read_bytes()) == (2, before)
    assert "never changed in place" in done.stderr


@given(
    st.lists(st.lists(st.tuples(st.text("ab", min_size=1, max_size=3), st.sampled_from("XYO")), min_size=1), min_size=1)
)
def test_uses_of_the_same_words_are_counted_as_by_brute_force(sentences):
    text = Text.from_sentences([list("".join(piece for piece, _ in each)) for each in sentences])
    triples, start = [], 0
    for piece, kind in (each for own in sentences for each in own):
        triples += [(kind, start, start + len(piece))] * (kind != "O")
        start += len(piece)
    entities, inside = Spans.from_triples(triples), {at for _, a, b in triples for at in range(a, b)}
    wanted = Counter((text.tokens[a:b], entities.types.index(kind)) for kind, a, b in triples)
    for words in {words for words, _ in wanted}:
        for a, b in ((a, a + len(words)) for a in range(len(text))):
            if text.tokens[a:b] == words and inside.isdisjoint(range(a, b)):
                wanted[words, NO_TYPE] += int(text.sentence_ids[a] == text.sentence_ids[b - 1])
    uses = Uses.of(text, entities)
    places = zip(uses.places.starts, uses.places.ends, uses.places.type_ids, uses.names, strict=True)
    assert {(text.tokens[a:b], kind): uses.tallies[name, kind] for a, b, kind, name in places} == +wanted
