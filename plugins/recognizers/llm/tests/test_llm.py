import json
import re
import socket
import threading
import time
import warnings
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import voteens
from voteens import Document, Mention, VoteensError
from voteens.base import archive
from voteens.base.errors import VoteensWarning
from voteens.testing import RECOGNIZER_CHECKS
from voteens.work.answers import AnswerStore
from voteens.work.cache import Cache
from voteens.work.fingerprint import digest
from voteens_llm import Example, Llm
from voteens_llm.chat import TRIAL_TEXT

SECRET = "sk-made-up"
TEXT = "🙂 Rampur, not Rampuri; Rampur."


def said(content, finish_reason="stop", **more):
    return 200, {}, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]}


def refused(status, code, message=""):
    return status, {}, {"error": {"code": code, "message": message}}


def listing(*pairs):
    return json.dumps({"entities": [{"type": kind, "text": text} for kind, text in pairs]})


def text_of(request):
    return request["messages"][-1]["content"]


def paid_for(mock):
    """The user's texts that were sent since this was last called."""
    texts = [text_of(request) for _, _, request in mock.requests if text_of(request) != TRIAL_TEXT]
    mock.requests.clear()
    return texts


class Handler(BaseHTTPRequestHandler):
    """Gives the server's scripted replies, then those of its rule, and otherwise finds the names that end in pur."""

    def do_GET(self):
        self.reply(200, {}, {"data": self.server.models})

    def do_POST(self):
        mock, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append((self.path, self.headers["Authorization"], request))
        mock.active.append(self)
        mock.busiest = max(mock.busiest, len(mock.active))
        time.sleep(mock.delay)
        mock.active.remove(self)
        found = [("LOC", name) for name in re.findall(r"\w+pur\b", text_of(request))]
        status, headers, body = mock.script.pop(0) if mock.script else mock.rule(request) or said(listing(*found))
        self.reply(status, headers, {"model": mock.real_model} | body)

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
        vars(server).update(rule=lambda _: None, real_model="tiny-1", models=[{"id": "tiny"}])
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
        said(listing(), "length"),
        said(listing(), "content_filter"),
        said(listing(), "error"),
        said(listing(), refusal="I cannot help with that."),
        said(f"<think>It could be {listing()}", None),
        said(f"At first {listing()}, but then {listing(('LOC', 'Rampur'))}"),
        said([{"type": "thinking", "thinking": [{"type": "text", "text": listing()}]}]),
        refused(400, "content_filter"),
        refused(403, 403),
        refused(200, 403),
    ],
)
def test_a_reply_that_cannot_be_used_is_an_abstention_for_that_text_alone(mock, reply):
    mock.script.append(reply)
    given = answers(TEXT, TEXT, "none", "", concurrency=1, retries=0, max_tokens=500)
    assert [each.abstains for each in given] == [True, False, False, False]
    assert len(mock.requests) == 3


def test_a_wordy_reply_is_used_without_its_inventions(mock):
    mock.script.append(said(f"<think>{{}}</think>```json\n{listing(('loc', 'Rampur'), ('PER', 'Nobody'))}\n```"))
    assert [(each.type, each.text) for each in answers(TEXT)[0].entities] == [("LOC", "Rampur")] * 2


def test_it_retries_passing_faults_and_waits_as_long_as_it_is_asked(mock):
    mock.script += [(503, {"Retry-After": "soon"}, {}), refused(200, 502), (429, {"Retry-After": "1"}, {})]
    start = time.monotonic()
    assert answers(TEXT)[0].entities
    assert time.monotonic() - start >= 1
    mock.script += [(500, {}, {})] * 2
    assert answers(TEXT, retries=1)[0].abstains
    assert len(mock.requests) == 6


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
        (403, {}, "Check VOTEENS_LLM_KEY"),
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


def test_the_fingerprint_finds_a_missing_model_and_follows_the_real_one(mock):
    first = Llm("tiny").fingerprint()
    mock.real_model = "/home/mira/other.gguf"
    assert first != (second := Llm("tiny").fingerprint())
    assert not any(private in second for private in (SECRET, "127.0.0.1", "mira"))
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


def test_a_text_is_not_shown_its_own_answer(mock):
    examples = (Example("In Rampur.", {"LOC": ("Rampur",)}), Example("At home."))
    answers("In Rampur .", "We met. In Rampur. Then", "In Sonpur.", examples=examples, concurrency=1)
    shown = [[each["content"] for each in request["messages"][1:-1:2]] for _, _, request in mock.requests]
    assert shown == [["At home."], ["At home."], ["In Rampur.", "At home."]]


def test_content_may_be_a_list_of_parts(mock):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": listing()}]}
    mock.script.append(said([thought, {"type": "text", "text": listing(("LOC", "Rampur"))}]))
    assert len(answers(TEXT)[0].entities) == 2


def as_openai(request):
    if "max_tokens" in request or "temperature" in request:
        return refused(400, "unsupported_parameter", "Use 'max_completion_tokens' in place of 'max_tokens'.")
    return said("", "length") if request["max_completion_tokens"] < 5000 else None


def as_ollama(request):
    return said("", "length", reasoning="Let me see") if request["max_tokens"] < 5000 else None


def as_vllm(request):
    limit = request.get("max_tokens") or request.get("max_completion_tokens") or 8000
    if limit > 8000:
        return refused(400, 400, "That is more than the context.")
    return said("<think>Let me see", "length") if limit < 5000 else None


@pytest.mark.parametrize("reasoning", [False, True])
@pytest.mark.parametrize("server", [as_openai, as_ollama, as_vllm])
def test_a_model_that_thinks_is_given_room_and_the_way_is_found_once(mock, server, reasoning):
    mock.rule = server
    assert all(each.entities for each in answers(*[TEXT] * 10, concurrency=1, reasoning=reasoning))
    assert len(mock.requests) <= 13


def test_a_limit_that_was_given_is_never_passed_and_is_named_before_any_text_is_sent(mock):
    mock.rule = as_ollama
    with pytest.raises(VoteensError, match=r"Raise params\.max_tokens"):
        Llm("tiny", max_tokens=2000).fingerprint()
    assert [request["max_tokens"] for _, _, request in mock.requests] == [2000]


def test_a_spent_quota_is_not_retried(mock):
    mock.rule = lambda _: refused(429, "insufficient_quota")
    with pytest.raises(VoteensError, match="no credit"):
        answers(TEXT)
    assert len(mock.requests) == 1


@pytest.mark.parametrize(("context", "fits"), [(300, False), (700, False), (2000, True)])
def test_examples_that_ollama_would_drop_stop_the_work(mock, context, fits):
    def drop_the_oldest(request):
        system, *sizes = [len(each["content"].split()) for each in request["messages"]]
        while len(sizes) > 1 and system + sum(sizes) > context:
            sizes.pop(0)
        more = {"system_fingerprint": "fp_ollama", "usage": {"prompt_tokens": system + sum(sizes)}}
        return 200, {}, said(listing())[2] | more

    mock.rule, examples = drop_the_oldest, (Example("word " * 100),) * 6
    if fits:
        assert not any(each.abstains for each in answers(*[TEXT] * 9, examples=examples, concurrency=1))
        assert len(mock.requests) == 10
    else:
        with pytest.raises(VoteensError, match="OLLAMA_CONTEXT_LENGTH"):
            answers(TEXT, examples=examples)


def test_the_rest_of_a_long_text_is_not_sent_once_a_piece_is_refused(mock):
    mock.script.append(refused(400, "content_filter"))
    assert answers("word " * 400, piece_characters=100, concurrency=1)[0].abstains
    assert len(mock.requests) == 1


TRAINING = [f"Day {day} in Ram{'a' * day}pur" for day in range(40)] + [f"Day {day} at home" for day in range(10)]


@pytest.fixture
def run(mock, tmp_path, monkeypatch):
    monkeypatch.setenv("VOTEENS_CACHE", str(tmp_path / "cache"))
    lines = (f"{word} {'B-LOC' if word.endswith('pur') else 'O'}\n" for text in TRAINING for word in text.split())
    (tmp_path / "train.txt").write_text("".join(lines).replace("\nDay", "\n\nDay"))
    (tmp_path / "e.toml").write_text('data.train = "train.txt"\ndata.dev = 0.3\n')

    def run(**params):
        recognizers = [{"plugin": "llm", "params": {"model": "tiny"} | params}]
        overrides = {"recognizers": recognizers, "classifiers": [], "ensembles": []}
        return voteens.run(tmp_path / "e.toml", tmp_path / "run", overrides=overrides, jobs=1)

    return run


def test_answers_are_kept_by_what_decides_them(mock, run, monkeypatch, tmp_path):
    run()
    assert sorted(paid_for(mock)) == sorted(TRAINING)
    monkeypatch.setenv("VOTEENS_LLM_KEY", "another")
    run(retries=1, concurrency=2, seconds=9, max_tokens=3000)
    assert not paid_for(mock)
    changes = [
        lambda: vars(mock).update(real_model="tiny-2"),
        lambda: vars(mock).update(models=[{"id": "tiny:latest", "created": 1}]),
        lambda: vars(mock).update(models=[{"id": "tiny:latest", "created": 2}]),
        lambda: monkeypatch.setenv("VOTEENS_LLM_URL", f"http://127.0.0.1:{mock.server_port}/other/v1"),
    ]
    for change in changes:
        change()
        run()
        assert len(paid_for(mock)) == len(TRAINING)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*.sqlite"))
    assert not any(private in stored for private in (b"127.0.0.1", SECRET.encode(), b"another", b"Ram", b"Day"))


@pytest.mark.parametrize("refusal", [refused(400, "content_filter"), refused(403, 403), said("Sorry.")])
def test_a_rerun_of_only_refused_texts_goes_through(mock, run, refusal):
    mock.rule = lambda request: refusal if text_of(request) in TRAINING[:25] else None
    run()
    paid_for(mock)
    run()
    assert sorted(paid_for(mock)) == sorted(TRAINING[:25])


def test_a_run_in_which_every_text_abstains_fails_early(mock, run):
    mock.rule = lambda _: said("Sure!")
    with pytest.raises(VoteensError, match="no usable answer for any"):
        run(concurrency=1)
    assert len(paid_for(mock)) <= 22


@pytest.mark.parametrize(("former", "asked"), [("sound", 6), ("of another model", 50), ("hiding failures", 25)])
def test_answers_under_the_former_key_are_kept_if_a_sample_bears_them_out(mock, run, tmp_path, former, asked):
    params = {"model": "tiny", "types": Llm("tiny").types, "examples": [], "structured": True, "reasoning": False}
    params |= {"max_tokens": 1024, "piece_characters": 2000, "concurrency": 4, "retries": 4, "seconds": 120.0}
    with closing(AnswerStore(Cache(tmp_path / "cache").answers_file(digest("llm", params, "tiny, prompt 1")))) as store:
        for number, text in enumerate(TRAINING):
            kind = "ORG" if former == "of another model" else "LOC"
            is_empty = "pur" not in text or (former == "hiding failures" and 10 <= number < 22)
            store.put(Document(text, () if is_empty else (Mention(kind, text.index("Ram"), len(text)),)), 1)
    assert run().results.systems["llm-1"].dev.f1 == 100
    assert len(paid_for(mock)) == asked


def test_tagging_does_not_pay_again_for_what_it_got_before_a_failure(mock, run):
    folder, texts = run().folder, [f"Night {night} in Sonpur" for night in range(60)]
    paid_for(mock)
    mock.rule = lambda _: refused(429, "insufficient_quota") if len(mock.requests) > 50 else None
    with pytest.raises(VoteensError, match="no credit"):
        list(voteens.load(folder).tag_documents(texts))
    mock.rule, _ = lambda _: None, paid_for(mock)
    assert all(each.entities for each in voteens.load(folder).tag_documents(texts))
    assert len(paid_for(mock)) < 25
    mock.real_model = "tiny-2"
    with pytest.warns(VoteensWarning, match="was tuned with"):
        list(voteens.load(folder).tag_documents(texts))
    assert set(texts) <= set(paid_for(mock))


def test_a_model_that_does_not_say_what_served_it_gives_no_warning(run, tmp_path):
    state = archive.unpack(run().folder / "model.voteens")
    state["recognizers"][0]["fingerprint"] = "tiny, prompt 1"
    (tmp_path / "older").write_bytes(archive.pack(state))
    with warnings.catch_warnings(action="error", category=VoteensWarning):
        assert next(voteens.load(tmp_path / "older").tag_documents(["In Sonpur"])).entities
