"""Label Studio's export as labels."""

import json

import pytest

from zhrel.datasets.layouts import read_corpus
from zhrel.errors import InputError
from zhrel.records import Mention

TEXT = "叶莉是姚明的妻子。"
WIFE, HUSBAND = ("叶莉", "配偶", "姚明"), ("姚明", "配偶", "叶莉")


def region(name, start, text, labels=("人物",), **fields):
    value = {"start": start, "end": start + len(text), "text": text, "labels": labels}
    return {"id": name, "from_name": "label", "to_name": "text", "type": "labels", "value": value, **fields}


def arrow(**fields):
    return {"from_id": "a", "to_id": "b", "type": "relation", "direction": "right", "labels": ["配偶"], **fields}


PEOPLE = [region("a", 0, "叶莉"), region("b", 3, "姚明")]


def task(*result, data=None, **fields):
    return {"annotations": [{"result": result}], "predictions": [], "data": data or {"text": TEXT}, **fields}


@pytest.fixture
def read(tmp_path):
    def read(*tasks, **options):
        (tmp_path / "export.json").write_text(json.dumps([{"id": n, **one} for n, one in enumerate(tasks, 11)]))
        return read_corpus(tmp_path / "export.json", **options)

    return read


def triples(corpus):
    return [list(map(row.content.triple, row.content.facts)) for row in corpus.whole_rows()]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, [WIFE]),
        ({"direction": "left"}, [HUSBAND]),
        ({"direction": "bi"}, [WIFE, HUSBAND]),
        ({"labels": ["配偶", "队友"]}, [WIFE, ("叶莉", "队友", "姚明")]),
    ],
)
def test_an_arrow_gives_a_fact_for_each_head_and_label(read, capsys, fields, expected):
    corpus = read(task(arrow(**fields), *PEOPLE))
    assert (corpus.layout, corpus.whole, triples(corpus)) == ("label-studio", True, [expected])
    assert corpus.rows[0].content.mentions == (Mention(0, 2, "人物"), Mention(3, 5, "人物"))
    assert not capsys.readouterr().err


def test_arrows_that_are_never_labelled_are_one_relation(read, capsys):
    assert triples(read(task(*PEOPLE, arrow(labels=None)))) == [[("叶莉", "相关", "姚明")]]
    assert "each is read as 相关" in capsys.readouterr().err


def test_only_a_submitted_task_can_say_that_there_is_no_relation(read, capsys):
    found = [{"result": [*PEOPLE, arrow()]}]
    corpus = read(
        task(annotations=[]),
        task(annotations=[], predictions=found, drafts=found),
        task(annotations=[{"result": [], "was_cancelled": True}]),
        task(predictions=found),
        task(*PEOPLE, arrow(), predictions=[7]),
    )
    assert len(corpus.rows) == 5 and [row.id for row in corpus.whole_rows()] == ["14", "15"]
    assert triples(corpus) == [[], [WIFE]]
    assert "id 11, id 12, id 13: left out" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ({"updated_at": "2025-03-02T08:00:00Z"}, {"updated_at": "2025-03-01T08:00:00Z"}, WIFE),
        ({}, {}, HUSBAND),
        ({"ground_truth": True}, {"updated_at": "2025-03-01T08:00:00Z"}, WIFE),
    ],
)
def test_of_several_annotations_the_ground_truth_or_the_latest_counts(read, capsys, first, second, expected):
    annotations = [
        {"result": [*PEOPLE, arrow()], **first},
        {"result": [*PEOPLE, arrow(direction="left")], **second},
        {"result": [], "was_cancelled": True, "updated_at": "2025-04-01T08:00:00Z"},
    ]
    assert triples(read(task(annotations=annotations))) == [[expected]]
    assert "id 11: of several annotations" in capsys.readouterr().err


@pytest.mark.parametrize(
    "data",
    [
        lambda text: {"$undefined$": text},
        lambda text: {"text": "一条比正文还要长得多的备注", "year": 2007, "content": text},
        lambda text: {"news": {"title": "一个比正文还要长得多的标题", "body": text}},
    ],
)
def test_the_regions_find_the_text_and_a_task_with_none_follows(read, data):
    corpus = read(task(data=data("下雨了。")), task(*PEOPLE, arrow(), data=data(TEXT)))
    assert [row.content.text for row in corpus.rows] == ["下雨了。", TEXT] and triples(corpus) == [[], [WIFE]]


@pytest.mark.parametrize("before", [4, 6], ids=["code points", "UTF-16 units"])
def test_offsets_hold_after_an_emoji_and_over_a_line_break(read, before):
    broken = region("b", before + 3, "姚\n明")
    broken["value"]["text"] = r"姚\n明"
    corpus = read(task(region("a", before, "叶莉"), broken, arrow(), data={"text": "😀𠮷\r\n叶莉是姚\n明的妻子。"}))
    assert triples(corpus) == [[("叶莉", "配偶", "姚\n明")]]


def test_other_tags_are_passed_over_and_a_second_type_is_reported(read, capsys):
    comment = {**PEOPLE[0], "type": "textarea", "value": {"start": 0, "end": 2, "text": ["存疑"]}}
    choice = {"id": "c", "from_name": "tone", "to_name": "text", "type": "choices", "value": {"choices": ["中性"]}}
    corpus = read(task(comment, choice, PEOPLE[0], region("b", 3, "姚明", ["球员", "人物"]), arrow()))
    assert triples(corpus) == [[WIFE]] and corpus.rows[0].content.mentions[1].type == "球员"
    assert "several types" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (task(*PEOPLE, arrow(labels=[])), "a relation has no label"),
        (task(*PEOPLE, arrow(direction="up")), "right, left or bi"),
        (task(PEOPLE[0], arrow()), "points to region b"),
        (task(PEOPLE[0], region("a", 3, "姚明")), "two regions have one id"),
        (task(PEOPLE[0], region("b", 4, "姚明")), "“姚明” is not at 4 to 6"),
        (task(region("a", 0, "叶莉", [])), "“叶莉” has no type"),
        (task(PEOPLE[0], region("b", 3, "姚明", to_name="title")), "a single <Text> tag"),
        (task({**PEOPLE[0], "value": {"start": "/p[1]", "end": "/p[1]"}}), "a single <Text> tag"),
        (task(*PEOPLE, data={"text": "/data/upload/1/a.txt"}), "a link"),
        (task(data={"title": "天气", "body": "下雨了。"}), "which of title, body is the text"),
        (task(data={"text": " "}), "the text is empty"),
        (task(annotations=[3]), "the wrong kind of value"),
    ],
)
def test_a_bad_task_is_named_and_can_be_skipped(read, bad, message):
    good = task(*PEOPLE, arrow())
    with pytest.raises(InputError, match=f"line 1, id 11: .*{message}"):
        read(bad, good)
    assert triples(read(bad, good, skipped=lambda fault: None)) == [[WIFE]]


def test_predictions_alone_are_no_labels(read):
    with pytest.raises(InputError, match="no task has an annotation"):
        read({"data": {"text": TEXT}, "predictions": [{"result": [*PEOPLE, arrow()]}]})


@pytest.mark.parametrize("tag", ["label", "entities"])
def test_json_min_is_refused(read, tag):
    with pytest.raises(InputError, match="Export the project again, as JSON"):
        read({"text": TEXT, tag: [one["value"] for one in PEOPLE], "annotator": 1, "annotation_id": 1})


def test_its_csv_is_refused(tmp_path):
    (tmp_path / "export.csv").write_text(f'"annotation_id","id","label","text"\n1,1,"[]","{TEXT}"\n', encoding="utf-8")
    with pytest.raises(InputError, match="Export the project again, as JSON"):
        read_corpus(tmp_path / "export.csv")
