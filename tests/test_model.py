import io
import json
import subprocess
import sys
import unicodedata
import zipfile

import numpy as np
import pytest
from experiments import columns, write_experiment
from hypothesis import given
from hypothesis import strategies as st

import voteens
from support import toy_corpus, voteens_command
from voteens import VoteensError
from voteens.base import archive
from voteens.models.engine import Engine


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    return voteens.run(write_experiment(folder), folder / "run", overrides={"data.language": "hindi"})


@pytest.fixture(scope="module")
def model(run):
    return voteens.load(run.folder / "model.voteens")


def test_the_model_gives_exactly_the_runs_predictions(run):
    done = voteens_command("tag", run.folder, run.folder.parent / "test.txt", "--from", "conll", "--to", "conll")
    tokens, _, predicted = columns((run.folder / f"predictions/test/{run.results.selected}.conll").read_text())
    assert columns(done.stdout) == [tokens, predicted]


def test_the_file_is_json_and_arrays_and_saves_again_unchanged(run, model, tmp_path):
    names = zipfile.ZipFile(run.folder / "model.voteens").namelist()
    assert {name.rpartition(".")[2] for name in names} == {"json", "npy"}
    model.save(tmp_path / "copy.voteens")
    assert (tmp_path / "copy.voteens").read_bytes() == (run.folder / "model.voteens").read_bytes()


def test_results_do_not_depend_on_where_a_batch_ends(run):
    engine, sentences = Engine.load(run.folder), list(toy_corpus(25, seed=9).sentences())
    whole, *others = (
        [
            s
            for each in engine.tag(map(voteens.Document.of_sentence, sentences), batch_tokens=batch)
            for s in each.sentences()
        ]
        for batch in (10**6, 1, 37)
    )
    assert others == [whole, whole]


def test_tagging_reads_no_further_ahead_than_a_batch(run):
    lines = iter([voteens.Document("dr kamoji went .")] * 1000)
    next(Engine.load(run.folder).tag(lines, batch_tokens=40))
    assert len(list(lines)) > 980


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_offsets_point_into_the_text_as_typed(model, form):
    line = unicodedata.normalize(form, "  café\u00a0ज़रा the  dr kamoji said। the near ritapur today")
    tagged = model.tag(f"\n{line}\r\n\n")
    assert [sentence.text for sentence in tagged] == [line, line]
    found = [(line[e.start : e.end], e.text) for sentence in tagged for e in sentence.entities]
    assert {("kamoji", "kamoji"), ("ritapur", "ritapur")} <= set(found)


def test_a_very_long_line_loses_no_token_and_is_not_repeated_whole(model):
    line = "the dr kamoji went। " * 700 + "and " * 10_500
    tagged = model.tag(line)
    assert sum(len(sentence.tokens) for sentence in tagged) == 5 * 700 + 10_500
    assert sum(len(sentence.text) for sentence in tagged) <= len(line)
    entity, offset = tagged[650].entities[0], tagged[650].text_offset
    assert line[offset + entity.start : offset + entity.end] == entity.text == "kamoji"


def test_min_confidence_drops_the_doubtful_entities_alone(model):
    sentences = list(toy_corpus(60, seed=5, noise=0.2).text.sentences())
    entities = [entity for sentence in model.tag(sentences) for entity in sentence.entities]
    middle = float(np.median([entity.confidence for entity in entities]))
    kept = [entity for sentence in model.tag(sentences, min_confidence=middle) for entity in sentence.entities]
    assert kept == [entity for entity in entities if entity.confidence >= middle] != entities


def test_empty_sentences_keep_their_place_and_a_flat_list_is_refused(model):
    assert [sentence.tokens for sentence in model.tag([[], ["a"], []])] == [(), ("a",), ()]
    assert model.tag("") == model.tag([]) == []
    with pytest.raises(VoteensError, match="list of tokens"):
        model.tag(["dr", "kamoji"])


@pytest.mark.parametrize("bad", [None, float("nan"), 7, b"dr kamoji", {"tokens": ["a"]}, {"a", "b"}])
def test_what_is_neither_text_nor_tokens_is_refused_at_any_depth(model, bad):
    for text in (bad, [bad], [["a", bad]]):
        with pytest.raises(VoteensError, match="list of tokens"):
            model.tag(text)


def test_tokens_may_come_from_an_iterator(model):
    assert model.tag([iter(["dr", "kamoji"])]) == model.tag([["dr", "kamoji"]])


def test_a_closed_pipe_ends_quietly(run, tmp_path):
    (tmp_path / "text.txt").write_text("the dr kamoji went today\n" * 20_000)
    command = [sys.executable, "-m", "voteens", "tag", run.folder, tmp_path / "text.txt", "--from", "tokens"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["tokens"][2] == "kamoji"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("content", "words"), [(b"fine\n\xff\n", "in.txt:2"), (b'{"tokens": ["dr"] kamoji\n', "--from text")]
)
def test_input_that_is_not_raw_text_is_refused(run, tmp_path, content, words):
    (tmp_path / "in.txt").write_bytes(content)
    done = voteens_command("tag", run.folder, tmp_path / "in.txt", "--output", tmp_path / "out.jsonl")
    assert done.returncode == 2
    assert words in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def rezipped(content, edit):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(name, old.read(name)))
    return packed.getvalue()


def restated(content, **changes):
    return archive.pack(archive.unpack(content) | changes)


def with_a_strangers_plugin(content):
    fit = archive.unpack(content)["fits"][0]
    return restated(content, fits=[fit | {"settings": {"plugin": "perceptron"}, "distribution": "acme-tagger"}])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda content: content[: len(content) // 2], "truncated"),
        (lambda content: b"", "truncated"),
        (lambda content: rezipped(content, lambda _, part: part.replace(b'"PER"', b'"REP"')), "altered"),
        (lambda content: rezipped(content, lambda name, part: part + b"\0" * name.endswith("npy")), "altered"),
        (lambda content: rezipped(content, lambda _, part: part.replace(b'"format": 3', b'"format": 4')), "newer"),
        (lambda content: restated(content, members=7), "damaged"),
        (lambda content: restated(content, language="klingon"), "klingon"),
        (with_a_strangers_plugin, "acme-tagger"),
    ],
)
def test_a_bad_model_gets_a_clear_message(run, tmp_path, damage, words):
    (tmp_path / "bad.voteens").write_bytes(damage((run.folder / "model.voteens").read_bytes()))
    with pytest.raises(VoteensError, match=words) as raised:
        voteens.load(tmp_path / "bad.voteens")
    assert "bad.voteens" in str(raised.value)


def test_an_oversized_model_is_refused_before_it_is_unpacked(run, monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(VoteensError, match="limit"):
        voteens.load(run.folder)


@given(st.data())
def test_a_changed_byte_is_refused_or_changes_nothing(data):
    content = bytearray(archive.pack({"a": np.arange(9), "b": ["text"]}))
    content[data.draw(st.integers(0, len(content) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        state = archive.unpack(bytes(content))
    except archive.ArchiveError:
        return
    assert (state["a"].tolist(), state["b"]) == (list(range(9)), ["text"])


def test_only_json_and_numbers_can_be_packed():
    with pytest.raises(TypeError):
        archive.pack({"a": np.array([object()])})
