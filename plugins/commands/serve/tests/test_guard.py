import base64
from concurrent.futures import ThreadPoolExecutor

import pytest

from voteens import VoteensError
from voteens_serve.guard import Rules

BODY = {"texts": ["X-1"]}
TOKEN = "0123456789abcdef"


def basic(credentials):
    return f"Basic {base64.b64encode(credentials.encode()).decode()}"


def test_on_loopback_a_request_must_name_this_machine(serve):
    client = serve()
    for host in ("localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:8000"):
        assert client.ask("/tag", BODY, {"Host": host}).status == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.example", "localhost:1@a.example", "[::", ""):
        assert [client.ask(*each, {"Host": host}).status for each in [("/tag", BODY), ("/health", None)]] == [403, 403]


def test_only_its_own_page_may_call_it_from_a_browser(serve):
    client = serve()
    assert client.ask("/tag", BODY, {"Origin": f"http://127.0.0.1:{client.port}"}).status == 200
    behind_a_proxy = {"Origin": "https://proxy.example", "Sec-Fetch-Site": "same-origin"}
    assert client.ask("/tag", BODY, behind_a_proxy).status == 200
    for origin in ("http://other.example", "null", "http://127.0.0.1:1"):
        assert client.ask("/tag", BODY, {"Origin": origin, "Content-Type": "text/plain"}).status == 403


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "192.0.2.1"])
def test_rules_for_another_address_need_a_long_token(address):
    for token in ("", "short", f"{TOKEN}\n"):
        with pytest.raises(VoteensError, match="VOTEENS_TOKEN"):
            Rules(address, address, token, 1, 1)


@pytest.mark.parametrize("address", ["0.0.0.0", "127.0.0.1"])
def test_with_a_token_all_but_health_needs_it(serve, address):
    client = serve(address=address, token=TOKEN)
    for given in (f"Bearer {TOKEN}", f"bearer {TOKEN}", basic(f"anyone:{TOKEN}")):
        assert client.ask("/tag", BODY, {"Authorization": given}).status == 200
    for given in ("", TOKEN, "Bearer ", f"Bearer {TOKEN}0", "Bearer é", "Basic é", "Basic a", basic(f"{TOKEN}:")):
        assert client.ask("/tag", BODY, {"Authorization": given}).status == 401
    for path in ("/", "/docs", "/openapi.json", "/model", "/page/page.js", "/health/../model"):
        assert client.ask(path).status == 401
    assert client.ask("/health").json == {"status": "UP", "model_class": "voteens"}
    named = client.ask("/health", None, {"Host": "server.example"})
    assert named.status == (403 if address == "127.0.0.1" else 200)


def test_a_body_is_limited_whether_or_not_it_states_its_length(serve):
    client, body = serve(body_bytes=100), b'{"texts": []}'
    for size, status in [(100, 200), (101, 413)]:
        assert client.ask("/tag", body.ljust(size)).status == status
        assert client.ask("/tag", (bytes([each]) for each in body.ljust(size))).status == status
    assert client.ask("/tag", body, {"Content-Encoding": "gzip"}).status == 415


def test_a_body_that_stalls_loses_its_place(serve):
    client = serve(body_seconds=0.05, queue=1)
    assert client.ask("/tag", b"{", {"Content-Length": "10"}).status == 408
    assert client.ask("/webhook", b"").status == 200


def test_a_full_queue_refuses_at_once_and_recovers(member, serve):
    client = serve(queue=1)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(client.ask, "/tag", {"texts": ["stall"]})
        assert member.stalling.wait(60)
        refused, health = client.ask("/redact", BODY), client.ask("/health")
        member.released.set()
    assert (refused.status, refused.headers["Retry-After"], health.status) == (503, "1", 200)
    assert first.result().status == client.ask("/tag", BODY).status == 200
