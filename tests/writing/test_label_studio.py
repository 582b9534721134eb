"""Drafts as Label Studio imports them, and read again once they are submitted."""

import io
import json
import re
import textwrap
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from zhrel import Document
from zhrel.datasets.layouts import read_corpus
from zhrel.triples import Argument, Evidence, Triple
from zhrel.writing.formats import write


def drafts(text, triples):
    out = io.BytesIO()
    write("label-studio", [(Document(text), triples)], out)
    return json.loads(out.getvalue())


def submitted(tasks, path):
    path.write_text(json.dumps([{"data": task["data"], "annotations": task["predictions"]} for task in tasks]))
    return path


def triple(text, subject, relation, obj):
    first, second = (Argument(text[start:end], "其他", text[start:end], start, end) for start, end in (subject, obj))
    return Triple(
        source="", doc="", subject=first, relation=relation, object=second, score=1, evidence=Evidence("", 0, 0)
    )


def test_drafts_are_exported_alike_fit_the_documented_config_and_can_be_scored(zhrel, folder, capfd):
    Path("a.txt").write_text("𠮷野家很好😀，叶莉是姚明的妻子。下雨了。", encoding="utf-8")
    Path("b.txt").write_text("姚明出生于上海。", encoding="utf-8")
    zhrel("extract", "a.txt", "b.txt", "--format", "label-studio", "-o", "drafts.json")
    zhrel("extract", "a.txt", "b.txt", "-o", "saved.jsonl")
    zhrel("export", "saved.jsonl", "--documents", "a.txt", "--documents", "b.txt", "-f", "label-studio", "-o", "x.json")
    assert Path("x.json").read_bytes() == Path("drafts.json").read_bytes()
    tasks = json.loads(Path("drafts.json").read_bytes())
    assert [len(task["predictions"][0]["result"]) for task in tasks] == [3, 0, 3]
    assert tasks[2]["data"] == {"text": "姚明出生于上海。", "source": "b.txt", "doc": "b.txt"}

    section = (Path(__file__).parents[2] / "docs" / "output.md").read_text("utf-8").split("## Label Studio")[1]
    config, code = (re.search(f"```{kind}\n(.*?) *```", section, re.S)[1] for kind in ("xml", "python"))
    capfd.readouterr()
    exec(textwrap.dedent(code), {})
    assert set(capfd.readouterr().out.splitlines()) == set(re.findall("<(?:Label|Relation) .*", config))
    assert '<Labels name="{from_name}" toName="{to_name}">'.format(**tasks[0]["predictions"][0]["result"][0]) in config

    assert "triple micro-F1: 100.00" in zhrel("evaluate", "multihead", submitted(tasks, Path("export.json"))).out


def test_no_text_is_an_empty_array_and_a_triple_with_no_offsets_is_no_region():
    assert drafts("", []) == []
    (task,) = drafts("下雨了。", [triple("下雨了。", (0, 0), "是", (0, 0))])
    assert task["predictions"][0]["result"] == []


@settings(max_examples=50)
@given(st.text('甲𠮷😀。n\\"\r\n ', min_size=2, max_size=16).map("乙{}丙".format), st.data())
def test_any_triples_come_back_at_their_offsets(tmp_path_factory, text, data):
    solid = [at for at, character in enumerate(text) if not character.isspace()]
    spans = st.sampled_from([(first, last + 1) for first in solid for last in solid if first <= last])
    facts = data.draw(st.sets(st.tuples(spans, st.sampled_from("是有"), spans), min_size=1, max_size=5))
    tasks = drafts(text, [triple(text, *fact) for fact in facts])
    for task in tasks:
        arrows = [(item["from_id"], item["to_id"]) for item in task["predictions"][0]["result"] if "to_id" in item]
        assert len(set(arrows)) == len(arrows)
    rows = [row.content for row in read_corpus(submitted(tasks, tmp_path_factory.mktemp("tasks") / "a.json")).rows]
    expected = [(text[slice(*subject)], relation, text[slice(*obj)]) for subject, relation, obj in facts]
    assert sorted(row.triple(fact) for row in rows for fact in row.facts) == sorted(expected)
