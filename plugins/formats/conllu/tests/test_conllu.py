from voteens import ReadOptions, Source
from voteens_conllu.format import Conllu

WORD = "{}\t{}\t_\tX\t_\t_\t0\t_\t_\t{}\n"


def read(text, **options):
    return list(Conllu().read(Source("a.conllu", text, ReadOptions(**options))))


def test_text_to_be_tagged_keeps_its_words_and_fields_but_not_its_entity_labels():
    words = [("1-2", "#b", "_"), (1, "#", "NER=B-X|Gloss=a"), (2, "b", "NER=O"), (1, "form", "_")]
    first, second = read("# text = #b\n" + "".join(WORD.format(*each) for each in words), needs_labels=False)
    assert (first.tokens, first.entities, second.tokens, second.lines) == (("#", "b"), (), ("form",), (5,))
    assert (first.columns["upos"], first.columns["misc"]) == (("X", "X"), ("Gloss=a", "_"))


def test_only_the_fields_that_hold_something_are_extra_columns():
    [sentence] = read(WORD.format(1, "Puri", "NER=B-LOC"))
    assert (sentence.columns, sentence.entities[0].type) == ({"upos": ("X",), "head": ("0",)}, "LOC")
