import sys

import pytest

from voteens import VoteensError, read_corpus
from voteens.testing import RECOGNIZER_CHECKS
from voteens_spacy import Spacy
from voteens_spacy.pruning import keep_what_entities_need

spacy = pytest.importorskip("spacy")


def ruled(pattern="Rampur", before=()):
    nlp = spacy.blank("en")
    for name in before:
        nlp.add_pipe(name)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": pattern}])
    return nlp


@pytest.fixture
def folder(tmp_path):
    ruled().to_disk(tmp_path / "pipeline")
    return tmp_path / "pipeline"


@pytest.fixture(scope="module")
def recognizer(tmp_path_factory):
    ruled().to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return Spacy(str(folder))


@pytest.mark.parametrize("check", RECOGNIZER_CHECKS)
def test_it_conforms(recognizer, check):
    check(recognizer)


def test_a_text_in_pieces_keeps_its_offsets(recognizer, monkeypatch):
    monkeypatch.setattr("voteens_spacy.PIECE_CHARACTERS", 50)
    line = "\ud83d  to Rampur.\n"
    empty, long, short = recognizer.load()(["", line * 40, line])
    assert [(each.type, each.start) for each in long.entities] == [("GPE", 6 + len(line) * n) for n in range(40)]
    assert (len(empty.entities), len(short.entities)) == (0, 1)


def test_an_installed_pipelines_answers_follow_how_its_rules_are_read(monkeypatch):
    monkeypatch.setattr("voteens_spacy.loading._installed", lambda: {"xx_ruled": "1.0"})
    before = Spacy("xx_ruled").answer_params()
    monkeypatch.setattr("voteens_spacy.loading._RULES_VERSION", 0)
    assert Spacy("xx_ruled").answer_params() != before


def test_the_fingerprint_follows_the_folder(folder):
    before = Spacy(str(folder)).fingerprint()
    ruled("Sonpur").to_disk(folder)
    assert Spacy(str(folder)).fingerprint() != before


@pytest.mark.parametrize(("pattern", "kept"), [([{"LOWER": "puri"}], []), ([{"pos": "PROPN"}], ["attribute_ruler"])])
def test_only_the_components_that_entities_need_are_run(pattern, kept):
    nlp = ruled(pattern, before=["attribute_ruler"])
    nlp.add_pipe("sentencizer")
    assert keep_what_entities_need(nlp)
    assert nlp.pipe_names == [*kept, "entity_ruler"]
    assert not keep_what_entities_need(spacy.blank("en"))


@pytest.mark.parametrize("beside_others", [False, True])
@pytest.mark.parametrize("ruler", ["attribute_ruler", "span_ruler"])
def test_every_ruler_that_marks_entities_is_heard(ruler, beside_others, tmp_path):
    nlp, pattern = ruled() if beside_others else spacy.blank("en"), [{"ORTH": "Mira"}]
    if ruler == "span_ruler":
        nlp.add_pipe(ruler).add_patterns([{"label": "PER", "pattern": pattern}])
    else:
        nlp.add_pipe(ruler).add([pattern], {"ENT_TYPE": "PER", "ENT_IOB": 3})
    nlp.to_disk(tmp_path)
    [document] = Spacy(str(tmp_path)).load()(["Mira left Rampur"])
    wanted = [("PER", "Mira"), ("GPE", "Rampur")][: 1 + beside_others]
    assert [(each.type, each.text) for each in document.entities] == wanted


@pytest.fixture
def canary(tmp_path, monkeypatch):
    """An installed package that is no pipeline."""
    (tmp_path / "canary.py").write_text("")
    (tmp_path / "canary-1.dist-info").mkdir()
    (tmp_path / "canary-1.dist-info" / "METADATA").write_text("Name: canary\nVersion: 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    yield
    assert sys.modules.pop("canary", None) is None


@pytest.mark.parametrize("method", [Spacy.fingerprint, Spacy.load])
@pytest.mark.parametrize("name", ["canary", "blank:en", "en_core_web_absent"])
def test_a_name_that_is_no_pipeline_imports_nothing(canary, method, name):
    with pytest.raises(VoteensError, match="neither an installed spaCy pipeline nor a folder"):
        method(Spacy(name))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('factory = "entity_ruler"', 'source = "canary"'),
        ('factory = "entity_ruler"', 'factory = "voteens"'),
        ("after_creation = null", 'after_creation = {"@callbacks":"spacy.copy_from_base_model.v1","vocab":"canary"}'),
        ("spacy.Tokenizer.v1", "canary.Tokenizer.v1"),
        ('lang = "en"', 'lang = "en.examples"'),
    ],
)
def test_a_folder_may_use_only_spacys_own_code(canary, folder, old, new):
    config = folder / "config.cfg"
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(VoteensError, match="not spaCy's own"):
        Spacy(str(folder)).load()


def test_a_damaged_folder_is_one_message(folder):
    (folder / "tokenizer").write_bytes(b"\xc1")
    with pytest.raises(VoteensError, match="cannot load the spaCy pipeline"):
        Spacy(str(folder)).load()


def test_the_entities_are_the_whole_pipelines(data_root):
    pytest.importorskip("en_core_web_sm")
    texts = [each.text for each in read_corpus(data_root / "off-the-shelf/ewt/dev/gold.jsonl").documents()][:300]
    expected = [
        [(e.label_, e.start_char, e.end_char) for e in doc.ents] for doc in spacy.load("en_core_web_sm").pipe(texts)
    ]
    found = Spacy("en_core_web_sm").load()(texts)
    assert [[(each.type, each.start, each.end) for each in document.entities] for document in found] == expected
