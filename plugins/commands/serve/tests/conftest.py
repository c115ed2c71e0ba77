"""Small models, a recognizer that fails, stalls or abstains on request, and servers on 127.0.0.1."""

import json
import random
import threading
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace

import attrs
import pytest

import voteens
from support import toy_corpus, write_columns

EXPERIMENT = """\
[data]
train = "train.conll"
[[classifiers]]
plugin = "svm"
params = { solver = "sequential", lean = [0.5, 1] }
[[recognizers]]
plugin = "patterns"
keep = ["ID"]
params.expressions.ID = 'X-\\d+'
[[ensembles]]
name = "vote"
[tuning]
folds = 2
"""


def trained(folder, experiment):
    (folder / "e.toml").write_text(experiment)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("voteens_html.HtmlReport.render", lambda *_: b"")
        return voteens.run(folder / "e.toml", folder / "run", jobs=1, on_notice=lambda _: None).folder


@pytest.fixture(scope="session")
def run_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_columns(folder / "train.conll", toy_corpus(150, noise=0.1))
    return trained(folder, EXPERIMENT)


@pytest.fixture(scope="session")
def nesting_folder(tmp_path_factory):
    """A model of a few Hindi and Urdu names. A bank's name has a place inside it, and "Asha" is a name now and then."""
    rng, records, folder = random.Random(0), [], tmp_path_factory.mktemp("nesting")
    parts = [("सीमा वर्मा", "PER"), ("पटना", "LOC"), ("لاہور", "LOC"), ("عمران", "PER"), ("पटना बैंक", "ORG")]
    for number in range(200):
        text, entities = "", []
        for words, kind in [*rng.sample(parts, 2), ("Asha", "PER" if number % 3 == 0 else None)][: 2 + number % 2]:
            text += " ".join(rng.sample(["कल", "से", "में", "گیا", "سے", "and", "<", "b", ">", "😀"], 2)) + " "
            inner = [("पटना", "LOC")] if kind == "ORG" else []
            marked = [(words, kind), *inner] if kind else []
            entities += [{"type": name, "start": len(text), "end": len(text) + len(own)} for own, name in marked]
            text += f"{words} "
        records.append(json.dumps({"text": f"{text}.", "entities": entities}) + "\n")
    (folder / "train.jsonl").write_text("".join(records))
    return trained(folder, EXPERIMENT.replace('"train.conll"', '"train.jsonl"\nnested = true'))


@pytest.fixture(scope="session")
def texts():
    return [" ".join(each.tokens) for each in toy_corpus(40, seed=1).sentences()] + ["", "😀 X-12\r\nX-3\u2028"]


@attrs.define
class Member:
    """Stands in for the model's recognizer. The words of a text tell it how to go wrong."""

    recognize: object
    calls: list = attrs.field(factory=list)
    stalling: threading.Event = attrs.field(factory=threading.Event)
    released: threading.Event = attrs.field(factory=threading.Event)

    def __call__(self, texts):
        self.calls.append(list(texts))
        for text, answer in zip(texts, self.recognize(texts), strict=True):
            if "stall" in text:
                self.stalling.set()
                assert self.released.wait(60)
            if "fail" in text:
                raise RuntimeError(f"cannot read {text}")
            yield voteens.Document(text, abstains=True) if "abstain" in text else answer


@pytest.fixture
def member(monkeypatch):
    """That of each model which is loaded from now on."""
    from voteens.models import engine

    made, usual = Member(None), engine.open_recognizer

    def open_recognizer(*arguments):
        made.recognize = usual(*arguments)
        return made

    monkeypatch.setattr(engine, "open_recognizer", open_recognizer)
    yield made
    made.released.set()


@attrs.frozen
class Client:
    port: int
    log: list = attrs.field(factory=list)

    def connection(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=60))

    def ask(self, path, body=None, headers=None):
        """Bytes and generators are sent as they are, and all else as JSON."""
        content = json.dumps(body) if isinstance(body, dict | list) else body
        with self.connection() as connection:
            connection.request("GET" if body is None else "POST", path, content, headers or {})
            reply = connection.getresponse()
            text = reply.read().decode()
        is_json = reply.headers["content-type"] == "application/json"
        return SimpleNamespace(status=reply.status, headers=reply.headers, text=text, json=is_json and json.loads(text))


@pytest.fixture(scope="session")
def client_of():
    return Client


@pytest.fixture
def serve(run_folder):
    """Starts a server in this process. It listens on 127.0.0.1, whatever `address` its rules are told."""
    import uvicorn

    from voteens_serve.app import application
    from voteens_serve.guard import Rules
    from voteens_serve.listening import bound_socket
    from voteens_serve.service import Service

    def start(model=run_folder, target=None, **changed):
        rules = attrs.evolve(Rules("127.0.0.1", "127.0.0.1", "", 100_000, 64), **changed)
        socket = stack.enter_context(bound_socket("127.0.0.1", 0))
        client = Client(socket.getsockname()[1])
        app = application(Service.of(model, target or {}), rules, client.log.append)
        server = uvicorn.Server(uvicorn.Config(app, http="h11", ws="none", lifespan="off", log_config=None))
        socket.listen()
        (thread := threading.Thread(target=server.run, args=([socket],))).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return client

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait
