import logging
import re
import signal
import socket
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import voteens
from voteens import VoteensError
from voteens_serve.command import Serve


def test_without_the_extra_it_names_the_install_command(monkeypatch, run_folder):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    with pytest.raises(VoteensError, match=re.escape("pip install '.[serve]'")):
        Serve(run_folder).run(None)


def test_the_plugin_imports_no_framework_until_it_serves():
    code = "import sys, voteens_serve; sys.exit(bool({'fastapi', 'pydantic', 'uvicorn'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"port": 70_000}, "--port"),
        ({"max_body": 0}, "--max-body"),
        ({"max_body": float("nan")}, "--max-body"),
        ({"max_queue": 0}, "--max-queue"),
        ({"target": {"recall": 100}}, "cannot be promised"),
    ],
)
def test_a_bad_option_is_refused_before_it_listens(run_folder, options, reason):
    with pytest.raises(VoteensError, match=reason):
        Serve(run_folder, **{"port": 0} | options).run(None)


def test_a_port_that_is_taken_is_found_before_the_model_is_opened(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(VoteensError, match="Change --host or --port"):
        Serve(tmp_path / "missing", port=taken.getsockname()[1]).run(None)


@pytest.mark.parametrize("word", ["fail", "abstain"])
def test_it_does_not_start_with_a_recognizer_that_does_not_work(member, run_folder, monkeypatch, word):
    monkeypatch.setattr("voteens.models.engine._WARMING_TEXT", word)
    with warnings.catch_warnings(action="ignore"), pytest.raises(VoteensError, match="patterns"):
        Serve(run_folder, port=0).run(None)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM")
def test_sigterm_finishes_the_requests_in_hand_and_no_text_is_logged(
    member, run_folder, client_of, wait_until, monkeypatch, caplog, recwarn
):
    monkeypatch.setattr("gc.freeze", lambda: None)
    told, warm_calls = [], []

    def is_closed(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) != 0

    def talkative(texts):
        warnings.warn(texts[0], stacklevel=1)
        logging.getLogger("library").error(texts[0])
        return map(voteens.Document, texts)

    def use():
        wait_until(lambda: told)
        try:
            warm_calls.extend(member.calls)
            client, member.recognize = client_of(int(re.search(r"http://127.0.0.1:(\d+)/", told[0])[1])), talkative
            in_hand = pool.submit(client.ask, "/tag?Zorblat", {"texts": ["Zorblat stall"]})
            assert member.stalling.wait(60)
        finally:
            signal.raise_signal(signal.SIGTERM)
        wait_until(lambda: is_closed(client.port))
        member.released.set()
        return in_hand.result()

    with ThreadPoolExecutor() as pool, caplog.at_level(logging.DEBUG):
        reply = pool.submit(use)
        Serve(run_folder, port=0).run(SimpleNamespace(tell=told.append, warn=told.append))
    assert len(warm_calls) == 1
    assert reply.result().json["documents"][0]["text"] == "Zorblat stall"
    assert "Zorblat" not in f"{told} {caplog.text} {[str(each.message) for each in recwarn]}"


def test_threads_that_share_a_model_take_turns_at_its_recognizer(member, run_folder):
    model = voteens.load(run_folder).warm()
    with ThreadPoolExecutor() as pool:
        pool.submit(model.tag, "stall")
        assert member.stalling.wait(60)
        second = pool.submit(model.tag, "X-1")
        with pytest.raises(TimeoutError):
            second.result(0.2)
        member.released.set()
    assert [each.text for each in second.result()[0].entities] == ["X-1"]
