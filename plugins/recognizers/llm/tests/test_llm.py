import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from voteens import VoteensError
from voteens.testing import RECOGNIZER_CHECKS
from voteens_llm import Example, Llm

SECRET = "sk-made-up"
TEXT = "🙂 Rampur, not Rampuri; Rampur."


def said(content):
    return 200, {}, {"choices": [{"message": {"content": content}}]}


def listing(*pairs):
    return json.dumps({"entities": [{"type": kind, "text": text} for kind, text in pairs]})


class Handler(BaseHTTPRequestHandler):
    """Gives the server's scripted replies, and then finds Rampur."""

    def do_GET(self):
        self.reply(200, {}, {"data": [{"id": "tiny"}]})

    def do_POST(self):
        mock, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append((self.path, self.headers["Authorization"], request))
        mock.active.append(self)
        mock.busiest = max(mock.busiest, len(mock.active))
        time.sleep(mock.delay)
        mock.active.remove(self)
        found = [("LOC", "Rampur")] * ("Rampur" in request["messages"][-1]["content"])
        self.reply(*(mock.script.pop(0) if mock.script else said(listing(*found))))

    def reply(self, status, headers, body):
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(script=[], requests=[], active=[], busiest=0, delay=0, handle_error=lambda *_: None)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("VOTEENS_LLM_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("VOTEENS_LLM_KEY", SECRET + "\n")
        monkeypatch.setattr("voteens_llm.server.FIRST_WAIT_SECONDS", 0.001)
        yield server
        server.shutdown()


def answers(*texts, **params):
    return list(Llm("tiny", **params).load()(texts))


@pytest.mark.parametrize("check", RECOGNIZER_CHECKS)
def test_it_conforms(mock, check, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)  # A worker from another folder is not reused, and would lack the mock's address.
    check(Llm("tiny"))


def test_it_describes_the_types_shows_examples_and_places_the_strings(mock):
    [answer] = answers(TEXT, types={"LOC": "a town"}, examples=(Example("In Agra.", {"LOC": ("Agra",)}),))
    assert [(each.type, each.start, each.end) for each in answer.entities] == [("LOC", 2, 8), ("LOC", 23, 29)]
    [(path, key, request)] = mock.requests
    assert (path, key, request["response_format"]["type"]) == (
        "/v1/chat/completions",
        f"Bearer {SECRET}",
        "json_schema",
    )
    system, example, reply, text = (message["content"] for message in request["messages"])
    assert "LOC: a town" in system
    assert (example, json.loads(reply), text) == ("In Agra.", json.loads(listing(("LOC", "Agra"))), TEXT)


@pytest.mark.parametrize(
    "reply",
    [
        *map(said, ["Sure!", None, '{"entities": [{"te', '{"entities": {}}', '{"entities": ["Rampur"]}']),
        *map(said, [listing(("LOC", "Atlantis")), listing(("FOOD", "Rampur")), listing(("LOC", 7)), '{"a":' * 9999]),
        (200, {}, {"choices": []}),
        (400, {}, {"error": "too long"}),
    ],
)
def test_a_reply_that_cannot_be_used_is_an_abstention_for_that_text_alone(mock, reply):
    mock.script.append(reply)
    assert [each.abstains for each in answers(TEXT, TEXT, "none", "", concurrency=1)] == [True, False, False, False]
    assert len(mock.requests) == 3


def test_a_wordy_reply_is_used_without_its_inventions(mock):
    mock.script.append(said(f"<think>{{}}</think>```json\n{listing(('loc', 'Rampur'), ('PER', 'Nobody'))}\n```"))
    assert [(each.type, each.text) for each in answers(TEXT)[0].entities] == [("LOC", "Rampur")] * 2


def test_it_retries_passing_faults_and_waits_as_long_as_it_is_asked(mock):
    mock.script += [(503, {"Retry-After": "soon"}, {}), (429, {"Retry-After": "1"}, {})]
    start = time.monotonic()
    assert answers(TEXT)[0].entities
    assert time.monotonic() - start >= 1
    mock.script += [(500, {}, {})] * 2
    assert answers(TEXT, retries=1)[0].abstains
    assert len(mock.requests) == 5


def test_a_server_that_is_too_slow_abstains(mock):
    mock.delay = 0.3
    assert answers(TEXT, seconds=0.05, retries=0)[0].abstains


def test_it_sends_what_it_announced_and_no_more_at_once_than_it_may(mock):
    mock.delay = 0.03
    answers(*[TEXT] * 12, concurrency=3)
    assert f"{len(mock.requests)} requests" in Llm("tiny").announce(12)
    assert 1 < mock.busiest <= 3


def test_it_stops_asking_when_nobody_reads(mock):
    replies = Llm("tiny", concurrency=1).load()([TEXT] * 50)
    next(replies)
    replies.close()
    time.sleep(0.1)
    assert len(mock.requests) <= 2


@pytest.mark.parametrize(
    ("status", "headers", "message"),
    [
        (401, {}, "Check VOTEENS_LLM_KEY"),
        (404, {}, "has the model 'tiny'"),
        (400, {}, "structured = false"),
        (307, {"Location": "/elsewhere"}, "not sent on"),
        (429, {"Retry-After": "3600"}, "3,600 s"),
    ],
)
def test_a_lasting_fault_is_one_message_that_gives_nothing_away(mock, status, headers, message):
    mock.script += [(status, headers, {"error": {"message": SECRET}})] * 20
    with pytest.raises(VoteensError, match=message) as raised:
        answers(*[TEXT] * 20, concurrency=1)
    assert {path for path, _, _ in mock.requests} == {"/v1/chat/completions"}
    assert not any(private in str(raised.value) for private in (SECRET, "127.0.0.1"))


def test_the_fingerprint_finds_a_missing_model_and_holds_no_address(mock):
    assert Llm("tiny").fingerprint() == "tiny, prompt 1"
    assert not mock.requests
    assert Llm("unlisted").fingerprint() == "unlisted, prompt 1"
    mock.script.append((404, {}, {}))
    with pytest.raises(VoteensError, match="has the model 'absent'"):
        Llm("absent").fingerprint()


def test_a_missing_server_is_one_message(mock, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("VOTEENS_LLM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
        with pytest.raises(VoteensError, match="cannot reach the server that VOTEENS_LLM_URL names"):
            Llm("tiny").fingerprint()
    monkeypatch.delenv("VOTEENS_LLM_URL")
    with pytest.raises(VoteensError, match="set VOTEENS_LLM_URL"):
        Llm("tiny").fingerprint()
