"""What becomes of a stopped job's journal."""

import json
import os
from pathlib import Path

import pytest

from zhrel.jobs.reporting import Reporter

JOURNAL = Path(".out.csv.unfinished/journal.jsonl")
JOB = ("extract", "a.jsonl", "-o", "out.csv", "--per-document", "人物")


@pytest.fixture(autouse=True)
def stopped(folder, zhrel, monkeypatch):
    """A job stopped after the first of two records that share an id. Its 出生地 is marked, to show where it is used."""

    def interrupt(*_):
        raise KeyboardInterrupt

    records = [{"id": 1, "text": f"张伟出生于{city}。"} for city in ("上海", "成都")]
    Path("a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    with monkeypatch.context() as patch:
        patch.setattr(Reporter, "advance", interrupt)
        zhrel(*JOB, fails=True)
    JOURNAL.write_bytes(JOURNAL.read_bytes().replace("出生地".encode(), b"recorded"))


def rows():
    return [line.split(",") for line in Path("out.csv").read_text("utf-8").replace('"', "").splitlines()[1:]]


def test_the_work_files_are_private():
    assert not [path for path in (JOURNAL.parent, *JOURNAL.parent.iterdir()) if path.stat().st_mode & 0o077]


def test_a_run_that_cannot_start_leaves_it_and_the_same_command_goes_on(zhrel):
    before = JOURNAL.read_bytes()
    for mistake in (["--model", "nowhere"], ["--relations", "没有"], ["--text-column", "none"], ["--scheduler", " "]):
        zhrel(*JOB, *mistake, fails=True)
        assert JOURNAL.read_bytes() == before
    zhrel(*JOB)
    first, second = sorted(rows(), key=lambda row: row[1])
    assert (first[1], second[1]) == ("recorded", "出生地") and first[11] != second[11]
    assert not JOURNAL.parent.exists()


def test_another_job_starts_over(zhrel):
    assert "threshold" in zhrel(*JOB, "--threshold", "0.3").err
    assert [row[1] for row in rows()] == ["出生地", "出生地"]


def test_a_text_that_changed_unseen_is_read_again(zhrel):
    source, stamp = Path("a.jsonl"), os.stat("a.jsonl").st_mtime_ns
    source.write_text(source.read_text().replace(json.dumps("上海")[1:-1], json.dumps("北京")[1:-1]))
    os.utime(source, ns=(stamp, stamp))
    zhrel(*JOB)
    assert sorted(row[1:3] for row in rows()) == [["出生地", "北京"], ["出生地", "成都"]]
