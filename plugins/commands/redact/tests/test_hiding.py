import random

import pytest

from voteens import Document, Mention
from voteens_redact import hide
from voteens_redact.discretion import discreet


def hidden(text, *names, style="type"):
    """Each name is marked where it first stands, as a PER unless a type is given."""
    pairs = [name if isinstance(name, tuple) else ("PER", name) for name in names]
    entities = tuple(Mention(kind, at := text.index(name), at + len(name)) for kind, name in pairs)
    return hide(Document(text, entities), style).text


def test_a_name_has_one_number_in_any_case_and_spacing():
    text = "Mira Rao met Anil. MIRA RAO, mira  rao and Anil's aunt left Pune for Anilpur."
    assert hidden(text, "Mira Rao", "Anil", ("LOC", "Pune"), style="numbered") == (
        "[PER-1] met [PER-2]. [PER-1], [PER-1] and [PER-2]'s aunt left [LOC-1] for Anilpur."
    )


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("राम आए। रामू और रामायण नहीं, राम।", "राम", "[PER] आए। रामू और रामायण नहीं, [PER]।"),
        ("మీరా వచ్చింది. మీరాకు ఇవ్వు.", "మీరా", "[PER] వచ్చింది. [PER]కు ఇవ్వు."),
        ("민수 왔다. 민수가 갔다.", "민수", "[PER] 왔다. [PER]가 갔다."),
        ("李明来了。我见到李明了。", "李明", "[PER]来了。我见到[PER]了。"),
        ("Jos\u00e9 y Jose\u0301", "Jos\u00e9", "[PER] y [PER]"),
        ("Will said he will.", "Will", "[PER] said he will."),
        ("Sex: H. Vitamin H.", "H", "Sex: [PER]. Vitamin H."),
    ],
)
def test_other_mentions_are_whole_words(text, name, expected):
    assert hidden(text, name) == expected


def test_a_mention_that_was_found_in_part_is_hidden_whole_under_the_same_number():
    text = "Mira Rao came. Mira Rao left."
    entities = Mention("PER", 0, 8), Mention("PER", 15, 19)
    assert hide(Document(text, entities), "numbered").text == "[PER-1] came. [PER-1] left."


def test_an_inner_name_is_hidden_where_it_stands_alone():
    assert hidden("Bank of Pune is in Pune.", ("ORG", "Bank of Pune"), ("LOC", "Pune")) == "[ORG] is in [LOC]."


def test_a_doubtful_candidate_over_two_names_does_not_join_them():
    entities = Mention("PER", 0, 4), Mention("PER", 9, 13), Mention("ORG", 0, 17, confidence=0.03)
    assert hide(Document("Mira and Anil Ltd won", entities), "numbered").text == "[PER-1] [PER-2] won"


def test_lines_keep_their_numbers():
    assert hidden("a Mira\r\nRao b", "Mira\r\nRao") == "a [PER]\r\n b"
    assert hidden("a Mira\r\nRao b", "Mira\r\nRao", style="mask") == "a ****\r\n*** b"


def test_overlapping_entities_leave_nothing_bare_and_all_else_stays():
    rng = random.Random(0)
    for _ in range(300):
        # No character but the space comes twice, so there are no other mentions.
        text = "".join(chr(0x4E00 + at) if rng.random() < 0.8 else " " for at in range(30))
        starts = [at for at in rng.sample(range(30), rng.randrange(6)) if text[at] != " "]
        entities = [
            Mention("X", at, min(at + rng.randint(1, 9), 30), "", rng.choice([None, 0.1, 0.5])) for at in starts
        ]
        covered = {at for each in entities for at in range(each.start, each.end)}
        result = hide(Document(text, tuple(entities)), "mask")
        for at, (before, after) in enumerate(zip(text, result.text, strict=True)):
            assert after == before if at not in covered else after == "*" or before == " "
        labelled = hide(Document(text, tuple(entities)))
        assert [labelled.text[each.start : each.end] for each in labelled.entities] == ["[X]"] * len(result.entities)


@pytest.mark.parametrize(
    "message",
    [
        "a:1: a line is left out (1 case: 'Mira Rao').",
        "a:1: a line is left out (2 cases, the first here: \"Mira's, or 'Rao' too\").",
        "a:1: an entity's text is " + repr("O'Mira \"x\" ', Rao") + ". Mend it.",
        'a:1: it holds "Mira Rao was cut sh',
        "a:1: the text must be a string, and it is 98765.",
        "the recognizer x failed: no word Mira\nRao.",
        "m failed on this text: it is damaged (KeyError: Mira).",
        "a:1: this is a table of texts, with the columns 'Mira', '98765', 'Rao'. Say which.",
        "a:1: this is a table of texts, with the columns 'Mira', \"Rao's\". Say which.",
        "a:1: this is a table of texts, with the columns 'Rao', 'Mira went home early'. Say which.",
    ],
)
def test_a_message_keeps_its_start_and_loses_what_it_quotes(message):
    said = discreet(message)
    assert said.startswith(message[:12])
    assert not any(secret in said for secret in ("Mira", "Rao", "98765"))
