import pytest

from typed_corpora import entities_of, read_text
from voteens import VoteensError
from voteens_indic.ssf import MAX_BRACKET_DEPTH

# A bank named after a city, and a verb in a chunk that is no entity.
BANK = """<Story id="">
<Sentence id="1">
0\t((\tSSF\t
1\t((\tNP\t<ne=NEO>
1.1\t((\tNP\t<ne=NEL>
1.1.1\tपुरी\tNNP\t
\t))
1.2\tबैंक\tNN\t
\t))
2\t((\tVGF\t
2.1\tखुला\tVM\t
\t))
\t))
</Sentence>
</Story>
"""
TOKENS, ENTITIES = ("पुरी", "बैंक", "खुला"), [[("NEO", 0, 2), ("NEL", 0, 1)]]
NO_ROOT = BANK.replace("0\t((\tSSF\t\n", "").replace("\t))\n</", "</")


@pytest.mark.parametrize(
    "text",
    [
        BANK,
        NO_ROOT,
        "\ufeff" + BANK.replace("\n", "\r"),
        BANK.replace("\t\n", "\n").replace("\t))", "))"),
        BANK.replace("NP\t<", "NP   <").replace("पुरी", "पुरी  "),
        BANK.replace("<ne=NEO>", "<fs af='बैंक,n' ne='NEO' name='NP'>").replace("VGF\t", "VGF\t<fs name='NEP'>"),
        '<?xml version="1.0"?>\n' + BANK.replace("<Sentence", "<body>\n<Sentence").replace("Story", "document"),
    ],
    ids=range(7),
)
def test_entities_nest_and_plain_chunks_are_none(text):
    corpus = read_text(text, "1043", strict=True)
    assert (corpus.text.tokens, entities_of(corpus)) == (TOKENS, ENTITIES)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        *(("<ne=NEO>", new, 4, "attribute is misspelt") for new in ("<NE=NEO>", "<ne= N EO >", "<NEO=>", "<nr=NEO>")),
        *(("<ne=NEO>", new, 4, "attribute is misspelt") for new in ("<ne=NEO/=>", "<ne=/NEO=>", "<ne=NEO", "ne=NEO")),
        *(("<ne=NEO>", new, 4, "type it resembles") for new in ("<ne=NE0>", "<ne=neo>")),
        *(("VGF\t", f"VGF\t{new}", 10, "read as no entity") for new in ("<ne=>", "<drel=NEP>")),
        ("1.2\t", "1.2\t\ufeff\t\t\n1.3\t", 8, "byte order mark"),
        ("1.2\tबैंक\t", "1.2  बैंक ", 8, "single tabs"),
        ("2\t((\tVGF", "2\t((\tNP\t<ne=NEP>\n\t))\n3\t((\tVGF", 10, "entity has no token"),
        ("</Story>", "<Sentence>\n</Sentence>", 15, "sentence has no token"),
        ("</Sentence>\n", "", 2, "no </Sentence>"),
        ("\t))\n</", "</", 3, "outer bracket"),
        ("<Story", "Checked twice\n<Story", 1, "outside the sentences"),
        ("1.2\t", "<br>\n1.2\t", 8, "markup inside"),
        ("VM", "B-NEP", 11, "has a label"),
    ],
)
def test_a_slip_is_mended_and_reported_and_under_strict_refused(old, new, line, words):
    corpus = read_text(BANK.replace(old, new))
    assert (corpus.text.tokens, entities_of(corpus)) == (TOKENS, ENTITIES)
    assert [(notice.place, words in notice.message) for notice in corpus.notices] == [(f"a.txt:{line}", True)]
    with pytest.raises(VoteensError, match=f"a.txt:{line}: "):
        read_text(BANK.replace(old, new), strict=True)


@pytest.mark.parametrize(("typed", "meant"), [("NET0", "NETO"), ("NET1", "NETI"), ("Drug1", "Drug1")])
def test_only_slips_for_nersseal_types_are_changed(typed, meant):
    assert entities_of(read_text(BANK.replace("NEL", typed)))[0][1] == (meant, 0, 1)


def test_an_attribute_on_a_token_line_marks_that_token():
    corpus = read_text(BANK.replace("VM\t", "\t<ne=NEN>"))
    assert (entities_of(corpus)[0][2], len(corpus.notices)) == (("NEN", 2, 3), 1)


def test_the_tokens_task_reads_parts_of_speech():
    assert entities_of(read_text(BANK, task="tokens")) == [[("NNP", 0, 1), ("NN", 1, 2), ("VM", 2, 3)]]
    with pytest.raises(VoteensError, match=r"a\.txt:11: .* no part of speech"):
        read_text(BANK.replace("VM", ""), task="tokens")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BANK.replace("\t))\n2\t", "2\t"), "a.txt:4: .* never closed"),
        (NO_ROOT.replace("\t))\n2\t", "2\t"), "a.txt:3: .* never closed"),
        (BANK.replace("</Sentence>", "\t))\n</Sentence>"), "a.txt:14: .* closes no bracket"),
        (BANK[: BANK.index("</Sentence>")], "a.txt:2: .* end of the file"),
        (BANK.replace("1.2\t", ""), "a.txt:8: .* not a line of SSF"),
        (BANK + "1\tword\n", "a.txt:16: .* in no sentence"),
        ("<Sentence>\n" + "1\t((\tNP\n" * 100_000, f"a.txt:{MAX_BRACKET_DEPTH + 2}: .* limit of {MAX_BRACKET_DEPTH}"),
    ],
    ids=range(7),
)
def test_broken_structure_is_refused_at_its_line(text, message):
    with pytest.raises(VoteensError, match=message):
        read_text(text)
