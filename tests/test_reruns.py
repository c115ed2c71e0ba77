"""The cache, interruption, failing members and Dask, through the command."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest
import tomli_w

import voteens
from clusters import local_cluster
from support import ROOT, toy_corpus, voteens_command, write_columns


class Project:
    """A corpus, an experiment over probes, a cache, and the probe plugin installed on PYTHONPATH."""

    def __init__(self, folder):
        self.folder, self.site = folder, folder / "site"
        (info := self.site / "probe-1.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Name: probe\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[voteens]\nprobe = probe\n")
        shutil.copy(ROOT / "tests" / "probe_plugin.py", self.site / "probe.py")
        # Drawing the report is most of the time of so small a run, and no part of what is tested here.
        (no_report := folder / "no-report").mkdir()
        (no_report / "voteens_html.py").write_text("VOTEENS_INTERFACE = 1\n")
        self.environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(self.site), str(no_report), *sys.path])}
        for seed, split in enumerate(("train", "dev", "test")):
            write_columns(folder / f"{split}.conll", toy_corpus(100, seed))
        (folder / "fits.log").touch()
        self.describe("a", "b")

    def describe(self, *roles, others=(), **settings):
        probes = [
            {"plugin": "probe", "name": role, "params": {"role": role, "folder": str(self.folder)}} for role in roles
        ]
        experiment = {
            "data": {split: f"{split}.conll" for split in ("train", "dev", "test")},
            "classifiers": [*probes, *others],
            "ensembles": [{"name": "vote", "encoding": "span", "optimizer": "ga"}],
            "optimizers": {"ga": {"population": 6, "generations": 2}},
        }
        (self.folder / "experiment.toml").write_text(tomli_w.dumps(experiment | settings))

    def arguments(self, output="run", cache="cache", jobs=1):
        return ["run", "experiment.toml", "--output", output, "--cache", cache, "--jobs", str(jobs)]

    def run(self, *more, status=0, options=None, **where):
        finished = voteens_command(
            *self.arguments(**where), *more, cwd=self.folder, env=self.environment, **options or {}
        )
        assert finished.returncode == status, finished.stderr
        assert "Traceback" not in finished.stderr
        return finished.stderr

    def start(self, *more, **where):
        command = [sys.executable, "-m", "voteens", *self.arguments(**where), *more]
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        # A shell makes its background jobs ignore Ctrl-C, and the run would inherit that from pytest.
        heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        as_in_a_terminal = {"start_new_session": True, "preexec_fn": heed_ctrl_c}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **as_in_a_terminal, **streams)

    def logged(self):
        return [line.split() for line in (self.folder / "fits.log").read_text().splitlines()]

    def fits(self):
        """The probes that were fitted since this was last asked."""
        roles = sorted(role for role, _ in self.logged())
        (self.folder / "fits.log").write_text("")
        return roles

    def stalled_worker(self):
        wait_until(lambda: "stalls" in dict(self.logged()))
        return psutil.Process(int(dict(self.logged())["stalls"]))

    def outcome(self, output="run"):
        run = self.folder / output
        files = {path.relative_to(run): path.read_bytes() for path in (*run.rglob("*.conll"), run / "model.voteens")}
        return json.loads((run / "results.json").read_text())["systems"], files


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def project(tmp_path):
    yield Project(tmp_path)
    sys.modules.pop("probe", None)


def test_only_a_new_member_is_trained_when_the_list_the_optimizer_and_the_test_set_change(project):
    project.describe("a", "b", tuning={"folds": 2})
    project.run()
    assert project.fits() == [*"aaabbb"]
    project.describe("new", "b", "a", tuning={"folds": 2})
    write_columns(project.folder / "test.conll", toy_corpus(30, seed=9))
    project.run("--set", "ensembles.0.optimizer=lbfgs")
    assert project.fits() == ["new"] * 3


def test_a_member_is_trained_again_when_anything_that_it_depends_on_changes(project, monkeypatch):
    def edit(path, old, new):
        path.write_text(path.read_text().replace(old, new, 1))

    (names := project.folder / "names.txt").write_text("kamopur\n")
    probe = {"plugin": "probe", "params": {"role": "a", "folder": str(project.folder)}}
    listed = probe | {"features": {"gazetteer": {"files": ["names.txt"]}}}
    project.describe(others=[listed], ensembles=[], seed=0)
    experiment = project.folder / "experiment.toml"
    changes = {
        "the first run": lambda: None,
        "nothing": lambda: None,
        "a label": partial(edit, project.folder / "train.conll", "B-PER", "B-LOC"),
        "the mapping": partial(edit, experiment, "[data]", '[data]\nmap = { ORG = "O" }'),
        "the seed": partial(edit, experiment, "seed = 0", "seed = 1"),
        "a gazetteer": partial(edit, names, "kamo", "moka"),
        "the plugin's code": partial(edit, project.site / "probe.py", "0.3", "0.25"),
    }
    # In one process, as in a notebook, where the plugin stays imported.
    monkeypatch.syspath_prepend(project.site)
    monkeypatch.setattr("voteens_html.voteens_reports", voteens.hookimpl(lambda: {}))
    for name, change in changes.items():
        change()
        voteens.run(experiment, project.folder / "run", cache=project.folder / "cache")
        assert project.fits() == ([] if name == "nothing" else ["a"]), name


def test_two_runs_share_a_cache_and_damaged_entries_are_made_again(project):
    for process in [project.start(output=name) for name in ("first", "second")]:
        assert "cache cannot" not in process.communicate()[1]
        assert process.returncode == 0
    assert project.outcome("first") == project.outcome("second")
    project.fits()
    for entry in (project.folder / "cache").rglob("*.zip"):
        entry.write_bytes(entry.read_bytes()[:-30])
    project.run()
    assert project.fits() == ["a", "b"]
    assert project.outcome() == project.outcome("first")


def test_a_run_stopped_in_any_way_leaves_no_process_and_resumes_to_the_same_results(project):
    project.describe("a", "stalls")
    (project.folder / "stall").touch()
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        process = project.start()
        project.stalled_worker()
        wait_until(lambda: len(list((project.folder / "cache").rglob("*.zip"))) == 2)
        children = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the workers as well.
        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert process.returncode in (128 + stop, -stop)
        wait_until(lambda children=children: all(map(is_gone, children)))
        assert project.fits() == (["a", "stalls"] if stop == signal.SIGINT else ["stalls"])
    (project.folder / "stall").unlink()
    project.run()
    assert project.fits() == ["stalls"]
    project.run(output="unbroken", cache="fresh")
    assert project.outcome() == project.outcome("unbroken")


def test_members_that_fail_are_named_and_the_others_are_kept(project):
    project.describe("a", "raises", "crashes", "hungry", "b")
    message = project.run(status=2, jobs=2).partition("error: ")[2]
    assert [line.split(" (")[0] for line in message.splitlines()] == [
        "raises failed: RuntimeError: a bug in the plugin",
        "crashes failed: it crashed its worker process",
        "hungry failed: it ran out of memory",
    ]
    project.fits()
    project.describe("a", "b")
    project.run()
    assert project.fits() == []


def test_a_disk_that_takes_no_more_loses_no_earlier_result(project):
    project.run()
    before, entries = project.outcome(), sorted((project.folder / "cache").rglob("*"))
    project.describe("a", "b", "new")
    full = {"preexec_fn": partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500, 500))}
    told = project.run(status=2, options=full)
    assert "the cache cannot be written" in told
    assert "cannot write the results" in told
    assert project.outcome() == before
    assert sorted((project.folder / "cache").rglob("*")) == entries


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(project, monkeypatch):
    crf = {"plugin": "crf", "params": {"algorithm": "pa", "iterations": 2}}
    project.describe("stalls", "a", others=[crf], tuning={"folds": 2, "repeats": 2})
    project.run(output="local", cache="local-cache")
    project.fits()
    monkeypatch.syspath_prepend(project.site)
    (project.folder / "stall").touch()
    with local_cluster(project.folder / "dask") as cluster:
        process = project.start("--scheduler", cluster.scheduler_address)
        project.stalled_worker().kill()
        (project.folder / "stall").unlink()
        told = process.communicate()[1]
    assert process.returncode == 0, told
    assert project.fits() == ["a"] * 3 + ["stalls"] * 4
    assert project.outcome() == project.outcome("local")


def test_a_cluster_that_lacks_the_plugin_is_reported_before_any_work(project):
    with local_cluster(project.folder / "dask", workers=1) as cluster:
        told = project.run("--scheduler", cluster.scheduler_address, status=2)
    assert "lacks the classifier 'probe'" in told
    assert not (project.folder / "cache").exists()


def test_a_vote_is_tuned_again_only_when_what_it_depends_on_changes(project):
    def is_tuned(*options, **where):
        return "Tuning votes" in project.run(*options, **where)

    assert is_tuned(output="first")
    assert not is_tuned()
    assert project.outcome() == project.outcome("first")
    assert is_tuned("--set", "optimizers.ga.generations=3")
    write_columns(project.folder / "dev.conll", toy_corpus(100, seed=1, noise=0.1))
    assert is_tuned()
