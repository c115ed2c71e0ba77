import runpy

from support import ROOT

FOLDER = ROOT / "examples" / "quickstart"


def test_the_script_makes_the_files_that_are_shipped(tmp_path):
    runpy.run_path(str(FOLDER / "generate.py"))["write_corpus"](tmp_path)
    for name in ("train.conll", "dev.conll", "test.conll"):
        assert (tmp_path / name).read_text(encoding="utf-8") == (FOLDER / name).read_text(encoding="utf-8")
