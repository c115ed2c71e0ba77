import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from voteens import InputFile, VoteensError
from voteens_patterns import Patterns


def found(text, **params):
    [answer] = Patterns(**params).load()([text])
    return [(each.type, text[each.start : each.end]) for each in answer.entities]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Puri", "Puris impuri Puri, Puri's", ["Puri", "Puri"]),
        ("राम", "रामू और राम।", ["राम"]),
        ("Jose", "Jose\u0301", []),
        ("José", "🙂 Jose\u0301!", ["Jose\u0301"]),
        ("\u095c", "\u0921\u093c", ["\u0921\u093c"]),
        ("東京", "私は東京に住む", ["東京"]),
        ("IBM", "私はＩＢＭに", ["ＩＢＭ"]),
        ("กร", "กรุง", []),
        ("O'Neil", "O’Neil", ["O’Neil"]),
        ("AT&T", "AT & T", ["AT & T"]),
        ("Rampur", "\u200eRam\u00adpur", ["Ram\u00adpur"]),
        ("New  York", "New\r\nYork New\u00a0York New\n\nYork", ["New\r\nYork", "New\u00a0York"]),
        ("Puri", "ﷺ … ´ Puri puri", ["Puri"]),
    ],
)
def test_a_name_matches_whole_words_however_they_are_spelt(name, text, expected):
    assert found(text, names={"X": name}) == [("X", each) for each in expected]


def test_folding_case_moves_no_offset():
    names = {"LOC": ("Strasse", "izmir")}
    assert found("ßß STRAßE İZMİR", names=names, ignore_case=True) == [("LOC", "STRAßE"), ("LOC", "İZMİR")]


PHRASES = st.lists(st.sampled_from(["a", "b", "ab", "é"]), min_size=1, max_size=3).map(" ".join)


@given(st.lists(PHRASES, min_size=1), st.lists(PHRASES).map(" ".join))
def test_names_match_as_one_long_expression_would(names, text):
    longest_first = "|".join(sorted(names, key=len, reverse=True))
    assert [name for _, name in found(text, names={"X": tuple(names)})] == re.findall(rf"\b(?:{longest_first})\b", text)


def test_the_longest_match_wins_and_keeps_all_its_types():
    params = {"names": {"LOC": ("Puri", "Route"), "PER": "Puri"}, "expressions": {"ROAD": r"Route \d+", "NONE": "x*"}}
    assert found("Route 66, Puri", **params) == [("ROAD", "Route 66"), ("LOC", "Puri"), ("PER", "Puri")]


@pytest.mark.parametrize(
    "content",
    [
        "Puri\tLOC\nRao, K.\tPER",
        '\ufeffName\tType\r\n\r\n Puri \t\tLOC\t\r\n"Rao, K."\tPER\r\n\t\r\n',
    ],
)
def test_a_list_gives_each_name_its_type(content):
    file = InputFile("names.tsv", content.encode())
    assert found("Name: Rao, K. of Puri", file=file) == [("PER", "Rao, K."), ("LOC", "Puri")]


def test_a_list_without_types_has_the_one_given_or_else_its_name():
    file = InputFile("lists/cities.txt", "Puri\n".encode("utf-16"))
    assert found("Puri", file=file, encoding="utf-16") == [("cities", "Puri")]
    assert found("Puri", files={"LOC": (file,)}, encoding="utf-16") == [("LOC", "Puri")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b" \n", "is empty"),
        (b"Puri\tLOC\nRao\n", "a.txt:2: expected a name, a tab and a type"),
        (b"Puri,LOC\nRao,PER\n", "a.txt:1: this looks like CSV"),
        (b'{"label": "LOC", "pattern": "Puri"}\n', "JSON"),
        (b"LOC\tPuri\nLOC\tAgra\nPER\tRao\n", "swapped"),
        (b"Puri\nJos\xe9\n", "a.txt:2: this is not utf-8"),
        ("Puri".encode("utf-16-le"), "not utf-8"),
    ],
)
def test_a_faulty_list_is_refused_before_any_work(content, message):
    with pytest.raises(VoteensError, match=message):
        Patterns(InputFile("a.txt", content)).fingerprint()


@pytest.mark.parametrize(
    ("source", "message"), [("(a", "not valid"), ("\bPuri", "single quotes"), ("((a{999}){999}){999}", "too large")]
)
def test_a_faulty_expression_is_refused(source, message):
    with pytest.raises(VoteensError, match=message):
        Patterns(expressions={"X": source})


def test_a_runaway_expression_is_stopped_and_named():
    with pytest.raises(VoteensError, match=r"for SLOW did not finish in 0\.05 s"):
        found("a" * 80 + "b", expressions={"SLOW": "(a|aa)+$"}, seconds=0.05)


def test_answers_are_kept_across_time_limits_but_not_across_names():
    kept = Patterns(names={"LOC": "Puri"}).answer_params()
    assert Patterns(names={"LOC": "Puri"}, seconds=5).answer_params() == kept
    assert Patterns(names={"LOC": "Pune"}).answer_params() != kept
