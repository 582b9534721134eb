"""What `zhrel extract` and `zhrel.save` may replace, and who may read what they write."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from zhrel import Document, ZhrelError, save
from zhrel.errors import InputError
from zhrel.writing.formats import FORMATS
from zhrel.writing.guard import spare_documents

TEXT = "叶莉是姚明的妻子。"


@pytest.fixture(autouse=True)
def note(folder):
    Path("a.txt").write_text(TEXT, encoding="utf-8")
    return Path("a.txt")


def access(path):
    status = os.stat(path)
    return status.st_mode & 0o777, status.st_uid, status.st_gid


@pytest.mark.parametrize("command", ["extract - -o a.txt --force < a.txt", "extract a.txt >> a.txt"])
def test_a_redirected_input_is_spared(note, command):
    done = subprocess.run(["sh", "-c", f'"$0" -m zhrel {command}', sys.executable], capture_output=True, text=True)
    assert done.returncode == 1 and "would overwrite the input" in done.stderr
    assert note.read_text(encoding="utf-8") == TEXT


@pytest.mark.parametrize("output", ["in/photo.png", "in/.drafts/b.txt", "elsewhere/data.bin", "hard.png"])
def test_no_file_of_an_input_folder_is_replaced(zhrel, note, output):
    for name in ("in/photo.png", "in/.drafts/b.txt", "elsewhere/data.bin"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("mine")
    os.symlink("../elsewhere", "in/link"), os.symlink(".", "in/loop"), os.link("in/photo.png", "hard.png")
    assert "input folder" in zhrel("extract", note, "in", "-f", "text", "-o", output, "--force", fails=True)
    assert Path(output).read_text() == "mine"


def test_save_spares_its_documents_and_aliases(note):
    Path("names.csv").write_text("姚明,大姚", encoding="utf-8")
    with pytest.raises(ZhrelError, match="overwrite the input"):
        save([], note, documents=iter([Document(TEXT, "./a.txt")]))
    with pytest.raises(ZhrelError, match="overwrite the input"):
        save([], "names.csv", aliases="names.csv")
    assert note.read_text(encoding="utf-8") == TEXT and Path("names.csv").stat().st_size == 13


def test_a_forgotten_output_name_costs_no_note(zhrel, note):
    Path("b.txt").write_text(TEXT, encoding="utf-8")
    assert "--force" in zhrel("extract", "-o", note, "b.txt", fails=True)
    assert note.read_text(encoding="utf-8") == TEXT
    for options in (["--force"], []):
        zhrel("extract", "-o", note, "b.txt", *options)
        assert note.read_text(encoding="utf-8") == "叶莉-配偶-姚明\n"


@pytest.mark.parametrize(
    ("name", "format", "text"),
    [
        ("a.txt", "text", "2024-01-05\n"),
        ("a.txt", "text", "2024-01-05 会议-纪要\n"),
        ("a.txt", "text", "北京-上海-广州\n行程如上\n"),
        ("a.txt", "text", "北京-上海-广州的高铁开通了。\n"),
        ("a.md", "graphml", "# 笔记\n"),
        ("README", "text", "笔记\n"),
        ("a.jsonl", "jsonl", '{"source": "报纸", "doc": "1", "text": "正文"}\n'),
        (
            "a.jsonl",
            "doccano",
            '{"id": 1, "text": "改好的", "entities": [], "relations": [], "source": "a", "doc": "a"}\n',
        ),
        ("a.json", "label-studio", '[{"id":1,"annotations":[],"data":{"text":"改好的","source":"a","doc":"a"}}]'),
        ("a.csv", "csv", "\ufeffsubject,relation,object\n"),
        ("a.html", "html", "<!doctype html><title>笔记</title>"),
    ],
)
def test_a_document_is_not_taken_for_an_output(name, format, text):
    Path(name).write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match="--force"):
        spare_documents(Path(name), format)


def test_a_users_workbook_is_not_taken_for_an_output():
    openpyxl.Workbook().save("a.xlsx")
    with pytest.raises(InputError, match="--force"):
        spare_documents(Path("a.xlsx"), "xlsx")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("text", [TEXT * 30, "下雨了。"], ids=["facts", "none"])
def test_every_output_is_known_again(extractor, format, text):
    path = Path("out.zip" if format == "neo4j" else "out.txt")
    save(extractor.extract(text), path, format=format, documents=[Document(text)])
    spare_documents(path, format)
    assert path.is_file()


def test_an_output_keeps_its_mode_and_owner_and_a_new_one_follows_the_umask(zhrel, note):
    zhrel("extract", note, "-o", "out.csv")
    assert access("out.csv") == access(note)
    os.chmod("out.csv", 0o640)
    if os.geteuid() == 0:
        os.chown("out.csv", 12, 34)
    before = access("out.csv")
    zhrel("extract", note, "-o", "out.csv")
    Path("b.jsonl").write_text(f'{{"text": "{TEXT}"}}\n{{cut short', encoding="utf-8")
    zhrel("extract", "b.jsonl", "-o", "out.csv", fails=True)
    assert access("out.csv") == access("out.incomplete.csv") == before
