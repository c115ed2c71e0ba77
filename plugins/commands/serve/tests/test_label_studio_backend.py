"""The recorded requests are those that Label Studio 1.23 sent for a project of two tasks."""

import json
import socket
from pathlib import Path

import pytest

import voteens
from voteens_serve.label_studio import controls_in
from voteens_serve.refusal import RefusalError

RECORDED = list(map(json.loads, Path(__file__).with_name("label-studio-1.23-requests.jsonl").read_bytes().splitlines()))
TYPES = ("LOC", "ORG", "PER")


def config(labels='<Label value="PER"/>', text='value="$text"'):
    return f'<View><Labels name="label" toName="text">{labels}</Labels><Text name="text" {text}/></View>'


def marked(prediction):
    return [(each["from_name"], each["to_name"], *each["value"]["labels"]) for each in prediction["result"]]


def test_the_recorded_requests_lead_to_predictions_that_read_back(serve, nesting_folder, tmp_path):
    client = serve(nesting_folder)
    health, setup, predicted, webhook = (client.ask(each["path"], each["body"]) for each in RECORDED)
    assert (health.json["status"], webhook.status) == ("UP", 200)
    results, tasks = predicted.json["results"], RECORDED[2]["body"]["tasks"]
    assert [each["model_version"] for each in results] == [setup.json["model_version"]] * 2
    assert all(0 <= each["score"] <= 1 for each in results)
    assert marked(results[0])[:2] == [("names", "article", "Person"), ("names", "article", "LOC")]
    # After three emoji and a space. In UTF-16 units it would start at 7.
    assert results[0]["result"][0]["value"] == {"start": 4, "end": 14, "text": "सीमा वर्मा", "labels": ["Person"]}
    assert client.log == ["a Label Studio project has no label for ID, so its predictions lack those."]

    accepted = [task | {"annotations": [{"result": own["result"]}]} for task, own in zip(tasks, results, strict=True)]
    (export := tmp_path / "export.json").write_text(json.dumps(accepted))
    read = voteens.read_documents(export, voteens.ReadOptions(strict=True))
    tagged = voteens.load(nesting_folder).tag_documents(task["data"]["body"] for task in tasks)
    assert [[(e.start, e.end) for e in d.entities] for d in read] == [
        [(e.start, e.end) for e in d.entities] for d in tagged
    ]


def test_each_control_marks_its_own_text_with_its_own_labels(serve, nesting_folder):
    two_texts = """<View><Text name="a" value="$title"/><View><Text name="b" value="$parts[1].body"/></View>
      <Labels name="people" toName="a"><Label value="PER"/></Labels><Text name="hint" value="Mark the names."/>
      <labels name="places" toname="b"><label value="LOC"/></labels><Choices name="c" toName="a"/></View>"""
    text = "कल से सीमा वर्मा कल में पटना ."
    tasks = [{"data": {"title": a, "parts": [0, {"body": b}]}} for a, b in [(text, text), ("", text), (text, "")]]
    results = serve(nesting_folder).ask("/predict", {"tasks": tasks, "label_config": two_texts}).json["results"]
    person, place = ("people", "a", "PER"), ("places", "b", "LOC")
    assert list(map(marked, results)) == [[person, place], [place], [person]]
    assert len({each["id"] for each in results[0]["result"]}) == 2


def test_a_doubtful_rejection_lowers_the_score(serve, nesting_folder):
    tasks = [{"data": {"text": f"कल से पटना से कल {word}."}} for word in ("", "Asha ")]
    sure, unsure = serve(nesting_folder).ask("/predict", {"tasks": tasks, "label_config": config()}).json["results"]
    assert sure["result"] == unsure["result"] == []
    assert unsure["score"] < 0.9 < sure["score"]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ('<Label value="PER"/><Label value="per"/><Label value="Loc"/>', {"PER": "PER", "LOC": "Loc"}),
        ('<Label value="PER"/><Label value="Name" predicted_values="PER, ORG"/>', {"PER": "Name", "ORG": "Name"}),
        ('<Label value="Place" alias="LOC"/><View><Label value="PER" alias="p"/></View>', {"LOC": "LOC", "PER": "p"}),
    ],
)
def test_types_take_the_projects_labels(labels, expected):
    assert [each.labels for each in controls_in(config(labels), TYPES)] == [expected]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("", "XML"),
        ("<View>\ud800</View>", "XML"),
        ('<!DOCTYPE View [<!ENTITY type "PER">]>' + config('<Label value="&type;"/>'), "DOCTYPE"),
        ('<View><Image name="i" value="$i"/><Labels name="l" toName="i"/></View>', "<Text>"),
        (config('<Label value="Person"/>'), "predicted_values"),
        (config(text='value="Read: $text"'), "one variable"),
        (config(text='value="$text" valueType="url"'), "fetches no address"),
    ],
)
def test_a_setup_that_could_only_get_wrong_or_empty_predictions_is_refused(given, reason):
    with pytest.raises(RefusalError, match=reason):
        controls_in(given, TYPES)


def test_a_task_without_its_text_is_refused_and_the_log_says_why(serve):
    client, bad_texts = serve(body_bytes=2_000_000), [{"data": {"text": t}} for t in (7, "\ud800", " " * 1_000_001)]
    for bad in ({"data": {"other": "Zorblat"}}, {"Zorblat": 1}, *bad_texts):
        reply = client.ask("/predict", {"tasks": [{"data": {"$undefined$": "a"}}, bad], "label_config": config()})
        assert (reply.status, reply.json["detail"][:8]) == (422, "tasks[1]")
        assert reply.json["detail"] in client.log[-1]
    assert "Zorblat" not in str(client.log)


def test_an_address_in_a_task_is_only_a_text(serve):
    with socket.create_server(("127.0.0.1", 0)) as own:
        tasks = [{"data": {"text": f"http://127.0.0.1:{own.getsockname()[1]}/a.txt"}}]
        assert serve().ask("/predict", {"tasks": tasks, "label_config": config()}).status == 200
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()
