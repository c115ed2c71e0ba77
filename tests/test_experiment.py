import tomllib

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from support import toy_corpus, write_columns
from voteens import VoteensError
from voteens.experiment.dataset import load_dataset
from voteens.experiment.file import parse_override
from voteens.experiment.loading import load_experiment
from voteens.plugins.registry import Registry

GOOD = """\
seed = 3

[data]
train = "train.txt"

[[classifiers]]
plugin = "crf"
features = { prefix = 2, ngrams = {} }
grid = { "features.context" = [[-1, 1], [-2, 2]], "params.c2" = [0.1, 1] }

[[classifiers]]
plugin = "hmm"

[[ensembles]]
name = "moo"
encoding = "real"
optimizer = "nsga2"
params = { generations = 7 }

[optimizers.nsga2]
population = 12
"""
REGISTRY = Registry.discover()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    write_columns(folder / "train.txt", toy_corpus())
    return folder


def load(folder, text=GOOD, **overrides):
    (folder / "e.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_experiment(folder / "e.toml", overrides, REGISTRY)


def fault(folder, text=GOOD, **overrides):
    with pytest.raises(VoteensError) as raised:
        load_dataset(load(folder, text, **overrides), REGISTRY)
    return str(raised.value)


def test_a_grid_makes_a_member_for_each_combination(folder):
    members = load(folder).members
    assert [member.name for member in members] == ["crf-1", "crf-2", "crf-3", "crf-4", "hmm-1"]
    combinations = {(m.features["paper"].value.context, m.classifier.value.c2) for m in members[:4]}
    assert combinations == {(context, c2) for context in ((-1, 1), (-2, 2)) for c2 in (0.1, 1.0)}
    assert {member.features["paper"].value.prefix for member in members[:4]} == {2}


def test_an_ensembles_own_params_go_on_top_of_the_optimizers(folder):
    ensemble = load(folder).ensembles[0].combiner
    assert (ensemble.optimizer.value.population, ensemble.optimizer.value.generations) == (12, 7)
    assert ensemble.objectives == ("recall", "precision")
    assert load(folder, **{"ensembles.moo.optimizer": "ga"}).ensembles[0].combiner.objectives == ("f1",)


def test_a_search_of_the_span_encoding_starts_from_lbfgs_unless_told_not_to(folder):
    assert load(folder).ensembles[0].combiner.start is None
    assert load(folder, **{"ensembles.0.encoding": "span"}).ensembles[0].combiner.start.name == "lbfgs"
    assert (
        load(folder, **{"ensembles.0.encoding": "span", "ensembles.0.start": "random"}).ensembles[0].combiner.start
        is None
    )


def test_the_resolved_settings_are_the_same_experiment(folder):
    settings = load(folder, **{"ensembles.0.encoding": "span"}).settings()
    assert load(folder, tomli_w.dumps(settings)).settings() == settings


def test_a_file_saved_on_windows_reads_the_same(folder):
    assert load(folder, b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode()).settings() == load(folder).settings()


def test_all_faults_come_at_once_each_with_its_line_and_the_nearest_name(folder):
    text = GOOD.replace("seed = 3", 'seed = "3"').replace("train.txt", "trian.txt").replace("prefix", "prefx")
    text = text.replace('"hmm"', '"hmmm"').replace("population", "populaton").replace("[0.1, 1]", '[0.1, "1"]')
    lines = fault(folder, text).splitlines()[1:]
    expected = {1: "whole number", 4: "'train.txt'", 8: "'prefix'", 9: "params.c2", 12: "'hmm'", 21: "'population'"}
    assert len(lines) == len(expected)
    for number, hint in expected.items():
        assert any(f"e.toml:{number}: " in line and hint in line for line in lines), (number, lines)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"train.txt"', '"data\\train.txt"', "backslash"),
        ('"train.txt"', '"C:\\Users\\train.txt"', "backslash"),
        ('"crf"', "“crf”", "straight quotes"),
        ("seed = 3", "seed =\u00a03", "U+00A0"),
        ("seed = 3", "```toml", "Markdown"),
        ('"crf"', "crf", "needs quotes"),
        ("seed = 3", "seed = true", "whole number"),
        ("seed = 3", "seed = " + "[" * 2000 + "]" * 2000, "limit"),
        ("[data]", '[data]\ndrop_serial_numbers = "false"', "true or false"),
        ("[data]", "[data]\ndev = 10", "share"),
        ("[data]", "[data]\ndev = 0", "nothing to tune on"),
        ("[data]", '[data]\ntagset = "coarse"', "data.language"),
        ("[data]", '[data]\nlanguage = "hindi"\ntagset = "corse"', "'coarse'"),
        ("[data]", '[data]\nmap = { PER = "0" }', "capital letter O"),
        ("[data]", '[data]\nmap = { PER = "O", LOC = "O", ORG = "O" }', "no entities"),
        ('train = "train.txt"', "", "required"),
        ("[[ensembles]]", "[ensembles]", "[[ensembles]]"),
        ('"nsga2"', '"lbfgs"', "unknown key"),
        ('"nsga2"\nparams = { generations = 7 }', '"lbfgs"', "smooth loss"),
        ('"real"', '"real"\nobjectives = ["f1"]', "two different"),
        ('"nsga2"', '"ga"\npick = { beta = 2 }', "not a front"),
        ('"real"', '"real"\npick = { min_precision = 0.9 }', "percentage"),
        ('"moo"', '"../moo"', "cannot name a file"),
        ('"moo"', '"HMM-1"', "more than one system"),
        ('"moo"', '"majority"', "baseline"),
        ('"params.c2"', '"c2"', '"params.c2"'),
        ("[0.1, 1]", str(list(range(600))), "limit of 1,000"),
        ("[data]", '[tuning]\nselect = "mooo"\n[data]', "'moo'"),
        ("[optimizers.nsga2]", "[optimizers.nsga]", "'nsga2'"),
    ],
)
def test_a_mistake_is_named(folder, old, new, words):
    assert words in fault(folder, GOOD.replace(old, new, 1))


@pytest.mark.parametrize(
    ("assignment", "value"),
    [("a=ga", "ga"), ("a=0.5", 0.5), ("a = [1, 2]", [1, 2]), ("a=C:\\x=y", "C:\\x=y"), ("data.root=2024", "2024")],
)
def test_set_takes_toml_or_plain_text(assignment, value):
    assert parse_override(assignment)[1] == value


def test_a_root_given_with_set_is_relative_to_the_working_folder(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert load(tmp_path, **{"data.root": folder.name}).data.root == str(folder)
    assert "--set ensembles.5.name" in fault(folder, **{"ensembles.5.name": "x"})
    assert fault(folder, **{"tuning.fold": 2}).startswith("--set tuning.fold: unknown key. Did you mean 'folds'?")


def keys_of(value, prefix=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in items:
        yield (dotted := f'{prefix}"{key}"')
        yield from keys_of(item, f"{dotted}.")


junk = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
)


@given(st.sampled_from(list(keys_of(tomllib.loads(GOOD)))), junk)
def test_any_value_under_any_key_gives_an_experiment_or_our_own_error(folder, key, value):
    try:
        outcome = load(folder, **{key: value}).members
    except VoteensError as error:
        outcome = str(error)
    assert outcome


def test_types_are_mapped_before_the_outermost_entity_is_taken(tmp_path):
    entities = '[{"type": "NED", "token_start": 0, "token_end": 2}, {"type": "NEL", "token_start": 0, "token_end": 1}]'
    (tmp_path / "train.txt").write_text(f'{{"tokens": ["a", "b"], "entities": {entities}}}\n' * 20)
    settings = {"data.language": "hindi", "data.tagset": "coarse", "data.map": {"LOC": "PLACE", "NEX": "O"}}
    dataset = load_dataset(load(tmp_path, **settings), REGISTRY)
    assert list(dataset.splits["dev"].entities.outermost()) == [("PLACE", 0, 1), ("PLACE", 2, 3)]
    assert any("'NEX'" in notice.message for notice in dataset.notices)
