import json

import attrs
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from voteens import Corpus, Language, Sentence, Spans, Text, VoteensError
from voteens.base.errors import VoteensWarning
from voteens.corpus.splitter import UNTRAINED, load_splitter
from voteens.corpus.tokenizing import split_plainly
from voteens.experiment.cutting import learn_cutting, splitter_of
from voteens.models.system import apply_rules
from voteens.plugins.registry import Registry

REGISTRY = Registry.discover()
DEFAULT = load_splitter(UNTRAINED, split_plainly)


def cut(split, line):
    return " | ".join(" ".join(line[start:end] for start, end in sentence) for sentence in split(line))


def learned(*sentences, own=split_plainly):
    state = learn_cutting(
        Corpus.from_sentences([Sentence(tuple(each.split())) for each in sentences] * 3), own, REGISTRY
    )
    return splitter_of(json.loads(json.dumps(state)), own, REGISTRY)


@pytest.mark.parametrize(
    ("line", "tokens"),
    [
        ("Dr. J. Rao left the U.S. today. So do I. Why?", "Dr. J. Rao left the U.S. today . | So do I . | Why ?"),
        ("(https://example.org/a?b=1), a.b@example.org.", "( https://example.org/a?b=1 ) , a.b@example.org ."),
        ("ok👩\u200d💻👍🏽🇮🇳🇫🇷", "ok 👩\u200d💻 👍🏽 🇮🇳 🇫🇷"),
        ("Mira's Puri-Goa/Pune trip isn't 1,200.50", "Mira 's Puri - Goa / Pune trip is n't 1,200.50"),
        ("我用Linux。他说“好。”すし", "我 用 Linux 。 | 他 说 “ 好 。 ” | す し"),
        ("जि. पटना है. वह आया।बस", "जि. पटना है . | वह आया । | बस"),
        ('"Why?" he said... and left', '" Why ? " he said ... and left'),
    ],
)
def test_untrained(line, tokens):
    assert cut(DEFAULT, line) == tokens


@pytest.mark.parametrize(
    ("training", "line", "tokens"),
    [
        ("it costs 5 kr. a day .", "Pay 7 kr. Now", "Pay 7 kr. Now"),
        ("Dr . Rao met J . Sen .", "Dr. Das came. Go", "Dr . Das came . | Go"),
        ("a well-known man .", "Puri-Goa", "Puri-Goa"),
        ("an e-mail , far - off and up - hill or so - so .", "e-mail Puri-Goa", "e-mail Puri - Goa"),
        ("I don't like Mira's .", "Rao's can't", "Rao's can't"),
        ("l' eau d' ici .", "l’Italie", "l’ Italie"),
        ("am 3. Mai .", "am 21. Juni", "am 21. Juni"),
        ("see @mira #now", "@rao #go", "@rao #go"),
        ("M i r a 1 2 .", "Dr.Rao's34", "D r . R a o ' s 3 4"),
        ("क ि त ा ब", "राम", "र ा म"),
        ("我 在 北 京 用 了 Linux 2020 年 的 书 。", "他用Unix 1999", "他 用 Unix 1999"),
    ],
)
def test_text_is_cut_as_the_training_tokens_were(training, line, tokens):
    assert cut(learned(training), line) == tokens


def test_a_script_that_cannot_be_cut_is_named_once():
    split = load_splitter(UNTRAINED, split_plainly)
    with pytest.warns(VoteensWarning, match="Thai") as caught:
        assert [cut(split, "ผมชื่อ") for _ in range(2)] == ["ผ ม ชื่ อ"] * 2
    assert len(caught) == 1


def test_unspaced_text_is_cut_into_the_words_of_training():
    with pytest.warns(VoteensWarning, match="Han"):
        assert cut(learned("我们 在 北京 北京大学"), "他在北京大学北京大") == "他 在 北京大学 北京 大"


def test_a_language_s_splitter_is_kept_and_refined():
    def own(line):
        return split_plainly(line)

    assert cut(load_splitter(UNTRAINED, own), "Dr. J. Rao's जि. पटना है. Go") == "Dr. J. Rao ' s जि. पटना है . | Go"
    assert cut(learned("Dr. Sen is well-known .", own=own), "Dr. Rao's far-off. Go") == "Dr. Rao ' s far-off . | Go"


def test_format_1_is_cut_as_it_was():
    assert cut(splitter_of(None, split_plainly, REGISTRY), "Dr. 北京") == "Dr . | 北京"


@pytest.mark.parametrize("state", [{"clitics": 3}, {"other": 1}, {"singly": ["x"]}, {"in_words": None}])
def test_a_damaged_state_is_refused(state):
    with pytest.raises(VoteensError, match="damaged"):
        splitter_of(state, split_plainly, REGISTRY)


PIECES = st.sampled_from([*"aJ1.-'’@#?\"北。कि_ ", "n't", "www.", "Dr", "\u200d", "👍"])


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=40, derandomize=True, deadline=None)
@given(*[st.lists(PIECES, min_size=1, max_size=40).map("".join)] * 2)
def test_whatever_was_learned_tokens_are_in_order_and_hold_all_that_is_visible(training, line):
    for split in (DEFAULT, learned("a " + training)):
        sentences = list(split(line))
        edges = [edge for sentence in sentences for token in sentence for edge in token]
        assert all(sentences)
        assert edges == sorted(edges)
        assert regex.sub(r"[ |\u200d]", "", cut(split, line)) == regex.sub(r"[ \u200d]", "", line)


def test_a_rule_s_entity_has_its_holder_s_confidence_or_else_its_own():
    def rule(text, entities):
        return Spans.join([entities, Spans.from_scored([("B", 0, 1, 0.3), ("B", 2, 3, 0.4)])])

    language = attrs.evolve(Language(), rules={"r": rule})
    ruled = apply_rules(language, ["r"], Text.from_sentences([list("abc")]), Spans.from_scored([("A", 0, 2, 0.9)]))
    assert ruled.scores.tolist() == [0.9, 0.9, 0.4]
