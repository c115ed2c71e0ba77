import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

import voteens
from voteens.cli import app

SECRET = "Zorblat"


@pytest.mark.parametrize(
    ("route", "options", "flags"),
    [
        ("tag", {}, "--to spans"),
        ("tag", {"min_confidence": 0.9}, "--to spans --min-confidence 0.9"),
        (
            "tag",
            {"recall": [60, "PER=50"], "match": "maximal"},
            "--to spans --recall 60 --recall PER=50 --match maximal",
        ),
        ("redact", {}, "--to spans"),
        ("redact", {"style": "numbered", "types": ["PER"]}, "--to spans --style numbered --types PER"),
        ("redact", {"recall": 60}, "--to spans --recall 60"),
        ("explain", {"precision": {"PER": 50}}, "--json --precision PER=50"),
        ("explain", {"about": ["X-12"]}, "--json --about X-12"),
    ],
)
def test_a_route_gives_the_records_of_its_command(serve, run_folder, texts, tmp_path, route, options, flags):
    (given := tmp_path / "in.jsonl").write_text("".join(json.dumps({"text": each}) + "\n" for each in texts))
    arguments = [route, run_folder, given, *flags.split(), "--output", tmp_path / "out.jsonl"]
    CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    records = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    expected = [{key: value for key, value in each.items() if key not in ("file", "line")} for each in records]
    assert any(each["entities"] for each in expected)
    assert serve().ask(f"/{route}", {"texts": texts, **options}).json == {"documents": expected}


def test_the_servers_operating_point_holds_unless_a_request_names_its_own(serve, run_folder, texts):
    model, client = voteens.load(run_folder), serve(target={"recall": 30})

    def expected(**target):
        return {"documents": [each.to_dict() for each in model.tag_documents(texts, **target)]}

    assert expected(recall=30) not in (expected(), expected(recall=90), expected(precision=50))
    assert client.ask("/tag", {"texts": texts}).json == expected(recall=30)
    assert client.ask("/tag", {"texts": texts, "recall": None}).json == expected(recall=30)
    assert client.ask("/tag", {"texts": texts, "recall": 90}).json == expected(recall=90)
    assert client.ask("/tag", {"texts": texts, "precision": 50}).json == expected(precision=50)
    assert client.ask("/model").json["operating_point"] == str(model.operating_point(recall=30))
    assert client.ask("/model").json["version"] != serve().ask("/model").json["version"]


def test_clients_at_once_get_their_own_answers(serve, run_folder, texts):
    model, client = voteens.load(run_folder), serve()
    asked = [(texts[at % 40 :][: at % 4], {"recall": 30} if at % 5 == 0 else {}) for at in range(80)]
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda each: client.ask("/tag", {"texts": each[0], **each[1]}).json["documents"], asked)
    assert list(replies) == [[d.to_dict() for d in model.tag_documents(own, **target)] for own, target in asked]


@pytest.mark.filterwarnings("ignore:patterns-1 gave no usable")
@pytest.mark.parametrize("word", ["fail", "abstain"])
def test_requests_that_share_a_call_do_not_share_a_failure(member, serve, monkeypatch, wait_until, word):
    from voteens_serve.worker import Worker

    arrived, usual = [], Worker.tag
    monkeypatch.setattr(Worker, "tag", lambda *arguments: arrived.append(1) or usual(*arguments))
    client, futures = serve(), []
    with ThreadPoolExecutor(4) as pool:
        for text in ("stall", "X-1", word, "X-2"):
            futures.append(pool.submit(client.ask, "/tag", {"texts": [text]}))
            wait_until(lambda: member.stalling.is_set() and len(arrived) == len(futures))
        assert client.ask("/health").status == 200
        member.released.set()
    assert ["X-1", word, "X-2"] in member.calls
    assert [each.result().status for each in futures] == [200, 200, 502, 200]
    assert futures[3].result().json["documents"][0]["entities"][0]["text"] == "X-2"


@pytest.mark.filterwarnings("ignore:patterns-1 gave no usable")
def test_a_members_failure_is_a_5xx_that_quotes_no_text(member, serve):
    client = serve()
    config = '<View><Labels name="l" toName="t"><Label value="ID"/></Labels><Text name="t" value="$t"/></View>'
    for word, reason in [
        ("fail", "the recognizer patterns-1 failed"),
        ("abstain", "text 1: patterns-1 gave no answer"),
    ]:
        given = ["X-1", f"{SECRET} {word}"]
        replies = [client.ask(route, {"texts": given}) for route in ("/tag", "/redact", "/explain")]
        replies.append(client.ask("/predict", {"label_config": config, "tasks": [{"data": {"t": t}} for t in given]}))
        assert [(each.status, reason in each.json["detail"]) for each in replies] == [(502, True)] * 4
        assert len(client.log) >= 4
        assert SECRET not in str([*client.log, *(each.text for each in replies)])
    assert client.ask("/tag", {"texts": ["X-1"]}).status == 200


def test_an_unforeseen_error_is_a_500_that_quotes_no_text(serve, monkeypatch, caplog):
    client = serve()
    monkeypatch.setattr(voteens.Document, "to_dict", lambda self: {}[self.text])
    reply = client.ask("/tag", {"texts": [SECRET]})
    assert (reply.status, reply.json) == (500, {"detail": "the server failed with a KeyError."})
    assert SECRET not in str(client.log) + caplog.text


BAD_REQUESTS = [
    ("/tag", f'{{"texts": ["{SECRET}"'.encode(), "not JSON"),
    ("/tag", f'{{"texts": ["{SECRET}\xe9"]}}'.encode("latin-1"), "pars"),
    ("/tag", b"[" * 50_000, "the body"),
    ("/tag", b"", "JSON object"),
    ("/tag", [SECRET], "JSON object"),
    ("/tag", {"text": SECRET}, "texts: Field required"),
    ("/tag", {"texts": SECRET}, "texts: Input should be a valid list"),
    ("/tag", {"texts": ["a", {SECRET: 1}]}, "texts[1]"),
    ("/tag", {"texts": [None]}, "texts[0]"),
    ("/tag", {"texts": [f"{SECRET}\ud800"]}, "UTF-16"),
    ("/tag", {"texts": [""] * 10_001}, "10000"),
    ("/tag", {"texts": [SECRET.ljust(1_000_001)]}, "1000000 characters"),
    ("/tag", {"texts": [], SECRET: 1}, "unknown key"),
    ("/tag", {"texts": [], "\ud800": 1}, "key"),
    ("/tag", {"texts": [SECRET], "recall": 0.98}, "percent"),
    ("/tag", {"texts": [SECRET], "recall": True}, "percent"),
    ("/tag", {"texts": [SECRET], "recall": []}, "percent"),
    ("/tag", {"texts": [SECRET], "recall": 10**400}, "percent"),
    ("/tag", {"texts": [SECRET], "recall": 100}, "cannot be promised"),
    ("/tag", {"texts": [SECRET], "recall": {"NONE": 50}}, "no type"),
    ("/tag", {"texts": [SECRET], "recall": 50, "match": "close"}, "match cannot"),
    ("/tag", {"texts": [SECRET], "recall": 50, "min_confidence": 0.5}, "only one"),
    ("/tag", {"texts": [SECRET], "min_confidence": float("nan")}, "from 0 to 1"),
    ("/redact", {"texts": [SECRET], "style": "blur"}, "style"),
    ("/redact", {"texts": [SECRET], "types": ["NONE"]}, "no type"),
    ("/explain", {"texts": [SECRET], "about": [" "]}, "empty"),
    ("/model?recall=high", None, "percent"),
    ("/tag", None, "Not Allowed"),
    (f"/{SECRET}", None, "Not Found"),
]


def test_a_bad_request_gets_a_reason_and_no_echo(serve):
    client = serve(body_bytes=2_000_000)
    for route, body, reason in BAD_REQUESTS:
        reply = client.ask(route, body)
        assert (reply.status // 100, reason in reply.json["detail"]) == (4, True), (body, reply.text)
        assert SECRET not in reply.text
    assert client.log == []


def test_the_openapi_description_has_every_route(serve):
    described = serve().ask("/openapi.json").json
    routes = {"/tag", "/redact", "/explain", "/health", "/model", "/setup", "/predict", "/webhook"}
    assert described["paths"].keys() == routes
    assert described["components"]["schemas"]["ToTag"]["required"] == ["texts"]
