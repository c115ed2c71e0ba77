"""Cutting that is learned from the entities of documents."""

import json
import re

import pytest
import regex
from experiments import write_experiment
from hypothesis import given, settings
from hypothesis import strategies as st

import voteens
from voteens import Corpus, Document, Language, Mention, VoteensError
from voteens.checks.leaks import leak_notices
from voteens.corpus.raw_text import cut_into_sentences
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.experiment.cutting import cut_again, learn_cutting, splitter_of
from voteens.plugins.registry import Registry
from voteens_cutting.refining import joints_of
from voteens_slips.edges import edge_notices

REGISTRY = Registry.discover()
pytestmark = pytest.mark.filterwarnings("ignore:.*no spaces")


def marked(text):
    """A document whose entities are typed in brackets."""
    spans = [
        (found.start() - 2 * at, found.end() - 2 * at - 2) for at, found in enumerate(re.finditer(r"\[[^]]*]", text))
    ]
    return Document(re.sub(r"[][]", "", text), tuple(Mention("X", *each) for each in spans))


def learned(*texts, own=split_plainly):
    corpus = Corpus.from_documents(map(marked, texts), split=load_splitter(UNTRAINED, own))
    state = json.loads(json.dumps(learn_cutting(corpus, own, REGISTRY)))
    return cut_again(corpus, state, own, REGISTRY), splitter_of(state, own, REGISTRY)


def cut(split, text):
    return " | ".join(" ".join(text[start:end] for start, end in each) for each in cut_into_sentences(text, split))


@pytest.mark.parametrize(
    ("training", "text", "tokens"),
    [
        ("[Puri] is far. Go.", "Sex: F. Age: 3kg. Go", "Sex : F. Age : 3kg . | Go"),
        ("Sex: [M].", "Sex: F. Mail A.Rao@example.org", "Sex : F . Mail A.Rao@example.org"),
        ("[Rao]Age [30]kg", "SenTown 4mg", "Sen Town 4 mg"),
        ("In [Avda. Sol 3].\nOk", "Ctra. Luna. Fin\nsigue", "Ctra . Luna . Fin | sigue"),
        ("[Hill Road\nPuri]\n\nOk", "Sea Lane\nGoa\n\nBye. Go", "Sea Lane Goa | Bye . | Go"),
        ("[Hill Road\n\nPuri]", "Sea Lane\n\nGoa", "Sea Lane Goa"),
        ("[서울]에서 왔다", "부산에서 간다", "부산 에서 간다"),
        ("[తిరుపతి]లో ఉంది", "విజయవాడలో ఇల్లు", "విజయవాడ లో ఇల్లు"),
        ("ذهب ل[مصر] اليوم", "لباريس غدا", "ل باريس غدا"),
        ("他用[Linux]和[北京]", "我用Unix", "我 用 Unix"),
    ],
)
def test_text_is_cut_so_that_entities_like_those_of_training_can_be_expressed(training, text, tokens):
    corpus, split = learned(training, training)
    assert corpus.entities.cuts is None
    assert [each.entities[0].text for each in corpus.documents()] == [re.findall(r"\[([^]]*)]", training)[0]] * 2
    assert cut(split, text) == tokens


def test_a_slip_or_a_costly_cut_teaches_nothing():
    assert cut(learned("a [niec]e", "[Mr. Go. Rao]")[1], "niece. Go") == "niece . | Go"
    costly = "[Rao] " * 50 + "[Sen]s " + "cats " * 100
    assert cut(learned(costly, costly)[1], "dogs") == "dogs"


def test_a_language_s_own_splitter_is_refined_too():
    def own(line):
        yield [found.span() for found in re.finditer(r"\S+", line)]

    assert cut(learned("去[北京]了", "在[上海]住", own=own)[1], "到南京 ab") == "到 南 京 ab"


def test_sentences_that_are_added_to_documents_do_not_change_how_those_are_cut():
    form = "Home: [Avda. Sol 3], which is a long way from here.\nSex: M"
    assert learned(form, form, *["Go on."] * 20)[1].refinement == learned(form, form)[1].refinement


def test_a_very_long_line_still_has_sentences():
    split = learned("[Avda. Sol]", "[Avda. Mar]")[1]
    assert [len(each) for each in cut_into_sentences("Go on now. " * 120, split)] == [200, 200, 80]


@pytest.mark.parametrize("word", ["क्षत्रिय", "ಕ್ಷೇತ್ರ", "హైదరాబాద్లో", "ශ්\u200dරී", "ক্ষেত্রে", "ਪ੍ਰੇਮ", "e\u0301te\u0301"])
def test_no_joint_is_inside_a_grapheme_cluster_or_a_conjunct(word):
    for at, _ in joints_of(word):
        assert not regex.match(r"[\p{M}\u200d]", word[at])
        assert not regex.match(r"[\p{ccc=9}\u200d]", word[at - 1])


PIECES = st.sampled_from([*"aJ1.- \n北कि्", "[a]", "[J. J]", "[1\n\nJ]", "[क]"])


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(PIECES, min_size=1, max_size=30).map("".join))
def test_cutting_again_moves_no_entity_and_loses_no_text(text):
    before, (after, _) = Corpus.from_documents([marked(f"a {text}")] * 2), learned(f"a {text}", f"a {text}")
    assert after.documents() == before.documents()
    assert "".join(after.text.tokens) == "".join(before.text.tokens)


@pytest.mark.parametrize("refinement", [{"line_ends": "some"}, {"joints": 3}, {"other": 1}, 4])
def test_a_damaged_refinement_is_refused(refinement):
    with pytest.raises(VoteensError, match="damaged"):
        splitter_of(UNTRAINED | {"refinement": refinement}, Language().split, REGISTRY)


def test_offsets_are_suspected_only_where_they_are_inside_words():
    def said(text):
        return " ".join(map(str, edge_notices({"dev": Corpus.from_documents([marked(text)])})))

    assert "cannot express 2 of the 2" in said("Sex: [M]. [Avda. Sol]")
    assert "offsets" not in said("Sex: [M]. [Avda. Sol]")
    assert "such as 'Pur' here. If that is not meant, check the offsets" in said("[Pur]i")


def test_lines_that_forms_have_in_common_are_no_leak_and_a_copied_form_is():
    def forms(*stories):
        return Corpus.from_documents(
            Document(f"Country of birth: India\n{each} was seen at noon today.") for each in stories
        )

    assert not list(leak_notices({"train": forms("Rao", "Sen"), "dev": forms("Das", "Roy")}))
    assert list(leak_notices({"train": forms("Rao", "Sen"), "dev": forms("Das", "Sen")}))


def write(path, texts):
    path.write_text("".join(json.dumps(marked(each).to_dict()) + "\n" for each in texts))
    return str(path)


def test_an_entity_over_a_line_break_is_found_in_a_text_file_and_its_record_reads_back(tmp_path):
    letters = [f"Dear all\n\nWe met. Write to [Hill Road {at}\nPuri]. Do it now.\n\nBye" for at in range(30)]
    overrides = {"data.train": write(tmp_path / "a.jsonl", letters), "data.dev": 0.2, "data.test": 0.0}
    voteens.run(write_experiment(tmp_path), tmp_path / "run", overrides=overrides, jobs=1)
    records = [each.to_dict() for each in voteens.load(tmp_path / "run").tag(marked(letters[7]).text)]
    assert [each["line"] for each in records] == [1, 3, 3, 3, 6]
    (tmp_path / "tagged.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    read = list(voteens.read_documents(tmp_path / "tagged.jsonl"))
    assert [each.text for each in read] == marked(letters[7]).text.split("\n\n")
    assert [mention.text for each in read for mention in each.entities] == ["Hill Road 7\nPuri"]


def test_a_run_learns_to_cut_from_training_alone_and_its_model_cuts_alike(tmp_path):
    forms = [f"Sex: [{'MF'[at % 2]}].\nHome: [Avda. Sol {at}].\nSeen {at}kg." for at in range(30)]
    held = [f"Sex: [F].\nHome: [Avda. Sol 7].\nSeen [{at}]kg." for at in range(4)]
    files = {name: write(tmp_path / f"{name}.jsonl", held) for name in ("dev", "test")}
    overrides = {f"data.{name}": path for name, path in (files | {"train": write(tmp_path / "a.jsonl", forms)}).items()}
    run = voteens.run(write_experiment(tmp_path), tmp_path / "run", overrides=overrides, jobs=1)
    assert [round(each.inexpressible) for each in run.results.data.values()] == [0, 33, 33]
    assert "3kg" in run.splits["test"].text.tokens

    model, reopened = voteens.load(tmp_path / "run"), voteens.open_run(tmp_path / "run")
    [tagged] = model.tag_documents([marked(held[0]).text])
    assert [each.text for each in tagged.entities] == ["F", "Avda. Sol 7"]
    selected = run.results.selected
    assert list(reopened.predictions["test"][selected]) == list(run.predictions["test"][selected])
    assert reopened.gold["test"].text.tokens == run.gold["test"].text.tokens
