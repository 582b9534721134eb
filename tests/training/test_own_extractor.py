"""docs/own-extractor.md, step by step: drafts, corrections, training and triples."""

import csv
import json
from itertools import product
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
    lines = [json.dumps(corrected(draft, row)) for draft, row in zip(drafts, rows, strict=True)]
    Path("labelled.jsonl").write_text("\n".join(lines[:55]))
    Path("held-out.jsonl").write_text("\n".join(lines[55:]))

    zhrel("train", "--train", "labelled.jsonl", "--epochs", "8", "--out", "medicine")
    Path("medicine").rename("moved")
    Path("new.txt").write_text(UNSEEN, encoding="utf-8")
    assert zhrel("extract", "new.txt", "--model", "moved").out.split() == EXPECTED
    assert {triple.subject.type for triple in Extractor("moved").extract(UNSEEN)} == {"药物"}
    (section,) = json.loads(zhrel("evaluate", "moved", "held-out.jsonl", "--json").out)
    assert "triple" in section["scored"] and section["figures"][section["metric"]] > 85


@pytest.mark.parametrize("name", ["multihead", "brcnn", "svm"])
def test_an_extractor_may_hold_a_model_of_pairs(zhrel, name):
    zhrel("train", "--model", name, "--train", TABLE, "--extractor", "--per", "pair", "--epochs", "5", "--out", "model")
    assert list(map(str, Extractor("model").extract(UNSEEN))) == EXPECTED


def posts(doctor_type):
    """Doctors and their hospitals, by name or as 他."""
    doctors, hospitals = (
        ["周明远", "林国栋", "何志强", "郑海涛", "马文斌", "高建军"],
        ["青云医院", "临江医院", "南岸诊所", "康和医院"],
    )
    for doctor, hospital in product(doctors, hospitals):
        for text, name in ((f"{doctor}在{hospital}坐诊。", doctor), (f"他每周在{hospital}坐诊。", "他")):
            row = {"head": name, "tail": hospital, "head_type": doctor_type, "tail_type": "医院", "relation": "坐诊"}
            yield json.dumps(corrected({"text": text}, row))


@pytest.mark.parametrize(("kind", "schema"), [("医生", None), ("大夫", '[types]\n"大夫" = "person"')])
def test_a_pronoun_finds_a_users_own_type_of_person(zhrel, kind, schema):
    Path("labelled.jsonl").write_text("\n".join(posts(kind)))
    Path("schema.toml").write_text(schema or "", encoding="utf-8")
    zhrel(
        "train",
        "--train",
        "labelled.jsonl",
        "--epochs",
        "3",
        "--out",
        "model",
        *["--schema", "schema.toml"] * bool(schema),
    )
    triples = Extractor("model").extract("孙立伟在东湖医院坐诊。他每周在松风诊所坐诊。")
    assert [(str(t), t.subject.type) for t in triples] == [
        ("孙立伟-坐诊-东湖医院", kind),
        ("孙立伟-坐诊-松风诊所", kind),
    ]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ('[types]\n药物 = "other"', "Chinese names go in quotes"),
        ('[types]\n"药物" = "drug"', "must be one of person"),
        ('[relations]\n"治疗" = { symmetric = "yes" }', "true or false"),
        ('[relations]\n"禁忌" = { symmetric = true }', "禁忌, which no training sentence has"),
    ],
)
def test_a_bad_schema_is_refused_before_training(zhrel, schema, message):
    Path("schema.toml").write_text(schema, encoding="utf-8")
    assert message in zhrel(
        "train", "--train", TABLE, "--extractor", "--schema", "schema.toml", "--out", "m", fails=True
    )
    assert not Path("m").exists()
