"""A model holds no mail address and no long number of its training text, and no path that it does not need."""

import re
import zipfile

import attrs
import numpy as np
import pytest

import voteens
from support import toy_corpus, write_columns
from voteens import Corpus, Document, Entity, Sentence, Text
from voteens.corpus.masking import masked
from voteens.experiment.dataset import Dataset
from voteens_stacker.keys import STEM, mixed, word_keys
from voteens_stacker.record import SEEN

EXPERIMENT = """
[data]
train = "train.conll"
test = "test.conll"

[tuning]
folds = 2
select = "stacker"

[[classifiers]]
plugin = "crf"
params = {{ iterations = 10 }}
features = {{ context = [-1, 1], suffix = 7, gazetteer = {{ files = ["{folder}/names.txt"] }} }}

[[classifiers]]
plugin = "hmm"

[[classifiers]]
plugin = "memory-based"

[[recognizers]]
plugin = "patterns"
params = {{ files = {{ PER = "{folder}/names.txt" }} }}

[[ensembles]]
name = "stacker"
combiner = "stacker"
params = {{ prune = false, trees = false }}
"""


@pytest.mark.parametrize(
    ("tokens", "shown"),
    [
        ("to Ana.Ruiz+2@uni-bonn.de. Then", "to Xxx.Xxxx+1@xxx-xxxx.xx. Then"),
        ("to ana . ruiz @ uni - bonn . de . Then", "to xxx . xxxx @ xxx - xxxx . xx . Then"),
        ("ana@ mail.es or ana @mail.es or ana@mail", "xxx@ xxxx.xx or xxx @xxxx.xx or xxx@xxxx"),
        ("请联系ana@mail.cn谢谢", "请联系xxx@xxxx.xx谢谢"),
        ("NHC:4820397 or AB204958Z", "NHC:1111111 or AB111111Z"),
        ("( 555 ) 204 - 9587 or 612 345 678", "( 111 ) 111 - 1111 or 111 111 111"),
        ("४८२०३९ or ٤٨٢-٠٣٩ or ４８２０３９", "111111 or 111-111 or 111111"),
        ("hi @ana.ruiz , 48203 on March 12 , 2016 @ home . Then", None),
    ],
)
def test_addresses_and_long_numbers_become_their_shape(tokens, shown):
    text = Text.from_sentences([tokens.split(), ["12345"], ["67890"]])
    assert list(masked(text).sentences()) == [tuple((shown or tokens).split()), ("12345",), ("67890",)]


def test_characters_decide_where_they_are_known_however_fine_the_tokens():
    typed = "to ana_2@mail.es, 48-20-39"
    places = [found.span() for found in re.finditer(r"\S", typed)]
    corpus = Corpus.from_documents([Document(typed, sentences=[places])])
    assert "".join(masked(corpus.text).tokens) == "toxxx_1@xxxx.xx,11-11-11"


def test_a_column_that_repeats_the_token_is_masked_with_it():
    text = attrs.evolve(Text.from_sentences([["Ana@mail.es", "Ana"]]), columns={"lemma": ("ana@mail.es", "ana")})
    assert masked(text).columns == {"lemma": ("Xxx@xxxx.xx", "ana")}


def records(seed):
    """Each address and number comes twice, since learners may drop what is rare."""
    rng, made, secrets = np.random.default_rng(seed), [], []
    for number, sentence in enumerate(toy_corpus(60, seed).sentences()):
        if number % 2 == 0:
            secrets.append(f"{rng.integers(10**6, 10**7)}" if number % 4 else f"qz{rng.integers(99)}w@clinic.example")
        entity = Entity("MAIL" if "@" in secrets[-1] else "ID", len(sentence.tokens), len(sentence.tokens) + 1)
        made.append(Sentence((*sentence.tokens, secrets[-1]), (*sentence.entities, entity)))
    return Corpus.from_sentences(made), secrets


def trained(folder, train, test):
    write_columns(folder / "train.conll", train), write_columns(folder / "test.conll", test)
    (folder / "names.txt").write_text("dr\n")
    (folder / "experiment.toml").write_text(EXPERIMENT.format(folder=folder.as_posix()))
    return voteens.run(folder / "experiment.toml", folder / "run", jobs=1, on_notice=lambda _: None)


def contents(run):
    with zipfile.ZipFile(run.folder / "model.voteens") as archive:
        return b"".join(map(archive.read, archive.namelist()))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("patients"), records(0)[0], records(1)[0])


def test_a_model_holds_none_and_finds_new_ones_by_their_shape(run):
    stored, test = contents(run), records(1)[0]
    assert b"joined" in stored
    assert [each for each in records(0)[1] if each.encode() in stored] == []
    tagged = Corpus.from_sentences(voteens.load(run.folder).tag(test.text.sentences()))
    assert tagged.text.tokens == test.text.tokens
    assert list(tagged.entities) == list(run.predictions["test"]["stacker"])
    assert {each for each in test.entities if each[0] in ("ID", "MAIL")} <= set(tagged.entities)


def test_the_stackers_record_has_no_hash_of_one(run):
    def is_recorded(word):
        return mixed(word_keys([word])[1:, STEM], SEEN).tobytes() in stored

    stored = contents(run)
    assert is_recorded("joined")
    assert not any(map(is_recorded, records(0)[1]))


def test_a_model_that_learns_from_none_masks_none():
    train, test = toy_corpus(40), records(1)[0]
    dataset = Dataset({"train": train, "test": test})
    assert not dataset.masks
    assert dataset.masked == {"train": train.text, "test": test.text}
    assert Dataset({"train": train, "dev": test}).masks


def test_a_model_and_a_report_do_not_say_where_their_files_were(run):
    folder = run.folder.parent
    assert folder.name.encode() not in contents(run)
    report = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "names.txt" in report
    assert folder.name not in report
