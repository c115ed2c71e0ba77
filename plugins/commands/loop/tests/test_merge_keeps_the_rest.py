"""A merge changes what was corrected and nothing else, or it refuses."""

import copy
import json
import random

import attrs
import numpy as np
import pytest

import voteens
from support import toy_corpus, write_columns
from voteens import Corpus, Document, Entity, Mention, Sentence, VoteensError
from voteens_loop import merge, review

TEXT = "😀 dr zalaji met zorba near zulupur ."
OTHERS = toy_corpus(30).documents()


def quietly(run, export, folder, **options):
    return merge(run, export, folder, on_notice=lambda _: None, **options)


def files_in(path):
    paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    return {each.name: each.read_bytes() for each in paths if each.is_file()}


def labels_in(path):
    documents = voteens.read_documents(path, on_notice=lambda _: None)
    return [(each.text, {(m.type, m.start, m.end) for m in each.entities}) for each in documents]


def record(text, *labelled, **fields):
    """Each entity is a type and its words."""
    entities = (Mention(kind, at := text.index(words), at + len(words)) for kind, words in labelled)
    return Document(text, tuple(entities), fields=fields)


def write_lines(path, records):
    path.write_text("".join(json.dumps(each) + "\n" for each in records))


def one_correction(document, rng):
    """An entity is removed, retyped, shortened or added."""
    entities, tokens = list(document.entities), document.given_sentences()[0]
    free = [(a, b) for a, b in tokens if not any(m.start <= a < m.end for m in entities)]
    kind = rng.choice(["add", "remove", "retype", "shorten"] if entities else ["add"])
    old = None if kind == "add" else entities.pop(rng.randrange(len(entities)))
    if kind == "add":
        entities.append(Mention("LOC", *rng.choice(free)))
    elif kind != "remove":
        end = next(b for a, b in tokens if a == old.start) if kind == "shorten" else old.end
        entities.append(Mention("PER" if old.type != "PER" else "ORG", old.start, end))
    return Document(document.text, tuple(entities))


EDITABLE = ["conll", "csv", "conllu", "ssf", "jsonl", "gliner", "spans", "doccano", "label-studio", "prodigy", "brat"]


@pytest.mark.parametrize("format", [*EDITABLE, "spacy-json"])
def test_no_correction_changes_no_byte_and_each_correction_changes_one_thing(tmp_path, train, format):
    corpus = Corpus.from_sentences([*toy_corpus(30).sentences(), Sentence(tuple(TEXT.split()), (Entity("PER", 2, 3),))])
    voteens.write_corpus(corpus, path := tmp_path / "corpus", format)
    run, documents = train(tmp_path, 'train = "corpus"', ""), corpus.documents(with_sentences=True)
    assert quietly(run, documents, tmp_path / "same").changed == 0
    assert files_in(tmp_path / "same") == files_in(path)
    rng = random.Random(format)
    for number, at in enumerate([30, 30, *rng.sample(range(30), 4)]):
        fixed, wanted, folder = one_correction(documents[at], rng), labels_in(path), tmp_path / str(number)
        wanted[at] = fixed.text, {(each.type, each.start, each.end) for each in fixed.entities}
        assert quietly(run, [fixed], folder).changed == 1
        assert labels_in(folder) == wanted
        if format not in ("label-studio", "brat"):  # Their writers number the entities anew.
            right = [*documents[:at], attrs.evolve(documents[at], entities=fixed.entities), *documents[at + 1 :]]
            voteens.write_corpus(voteens.read_corpus(right), tmp_path / "right", format)
            assert (folder / "corpus").read_bytes() == (tmp_path / "right").read_bytes()


@pytest.fixture(scope="module")
def documents_run(tmp_path_factory, train):
    """Its first document has a sentence twice, an entity across a cut, an inner one, and one that ends in a token."""
    text = " a zulupur went .\n\na zulupur went .\n\nsaw zina\n\nzedcorp near zapur .\n\nthe zorbaji zedpurs said ."
    named = [("ORG", "zina\n\nzedcorp"), ("ORG", "zorbaji zedpurs "), ("LOC", "zedpur")]
    folder = tmp_path_factory.mktemp("documents")
    voteens.write_corpus([record(text, *named), *toy_corpus(60).documents()], folder / "corpus", "spans")
    return train(folder, 'train = "corpus"\ndev = 0.0')


def exported(command, run, format, path):
    assert command("review", run.folder, "--to", format, "--output", path).returncode == 0
    return path


@pytest.mark.parametrize("format", EDITABLE)
def test_untouched_tasks_change_nothing_whatever_their_format_can_hold(documents_run, tmp_path, command, format):
    merged = quietly(documents_run, exported(command, documents_run, format, tmp_path / "tasks"), tmp_path / "new")
    assert (merged.matched, merged.changed) == (len(review(documents_run)), 0)
    assert files_in(tmp_path / "new") == files_in(documents_run.folder.parent / "corpus")


@pytest.mark.parametrize("format", ["doccano", "label-studio", "prodigy", "brat"])
@pytest.mark.parametrize("copy_number", [0, 1])
def test_the_corrected_copy_in_a_document_is_the_one_that_changes(
    documents_run, tmp_path, command, format, copy_number
):
    tasks = voteens.read_documents(exported(command, documents_run, format, tmp_path / "tasks"))
    [task] = (x for x in tasks if x.fields.get("sentence") == copy_number or str(x.id).endswith(f"-{copy_number}"))
    quietly(documents_run, [attrs.evolve(task, entities=(Mention("LOC", 2, 9),))], tmp_path / "new")
    (_, before), (_, after) = (
        labels_in(each)[0] for each in (documents_run.folder.parent / "corpus", tmp_path / "new")
    )
    assert after ^ before == {("LOC", 3 + 18 * copy_number, 10 + 18 * copy_number)}


def test_a_copy_that_has_lost_its_place_is_not_guessed(documents_run, tmp_path):
    with pytest.raises(VoteensError, match="has this sentence 2 times"):
        quietly(documents_run, [record("a zulupur went .", ("LOC", "zulupur"))], tmp_path / "new")


def test_an_entity_across_a_cut_is_shown_whole_with_no_advice_and_can_be_corrected(documents_run, tmp_path):
    [finding] = (each for each in review(documents_run) if "zedcorp" in each.tokens and each.line == 1)
    assert [each.text for each in finding.document.entities] == ["zina\n\nzedcorp"]
    assert [each.text for each in finding.suggested_document.entities] == ["zina\n\nzedcorp", "zapur"]
    quietly(documents_run, [record(finding.document.text, ("PER", "zina\n\nzedcorp"))], tmp_path / "new")
    before = (documents_run.folder.parent / "corpus").read_text()
    assert (tmp_path / "new/corpus").read_text() == before.replace("ORG", "PER", 1)


def test_an_entity_that_a_split_cuts_is_retyped_whole_and_never_given_other_bounds(documents_run, tmp_path):
    train = documents_run.splits["train"]
    parts = {"train": train.select(np.arange(3)), "dev": train.select(np.arange(3, len(train.files)))}
    run = attrs.evolve(documents_run, splits=parts, candidates={})
    quietly(run, [record("saw zina", ("PER", "zina"))], tmp_path / "new")
    before = (run.folder.parent / "corpus").read_text()
    assert (tmp_path / "new/corpus").read_text() == before.replace("ORG", "PER", 1)
    for fix in (record("saw zina", ("ORG", "saw zina")), record("zedcorp near zapur .", ("ORG", "zedcorp"))):
        with pytest.raises(VoteensError, match="did not see whole"):
            quietly(run, [fix], tmp_path / "other")


def test_tasks_that_nobody_labelled_delete_nothing(documents_run, tmp_path, command):
    tasks = json.loads(exported(command, documents_run, "label-studio", tmp_path / "tasks").read_text())
    (tmp_path / "tasks").write_text(json.dumps([each | {"annotations": []} for each in tasks]))
    with pytest.raises(VoteensError, match="No task in it is labelled"):
        quietly(documents_run, tmp_path / "tasks", tmp_path / "new")
    (tmp_path / "tasks").write_text(json.dumps([tasks[0], *(each | {"annotations": []} for each in tasks[1:])]))
    assert attrs.astuple(quietly(documents_run, tmp_path / "tasks", tmp_path / "new"))[1:] == (1, 0, 0, 0)
    write_lines(tmp_path / "tasks", ({"text": each.text, "label": []} for each in OTHERS))
    with pytest.raises(VoteensError, match="no entity at all"):
        quietly(documents_run, tmp_path / "tasks", tmp_path / "other")
    write_lines(tmp_path / "tasks", [{"text": OTHERS[0].text, "spans": [], "answer": "accept", "_view_id": "ner"}])
    with pytest.raises(VoteensError, match="yes or no"):
        quietly(documents_run, tmp_path / "tasks", tmp_path / "other")


def test_a_task_whose_text_was_edited_is_refused(documents_run, tmp_path, command):
    first, *rest = voteens.read_documents(exported(command, documents_run, "doccano", tmp_path / "tasks"))
    with pytest.raises(VoteensError, match="no longer the text at"):
        quietly(documents_run, [attrs.evolve(first, text=f"{first.text} x"), *rest], tmp_path / "new")


def test_a_later_annotation_beats_the_one_that_was_imported(documents_run, tmp_path, command):
    tasks = json.loads(exported(command, documents_run, "label-studio", tmp_path / "tasks").read_text())
    assert {each["annotations"][0]["ground_truth"] for each in tasks} == {False}
    tasks[0]["annotations"] = [tasks[0]["annotations"][0] | {"ground_truth": True}, *tasks[0]["predictions"]]
    (tmp_path / "tasks").write_text(json.dumps(tasks))
    assert quietly(documents_run, tmp_path / "tasks", tmp_path / "new").changed == 1


def test_prodigy_gets_token_indices_and_no_answer_that_nobody_gave(documents_run, tmp_path, command):
    (tmp_path / "pool").write_text("the day went .\nsaw near zulupur .\n")
    printed = [
        command("review", documents_run.folder, "--to", "prodigy").stdout,
        command("suggest", documents_run.folder, tmp_path / "pool", "--to", "prodigy").stdout,
        command("tag", documents_run.folder, tmp_path / "pool", "--to", "prodigy").stdout,
    ]
    reviewed, suggested, tagged = ([json.loads(line) for line in each.splitlines()] for each in printed)
    assert len(tagged) == 2
    assert not any("answer" in task for task in (*reviewed, *suggested, *tagged))
    for task, span in ((each, x) for each in (*reviewed, *suggested) for x in each["spans"]):
        first, last = task["tokens"][span["token_start"]], task["tokens"][span["token_end"]]
        assert (first["start"], last["end"]) == (span["start"], span["end"])


def region(name, kind, start, end, text=TEXT):
    value = {"start": start, "end": end, "text": text[start:end], "labels": [kind]}
    return {"id": name, "from_name": "ner", "to_name": "doc", "type": "labels", "value": value}


def label_studio_project():
    link = {"type": "relation", "from_id": "a", "to_id": "b"}
    note = {"id": "b", "from_name": "sure", "type": "choices", "value": {"start": 16, "end": 21, "choices": ["yes"]}}
    results = [[region("a", "ORG", 5, 11) | {"origin": "manual"}, region("b", "PER", 16, 21), link, note]]
    results += [[region("c", m.type, m.start, m.end, each.text) for m in each.entities] for each in OTHERS]
    texts = [TEXT, *(each.text for each in OTHERS)]
    tasks = [{"data": {"body": a}, "annotations": [{"result": b}]} for a, b in zip(texts, results, strict=True)]
    wanted = copy.deepcopy(tasks)
    wanted[0]["annotations"][0]["result"][0]["value"]["labels"] = ["PER"]
    wanted[0]["annotations"][0]["result"].append(region("added-1", "LOC", 27, 34))
    return json.dumps(tasks), json.dumps(wanted)


def doccano_project():
    def project(*entities):
        keys = "id", "label", "start_offset", "end_offset"
        listed = [dict(zip(keys, each, strict=True)) for each in entities]
        first = {"text": TEXT, "entities": listed, "relations": [{"id": 1, "from_id": 7, "to_id": 8}], "Comments": []}
        rest = ([dict(zip(keys, (2, m.type, m.start, m.end), strict=True)) for m in each.entities] for each in OTHERS)
        others = [{"text": each.text, "entities": own} for each, own in zip(OTHERS, rest, strict=True)]
        return "".join(json.dumps(each) + "\n" for each in (first, *others))

    return project((7, "ORG", 6, 12), (8, "PER", 17, 22)), project(
        (7, "PER", 6, 12), (8, "PER", 17, 22), (9, "LOC", 28, 35)
    )


def prodigy_project():
    def project(kind, *more):
        tokens = [{"text": x, "start": TEXT.index(x), "end": TEXT.index(x) + len(x)} for x in TEXT.split()]
        head, child, *rest = (
            {"start": tokens[at]["start"], "end": tokens[at]["end"], "label": name, "token_start": at, "token_end": at}
            for name, at in ((kind, 2), ("PER", 4), *more)
        )
        rejected = {"start": 2, "end": 4, "label": "PER", "answer": "reject"}
        links = [{"head": 2, "child": 4, "head_span": head, "child_span": child, "label": "MET"}]
        first = {"text": TEXT, "tokens": tokens, "spans": [rejected, head, child, *rest], "relations": links}
        spans = [[{"start": m.start, "end": m.end, "label": m.type} for m in each.entities] for each in OTHERS]
        others = [{"text": each.text, "spans": own} for each, own in zip(OTHERS, spans, strict=True)]
        return "".join(json.dumps(each | {"answer": "accept"}) + "\n" for each in (first, *others))

    return project("ORG"), project("PER", ("LOC", 6))


def brat_project():
    before = "T4\tORG 5 11\tzalaji\r\nT2\tPER 16 21\tzorba\r\nR1\tMet Arg1:T4 Arg2:T2\r\n"
    return before, before.replace("ORG", "PER") + "T5\tLOC 27 34\tzulupur\r\n"


@pytest.mark.parametrize("project", [label_studio_project, doccano_project, prodigy_project, brat_project])
def test_a_tools_ids_relations_and_names_outlast_a_correction(tmp_path, train, project):
    before, wanted = project()
    voteens.write_corpus([Document(TEXT, id="a"), *OTHERS] * (project is brat_project), tmp_path / "corpus", "brat")
    (path := tmp_path / "corpus" / ("a.ann" if project is brat_project else "a.json")).write_bytes(before.encode())
    run = train(tmp_path, 'train = "corpus"', "")
    quietly(run, [record(TEXT, ("PER", "zalaji"), ("PER", "zorba"), ("LOC", "zulupur"))], tmp_path / "new")
    assert files_in(tmp_path / "new") == files_in(tmp_path / "corpus") | {path.name: wanted.encode()}
    with pytest.raises(VoteensError, match="'zalaji', which a relation or a note refers to"):
        quietly(run, [record(TEXT, ("PER", "zorba"))], tmp_path / "other")


def test_tasks_for_label_studio_have_the_projects_own_names(tmp_path, train, command):
    (tmp_path / "corpus").write_text(label_studio_project()[0])
    run = train(tmp_path, 'train = "corpus"')
    for arguments in (["review", run.folder], ["convert", tmp_path / "corpus"]):
        tasks = json.loads(command(*arguments, "--to", "label-studio").stdout)
        results = [each for task in tasks for each in task["annotations"][0]["result"]]
        assert {(each["from_name"], each["to_name"]) for each in results} == {("ner", "doc")}
        assert {next(iter(task["data"])) for task in tasks} == {"body"}


def test_an_entity_that_the_map_hides_is_never_deleted(tmp_path, train):
    hidden = Sentence(tuple(TEXT.split()), (Entity("NOTE", 1, 3),))
    write_columns(tmp_path / "train.conll", Corpus.from_sentences([hidden, *toy_corpus(30).sentences()]))
    run, fix = train(tmp_path, 'train = "train.conll"\nmap = { NOTE = "O" }', ""), [record(TEXT, ("PER", "zalaji"))]
    with pytest.raises(VoteensError, match=r"train.conll:3: .* would overlap the NOTE 'dr zalaji'"):
        quietly(run, fix, tmp_path / "new")
    quietly(run, fix, tmp_path / "new", to="jsonl")
    assert labels_in(tmp_path / "new")[0][1] == {("NOTE", 2, 11), ("PER", 5, 11)}


def test_a_type_that_stands_for_several_is_not_guessed(tmp_path, train):
    write_columns(tmp_path / "train.conll", Corpus.from_documents([*OTHERS, Document(TEXT)]))
    run = train(tmp_path, 'train = "train.conll"\nmap = { PER = "NAME", ORG = "NAME" }', "")
    with pytest.raises(VoteensError, match="'zorba' as NAME: ORG, PER"):
        quietly(run, [record(TEXT, ("NAME", "zorba"))], tmp_path / "new")
    quietly(run, [record(TEXT, ("PER", "zorba"))], tmp_path / "new")
    assert [kind for kind, _, _ in labels_in(tmp_path / "new")[-1][1]] == ["PER"]


def test_columns_of_nested_labels_are_edited_in_their_layers(tmp_path, train):
    rows = "".join(f"w{at}\tO\tO\nzed\tB-ORG\tB-LOC\nbank\tI-ORG\tO\nran\tO\tO\n\n" for at in range(20))
    (tmp_path / "train.conll").write_text(rows)
    fix = record("w0 zed bank ran", ("ORG", "zed bank"), ("PER", "zed"))
    quietly(train(tmp_path, rest=""), [fix], tmp_path / "new")
    assert (tmp_path / "new/train.conll").read_text() == rows.replace("B-LOC", "B-PER", 1)


def test_a_file_that_cannot_be_edited_is_written_anew_only_when_asked(tmp_path, train):
    rows = "".join(f"w{at} zed ran,O B-PER O,note\n" for at in range(20))
    (tmp_path / "t.csv").write_text(f"tokens,ner_tags,more\n{rows}")
    run, fix = train(tmp_path, 'train = "t.csv"', ""), [record("w0 zed ran", ("LOC", "w0"))]
    with pytest.raises(VoteensError, match=r"cannot be edited where they stand.*--to jsonl"):
        quietly(run, fix, tmp_path / "new")
    assert quietly(run, fix, tmp_path / "new", to="jsonl").files == (tmp_path / "new/t.csv.jsonl",)
