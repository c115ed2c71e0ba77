"""Which columns are read: sides, layers, ids, numbered labels, markers and abstentions."""

import json

import pytest

from typed_corpora import entities_of, installed, read_text
from voteens import InputFile, ReadOptions, VoteensError, read_corpus
from voteens.formats.outputs import read_pair

TOKENS, GOLD, GUESS = ["Mira", "left", "Puri"], ["B-PER", "O", "B-LOC"], ["B-PER", "O", "O"]
RIGHT, GUESSED = [[("PER", 0, 1), ("LOC", 2, 3)]], [[("PER", 0, 1)]]
NAMES = ("O", "B-PER", "B-LOC")
PAIRS = [
    "gold,predicted",
    "ner_tags,pred",
    "true_label,pred_label",
    "tag,pred_tag",
    "label,predictions",
    "y_true,y_pred",
]
PAIRS += ["gold,label", "labels,bert_pred", "Gold NER,Predicted NER", "gold,crf", "references,preds"]


def table(**columns):
    return "".join(",".join(row) + "\n" for row in [list(columns), *zip(*columns.values(), strict=True)])


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def word(number, form, misc):
    return f"{number}\t{form}\t_\tX\t_\t_\t0\t_\t_\t{misc}\n"


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("is_json", [False, True])
def test_each_side_gets_its_own_labels(pair, order, is_json):
    columns = dict([("tokens", TOKENS), *list(zip(pair.split(","), (GOLD, GUESS), strict=True))[::order]])
    text = lines(columns) if is_json else table(**columns)
    sides = [read_text(text, "a.csv", side=side, strict=True) for side in ("gold", "predicted")]
    alone = read_pair(InputFile("a.csv", text.encode()), ReadOptions(), installed())
    assert [(entities_of(each), each.text.columns) for each in (*sides, *alone)] == [(RIGHT, {}), (GUESSED, {})] * 2


@pytest.mark.parametrize(
    ("columns", "option"),
    [({"label": GOLD, "crf": GUESS}, "word,crf"), ({"pred_a": GUESS, "pred_b": GOLD}, "word,pred_a")],
)
def test_an_output_whose_names_leave_it_open_is_refused_with_an_option_that_works(columns, option):
    text = table(word=TOKENS, gold=GOLD, **columns) if "pred_a" in columns else table(word=TOKENS, **columns)
    with pytest.raises(VoteensError, match=f"--columns.* {option}"):
        read_text(text, "a.csv", side="predicted")
    assert entities_of(read_text(text, "a.csv", side="predicted", columns=tuple(option.split(",")))) == GUESSED


@pytest.mark.parametrize("side", [None, "gold", "predicted"])
@pytest.mark.parametrize(
    "text",
    [
        "Puri\tB-ORG\tB-LOC\nRovers\tI-ORG\tO\nMira\tB-PER\tO\n",
        "Puri\tB-LOC\tB-ORG\tO\nRovers\tO\tI-ORG\tO\nMira\tB-PER\tO\tO\n",
        "Puri B-NP B-ORG B-LOC\nRovers I-NP I-ORG O\nMira B-NP B-PER O\n",
        "word\tner\tinner\nPuri\tB-ORG\tB-LOC\nRovers\tI-ORG\tO\nMira\tB-PER\tO\n",
        lines({"tokens": TOKENS, "ner_tags": ["B-ORG", "I-ORG", "B-PER"], "nested_ner_tags": ["B-LOC", "O", "O"]}),
    ],
)
def test_layers_are_nested_entities(text, side):
    assert entities_of(read_text(text, side=side, strict=True)) == [[("ORG", 0, 2), ("LOC", 0, 1), ("PER", 2, 3)]]


def readings(header):
    """A literal and a metonymic column. Once, the second marks only part of an entity."""
    sentence = "Puri\tB-loc\tB-org\t_\nmet\tO\tO\t_\nMira\tB-pers\tO\t_\nand\tO\tO\t_\nAnil\tB-pers\tO\t_\n\n"
    return header + sentence * 12 + "New\tB-loc\tO\t_\nPuri\tI-loc\tB-org\t_\n"


@pytest.mark.parametrize("side", [None, "gold", "predicted"])
@pytest.mark.parametrize(
    ("header", "option"),
    [("", "token,label,_,_"), ("TOKEN\tNE-COARSE-LIT\tNE-COARSE-METO\tMISC\n", "TOKEN,NE-COARSE-LIT")],
)
def test_a_second_reading_of_the_same_words_is_refused_with_an_option_that_works(header, option, side):
    with pytest.raises(VoteensError, match=f"different types.*--columns.* {option}"):
        read_text(readings(header), side=side)
    assert entities_of(read_text(readings(header), side=side, columns=tuple(option.split(","))))[-1] == [("loc", 0, 2)]


def test_a_second_reading_beside_named_labels_is_no_layer():
    assert set(read_text(readings("word\tner\tmeto\tnote\n")).entities.types) == {"loc", "pers"}


def test_layers_can_be_named_and_an_empty_one_hides_nothing():
    text = "Puri\tB-ORG\tB-LOC\n"
    assert entities_of(read_text(text, columns=("token", "label", "label"))) == [[("ORG", 0, 1), ("LOC", 0, 1)]]
    assert entities_of(read_text("Puri\tB-LOC\tO\tO\n")) == [[("LOC", 0, 1)]]


@pytest.mark.parametrize("ids", ["{s}-{n}", "s{s}_t{n}", "doc\t{s}\t{n}", "d1\t{s}.0\t{n}", "{s}\t{s}{n}0\t{s}{n}4"])
def test_ids_are_not_tokens(ids):
    rows = [(1, 1, "Mira"), (1, 2, "left"), (1, 3, "home"), (2, 1, "It"), (2, 2, "rained")]
    corpus = read_text("".join(f"{ids.format(s=s, n=n)}\t{token}\tO\n" for s, n, token in rows), strict=True)
    assert list(corpus.text.sentences()) == [("Mira", "left", "home"), ("It", "rained")]


def test_labels_need_not_be_last_and_newdoc_starts_a_document():
    corpus = read_text("# newdoc id = a\n1\tMira\tB-PER\t-\tann\n2\tleft\tO\t-\t-\n\n" * 2, strict=True)
    assert (entities_of(corpus), corpus.text.documents.tolist(), corpus.text.columns) == (GUESSED * 2, [0, 1], {})
    assert entities_of(read_text("mot\tner\tchunk\nMira\tB-PER\tB-NP\nleft\tO\tB-VP\n")) == GUESSED


@pytest.mark.parametrize(
    ("text", "tokens", "entities"),
    [
        ("a BNEP\nb INEP\nc BNEL\n", "abc", [("NEP", 0, 2), ("NEL", 2, 3)]),
        ("[CLS] [CLS]\na B-PER\n##b X\nc ?\nd <PAD>\n<pad> <pad>\n", ["ab", "c", "d"], [("PER", 0, 1)]),
    ],
)
def test_what_is_no_type_is_mended_with_a_warning(text, tokens, entities):
    corpus = read_text(text)
    assert (corpus.text.tokens, entities_of(corpus), bool(corpus.notices)) == (tuple(tokens), [entities], True)


@pytest.mark.parametrize("text", [lines({"tokens": TOKENS, "ner_tags": [1, 0, 2]}), "Mira 1\nleft 0\nPuri 2\n"])
def test_numbers_are_read_by_their_names(text):
    assert entities_of(read_text(text, label_names=NAMES, strict=True)) == RIGHT
    for names in (None, NAMES[:2]):
        with pytest.raises(VoteensError, match=r"--label-names \(data.label_names\)"):
            read_text(text, label_names=names)


@pytest.mark.parametrize(
    "text",
    [
        *(
            lines({"tokens": TOKENS, "gold": GOLD, "pred": GUESS}, {"tokens": TOKENS, "gold": GOLD, **second})
            for second in ({}, {"pred": None}, {"pred": []}, {"pred": GUESS[:2]})
        ),
        "Mira B-PER\nleft O\nPuri O\n\nMira\nleft\nPuri\n",
        "Mira\tB-PER\nleft\tO\nPuri\tO\n\nMira\tB-PER\nleft\t\nPuri\t\n",
    ],
)
def test_an_output_abstains_on_a_sentence_that_it_leaves_unlabelled(text):
    corpus = read_text(text, side="predicted")
    assert (entities_of(corpus), corpus.abstains.tolist(), len(corpus.notices)) == ([*GUESSED, []], [False, True], 1)


def test_a_confidence_is_kept():
    entity = {"type": "PER", "token_start": 0, "token_end": 1, "confidence": 0.75}
    assert read_text(lines({"tokens": TOKENS, "entities": [entity]})).entities.scores.tolist() == [0.75]


@pytest.mark.parametrize("key", ["NER=", "Entity=", "Tag=", ""])
def test_conllu_entities_are_found_under_any_key_and_on_a_range(key):
    text = word("1-2", "ab", f"{key}B-LOC") + word(1, "a", "_") + word(2, "b", "_") + word(3, "c", f"{key}B-PER")
    assert entities_of(read_text(text)) == [[("LOC", 0, 2), ("PER", 2, 3)]]


def test_conllu_entities_in_an_unknown_notation_are_refused():
    with pytest.raises(VoteensError, match=r"a\.txt:1: .*notation"):
        read_text(word(1, "a", "Entity=(e1-person-1)"))


def test_published_layers_and_annotated_columns_give_their_counts(data_root):
    danish = read_corpus(data_root / "DaNplus/data/da_news_dev.tsv")
    assert (len(danish.entities.outermost()), len(danish.entities)) == (468, 504)
    english = [read_corpus(data_root / f"UNER_English-EWT/en_ewt-ud-{split}.iob2") for split in ("dev", "test")]
    assert [len(corpus.entities) for corpus in english] == [966, 1088]


def test_a_tagger_that_finds_only_parts_of_entities_is_no_layer():
    text = "a B-PER O\nb I-PER B-PER\nc B-LOC B-LOC\nd I-LOC O\ne B-ORG B-LOC\nf I-ORG O\n"
    assert entities_of(read_text(text, side="predicted")) == [[("PER", 1, 2), ("LOC", 2, 3), ("LOC", 4, 5)]]
