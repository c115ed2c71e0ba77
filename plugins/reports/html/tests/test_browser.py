import attrs
import pytest

from voteens_html import HtmlReport

HOSTILE = [
    "<script>document.title='ran'</script>",
    "<img src=missing.png onerror=document.title='ran'>",
    '"></style></svg><iframe src="missing.html">',
    "{{ 7 * 7 }}&amp;<!--",
]
URDU = ["یہ", "کتاب", "لاہور", "میں", "Lahore", "ہے", "2008"]
TWELVE_TYPES = ["ব্যক্তি", "स्थान", "ప్రదేశం", "ادارہ", *(f"TYPE{number}" for number in range(8))]

# What sticks out of the window, leaving aside the boxes that are made to scroll and the insides of charts.
STICKING_OUT = """[...document.querySelectorAll('body *:not(.scroll *, nav *, svg *)')]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.getBoundingClientRect().left < 0)
    .map(e => e.outerHTML.slice(0, 80))"""
CLIPPED_LABELS = """[...document.querySelectorAll('svg text')].filter(e => {
    const [text, chart] = [e, e.closest('svg')].map(each => each.getBoundingClientRect());
    return text.left < chart.left - 1 || text.right > chart.right + 1;
}).map(e => e.textContent)"""


@pytest.fixture(scope="module")
def pages(make_run, tmp_path_factory):
    urdu = make_run(members=50, types=TWELVE_TYPES, words=URDU, repeats=10)
    runs = {
        "fifty": attrs.evolve(urdu, results=attrs.evolve(urdu.results, right_to_left=True)),
        "hostile": make_run(types=HOSTILE, words=HOSTILE, member=HOSTILE[2], repeats=2),
        "long": make_run(types=["T" * 200, "PER"], words=["w" * 5000, "a"], member="member" * 30, repeats=2),
    }
    folder = tmp_path_factory.mktemp("pages")
    for name, run in runs.items():
        (folder / f"{name}.html").write_bytes(HtmlReport().render(run))
    return {name: folder / f"{name}.html" for name in runs}


def open_in_full(browser, path, width=1200):
    browser.open(path, width)
    browser.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)")


def test_hostile_tokens_labels_and_names_stay_text_and_nothing_is_fetched(browser, pages):
    open_in_full(browser, pages["hostile"])
    assert browser.evaluate("document.querySelectorAll('script, img, iframe, [onerror], body style').length") == 0
    for part in (".examples mark", ".examples mark bdi", "#types th", "#vote th", "#data th"):
        shown = browser.evaluate(f"[...document.querySelectorAll('{part}')].map(e => e.innerText).join()")
        assert all(text in shown for text in HOSTILE), part
    assert [event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")] == [
        pages["hostile"].as_uri()
    ]
    assert browser.seen("Log.entryAdded") == []


def test_the_pages_policy_would_stop_a_script_that_got_in(browser, pages, tmp_path):
    tampered = tmp_path / "tampered.html"
    tampered.write_bytes(pages["hostile"].read_bytes().replace(b"<main>", b"<main>" + HOSTILE[0].encode()))
    browser.open(tampered, 1200)
    assert browser.evaluate("[document.scripts.length, document.title]") == [1, "voteens report: span"]


@pytest.mark.parametrize("width", [360, 1200])
@pytest.mark.parametrize("name", ["fifty", "long"])
def test_nothing_overflows_on_a_phone_or_a_laptop(browser, pages, name, width):
    open_in_full(browser, pages[name], width)
    assert browser.evaluate("document.documentElement.scrollWidth") <= width
    assert browser.evaluate(STICKING_OUT) == []
    assert browser.evaluate(CLIPPED_LABELS) == []


def test_urdu_examples_run_right_to_left_even_when_they_open_with_a_latin_word(browser, pages):
    open_in_full(browser, pages["fifty"])
    examples = browser.evaluate(
        "[...document.querySelectorAll('.examples p')].map(e => [e.innerText, getComputedStyle(e).direction])"
    )
    assert any(text.startswith("Lahore") for text, _ in examples)
    assert {direction for _, direction in examples} == {"rtl"}
