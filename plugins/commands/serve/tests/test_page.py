"""The pages, in a real browser."""

import json

import pytest
from browsers import headless_chromium

MARKUP = "<img src=x onerror=document.title=1><script>document.title=2</script> &amp;"
TEXT = f"😀 कल सीमा वर्मा से में पटना बैंक कल {MARKUP}\nگیا سے لاہور گیا سے عمران .\nकल से पटना से कल Asha ."
MARKS = "[...document.querySelectorAll('mark')].map(e => [e.dataset.type, e.textContent])"
IS_SETTLED = "document.querySelector('#marked[aria-busy=false]') !== null"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with headless_chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def page(browser, serve, nesting_folder, member, wait_until):
    class Page:
        client = serve(nesting_folder)
        address = f"http://127.0.0.1:{client.port}/"

        def open(self, text, width=1200):
            browser.open(self.address, width)
            browser.evaluate("document.querySelector('#text').focus()")
            browser.call("Input.insertText", text=text)
            wait_until(lambda: browser.evaluate(IS_SETTLED))

        def click(self, selector):
            centre = "(b => ({x: b.x + b.width / 2, y: b.y + b.height / 2}))"
            at = browser.evaluate(f"{centre}(document.querySelector({json.dumps(selector)}).getClientRects()[0])")
            for kind in ("mousePressed", "mouseReleased"):
                browser.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **at)

        def text_of(self, selector):
            return browser.evaluate(f"document.querySelector({json.dumps(selector)}).textContent")

        def entities(self, **target):
            [document] = self.client.ask("/tag", {"texts": [TEXT], **target}).json["documents"]
            ordered = sorted(document["entities"], key=lambda each: (each["start"], -each["end"]))
            return [[each["type"], each["text"]] for each in ordered]

        def is_offline_and_quiet(self):
            asked = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
            return all(url.startswith((self.address, "data:")) for url in asked) and not browser.seen("Log.entryAdded")

    return Page()


def test_entities_are_marked_and_markup_stays_text(browser, page):
    page.open(TEXT, width=360)
    assert page.text_of("#marked") == TEXT
    assert browser.evaluate(MARKS) == page.entities()
    assert page.text_of("mark[data-type=ORG] > mark[data-type=LOC]") == "पटना"
    assert browser.evaluate("[document.title, document.querySelectorAll('body img, body script').length]") == [
        "voteens",
        0,
    ]
    assert browser.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.is_offline_and_quiet()


def test_each_line_runs_in_its_own_direction(browser, page):
    page.open(TEXT)
    lefts = "[...document.querySelectorAll('mark')].map(e => [e.textContent, e.getBoundingClientRect().x])"
    left = dict(browser.evaluate(lefts))
    assert left["सीमा वर्मा"] < left["पटना बैंक"] < left["عمران"] < left["لاہور"]


def test_a_click_explains_the_innermost_entity_and_the_slider_moves_the_recall(browser, page, wait_until):
    page.open(TEXT)
    page.click("mark mark")
    assert page.text_of("#explanation").startswith("पटनाKept as LOC.")
    assert "svm" in page.text_of("#explanation table")
    page.click("summary")
    page.click("#lost button:last-child")
    assert page.text_of("#explanation").startswith("AshaRejected as PER.")

    browser.evaluate("document.querySelector('#recall').focus()")
    browser.call("Input.dispatchKeyEvent", type="keyDown", key="End", windowsVirtualKeyCode=35)
    wait_until(lambda: browser.evaluate(IS_SETTLED))
    recall = page.text_of("#asked").removesuffix("%")
    assert f"For a recall of {recall} " in page.text_of("#point")
    assert browser.evaluate(MARKS) == page.entities(recall=recall) != page.entities()
    assert page.text_of("#explanation").startswith("AshaKept as PER.")


def test_a_failure_is_not_shown_as_a_text_with_no_entities(page):
    page.open("पटना fail")
    assert (page.text_of("#status")[:9], page.text_of("#marked")) == ("No answer", "")


def test_the_openapi_page_needs_no_network(browser, page, wait_until):
    browser.open(f"{page.address}docs", 1200)
    wait_until(lambda: "/redact" in page.text_of("body"))
    assert page.is_offline_and_quiet()
