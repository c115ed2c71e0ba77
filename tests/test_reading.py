"""Files as people save them give the clean file's result, or a message that names the cause."""

import json

import pytest

from typed_corpora import entities_of, read_text
from voteens import InputFile, ReadOptions, VoteensError, read_corpus
from voteens.base.limits import MAX_COLUMNS, MAX_NESTING, MAX_SENTENCE_TOKENS, MAX_TYPES
from voteens.base.paths import find_files
from voteens.plugins.registry import Registry

CLEAN = "मीरा\tB-PER\nसेन\tI-PER\nगई\tO\n\nPuri\tB-LOC\n.\tO\n"
TOKENS = [("मीरा", "सेन", "गई"), ("Puri", ".")]
ENTITIES = [[("PER", 0, 2)], [("LOC", 0, 1)]]
TAGGED = [
    {"id": 1, "tokens": TOKENS[0], "ner_tags": ["B-PER", "I-PER", "O"]},
    {"id": 2, "tokens": TOKENS[1], "ner_tags": ["B-LOC", "O"]},
]
SPACED_TYPE = {"tokens": TOKENS[1], "entities": [{"type": "LOC ", "token_start": 0, "token_end": 1}]}


def rows(template, header="", gap=""):
    """CLEAN again, with each row as the template gives it."""
    sentences = [[line.split("\t") for line in block.splitlines()] for block in CLEAN.split("\n\n")]
    return header + gap.join(
        "".join(
            template.format(token=token, label=label, s=s, n=n, first=f"Sentence: {s}" if n == 1 else "") + "\n"
            for n, (token, label) in enumerate(sentence, 1)
        )
        for s, sentence in enumerate(sentences, 1)
    )


SAME_AS_CLEAN = {
    "windows": ("a.txt", "\ufeff" + CLEAN.replace("\n", "\r\n")),
    "old mac": ("a", CLEAN.replace("\n", "\r")),
    "converted twice": ("a.txt", CLEAN.replace("\n", "\r\r\n")),
    "no last line end": ("a.txt", CLEAN.rstrip()),
    "blank lines that are not empty": ("a.txt", " \n" + CLEAN.replace("\n\n", "\n\t\n \xa0\n\n") + "\x1a"),
    "spaces": ("a.txt", CLEAN.replace("\t", "   ")),
    "doubled tabs": ("a.txt", CLEAN.replace("\t", "\t\t")),
    "stray tabs": ("a.txt", CLEAN.replace("सेन\t", "सेन \t\t").replace("B-LOC", "B-LOC\t\t")),
    "indented": ("a.txt", rows("\t{token}\t{label}", gap="\n")),
    "extra columns": ("a.txt", rows("{token} NN I-NP {label}", "-DOCSTART- -X- -X- O\n\n", "\n")),
    "spaced marker among tabs": ("a.txt", "-DOCSTART- -X- O\n" + CLEAN),
    "comments": ("a.txt", "# made by a script\n###\n" + CLEAN.replace("\n\n", "\n\n# text = Puri\t.\n")),
    "comments among spaces": ("a.txt", "# note\n# text = the word tag O\n" + CLEAN.replace("\t", " ")),
    "numbered tokens": ("a.txt", rows("{n}\t{token}\t{label}", gap="\n")),
    "numbered tokens and no gaps": ("a.txt", rows("{n}\t{token}\t{label}")),
    "numbered sentences": ("a.txt", rows("{s}\t{token}\t{label}")),
    "one number throughout": ("a.txt", rows("7\t{token}\t{label}", gap="\n")),
    "labels before another column": ("a.txt", rows("{token}\t{label}\tNN", gap="\n")),
    "header": ("a.txt", "Word\tNER Tag\n" + CLEAN),
    "header in another order": ("a.tsv", rows("{label}\tx\t{token}", "label\tpos\ttoken\n", "\n")),
    "header repeated": ("a.txt", "token\ttag\n" + CLEAN.replace("\n\n", "\n\ufefftoken\ttag\n")),
    "notes in some rows": ("a.tsv", "token\ttag\tnote\n" + CLEAN.replace("B-LOC", "B-LOC\tcheck")),
    "number on first rows": ("a.csv", rows("{first},{token},NN,{label}", "Sentence #,Word,POS,Tag\n")),
    "the same without a header": ("a.csv", rows("{first},{token},{label}")),
    "the same with tabs": ("a.tsv", rows("{first}\t{token}\t{label}", "Sentence #\tWord\tTag\n")),
    "ids": ("a.csv", rows("x{s},{token},{label}", "id,word,tag\n")),
    "data frame": ("a.csv", rows("{s}{n},{s},{token},{label}", ",sentence_id,words,labels\n")),
    "semicolons": ("a.csv", rows("{token};{label};;", "word;tag;;\n", ";;;\n")),
    "named delimiter": ("a.csv", rows("{token}|{label}", "sep=|\n", "\n")),
    "commas in a text file": ("a.txt", rows("{token}, {label}", gap=",\n")),
    "commas in a tsv file": ("a.tsv", rows("{token},{label}", gap="\n")),
    "tabs in a csv file": ("a.CSV", CLEAN),
    "quoted": ("a.csv", rows('"{token}","{label}"', '"word","tag"\n', '"",""\n')),
    "quoted with tabs": ("a.txt", rows('"{token}"\t"{label}"', gap="\n")),
    "empty row in a sentence": ("a.csv", rows("{s},{token},{label}\n,,", "sent,word,tag\n")),
    "empty row with a note": ("a.csv", rows("{token},{label},", "word,tag,note\n", ",,next\n")),
    "empty first column": ("a.csv", rows(",{token},{label}", ",word,tag\n", ",,\n")),
    "json lines": ("a.txt", "\n\n".join(map(json.dumps, TAGGED))),
    "json array": ("a.json", json.dumps(TAGGED, indent=2)),
    "conllu": ("a.txt", rows("{n}\t{token}\t_\tX\t_\t_\t0\t_\t_\tGloss=x|NER={label}", "# sent_id = 1\n", "\n")),
}


@pytest.mark.parametrize(("name", "text"), SAME_AS_CLEAN.values(), ids=SAME_AS_CLEAN)
def test_a_harmless_difference_changes_nothing(name, text):
    corpus = read_text(text, name, strict=True)
    assert (list(corpus.text.sentences()), entities_of(corpus)) == (TOKENS, ENTITIES)


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("a.csv", rows("{token},{label}", "Names for the survey,\n,\nword,tag\n", ",\n"), 1, "above the header"),
        ("a.txt", "शब्द\tटैग\n" + CLEAN, 1, "looks like a header"),
        ("a.csv", rows("{s},{token},{label}", "Satz,Wort,Klasse\n"), 1, "looks like a header"),
        ("a.jsonl", json.dumps(TAGGED[0]) + "\n" + json.dumps(SPACED_TYPE), 2, "invisible character"),
        ("a.txt", "#Puri\n" + CLEAN, 1, "starts with # has no label"),
        ("a.txt", CLEAN.replace("गई\t", "गई "), 3, "spaces where the others have tabs"),
        ("a.txt", CLEAN.replace("सेन", "\tO\nसेन"), 2, "no token"),
        ("a.txt", CLEAN.replace("गई", "O\nगई"), 3, "no token"),
        ("a.txt", CLEAN.replace("गई\tO", "गई\t"), 3, "label is empty"),
        ("a.txt", rows("{token}\tB-PER\t{label}", gap="\n"), 1, "two columns hold labels"),
    ],
)
def test_a_repair_gives_the_clean_result_and_a_warning_or_under_strict_an_error(name, text, line, words):
    corpus = read_text(text, name)
    assert (list(corpus.text.sentences()), entities_of(corpus)) == (TOKENS, ENTITIES)
    [notice] = corpus.notices
    assert (notice.place, words in notice.message) == (f"{name}:{line}", True)
    with pytest.raises(VoteensError, match=f"{name}:{line}: .*{words}.*--strict"):
        read_text(text, name, strict=True)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "", "a.txt: there is no sentence"),
        ("a.txt", "# a remark\n\n-DOCSTART- O\n", "a.txt: there is no sentence"),
        ("a.csv", "word,tag\n", "a.csv: there is no sentence"),
        ("a.txt", CLEAN.replace("गई\tO", "गई"), "a.txt:3: 'गई' has no label"),
        ("a.txt", CLEAN.replace("गई\tO", "#गई"), "a.txt:3: '#गई' has no label"),
        ("a.txt", "one\ntwo\n", "a.txt:1: 'one' has no label"),
        ("a.csv", "word,tag\none,\ntwo,\n", "a.csv:2: 'one' has no label"),
        ("a.txt", "a O\nb O\nNew Puri B-LOC\n", "a.txt:3: .* put tabs"),
        ("a.txt", CLEAN + "a\tNN\tO\n", "a.txt:7: .* 3 columns"),
        ("a.txt", "a N O\nb N O\nc O\n", "a.txt:3: .* 2 columns"),
        ("a.txt", rows("{label}\t{token}"), "a.txt:1: .*--columns.* label,token"),
        ("a.txt", "a\tB-NP\tNN\nb\tB-VP\tVB\n", "a.txt:1: .*phrase chunks.*--columns.* token,label,_"),
        ("a.txt", "a\t0\nb\t3\n", "a.txt:2: the label '3' is a number"),
        ("a.tsv", "word\tpos\na\tNN\n", "a.tsv:2: .*--task tokens"),
        ("a.csv", "sentence,name,tag\n1,a,O\n", "a.csv:2: no column is named token"),
        ("a.csv", "word,tag,tag\na,O,B-X\n", "a.csv:2: two columns are named 'tag'"),
        ("a.csv", "word,tag\na,O\n,,O\n", "a.csv:3: .*double quotes"),
        ("a.csv", 'word,tag\n",O\na,O\n', "a.csv:2: .*not valid CSV"),
        ("a.csv", 'word,tag\n",O\na,O\n",O\n', "a.csv:2: a quoted cell runs on"),
        ("a.csv", "text,labels\nMira,B-PER O\n", "a.csv:2: .* is several labels"),
        ("a.jsonl", '{"tokens": ["a"], "ner_tags": [0]}\n{"tokens": ["a"], "ner_tags": [5]}', "a.jsonl:2: .* number"),
        ("a.jsonl", '{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a"', "a.jsonl:2: this is not valid JSON"),
        ("a.jsonl", '{"tokens": ["a", "b"], "tags": ["O"]}', "a.jsonl:1: there are 2 tokens"),
        ("a.jsonl", '{"tokens": ["a"]}', 'a.jsonl:1: .* no list of "entities"'),
        ("a.jsonl", '{"line": "a", "tags": ["O"]}', "a.jsonl:1: .* no list of tokens"),
        ("a.jsonl", '{"tokens": [7], "tags": ["O"]}', "a.jsonl:1: .* holds 7"),
        ("a.jsonl", '{"tokens": ["\\ud800"], "tags": ["O"]}', "a.jsonl:1: .* Unicode strings"),
        ("a.jsonl", '{"tokens": [""], "tags": ["O"]}', "a.jsonl:1: token 0 .* is empty"),
        ("a.jsonl", '{"tokens": ["a"], "entities": [["X", 0, 1]]}', "a.jsonl:1: an entity needs"),
        ("a.jsonl", '["a"]', "a.jsonl:1: this is not a JSON object"),
        ("a.jsonl", '{"tokens": ' + "[" * 100_000, "a.jsonl:1: .* too deep"),
        ("a.conllu", "1\ta\t_\tX\n", "a.conllu:1: .* is not CoNLL-U"),
        ("a.conllu", "1\ta" + "\t_" * 8, "a.conllu:1: no word has a label"),
    ],
    ids=lambda value: value[:30],
)
def test_what_cannot_be_read_is_refused_with_its_place_and_cause(name, text, message):
    with pytest.raises(VoteensError, match=message):
        read_text(text, name)


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([("X", 1, 4)], "not a span"),
        ([("X", 1, 1)], "not a span"),
        ([("X", -1, 1)], "not a span"),
        ([("X", 0, 2), ("Y", 1, 3)], "overlaps"),
        ([("O", 0, 1)], "no type"),
        ([("X", 0, 1)] * (MAX_NESTING + 1), f"limit of {MAX_NESTING}"),
    ],
)
def test_impossible_entities_are_refused(spans, message):
    entities = [{"type": name, "token_start": start, "token_end": end} for name, start, end in spans]
    with pytest.raises(VoteensError, match=f"a.txt:2: .*{message}"):
        read_text("\n" + json.dumps({"tokens": list("abc"), "entities": entities}))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("#\tO\n#Puri\tB-LOC\n# 1\tO\n", ("#", "#Puri", "# 1")),
        ("# O\n#Puri B-LOC\n", ("#", "#Puri")),
        ('"\tO\nhi\tO\n"\tO\n', ('"', "hi", '"')),
        ('"hi"\tO\n', ('"hi"',)),
        ('""""\tO\n"a,b"\tO\n', ('"', "a,b")),
        ("New Puri\tB-LOC\n", ("New Puri",)),
        ("a\xa0b O\nc\u2028d O\n\u095b\u200c O\n", ("a\xa0b", "c\u2028d", "\u095b\u200c")),
        ("word\tO\ntag\tO\nNA\tO\n007\tO\n", ("word", "tag", "NA", "007")),
    ],
)
def test_tokens_are_kept_as_typed(text, tokens):
    assert read_text(text, strict=True).text.tokens == tokens


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("pairs", [2, 3])
def test_a_sentence_on_each_line_is_not_read_as_one_token_with_extra_columns(separator, pairs):
    rows = ["Mira B-PER left O Puri B-LOC", "It O rained O today O"]
    text = "".join(separator.join(row.split()[: 2 * pairs]) + "\n" for row in rows)
    with pytest.raises(VoteensError, match=r"a\.txt:1: tokens and labels alternate"):
        read_text(text)
    assert read_text(text, columns=("token", "label")).text.tokens == ("Mira", "It")


def test_named_sentences_without_a_header_are_not_taken_for_tokens():
    corpus = read_text("".join(f"s{n // 3}\tw{n}\tO\n" for n in range(6)))
    assert list(corpus.text.sentences()) == [("w0", "w1", "w2"), ("w3", "w4", "w5")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sent,word,tag\n1,a,O\n2,b,O\n1,c,O\n", "comes back"),
        ("a\tO\n" * 2001, "no sentence breaks"),
        ("a\tO\n\n" * 60, "after every token"),
        ("the\tDT\ncat\tNN\n", "--task tokens"),
    ],
    ids=range(4),
)
def test_a_file_that_is_probably_not_what_was_meant_is_warned_of(text, words):
    assert [words in notice.message for notice in read_text(text).notices] == [True]


def test_extra_columns_are_named_by_the_user_the_header_or_their_place():
    body = "Puri\tNNP\tB-NP\tB-LOC\n"
    assert read_text(body).text.columns == {"column2": ("NNP",), "column3": ("B-NP",)}
    assert read_text("word\tPOS\tchunk\tner\n" + body).text.columns == {"POS": ("NNP",), "chunk": ("B-NP",)}
    assert read_text(body, columns=("token", "pos", "_", "label")).text.columns == {"pos": ("NNP",)}
    assert read_text('{"tokens": ["a"], "pos": ["DT"], "tags": ["O"]}').text.columns == {"pos": ("DT",)}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("B-NP\tPuri\tB-LOC\n", "label,token"),
        ("Wort\tSatzteil\tKlasse\nPuri\tB-NP\tB-LOC\n", "Wort,Satzteil"),
        ("word\ttag\tner\nPuri\tB-NP\tB-LOC\n", "word,tag"),
        ("Puri\tB-LOC\tB-NP\n", "token,ner,label"),
        ('{"w": ["Puri"], "chunks": ["B-NP"], "ner_tags": ["B-LOC"]}', "w,chunks"),
    ],
)
def test_the_columns_option_picks_by_place_or_by_name(text, columns):
    corpus = read_text(text, columns=tuple(columns.split(",")), strict=True)
    assert (corpus.text.tokens, entities_of(corpus)) == (("Puri",), [[("NP", 0, 1)]])


@pytest.mark.parametrize("header", ["", "token\tgold\tpredicted\n"])
def test_gold_labels_beside_predicted_ones_never_become_a_feature(header):
    text = header + "a\tB-X\tO\nb\tO\tB-X\n"
    gold, predicted = (read_text(text, side=side) for side in ("gold", "predicted"))
    assert (entities_of(gold), entities_of(predicted)) == ([[("X", 0, 1)]], [[("X", 1, 2)]])
    assert not gold.text.columns
    assert not predicted.text.columns
    assert (bool(gold.notices), predicted.notices) == (not header, ())


@pytest.mark.parametrize(
    ("text", "task"),
    [("O O O\nperson person B-person\nis be O\n", "entities"), ("# SYM SYM\na DT DET\ncat NN NOUN\n", "tokens")],
)
def test_a_column_that_shares_a_few_values_with_the_labels_is_not_taken_for_gold(text, task):
    corpus = read_text(text, task=task, side="gold", strict=True)
    assert (len(corpus.text), list(corpus.text.columns)) == (3, ["column2"])


def test_conllu_gives_each_word_its_part_of_speech_and_skips_what_is_no_word():
    words = [("1-2", "del", "_", "_"), ("1", "de", "ADP", "p"), ("2", "el", "DET", "d"), ("2.1", "va", "VERB", "v")]
    text = "".join(f"{n}\t{form}\t_\t{upos}\t{xpos}\t_\t_\t_\t_\t_\n" for n, form, upos, xpos in words)
    corpus = read_text(f"{text}\n# newdoc id = b\n{text}", task="tokens")
    assert entities_of(corpus) == [[("ADP", 0, 1), ("DET", 1, 2)]] * 2
    assert (corpus.text.tokens[:2], corpus.text.documents.tolist()) == (("de", "el"), [0, 1])
    assert entities_of(read_text(text, task="tokens", columns=("form", "xpos"))) == [[("p", 0, 1), ("d", 1, 2)]]


def test_in_the_tokens_task_every_label_is_taken_as_it_is():
    corpus = read_text("a\tNN\nb\tNN\nc\tO\nd\t-LRB-\ne\t3\n", task="tokens", strict=True)
    assert entities_of(corpus) == [[(label, n, n + 1) for n, label in enumerate(["NN", "NN", "O", "-LRB-", "3"])]]
    with pytest.raises(VoteensError, match="one label for every token"):
        read_text('{"tokens": ["a"], "entities": []}', task="tokens")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tO\nJosé\tO\n".encode("cp1252"), "a.txt:2: this is not utf-8 text.*--encoding"),
        (CLEAN.encode("utf-16"), "a.txt:1: this is not utf-8 text.*--encoding"),
        ("a\tO\n".encode("utf-16-le"), "a.txt:1: .*UTF-16.*--encoding"),
        (b"PK\x03\x04\x14\0", "a.txt:1: this is not utf-8 text.*workbook"),
    ],
)
def test_bytes_that_are_not_text_in_the_named_encoding_get_one_message(content, message):
    with pytest.raises(VoteensError, match=message):
        read_corpus(InputFile("a.txt", content))


def test_a_named_encoding_is_used():
    corpus = read_corpus(InputFile("a.txt", CLEAN.encode("utf-16")), ReadOptions(encoding="utf-16"))
    assert list(corpus.text.sentences()) == TOKENS


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda size: "a\tO\n" * size, MAX_SENTENCE_TOKENS),
        (lambda size: json.dumps({"tokens": ["a"] * size, "entities": []}), MAX_SENTENCE_TOKENS),
        (lambda size: "".join(f"a\tB-T{n}\n" for n in range(size)), MAX_TYPES),
        (lambda size: "a\t" * (size - 1) + "O", MAX_COLUMNS),
    ],
)
def test_a_limit_may_be_reached_but_not_passed(make, limit):
    assert len(read_text(make(limit)).text)
    with pytest.raises(VoteensError, match=rf"a.txt:\d+: .*limit of {limit}"):
        read_text(make(limit + 1))


def test_a_format_whose_plugin_is_missing_is_named_with_its_install_command():
    core = Registry(tuple(plugin for plugin in Registry.discover().plugins if plugin.module == "voteens.builtin"))
    with pytest.raises(VoteensError, match=r"pip install .*\./plugins/languages/indic"):
        read_corpus(InputFile("12", b'<Sentence id="1">\n1\ta\n</Sentence>\n'), registry=core)


def test_a_folder_is_one_corpus_with_a_document_a_file_and_one_warning_a_kind(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "b.txt").write_text("c\t-LOC\nd\t-LOC\n")
    (tmp_path / "a.txt").write_text("a\tO\nb\t-LOC\n")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    corpus = read_corpus(tmp_path)
    assert (corpus.text.tokens, corpus.text.documents.tolist()) == (tuple("abcd"), [0, 1])
    assert corpus.place(3) == f"{tmp_path / 'inner' / 'b.txt'}:2"
    [notice] = corpus.notices
    assert (notice.place, "3 cases" in notice.message) == (f"{tmp_path / 'a.txt'}:2", True)


def test_files_are_found_by_name_and_glob_each_once(tmp_path):
    root = tmp_path / "data [old]"
    (root / "empty").mkdir(parents=True)
    for name in ("train-2.txt", "train-1.txt", "dev[1].txt"):
        (root / name).touch()
    found = find_files(root, ["train-*", "dev[1].txt", "train-1.txt"])
    assert [path.name for path in found] == ["train-1.txt", "train-2.txt", "dev[1].txt"]
    for pattern, message in [
        ("Train-2.tx", "Did you mean 'train-2.txt'"),
        ("emty/a.txt", "Did you mean 'empty'"),
        ("*.csv", "no file matches"),
        ("empty", "no file in this folder"),
        ("", "path is empty"),
        ("a\0", "no such file"),
        ("a" * 5000, "a{5000}"),
    ]:
        with pytest.raises(VoteensError, match=message):
            find_files(root, [pattern])


def test_blank_lines_tell_token_numbers_from_sentence_numbers():
    assert list(read_text("1 a O\n\n1 b O\n2 c O\n").text.sentences()) == [("a",), ("b", "c")]
    assert list(read_text("1 a O\n1 b O\n2 c O\n").text.sentences()) == [("a", "b"), ("c",)]
