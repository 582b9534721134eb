import io
import json
import sys

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from hypothesis import given
from hypothesis import strategies as st

from zhrel.errors import InputError, MissingExtraError
from zhrel.reading import plain
from zhrel.reading.dictionary import read_dictionary
from zhrel.reading.errors import ReadError
from zhrel.reading.files import find_files, read_bytes, read_files
from zhrel.reading.options import ReadOptions

FIRST, SECOND = "叶莉是姚明的妻子。", "姚明出生于上海，是篮球运动员。"


def read(content, name, **options):
    return list(read_bytes(content.encode() if isinstance(content, str) else content, name, ReadOptions(**options)))


def texts(content, name, **options):
    return [document.text for document in read(content, name, **options)]


def failure(content, name, **options):
    with pytest.raises(ReadError) as caught:
        read(content, name, **options)
    assert name in str(caught.value)
    return caught.value


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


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
        (b"\x89PNG\r\n\x1a\n", "a.txt", "picture"),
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
    content = '{"id": 0, "text": "甲"}\n\n{"text": "乙\u2028丙"}\r\n{"text": ""}\n'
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


def test_a_page_gives_what_a_reader_sees():
    page = f"""<html><head><meta charset="gbk"><title>某站</title><script>{"var a = 1;" * 150_000}</script></head>
    <body class="sidebar"><nav><a>首页</a></nav><div class="top-menu">登录</div><p hidden>藏</p><!-- 注 -->
    <h1>人物</h1><p><b>叶莉</b>是<a href="#">姚
      明</a><sup>[1]</sup>的妻子。<br>A&amp;B
      Ltd<p><ruby>姚<rt>yáo</rt></ruby><table><tr><td>甲<td>乙</table><footer>版权</footer></body></html>"""
    assert texts(page.encode("gbk"), "a.HTM") == [f"人物\n\n{FIRST}\nA&B Ltd\n\n姚\n\n甲\n\n乙"]


def test_markdown_loses_its_marks_and_its_code():
    content = (
        "---\ntitle: 某\n---\n# 人物\n**叶莉**是[姚明](a.html)的妻子。\n\n    **《围城》**是小说。\n\n"
        "```\nx = 1\n```\n\n| 甲 | 乙 |\n|--|--|\n\n- 丙\n- 丁\n"
    )
    assert texts(content, "a.md") == [f"人物\n\n{FIRST}\n\n《围城》是小说。\n\n甲\n\n乙\n\n丙\n\n丁"]


@pytest.mark.parametrize(
    "table",
    [
        f"id,text\na,{FIRST}\nb,{SECOND}\n",
        f"\ufeffID;正文\r\na;{FIRST}\r\n;\r\n\r\nb;{SECOND}\r\n",
        f"sep=|\nid|text\na|{FIRST}\nb|{SECOND}",
        f"人物表, 2024\n\n\t id \t Text \n\ta\t{FIRST}\n\tb\t{SECOND}\n",
        f'内容,\n编号, 内容\na, "{FIRST}"\n编号, 内容\nb, "{SECOND}"\n',
    ],
)
def test_a_table_however_it_was_saved(table):
    assert [(d.id, d.text) for d in read(table, "a.csv")] == [("a", FIRST), ("b", SECOND)]


def test_a_row_is_numbered_as_a_spreadsheet_shows_it():
    first, second = read('名单\ntext,n\n"甲\n乙",1\n\n丙,2\n', "a.csv")
    assert (first.id, first.text, first.places) == ("3", "甲\n乙", ((0, "row 3"),))
    assert second.places == ((0, "row 5"),)


def test_the_user_chooses_among_unknown_columns():
    table = f"姓名,事迹\n叶莉,{FIRST}\n"
    assert failure(table, "a.csv").columns == ("姓名", "事迹")
    assert failure(table, "a.csv", text_column="无").kind == "column"
    assert failure(table, "a.csv", text_column="事迹", id_column="无").kind == "column"
    assert failure("正文,内容\n甲,乙\n", "a.csv").kind == "column"
    assert [(d.id, d.text) for d in read(table, "a.csv", text_column="事迹", id_column="姓名")] == [("叶莉", FIRST)]
    assert [(d.id, d.text) for d in read(f"a,{FIRST}\n", "a.csv", text_column="2", id_column="1")] == [("a", FIRST)]


def test_a_table_of_one_column_needs_no_header_or_quotes():
    assert texts(f"{FIRST}\n{SECOND}\n", "a.csv") == [FIRST, SECOND]
    assert texts("text\n甲,乙\n丙\n", "a.csv") == ["甲,乙", "丙"]


@pytest.mark.parametrize("row", ["a,甲,乙", 'a,"甲'])
def test_a_row_whose_text_would_be_cut_is_an_error(row):
    assert "row 2" in str(failure(f"id,text\n{row}\nb,丙\n", "a.csv"))


def test_a_workbook_gives_every_sheet_that_has_the_column():
    book = openpyxl.Workbook()
    book.active.title = "一月"
    for row in (["人物表"], [], ["编号", "正文"], [7, FIRST], [], [None, SECOND]):
        book.active.append(row)
    book.create_sheet("统计").append(["甲", "乙"])
    book.create_sheet("空")
    with pytest.warns(UserWarning, match="sheet 统计"):
        documents = read(saved(book), "a.xlsx")
    assert [(d.id, d.text, d.places[0][1]) for d in documents] == [
        ("7", FIRST, "一月, row 4"),
        ("一月!6", SECOND, "一月, row 6"),
    ]


def test_word_gives_runs_cells_and_insertions_but_no_header_or_deletion():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "内部资料"
    paragraph = document.add_paragraph("叶莉是姚")
    paragraph.add_run("明的").bold = True
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>同学</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>妻子。</w:t></w:r></w:ins>"))
    cells = document.add_table(1, 3).rows[0].cells
    cells[0].merge(cells[1]).text = "甲"
    cells[2].text = "乙"
    document.add_paragraph(SECOND)
    assert texts(saved(document), "a.docx") == [f"{FIRST}\n\n甲\n\n乙\n\n{SECOND}"]


@pytest.mark.parametrize(("name", "module"), [("a.docx", "docx"), ("a.xlsx", "openpyxl"), ("a.pdf", "pypdfium2")])
def test_a_missing_extra_is_named(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match="pip install"):
        read(b"x", name)


def test_a_folder_is_read_in_order_without_its_clutter(tmp_path):
    names = ["b.txt", "a.html", "子 目录/c.MD", "old.doc", "a_files/frame.html", ".git/x.txt", "~$b.docx", "logo.png"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(FIRST, encoding="utf-8")
    problems = []
    files = find_files([tmp_path, tmp_path / "b.txt"], problems.append)
    assert files == [str(tmp_path / name) for name in ("a.html", "b.txt", "old.doc", "子 目录/c.MD")]
    assert len(list(read_files(files, ReadOptions(), problems.append))) == 3
    assert [problem.kind for problem in problems] == ["skipped", "old-format"]


def test_a_dictionary_in_jiebas_format(tmp_path):
    lines = [
        "# 名单",
        "雲河科技 10 nt",
        "林小雨\tnr",
        "",
        "蓝藻素 药品",
        "Edu Trust认证 2000",
        "New York",
        "跑步机 3 n",
    ]
    (tmp_path / "d.txt").write_text("\r\n".join(lines), encoding="gb18030")
    assert read_dictionary(tmp_path / "d.txt") == {
        "云河科技": "机构",
        "林小雨": "人物",
        "蓝藻素": "药品",
        "Edu Trust认证": "",
        "New York": "",
        "跑步机": "",
    }
