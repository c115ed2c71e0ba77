"""`tag` on tables: the same table comes out, with one column added or replaced."""

import csv
import datetime
import decimal
import gzip
import io
import json
import random
from pathlib import Path

import attrs
import pytest
from typer.testing import CliRunner

import voteens
from support import toy_corpus, write_columns
from voteens import ReadOptions, VoteensError
from voteens.cli import app
from voteens.plugins.commands import application

EXPERIMENT = '[data]\ntrain = "train.conll"\ndev = 0.2\n[[classifiers]]\nplugin = "hmm"\n'
NAMED = [each.text for each in toy_corpus(40, seed=3).documents()]
TEXTS = [*NAMED[:3], "", f'he said, "{NAMED[3]}"; so|\r\n\r\n{NAMED[4]}', f"={NAMED[5]}", f"  {NAMED[6]}\n", "మీరా"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    write_columns(folder / "train.conll", toy_corpus(40, seed=3))
    (folder / "experiment.toml").write_text(EXPERIMENT)
    return voteens.run(folder / "experiment.toml", folder / "run", jobs=1).folder


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def entities(model):
    found = [each.to_dict()["entities"] for each in voteens.load(model).tag_documents(TEXTS)]
    assert sum(map(bool, found)) > 4
    return found


def tag(model, *arguments, piped=None):
    done = CliRunner().invoke(app, ["tag", str(model), *map(str, arguments)], input=piped, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def saved(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def rows_in(content, encoding="utf-8-sig", **dialect):
    return list(csv.reader(io.StringIO(content.decode(encoding), newline=""), **dialect))


@attrs.frozen
class Shout:
    """A plugin's command that writes each text in capitals."""

    model: Path
    files: list[Path]
    output: Path | None = attrs.field(default=None, kw_only=True)
    reading: ReadOptions = attrs.field(default=ReadOptions(needs_labels=False), kw_only=True)

    def run(self, console):
        def capitals(model, batch):
            return [each.text.upper() for each in model.tag_documents(batch)]

        with console.tagging(voteens.load(self.model), capitals, self.output, None, None) as through:
            console.write_table(self.files, self.reading, self.reading.text_column, through, self.output)


def shout(*arguments):
    from voteens.cli.plugin_commands import _perform

    CliRunner().invoke(application("shout", Shout, _perform), list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize(
    ("delimiter", "encoding", "name"),
    [(",", "utf-8", "a.csv"), (";", "utf-8-sig", "a.csv.gz"), ("\t", "utf-16", "a.tsv"), ("|", "utf-8", "a.csv")],
)
def test_a_spreadsheet_gains_a_column_and_keeps_its_cells(model, entities, delimiter, encoding, name):
    rows = [["body", "n", "note"], *([text, f"00{at}", "=1+1"] for at, text in enumerate(TEXTS))]
    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith("gz") else (bytes, bytes)
    Path(name).write_bytes(pack(saved(rows, delimiter=delimiter).encode(encoding)))
    tag(model, name, "--text-column", "body", "--encoding", encoding.removesuffix("-sig"), "-o", f"out{name}")
    content = unpack(Path(f"out{name}").read_bytes())
    written = rows_in(content, encoding, delimiter=delimiter)
    assert content.startswith("body".encode(encoding))
    assert [row[:-1] for row in written] == rows
    assert [written[0][-1], *(json.loads(row[-1]) for row in written[1:])] == ["entities", *entities]


def test_all_that_is_not_a_text_is_copied_as_typed(model):
    given = 'sep=;\r\nBody\r\n\r\n"n";Body;x\r\n"1";"";\r\n\r\n;;\r\n2;the\r\n3;a;"b";;'
    wanted = 'sep=;\r\nBody\r\n\r\n"n";Body;x;found\r\n"1";"";;[]\r\n\r\n;;;\r\n2;the;;[]\r\n3;a;"b";[];'
    assert tag(model, "--text-column", "body", "--output-column", "found", piped=given).stdout_bytes == wanted.encode()


def test_a_column_that_is_there_is_replaced_in_its_place_with_a_warning(model, entities):
    Path("a.csv").write_text(saved([["entities", "body"], *(["old, one", text] for text in TEXTS)]), newline="")
    done = tag(model, "a.csv", "--text-column", "body", "--to", "csv")
    assert [(json.loads(cell), text) for cell, text in rows_in(done.stdout_bytes)[1:]] == [
        *zip(entities, TEXTS, strict=True)
    ]
    assert "column 'entities' already" in done.stderr


def test_a_plugin_replaces_the_text_of_any_spreadsheet_and_none_of_it_is_a_formula(model):
    rng = random.Random(0)
    for _ in range(5):
        dialect = {"delimiter": rng.choice(",;\t"), "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])}
        cells = ["".join(rng.choices('ab ,;"\n\t=-@', k=rng.randrange(6))) for _ in range(60)]
        rows = [["n", "body", "x"], *([str(at), *cells[2 * at : 2 * at + 2]] for at in range(30))]
        Path("a.csv").write_text(saved(rows, **dialect), newline="")
        shout(model, "a.csv", "--text-column", "body", "-o", "b.csv")
        wanted = [[n, "'" * text.lstrip().startswith(tuple("=-@")) + text.upper(), x] for n, text, x in rows[1:]]
        assert rows_in(Path("b.csv").read_bytes(), **dialect) == [rows[0], *wanted]


def test_json_lines_are_changed_in_one_place(model, entities):
    lines = [f'{{"n":1.10, "in": {{"body": "}}"}},"body" : {json.dumps(text or None)} }}\r\n\n' for text in TEXTS]
    Path("a.jsonl").write_text("".join(lines), newline="")
    tag(model, "a.jsonl", "--text-column", "body", "--output-column", "found", "-o", "b.jsonl")
    found = [json.dumps(each, ensure_ascii=False) for each in entities]
    wanted = [line.replace(" }\r", f', "found": {own} }}\r') for line, own in zip(lines, found, strict=True)]
    assert Path("b.jsonl").read_bytes().decode() == "".join(wanted)
    shout(model, "a.jsonl", "--text-column", "body", "-o", "c.jsonl")
    written = [json.loads(line) for line in Path("c.jsonl").read_text().split("\n") if line]
    assert written == [{"n": 1.1, "in": {"body": "}"}, "body": text.upper()} for text in TEXTS]


@pytest.fixture
def table():
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    size = len(TEXTS)
    columns = {
        "when": arrow.array([datetime.datetime(2020, 1, 2, tzinfo=datetime.UTC)] * size, arrow.timestamp("ms", "UTC")),
        "body": arrow.array([text or None for text in TEXTS], arrow.large_string()),
        "price": [decimal.Decimal("1.10")] * size,
        "ward": arrow.array(["a", None] * (size // 2)).dictionary_encode(),
        "parts": arrow.array([[1, None]] * size, arrow.list_(arrow.int8())),
    }
    parquet.write_table(arrow.table(columns, metadata={"made": "here"}), "a.parquet", row_group_size=3)
    return parquet.read_table("a.parquet")


@pytest.mark.parametrize("is_piped", [False, True])
def test_parquet_keeps_its_columns_and_their_types(model, entities, table, is_piped):
    from pyarrow.parquet import read_table

    source = "-" if is_piped else "a.parquet"
    tag(model, source, "--text-column", "body", "-o", "b.parquet", piped=Path("a.parquet").read_bytes())
    written = read_table("b.parquet")
    assert written.drop_columns("entities").schema.equals(table.schema, check_metadata=True)
    assert written.to_pydict() == table.to_pydict() | {"entities": entities}
    records = tag(model, source, "--text-column", "body", piped=Path("a.parquet").read_bytes()).stdout.splitlines()
    assert [json.loads(each)["entities"] for each in records] == entities


def test_a_plugin_replaces_a_parquet_column_and_its_type_stays(model, table):
    from pyarrow.parquet import read_table

    shout(model, "a.parquet", "--text-column", "body", "-o", "b.parquet")
    assert read_table("b.parquet").schema == table.schema
    assert read_table("b.parquet").to_pydict() == table.to_pydict() | {"body": [text.upper() for text in TEXTS]}


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_row_with_no_answer_is_null_and_fails_the_command(model, table, monkeypatch, name):
    from pyarrow.parquet import read_table

    from voteens.models.tagged import Tagged

    def failing(self, usual=Tagged.documents):
        first, *others = usual(self)
        return [attrs.evolve(first, entities=(), abstains=True, unanswered_by=("llm",)), *others]

    monkeypatch.setattr(Tagged, "documents", failing)
    Path("a.csv").write_text(saved([["body"], *zip(TEXTS)]), newline="")
    Path("a.jsonl").write_text("".join(json.dumps({"body": text}) + "\n" for text in TEXTS))
    with pytest.raises(VoteensError, match=rf"{name}:\d: llm gave no answer"):
        tag(model, name, "--text-column", "body", "--output-column", "found", "-o", f"out{name}")
    cells = {
        "a.csv": lambda: [json.loads(row[1] or "[]") for row in rows_in(Path("outa.csv").read_bytes())[1:]],
        "a.jsonl": lambda: [json.loads(line)["found"] for line in Path("outa.jsonl").read_text().splitlines()],
        "a.parquet": lambda: read_table("outa.parquet")["found"].to_pylist(),
    }[name]()
    assert [cell is None for cell in cells] == [True] + [False] * (len(TEXTS) - 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv --output-column x", "a.csv:1: .*'n', 'body'.*--text-column"),
        ("a.jsonl --output-column x", "a.jsonl:1: .*'n', 'body'.*--text-column"),
        ("a.parquet -o b.parquet", "a.parquet:1: --text-column .*'when', 'body'"),
        ("a.parquet", "a.parquet:1: .*--text-column: 'when', 'body'"),
        ("a.parquet --text-column price -o b.parquet", "a.parquet:1: the text must be a string"),
        ("a.jsonl --text-column body --output-column x", "a.jsonl:2: .*not valid JSON"),
        ("a.csv --text-column body -o b.parquet", "not as parquet"),
        ("a.jsonl --text-column body -o b.csv", "not as csv"),
        ("a.csv a.jsonl --text-column body -o b.csv", "one at a time"),
        ("a.csv --text-column body --output-column x --to conll", "not conll"),
        ("a.txt --output-column x", "not a CSV"),
    ],
)
def test_what_cannot_be_written_as_a_table_is_refused(model, table, arguments, message):
    Path("a.csv").write_text("n,body\n1,Mira left Puri\n2,It rained hard\n")
    Path("a.jsonl").write_text('{"n": 1, "body": "Mira left"}\n{"n": 2,\n')
    Path("a.txt").write_text("Mira left\n")
    with pytest.raises(VoteensError, match=message):
        tag(model, *arguments.split())
    assert not list(Path().glob("*b.*"))


def test_a_job_resumes_after_a_bad_record_is_mended_but_not_with_other_options(model, monkeypatch):
    from voteens.models.engine import Engine

    monkeypatch.setattr("voteens.models.engine.BATCH_TOKENS", 40)
    tagged, usual = [], Engine._tagged
    monkeypatch.setattr(Engine, "_tagged", lambda self, batch, *rest: tagged.append(1) or usual(self, batch, *rest))
    good, arguments = saved([["n", "body"], *enumerate(NAMED)]), ["a.csv", "--text-column", "body", "-o", "b.csv"]

    def batches_tagged(*options):
        Path("a.csv").write_text(good + "1,2,3\n", newline="")
        with pytest.raises(VoteensError, match=r"a\.csv:42: "):
            tag(model, *arguments)
        assert not Path("b.csv").exists()
        Path("a.csv").write_text(good, newline="")
        tagged.clear()
        tag(model, *arguments, *options)
        written = Path("b.csv").read_bytes()
        Path("b.csv").unlink()
        assert [each.name for each in Path().iterdir()] == ["a.csv"]
        return len(tagged), written

    (resumed, written), (other, _) = batches_tagged(), batches_tagged("--min-confidence", "0.5")
    assert (resumed <= 1, other > 5) == (True, True)
    assert written == tag(model, *arguments[:3], "--to", "csv").stdout_bytes


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_a_fault_that_is_met_in_reading_ahead_still_ends_the_job(model, table, monkeypatch, name):
    """The second attempt finds the first batches kept, and so reads ahead, as a job with workers does."""
    from pyarrow.parquet import ParquetFile

    monkeypatch.setattr("voteens.models.engine.BATCH_TOKENS", 1)
    Path("a.csv").write_text('n,body\n1,a\n2,b\n3,"c\n')
    Path("a.jsonl").write_bytes(b'{"body": "a"}\n' * 2 + b"\n" * 100_000 + b"\xff")
    content = bytearray(Path("a.parquet").read_bytes())
    start = ParquetFile("a.parquet").metadata.row_group(1).column(1).data_page_offset
    content[start : start + 20] = b"\xff" * 20
    Path("a.parquet").write_bytes(content)
    for _ in range(2):
        with pytest.raises(VoteensError, match=rf"{name}:\d+: this"):
            tag(model, name, "--text-column", "body", "--output-column", "found", "-o", f"out{name}")
        assert not Path(f"out{name}").exists()


def test_workers_write_the_same_bytes(model, monkeypatch):
    monkeypatch.setattr("voteens.models.engine.BATCH_TOKENS", 40)
    Path("a.txt").write_text("\n".join(NAMED))
    assert tag(model, "a.txt", "--to", "conll", "--jobs", 2).stdout == tag(model, "a.txt", "--to", "conll").stdout
