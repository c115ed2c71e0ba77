"""The manual's commands and code are run as written, in a folder that holds the examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from experiments import assert_seqeval_agrees

import voteens
from support import ROOT

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/*/README.md")]


def blocks(page, language):
    found = re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    assert found
    return found


@pytest.fixture
def run(tmp_path, quickstart):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are written for bash")
@pytest.mark.parametrize(("page", "person"), [("docs/tutorial.md", "NEP"), ("docs/commands.md", "PER")])
def test_a_pages_commands_work_in_order(run, page, person):
    assert f'"type": "{person}"' in run("bash", "-euo", "pipefail", "-c", "\n".join(blocks(page, "sh")))


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are written for bash")
def test_the_readmes_two_ways_in_work_as_written(run):
    taggers, sentences = blocks("README.md", "sh")[1:3]
    assert taggers == blocks("docs/tutorial.md", "sh")[0]
    printed = run("bash", "-euo", "pipefail", "-c", taggers)
    assert re.search(r"above the best classifier.*the gain is unlikely to be chance", printed)
    assert '"type": "BAND", "start": 19, "end": 35' in printed
    assert '"type": "NEP"' in run("bash", "-euo", "pipefail", "-c", sentences)


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are written for bash")
def test_the_loop_works_as_written(run):
    printed = run("bash", "-euo", "pipefail", "-c", "\n".join(blocks("docs/loop.md", "sh")))
    assert "Changed 0 of the" in printed
    assert "The student scores" in printed


@pytest.mark.skipif(not shutil.which("bash"), reason="the commands are written for bash")
def test_the_walk_to_a_masked_folder_works_as_written(run):
    commands = "\n".join([*blocks("docs/redaction.md", "sh"), *blocks("docs/explaining.md", "sh")])
    assert "[PER-1] near [LOC-1] last week. They asked about [PER-1]." in run(
        "bash", "-euo", "pipefail", "-c", commands
    )
    assert "We met ***** near" in run(sys.executable, "-c", blocks("docs/redaction.md", "python")[0])


def test_the_python_page_runs(run):
    assert "PER सीमा वर्मा 0 10" in run(
        sys.executable, "-X", "utf8", "-c", "\n".join(blocks("docs/python.md", "python"))
    )


def test_the_experiment_pages_example_runs(run, tmp_path):
    (tmp_path / "example.toml").write_text(blocks("docs/experiment.md", "toml")[0], encoding="utf-8")
    assert "moo-real" in run(sys.executable, "-m", "voteens", "run", "example.toml")


def test_the_readmes_next_step_runs_the_papers_four_ensembles_on_il_ner(run, data_root, tmp_path):
    (tmp_path / "IL-NER").symlink_to(data_root / "IL-NER")
    [block] = (block for block in blocks("README.md", "sh") if "IL-NER" in block)
    # The quickstart has the two on real genes.
    binary = ' --set \'ensembles.3={encoding="binary",optimizer="ga"}\''
    binary += binary.replace("3", "4").replace("ga", "nsga2")
    assert "on the test set" in run("bash", "-ec", block.partition("\n")[2].rstrip() + binary)
    assert_seqeval_agrees(tmp_path / "runs/telugu")
    results = voteens.open_run(tmp_path / "runs/telugu").results
    assert results.systems[results.selected].dev.f1 > 65
    assert len(results.systems["moo-real"].front) > 5
    assert {"ga-binary", "nsga2-binary"} < set(results.systems)


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text(encoding="utf-8").partition("## The manual")[2]
    assert set(re.findall(r"\(docs/(\w+\.md)\)", table)) == {page.name for page in ROOT.glob("docs/*.md")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(#([^)]*))?\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
