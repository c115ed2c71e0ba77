"""The public corpora, as published."""

import pytest

from voteens import ReadOptions, read_corpus
from voteens.corpus.scoring import score
from voteens.formats.alignment import align

NERSSEAL = {"NEP", "NED", "NEO", "NEA", "NEB", "NETP", "NETO", "NEL", "NETI", "NEN", "NEM", "NETE"}


@pytest.mark.parametrize(
    ("language", "training_tokens", "test_tokens", "outermost", "entities"),
    [
        ("bengali", 120_941, 32_796, 1_722, 1_723),
        ("hindi", 503_179, 38_708, 1_856 + 1, 2_023 + 1),  # One has a misspelt attribute.
        ("oriya", 93_173, 27_007, 1_958 + 120, 2_544 + 120),  # These are marked on token lines.
        ("telugu", 64_026, 8_006, 2_044, 3_153),
        ("urdu", 35_447, 12_805, 943, 1_027),
    ],
)
def test_nersseal_has_its_known_counts(data_root, language, training_tokens, test_tokens, outermost, entities):
    assert len(read_corpus(data_root / f"ssea/training_data/training-{language}*").text) == training_tokens
    test = read_corpus(data_root / f"ssea/original_datasets/test_data/{language}*")
    assert (len(test.text), len(test.entities.outermost()), len(test.entities)) == (test_tokens, outermost, entities)
    assert set(test.entities.types) <= NERSSEAL


@pytest.mark.parametrize(
    ("path", "task", "tokens"),
    [
        ("IL-NER/Datasets/Hindi", "entities", 329_936),
        ("IL-NER/Datasets/Odia", "entities", 237_430),
        ("IL-NER/Datasets/Telugu", "entities", 56_413),
        ("Bengali-NER/Input", "entities", 96_666),
        ("emerging_entities_17/wnut17train.conll", "entities", 62_730),
        ("emerging_entities_17/emerging.dev.conll", "entities", 15_733),
        ("UD_Telugu-MTG", "tokens", 6_465),
    ],
)
def test_no_token_of_a_column_corpus_is_lost(data_root, path, task, tokens):
    assert len(read_corpus(data_root / path, ReadOptions(task=task)).text) == tokens


def test_il_ner_labels_that_lost_their_prefix_keep_their_type(data_root):
    corpus = read_corpus(data_root / "IL-NER/Datasets/Telugu")
    assert "EL" not in corpus.entities.types
    assert corpus.entities.type_counts()["NEL"] >= 776 + 59
    assert sum("lost its prefix" in notice.message for notice in corpus.notices) == 1


def test_the_published_wnut17_scores_are_reproduced(data_root):
    published = {"uh_ritual": 41.86, "spinningbytes.txt": 40.78, "sjtu_adapt.txt": 40.42, "arcada": 39.98}
    published |= {"flytxt": 38.35, "mic-cis.txt": 37.06, "drexel_cci": 26.30}
    gold = read_corpus(data_root / "emerging_entities_17/emerging.test.annotated")
    for name, f1 in published.items():
        output = read_corpus(data_root / "emerging_entities_17/submissions" / name)
        entities = align(gold, output, "position" if name == "mic-cis.txt" else "tokens").entities
        assert round(score(gold.entities, entities).f1, 2) == f1
