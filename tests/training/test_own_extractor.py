"""docs/own-extractor.md, step by step: drafts, corrections, training and triples."""

import csv
import json
from pathlib import Path

import pytest

from zhrel import Extractor

pytestmark = pytest.mark.usefixtures("folder")

TABLE = Path(__file__).parents[2] / "examples" / "relations.csv"
UNSEEN = "青禾片可用于治疗胃炎。长期服用松风胶囊会导致耳鸣。"
EXPECTED = ["青禾片-治疗-胃炎", "松风胶囊-引起-耳鸣"]


def corrected(draft, row):
    """What the user does in doccano."""
    starts = [draft["text"].index(row[end]) for end in ("head", "tail")]
    entities = [
        {"id": number, "label": row[f"{end}_type"], "start_offset": start, "end_offset": start + len(row[end])}
        for number, (end, start) in enumerate(zip(("head", "tail"), starts, strict=True))
    ]
    relations = [] if row["relation"] == "无关系" else [{"id": 0, "from_id": 0, "to_id": 1, "type": row["relation"]}]
    return {**draft, "entities": entities, "relations": relations}


def test_from_drafts_through_training_to_triples(zhrel):
    rows = list(csv.DictReader(TABLE.read_text("utf-8").splitlines()))
    Path("notes.txt").write_text("\n".join(row["sentence"] for row in rows), encoding="utf-8")
    zhrel("extract", "notes.txt", "--format", "doccano", "-o", "drafts.jsonl")
    drafts = map(json.loads, Path("drafts.jsonl").read_bytes().splitlines())
    lines = (json.dumps(corrected(draft, row)) for draft, row in zip(drafts, rows, strict=True))
    Path("labelled.jsonl").write_text("\n".join(lines))

    zhrel("train", "--train", "labelled.jsonl", "--epochs", "8", "--out", "medicine")
    Path("medicine").rename("moved")
    Path("new.txt").write_text(UNSEEN, encoding="utf-8")
    assert zhrel("extract", "new.txt", "--model", "moved").out.split() == EXPECTED
    assert {triple.subject.type for triple in Extractor("moved").extract(UNSEEN)} == {"药物"}
    sections = json.loads(zhrel("evaluate", "moved", "labelled.jsonl", "--json").out)
    assert any("triple" in section["scored"] for section in sections)
    assert all(section["figures"][section["metric"]] > 90 for section in sections)


@pytest.mark.parametrize("name", ["multihead", "brcnn", "svm"])
def test_an_extractor_may_hold_a_model_of_pairs(zhrel, name):
    zhrel("train", "--model", name, "--train", TABLE, "--extractor", "--per", "pair", "--epochs", "5", "--out", "model")
    assert set(map(str, Extractor("model").extract(UNSEEN))) & set(EXPECTED)
