"""Saved triples load again."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

import zhrel as api

RELEASED = Path(__file__).parents[1] / "format_1" / "triples.jsonl"
LINES = RELEASED.read_text("utf-8").splitlines()
ROWS = [
    (1, "浙江大学（简称浙大）位于杭州。张伟，1965年3月8日出生，毕业于浙大。"),
    (1, "张伟，1980年出生，曾任浙江省政府秘书、省水利厅厅长。"),
    (2, "云河科技有限公司成立于2003年。她的丈夫是陈远。陈远现任云河科技总裁。"),
]


def test_export_gives_the_bytes_of_a_direct_run(zhrel, folder, extractor, monkeypatch):
    monkeypatch.setattr("zhrel.jobs.settings.Models.load", lambda _: extractor)
    Path("a.jsonl").write_text("\n".join(json.dumps({"id": id, "text": text}) for id, text in ROWS))
    zhrel("extract", "a.jsonl", "-o", "saved.jsonl", "--threshold", "0.1")
    assert api.load("saved.jsonl") == extractor.extract(Path("a.jsonl"), threshold=0.1)
    for suffix in ("graphml", "csv", "ttl", "cypher", "zip", "txt", "ndjson"):
        options = ["--threshold", "0.8", *(["--per-document", "人物"] if suffix == "csv" else [])]
        zhrel("extract", "a.jsonl", "-o", f"direct.{suffix}", *options)
        zhrel("export", "saved.jsonl", "-o", f"again.{suffix}", *options)
        assert Path(f"again.{suffix}").read_bytes() == Path(f"direct.{suffix}").read_bytes() != b""
    assert "--documents" in zhrel("export", "saved.jsonl", "-o", "a.html", fails=True)
    zhrel("export", "saved.jsonl", "-o", "a.html", "--documents", "a.jsonl")
    assert "overwrite the input" in zhrel("export", "saved.jsonl", "-o", "a.jsonl", "--force", fails=True)
    assert "overwrite the input" in zhrel("export", "saved.jsonl", "-o", "saved.jsonl", fails=True)


def test_export_reads_a_pipe_and_loads_no_model():
    code = "import sys, zhrel.cli\ntry: zhrel.cli.main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", code, "export", "-f", "graphml"]
    printed = subprocess.run(command, input=RELEASED.read_bytes(), capture_output=True, check=True).stdout.decode()
    assert "林小雨" in printed and not {"torch", "ltp", "onnxruntime"} & set(printed.split())


def test_the_releases_triples_load_whole_and_keep_their_ids(zhrel):
    assert [triple.to_dict() for triple in api.load(RELEASED)] == list(map(json.loads, LINES))
    then = list(csv.reader(RELEASED.with_suffix(".csv").read_text("utf-8-sig").splitlines()))
    exact, merged = (
        [row[:13] for row in csv.reader(zhrel("export", RELEASED, "-f", "csv", *how).out.lstrip("\ufeff").splitlines())]
        for how in (["--merge", "exact"], [])
    )
    assert exact == then
    then[1][12] = then[1][11]  # 浙大 is now 浙江大学.
    assert merged == then


@pytest.mark.parametrize(
    "data",
    [
        "\r\n\r\n".join(LINES).encode("utf-8-sig"),
        "\n".join(LINES).encode("utf-16"),
        "\n".join(LINES).encode("gbk"),
        "".join(LINES).encode(),
        "\n".join(["```json", "# 已核", *LINES, "```"]).replace('"start": 0,', '"start": 0.0,').encode(),
        json.dumps(list(map(json.loads, LINES)), indent=2).encode(),
        "\n".join(json.dumps(json.loads(line), indent=1, sort_keys=True) for line in LINES).encode(),
    ],
    ids=["notepad", "powershell", "gbk", "joined", "pasted", "array", "jq"],
)
def test_triples_as_editors_save_them(tmp_path, data):
    (tmp_path / "a.jsonl").write_bytes(data)
    assert api.load(tmp_path / "a.jsonl") == api.load(RELEASED)


TYPED = {"subject": {"name": "甲乙", "type": "人物"}, "relation": "配偶", "object": {"name": "丙丁", "type": "人物"}}


def test_a_typed_triple_needs_only_names_types_and_a_relation(folder):
    Path("a.jsonl").write_text(json.dumps(TYPED | {"doc": 7, "qualifiers": {"former": True}, "note": "已核"}))
    with pytest.warns(UserWarning, match="line 1.*note"):
        (triple,) = api.load("a.jsonl")
    assert (triple.doc, triple.symmetric, triple.score, triple.qualifiers) == ("7", True, 1, {"former": "true"})


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (LINES[0][:-9], "not valid JSON"),
        ('{"text": "甲"}', "zhrel extract"),
        (json.dumps(TYPED | {"score": "高"}), "score"),
        (json.dumps(TYPED | {"score": float("nan")}), "score"),
        (json.dumps(TYPED | {"subject": "甲乙"}), "subject"),
        (json.dumps(TYPED | {"object": {"name": " ", "type": "人物"}}), "name"),
        (json.dumps(TYPED | {"object": {"name": "丙丁"}}), "type"),
        (json.dumps(TYPED | {"symmetric": "是"}), "symmetric"),
        (json.dumps(TYPED | {"qualifiers": {"title": ["甲"]}}), "qualifiers"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(zhrel, folder, line, why):
    Path("a.jsonl").write_text(f"{LINES[0]}\n\n{line}\n{LINES[1]}\n", encoding="utf-8")
    message = zhrel("export", "a.jsonl", "-o", "a.graphml", fails=True)
    assert "a.jsonl, line 3" in message and why in message and len(list(folder.iterdir())) == 1


def test_extract_on_saved_triples_points_to_export(zhrel):
    assert zhrel("extract", RELEASED, fails=True).count("zhrel export") == 1
