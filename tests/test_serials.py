import pytest

from voteens import Corpus, Entity, Sentence
from voteens_slips.serials import drop_serial_numbers


def opening_with(*firsts, file="a.txt"):
    return [Sentence((str(first), "word", "."), file=file, lines=(i + 1,) * 3) for i, first in enumerate(firsts)]


def first_tokens(sentences):
    return [tokens[0] for tokens in drop_serial_numbers(Corpus.from_sentences(sentences)).text.sentences()]


@pytest.mark.parametrize(
    "numbers",
    ["1 2 3", "১ ২ ৩ ৪", "९. १०. ११.", "۱۔ ۲۔ ۳۔", "(1) (2) (3)", "4 5 9 10 17", "1 2 3 1 2 1 2 3", "2098 2099 2100"],
)
def test_a_running_number_is_dropped(numbers):
    assert set(first_tokens(opening_with(*numbers.split()))) == {"word"}


@pytest.mark.parametrize(
    "openings", ["40 7 300 12 5", "1947 1948 1950 1951", "5 5 5 5", "1 2", "1 2 3 a b c d", "1.5 2.5 3.5", "9 8 7 6"]
)
def test_other_numbers_stay(openings):
    assert first_tokens(opening_with(*openings.split())) == openings.split()


def test_a_sentence_without_a_serial_keeps_its_own_opening():
    kept = first_tokens(opening_with(1, 2, 3, 4, 5, 6, "then", 7, 1913, 8))
    assert [token for token in kept if token != "word"] == ["then", "1913"]


def test_each_file_is_judged_alone():
    sentences = opening_with(1, 2, 3) + opening_with(4, "a", "b", "c", file="b.txt")
    assert first_tokens(sentences) == ["word", "word", "word", "4", "a", "b", "c"]


def test_entities_columns_and_lines_stay_with_their_tokens():
    corpus = Corpus.from_sentences(
        [
            Sentence(("1", "Ravi"), (Entity("N", 0, 1), Entity("P", 1, 2)), {"pos": ("n", "p")}, lines=(1, 2)),
            Sentence(("2",), (Entity("N", 0, 1),), {"pos": ("n",)}, starts_document=True, lines=(4,)),
            Sentence(("3", "Agra", "Fort"), (Entity("F", 0, 3), Entity("L", 1, 2)), lines=(6, 7, 8)),
        ]
    )
    dropped = drop_serial_numbers(corpus)
    assert list(dropped.sentences()) == [
        Sentence(("Ravi",), (Entity("P", 0, 1),), {"pos": ("p",)}),
        Sentence(("Agra", "Fort"), (Entity("F", 0, 2), Entity("L", 0, 1)), {"pos": ("", "")}, starts_document=True),
    ]
    assert dropped.lines.tolist() == [2, 7, 8]


def test_the_notice_counts_the_numbers_and_points_at_the_first():
    (notice,) = drop_serial_numbers(Corpus.from_sentences(opening_with("title", 1, 2, 3))).notices
    assert notice.place == "a.txt:2"
    assert "3 sentences" in notice.message
