import runpy

import pytest

from support import ROOT


@pytest.mark.parametrize("example", ["music", "quickstart", "taggers"])
def test_the_script_makes_the_files_that_are_shipped(tmp_path, example):
    folder = ROOT / "examples" / example
    runpy.run_path(str(folder / "generate.py"))["write_corpus"](tmp_path)
    shipped = {path.name: path.read_text("utf-8") for path in folder.glob("*.*") if path.suffix not in (".py", ".md")}
    assert {path.name: path.read_text("utf-8") for path in tmp_path.iterdir()} == shipped
