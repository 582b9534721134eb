"""Each file is read in a process whose memory is capped far below what the file would take."""

import subprocess
import sys
import zipfile

import pytest

from zhrel.reading import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")

READ = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (250_000_000, 250_000_000))
from zhrel.reading.files import read_files
from zhrel.reading.options import ReadOptions
print(sum(len(document.text) for document in read_files(sys.argv[1:], ReadOptions(in_parts=True), print)))
"""


def read_capped(path):
    command = [sys.executable, "-X", "utf8", "-c", READ, path]
    return subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=60, env={"OMP_NUM_THREADS": "1"}
    ).stdout


def test_a_text_of_100_mb_passes(tmp_path):
    with open(tmp_path / "a.txt", "w", encoding="utf-8") as file:
        file.writelines("叶莉是姚明的妻子。\n" * 10_000 for _ in range(360))
    assert (tmp_path / "a.txt").stat().st_size > 100 * limits.MB
    assert read_capped(tmp_path / "a.txt") == "36000000\n"
    (tmp_path / "a.txt").unlink()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.html", "limit of 100 MB"),
        ("a.md", "limit of 20 MB"),
        ("a.pdf", "limit of 500 MB"),
        ("a.docx", "limit of 500 MB"),
        ("a.txt", "binary data"),
        ("a.csv", "binary data"),
    ],
)
def test_a_huge_file_is_refused(tmp_path, name, message):
    with open(tmp_path / name, "wb") as file:
        file.truncate(5000 * limits.MB)
    assert message in read_capped(tmp_path / name)


def test_an_endless_line_is_refused(tmp_path):
    (tmp_path / "a.jsonl").write_bytes(b"x" * (limits.RECORD + 10))
    assert "line 1: over the limit" in read_capped(tmp_path / "a.jsonl")
    (tmp_path / "a.jsonl").unlink()


@pytest.mark.parametrize(("name", "megabytes"), [("a.docx", 101), ("a.xlsx", 1001)])
def test_a_small_file_that_unpacks_too_far_is_refused(tmp_path, name, megabytes):
    archive = zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("document.xml", "w") as member:
        member.writelines([b" " * limits.MB] * megabytes)
    assert "unpacked" in read_capped(tmp_path / name)


@pytest.mark.parametrize(("name", "text"), [("a.html", "<div>" * 500_000), ("a.md", ">" * 5000)], ids=["html", "md"])
def test_deep_nesting_is_refused_rather_than_cut_short(tmp_path, name, text):
    (tmp_path / name).write_text(text + "姚明", encoding="utf-8")
    assert "nest deeper" in read_capped(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", lambda: "- 甲\n" * 600_000, "lines, table cells and marks"),
        ("a.html", lambda: "&amp;" * (limits.TAGS + 1), "tags and entities"),
        ("a.html", lambda: "a " * (limits.HTML_TEXT // 2 + 1), "characters of text"),
        ("a.html", lambda: "<table>" + "<tr><td colspan=1000 rowspan=9999>甲" * 999, "table cells"),
        ("a.json", lambda: "[" + "1," * limits.JSON_VALUES + "1]", "values"),
        ("a.csv", lambda: "text" + ",甲" * limits.COLUMNS, "16,384 columns"),
        ("a.csv", lambda: "姓名,籍贯" + ",甲" * limits.TABLE_COLUMNS + "\n甲,乙", "1,000 columns"),
    ],
    ids=["marks", "entities", "text", "cells", "values", "columns", "table"],
)
def test_what_drives_the_cost_is_counted(tmp_path, name, content, message):
    (tmp_path / name).write_text(content(), encoding="utf-8")
    assert message in read_capped(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "count", "message"),
    [("<c/>", 2 * limits.EXCEL_NODES, "XML elements"), (" " * limits.MB, 102, "a row is over")],
    ids=["elements", "bytes"],
)
def test_a_sheets_endless_row_is_refused(tmp_path, cell, count, message):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<row>" + cell * count)
    assert message in read_capped(tmp_path / "a.xlsx")
