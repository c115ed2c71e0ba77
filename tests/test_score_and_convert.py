import json

import pytest
from seqeval.metrics import f1_score, precision_score, recall_score
from typer.testing import CliRunner

from support import label_lists, toy_corpus, voteens_command, write_columns
from typed_corpora import read_text
from voteens import VoteensError
from voteens.cli import app
from voteens.formats.alignment import align

SPANS = [{"type": "LOC", "token_start": 0, "token_end": 2}, {"type": "PER", "token_start": 0, "token_end": 1}]
NESTED = json.dumps({"tokens": ["Tagore", "Road"], "entities": SPANS})


def command(*arguments, text=None):
    return CliRunner().invoke(app, list(map(str, arguments)), input=text, catch_exceptions=False)


def scores(*arguments, text=None):
    return json.loads(command("score", *arguments, "--json", text=text).stdout)


def test_scores_are_seqevals_from_two_files_or_one_whatever_the_scheme_separator_and_markers(tmp_path):
    corpus = toy_corpus(40)
    gold = label_lists(corpus.entities, corpus.text)
    guessed = [[label.replace("ORG", "LOC") if n % 3 else "O" for n, label in enumerate(row)] for row in gold]
    sentences = zip(corpus.text.sentences(), gold, guessed, strict=True)
    both = "\n".join("".join(" ".join(row) + "\n" for row in zip(*each, strict=True)) for each in sentences)
    rewritten = command("convert", "-", "--to", "conll", "--to-scheme", "bilou", text=both).stdout
    (tmp_path / "guessed").write_text("-DOCSTART- O\n\n" + rewritten.replace("\t", " "))
    (tmp_path / "both").write_text(both)

    result = scores(write_columns(tmp_path / "gold", corpus), tmp_path / "guessed")
    expected = [100 * measure(gold, guessed) for measure in (precision_score, recall_score, f1_score)]
    assert [result[name] for name in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert {name: each["gold"] for name, each in result["types"].items()} == corpus.entities.type_counts()
    assert scores(tmp_path / "both") == scores(tmp_path / "both", tmp_path / "guessed") == result
    assert f"{result['f1']:.2f}" in command("score", tmp_path / "both").stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("text", "options", "f1"),
    [
        ("a NN B-X B-Y\n", [], 0),
        ("a X X\nb O Y\nc O O\n", [], 200 / 3),
        ("pred,word,gold\nB-X,a,B-X\nB-X,b,O\n", ["--format", "csv"], 200 / 3),
        ("B-X a B-X\nO b B-X\n", ["--columns", "gold,token,predicted"], 200 / 3),
        ("a N N\nb N V\nc N N\nd V V\n", ["--task", "tokens"], 75),
    ],
)
def test_one_file_is_scored_by_its_last_two_columns_or_those_named(text, options, f1):
    assert scores("-", *options, text=text)["f1"] == pytest.approx(f1)


@pytest.mark.parametrize("text", ["a\tB-X\n", "a\tNN\tB-X\n", "word\ttag\na\tB-X\n", NESTED])
def test_a_file_with_one_set_of_labels_is_never_scored_against_itself(text):
    with pytest.raises(VoteensError, match="needs token, gold and predicted"):
        command("score", "-", text=text)


@pytest.mark.parametrize(("match", "recall"), [("maximal", 100), ("nested", 50), ("lexical", 100)])
def test_the_match_says_whether_inner_entities_count(tmp_path, match, recall):
    (tmp_path / "gold").write_text(NESTED)
    assert scores(tmp_path / "gold", "-", "--match", match, text="Tagore B-LOC\nRoad I-LOC\n")["recall"] == recall


def test_other_tokens_are_refused_with_their_count_unless_aligned_by_position():
    gold, predicted = read_text("a O\nb B-X\nc O\n", "gold"), read_text("\na O\nB B-X\nC O\n", "theirs")
    with pytest.raises(VoteensError, match=r"theirs:3: 2 tokens differ.*gold:2.*--align position"):
        align(gold, predicted, "tokens")
    assert list(align(gold, predicted, "position").entities) == [("X", 1, 2)]


def test_tokens_that_differ_only_in_normalisation_agree():
    assert len(align(read_text("\u095b B-X\n"), read_text("\u091c\u093c B-X\n")).entities) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [("a O\n\nb O\nc O\n", "theirs:3: sentence 2 has 2 tokens"), ("a O\n", "theirs:1: .* 1 sentences, and gold has 2")],
)
def test_other_sentences_are_refused_even_by_position(text, message):
    with pytest.raises(VoteensError, match=message):
        align(read_text("a O\n\nb O\n", "gold"), read_text(text, "theirs"), "position")


def test_convert_warns_of_what_the_target_cannot_hold():
    flat = command("convert", "-", "--to", "conll", text=NESTED)
    assert flat.stdout == "Tagore\tB-LOC\nRoad\tI-LOC\n\n"
    assert "cannot hold nested entities" in flat.stderr
    assert not command("convert", "-", "--to", "ssf", text=NESTED).stderr
    assert ":2: the io scheme" in command("convert", "-", "--to=conll", "--to-scheme=io", text="a B-X\nb B-X").stderr
    assert not command("convert", "-", "--to=conll", "--to-scheme=io", text="a B-X\n\nb B-X").stderr


def test_convert_prints_tokens_as_typed_and_repairs_apart(tmp_path):
    (tmp_path / "in.txt").write_text("\u202eक\x1b\t-LOC\n", encoding="utf-8")
    done = voteens_command("convert", tmp_path / "in.txt", "--to", "conll")
    assert (done.returncode, done.stdout) == (0, "\u202eक\x1b\tB-LOC\n\n")
    assert "in.txt:1: a label has lost its prefix" in done.stderr
    refused = voteens_command("convert", tmp_path / "in.txt", "--to", "conll", "--strict")
    assert (refused.returncode, refused.stdout, "Traceback" in refused.stderr) == (2, "", False)


def test_a_failed_conversion_leaves_the_output_as_it_was(tmp_path):
    output = tmp_path / "out.txt"
    command("convert", "-", "--to", "conll", "--output", output, text="a O\n")
    with pytest.raises(VoteensError, match="cannot hold"):
        command("convert", "-", "--to", "conll", "--output", output, text='{"tokens": ["a\\tb"], "entities": []}')
    assert output.read_text() == "a\tO\n\n"


@pytest.mark.parametrize("option", ["--to=jsnl", "--format=conl", "--scheme=bioe", "--task=token", "--to-scheme=iob"])
def test_a_misspelt_option_is_told_the_nearest_value(option):
    with pytest.raises(VoteensError, match="Did you mean"):
        command("convert", "-", option, text="a O\n")
