import attrs
import numpy as np
import pytest

from support import ROOT, toy_corpus, voteens_command, write_columns
from voteens import Corpus, Entity, Language, Sentence, Spans
from voteens.checks import all_notices, serious_notices, summarise_splits
from voteens.checks.inspection import inspect_experiment
from voteens.plugins.registry import Registry


def prose(count, seed, types=("PER", "LOC"), letters="abcdefgh"):
    """Sentences of twelve random words, each of which opens with one entity."""
    rng = np.random.default_rng(seed)
    words = (tuple(map("".join, rng.choice(list(letters), (12, 3)))) for _ in range(count))
    return [
        Sentence(tokens, (Entity(types[index % len(types)], 0, 1),), file=f"{seed}.txt", lines=(index + 1,) * 12)
        for index, tokens in enumerate(words)
    ]


def corpora(**splits):
    return {name: Corpus.from_sentences(sentences) for name, sentences in splits.items()}


def findings(language=None, known=(), task="entities", **sentences):
    splits = corpora(**sentences)
    return [
        str(notice) for notice in all_notices(splits, language or Language(), task, Registry.discover(), splits, known)
    ]


def test_clean_splits_have_no_findings():
    assert findings(Language(scripts=("Latin",)), train=prose(200, 0), dev=prose(50, 1), test=prose(50, 2)) == []


def test_shared_sentences_are_counted_once_and_located():
    train = prose(100, 0)
    (leak,) = findings(train=train, test=prose(20, 1) + train[4:34])
    assert leak.startswith("0.txt:5: a leak: 30 of the 50 sentences of test are also in train")


def test_sentences_are_compared_whatever_their_normal_form():
    composed, decomposed = ([Sentence((letter, "spelt", "either", "way"))] for letter in ("\u095b", "\u091c\u093c"))
    assert "1 of the 1 sentences" in findings(train=composed, test=decomposed)[-1]


def test_a_shared_heading_is_no_leak():
    heading = [Sentence(("News", "."))] * 5
    assert findings(train=prose(50, 0) + heading, test=prose(50, 1) + heading) == []


def test_text_that_was_cut_differently_is_found_by_its_8_grams():
    train = prose(100, 0)
    recut = [attrs.evolve(sentence, tokens=sentence.tokens[1:], lines=()) for sentence in train[:25]]
    (leak,) = findings(train=train, test=recut + prose(20, 1))
    assert "50% of the 8-grams" in leak


@pytest.mark.parametrize(("slip", "count"), [("L0C", 60), ("loc", 60), ("LOK", 3), ("LCO", 1), ("LOCC", 1)])
def test_a_misspelt_type_is_named_with_the_one_meant(slip, count):
    found = findings(train=prose(200, 0) + prose(count, 1, [slip]))
    assert found[0].startswith(f"1.txt:1: the type '{slip}' ({count}) may be a misspelling of 'LOC' (100).")


def test_alike_types_that_are_known_or_common_or_parts_of_speech_are_no_misspellings():
    uneven = prose(200, 0, ["NEP"]) + prose(6, 1, ["NEB"])
    assert len(findings(train=uneven)) == 1
    assert findings(known={"NEB"}, train=uneven) == []
    assert findings(task="tokens", train=uneven) == []
    assert findings(train=prose(200, 0, ["NEP", "NEB"])) == []


@pytest.mark.parametrize(
    ("rare", "common", "is_slip"),
    [
        *((*pair.split(), False) for pair in ("GPE PER", "ORDINAL CARDINAL", "RNA DNA", "ARG2 ARG1", "TIME TITLE")),
        *((*pair.split(), True) for pair in ("PRE PER", "PERSON PER", "ER PER", "ORGANISATON ORGANIZATION")),
    ],
)
def test_types_that_merely_share_letters_are_no_misspellings(rare, common, is_slip):
    found = findings(train=prose(200, 0, [common]) + prose(6, 1, [rare]))
    assert any("misspelling" in each for each in found) == is_slip


def test_rare_types_are_listed():
    (rare,) = findings(train=prose(100, 0) + prose(2, 1, ["EVENT"]))
    assert "EVENT (2)" in rare


def test_a_shift_gives_both_rates_and_needs_enough_entities():
    train = prose(400, 0, ["PER"] * 9 + ["LOC"])
    (shift,) = findings(train=train, test=prose(120, 1, ["PER", "LOC"]))
    assert "LOC 41.7 against 8.3" in shift
    assert "PER" not in shift
    assert findings(train=train, test=prose(10, 1, ["PER", "LOC"])) == []


def test_one_file_in_another_script_is_named():
    (script,) = findings(
        Language(scripts=("Bengali",)), train=prose(90, 0, letters="কখগঘ") + prose(9, 1, letters="कखग")
    )
    assert script.startswith("1.txt:1: this file is mostly in the Devanagari script")


def test_splits_must_share_a_script_where_the_language_has_two():
    (script,) = findings(Language(scripts=("Telugu", "Latin")), train=prose(50, 0), test=prose(50, 1, letters="కగచట"))
    assert "test is mostly in the Telugu script and train in Latin" in script


def test_the_notices_before_a_run_read_no_test_label():
    numbered = [attrs.evolve(s, tokens=(str(n), *s.tokens[1:])) for n, s in enumerate(prose(60, 1), start=1)]
    splits = corpora(train=prose(100, 0), test=numbered)
    splits["test"] = attrs.evolve(splits["test"], entities=None)
    (serials,) = serious_notices(splits, Language(), "entities", Registry.discover(), as_read=splits)
    assert "60 of the 60 sentences of test open with a serial number" in serials.message


def test_the_summary_counts_outermost_entities_and_those_unseen_in_training():
    train = [Sentence(("New", "Delhi", "Agra"), (Entity("LOC", 0, 2), Entity("LOC", 2, 3)))]
    entities = (Entity("PER", 0, 1), Entity("LOC", 1, 2), Entity("ORG", 2, 4), Entity("LOC", 2, 3), Entity("LOC", 4, 5))
    summaries = summarise_splits(
        corpora(train=train, test=[Sentence(("Agra", "Delhi", "Agra", "Bank", "X"), entities)])
    )
    assert attrs.astuple(summaries["train"])[:4] == (1, 3, {"LOC": 2}, None)
    assert attrs.astuple(summaries["test"])[:4] == (1, 5, {"LOC": 2, "ORG": 1, "PER": 1}, 75)


def test_the_quickstart_is_clean():
    done = voteens_command("check", ROOT / "examples" / "quickstart.toml")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.split()[:7] == ["train", "dev", "test", "Sentences", "600", "250", "250"]
    assert done.stdout.endswith("All is well.\n")


def test_a_file_with_repairs_and_findings_exits_0_unless_strict(tmp_path):
    path = tmp_path / "news.txt"
    path.write_text("".join(f"{number}\tO\nAgra\t-LOC\n\n" for number in range(1, 7)), encoding="utf-16")
    done = voteens_command("check", path, "--encoding", "utf-16", "--language", "hindi")
    assert done.returncode == 0
    assert all(words in done.stdout for words in (f"{path}:2: ", "drop_serial_numbers = true", "Latin script"))
    assert voteens_command("check", path, "--encoding", "utf-16", "--strict").returncode == 2


def test_an_experiment_s_misspelt_type_is_found_though_the_tagset_drops_it(tmp_path):
    corpus = toy_corpus()
    (_, start, end), *others = corpus.entities
    write_columns(
        tmp_path / "a.txt", attrs.evolve(corpus, entities=Spans.from_triples([("PERS", start, end), *others]))
    )
    path = tmp_path / "e.toml"
    path.write_text(
        '[data]\ntrain = "a.txt"\nlanguage = "telugu"\ntagset = "coarse"\n[[classifiers]]\nplugin = "hmm"\n'
    )

    def misspellings(overrides):
        return [n for n in inspect_experiment(path, overrides, Registry.discover()).findings if "'PERS'" in n.message]

    assert len(misspellings({})) == 1
    assert misspellings({"data.map": {"PERS": "PER"}}) == []


@pytest.mark.parametrize(
    ("language", "finding"),
    [("urdu", "open with a serial number"), ("odia", "49% of the 8-grams"), ("telugu", "NEL 85.7 against 4.0")],
)
def test_the_known_faults_of_nersseal_are_found(data_root, language, finding):
    overrides = {"data.root": str(data_root), "data.drop_serial_numbers": False}
    found = inspect_experiment(ROOT / "examples" / "hybrid" / f"{language}.toml", overrides, Registry.discover())
    assert any(finding in notice.message for notice in found.findings)


def test_serial_numbers_are_not_looked_for_in_a_share_of_a_file():
    numbered = [attrs.evolve(s, tokens=(str(n), *s.tokens[1:])) for n, s in enumerate(prose(60, 1), start=1)]
    splits = corpora(train=prose(100, 0), dev=numbered)
    assert not serious_notices(splits, Language(), "entities", Registry.discover(), as_read={"train": splits["train"]})
