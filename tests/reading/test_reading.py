import io
import json
import sys

import pytest
from documents import FIRST, failure, read, texts
from hypothesis import given
from hypothesis import strategies as st

from zhrel.errors import InputError, MissingExtraError
from zhrel.reading import plain
from zhrel.reading.files import find_files, read_files
from zhrel.reading.options import ReadOptions


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "gb18030", "big5", "utf-16", "utf-32"])
def test_text_keeps_its_line_ends_in_any_encoding(encoding, in_parts):
    text = "　　葉莉是姚明的妻子。\r\n姚明出生於上海。\r\n"
    assert texts(text.encode(encoding), "报告 一.TXT", in_parts=in_parts) == [text]


def test_encoding_can_be_overruled():
    assert texts(FIRST.encode("utf-16-le"), "a.txt", encoding="utf-16-le") == [FIRST]
    assert texts(FIRST.encode("utf-8-sig"), "a.txt", encoding="utf-8", in_parts=True) == [FIRST]
    with pytest.raises(InputError, match="unknown encoding"):
        ReadOptions(encoding="hex")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.md"])
def test_a_bad_byte_is_named_by_its_line(name):
    line = json.dumps({"text": FIRST}, ensure_ascii=False).encode() + b"\n"
    error = failure(line * 40 + b"\xff" + line, name, in_parts=True)
    assert error.kind == "encoding" and "line 41" in str(error) and "--encoding" in str(error)


@given(st.text(st.sampled_from("姚明𠮷。，\r\n a"), min_size=1).map(lambda text: "甲" + text))
def test_the_parts_of_a_long_text_add_up_to_it(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plain, "PART", 8)
        parts = list(plain.read(io.BytesIO(text.encode()), "a", ReadOptions("utf-8", in_parts=True)))
    assert "".join(part.text for part in parts) == text
    assert all(len(part.text) <= 8 and text.startswith(part.text, part.start) for part in parts)


@pytest.mark.parametrize(
    ("content", "name", "kind"),
    [
        (b"", "a.txt", "empty"),
        (b"\xef\xbb\xbf \r\n", "a.txt", "empty"),
        (b"<script>x</script>", "a.html", "empty"),
        (b"text\n", "a.csv", "empty"),
        (b"GIF89a", "a.txt", "picture"),
        (b"RIFF", "a.WEBP", "picture"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "a.docx", "old-format"),
        (b"x", "a.doc", "old-format"),
        (b"PK\x03\x04", "a.csv", "unsupported"),
        (b"PK\x03\x04 cut short", "a.docx", "damaged"),
        (b"not a workbook", "a.xlsx", "damaged"),
        (b"\0" * 100, "a.txt", "binary"),
        (b"[" * 100_000, "a.jsonl", "record"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_told_for_what_it_is(content, name, kind):
    assert failure(content, name).kind == kind


def test_json_records_are_named_by_id_or_else_by_line():
    content = '{"id": 0, "text": "甲"}\n\n{"text": "乙\u2028丙"}\r\n{"text": ""}\n{"text": null}'
    assert [(d.id, d.text) for d in read(content, "a.jsonl")] == [("0", "甲"), ("3", "乙\u2028丙")]
    assert texts(content, "-") == ["甲", "乙\u2028丙"]
    assert texts(json.dumps([{"正文": "甲"}, {"正文": "乙"}], indent=2), "a.json", text_column="正文") == ["甲", "乙"]


def test_a_bad_record_is_named_and_the_rest_are_read(tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "甲"}\n{"text": \n{"body": "x"}\n{"text": 3}\n7\n{"text": "乙"}\n', encoding="utf-8")
    problems = []
    assert [d.text for d in read_files([str(path)], ReadOptions(), problems.append)] == ["甲", "乙"]
    assert [f"line {n}:" in str(problem) for n, problem in enumerate(problems, 2)] == [True] * 4


def test_a_file_of_nothing_but_bad_records_is_given_up(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "x"}\n' * 5000)
    problems = []
    assert not list(read_files([str(tmp_path / "a.jsonl")], ReadOptions(), problems.append))
    assert len(problems) == 21 and "--text-column" in str(problems[0])


@pytest.mark.parametrize(("name", "module"), [("a.docx", "docx"), ("a.xlsx", "openpyxl"), ("a.pdf", "pypdfium2")])
def test_a_missing_extra_is_named(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match="pip install"):
        read(b"x", name)


def test_a_folder_is_read_in_order_without_its_clutter(tmp_path):
    names = ["b.txt", "a.html", "子 目录/c.MD", "old.doc", "a_files/frame.html", ".git/x.txt", "~$b.docx", "logo.gif"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(FIRST, encoding="utf-8")
    problems = []
    files = find_files([tmp_path, tmp_path / "b.txt"], problems.append)
    assert files == [str(tmp_path / name) for name in ("a.html", "b.txt", "old.doc", "子 目录/c.MD")]
    assert len(list(read_files(files, ReadOptions(), problems.append))) == 3
    assert [problem.kind for problem in problems] == ["skipped", "old-format"]


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize("price", ["100€。", "€5"])
@pytest.mark.parametrize(("codec", "euro"), [("cp950", b"\xa3\xe1"), ("gbk", b"\x80"), ("utf-8", "€".encode())])
def test_windows_euro_sign(codec, euro, price, in_parts):
    text = f"葉莉是姚明的妻子。姚明出生於上海。票價為{price}"
    data = euro.join(piece.encode(codec) for piece in text.split("€"))
    assert texts(data, "a.txt", in_parts=in_parts) == [text]


def test_a_linked_folder_is_read_once(tmp_path):
    for folder in ("in", "elsewhere"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text(FIRST, encoding="utf-8")
    for link, target in (("b", "elsewhere"), ("c", "elsewhere"), ("loop", "in"), ("up", ".")):
        (tmp_path / "in" / link).symlink_to(tmp_path / target)
    problems = []
    assert find_files([tmp_path / "in"], problems.append) == [str(tmp_path / "in" / n) for n in ("a.txt", "b/a.txt")]
    assert [str(problem) for problem in problems] == [f"skipped {tmp_path}/in/up: a link to a folder above this one"]
