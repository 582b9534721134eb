from datetime import datetime

import openpyxl
import pytest
from documents import FIRST, SECOND, failure, outline, read, read_on, saved, texts
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

import zhrel
from zhrel.reading import tables
from zhrel.text.blocks import blocks

pytestmark = pytest.mark.filterwarnings("ignore:skipped.*above the header")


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


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


@pytest.mark.parametrize("first", [f"1,text,{FIRST}", "a,text,叶莉"])
def test_a_value_is_no_header(first):
    assert failure(f"id,type,message\n{first}\n2,image,乙\n", "a.csv").columns == ("id", "type", "message")


def test_no_row_above_a_header_is_dropped_in_silence():
    assert texts(f"{FIRST}\n内容\n{SECOND}\n", "a.csv") == [FIRST, SECOND]
    documents, problems = read_on("名单,\n编号,内容\n1,甲\n", "a.csv")
    assert (len(documents), problems) == (1, ["skipped a.csv, row 1: above the header"])


@pytest.mark.parametrize("first", [FIRST, FIRST[:-1], "姚明之妻", "叶莉是国家代表队队员"])
def test_naming_a_column_by_its_first_cell_loses_no_row(first):
    assert texts(f"叶莉,{first}\n姚明,{SECOND}\n", "a.csv", text_column=first) == [first, SECOND]


def test_columns_with_no_header_are_listed_by_number():
    assert "a number, as there is no header (the columns: 1 (叶莉), 2 (" in str(failure(f"叶莉,{FIRST}\n", "a.csv"))
    assert texts(f"1,{FIRST}\n2,{SECOND}\n", "a.csv", text_column="2") == [FIRST, SECOND]


def test_between_tabs_a_quote_may_be_only_itself():
    cells = ['"小巨人"姚明', '"没写完', '"甲\n""乙"""', "丙"]
    content = "id\ttext\n" + "".join(f"{number}\t{cell}\n" for number, cell in enumerate(cells))
    assert texts(content, "a.tsv") == [*cells[:2], '甲\n"乙"', "丙"]


def test_hidden_and_struck_cells_are_left_out_and_counted():
    struck = CellRichText("姚明出生于", TextBlock(InlineFont(strike=True), "北京"), "上海。")
    book, sheet = workbook(["姓名", "正文"], ["甲", "藏"], ["乙", "删"], ["丙", struck])
    sheet.row_dimensions[2].hidden = sheet.column_dimensions["A"].hidden = True
    sheet["B3"].font = Font(strike=True)
    documents, problems = read_on(saved(book), "a.xlsx")
    assert [(document.text, document.subject) for document in documents] == [("姚明出生于上海。", "")]
    assert problems == ["skipped 1 hidden row of a.xlsx", "skipped 1 hidden column of a.xlsx"]


def test_a_formula_with_no_value_is_named():
    book, _ = workbook(["正文", "字数"], [FIRST, "=LEN(A2)"], ['=A2&"。"'])
    documents, (problem,) = read_on(saved(book), "a.xlsx")
    assert len(documents) == 1 and problem.startswith("a.xlsx, row 3: a formula with no stored value")


def test_a_row_is_about_the_one_in_its_name_column(tmp_path):
    book, sheet = workbook(["推荐人", "姓 名", "简介"], ["王强", "姚 明", "生于上海。"], ["李华", None, "娶叶莉。"])
    sheet.merge_cells("B2:B3")
    book.save(tmp_path / "a.xlsx")
    assert [d.subject for d in zhrel.read(tmp_path / "a.xlsx")] == ["姚明", "姚明"]
    assert [d.subject for d in zhrel.read(tmp_path / "a.xlsx", subject_column="推荐人")] == ["王强", "李华"]
    assert failure(saved(book), "a.xlsx", subject_column="无").kind == "column"
    assert read('{"text": "生于上海。", "谁": "姚明"}', "a.jsonl", subject_column="谁")[0].subject == "姚明"


def test_a_sheet_with_no_text_column_is_a_table():
    book, sheet = workbook(
        ["北辰公司股东表"],
        ["股东名称", "入股", None, "介绍人"],
        [None, "持股比例", "日期"],
        ["甲", 0.355, datetime(2020, 5, 1), "乙"],
    )
    for span in ("A1:D1", "A2:A3", "B2:C2", "D2:D3"):
        sheet.merge_cells(span)
    sheet["B4"].number_format = "0.0%"
    (table,) = read(saved(book), "a.xlsx")
    assert outline(table)[-1] == (
        "row",
        {"股东名称": "甲", "入股 持股比例": "35.5%", "入股 日期": "2020-05-01", "介绍人": "乙"},
    )
    *_, row = blocks(table)
    assert (row.subject, table.text[slice(*row.lead_in)]) == ("甲", "北辰公司股东表")
    assert table.places[-1] == (row.start, "row 4")
    assert list(blocks(read(saved(book), "a.xlsx", subject_column="介绍人")[0]))[-1].subject == "乙"


def test_a_long_table_comes_in_parts_that_each_have_the_header(monkeypatch):
    monkeypatch.setattr(tables, "_CHARACTERS", 10)
    parts = read("姓名,籍贯\n甲,杭州\n乙,苏州\n丙,广州\n丁,福州\n", "a.csv")
    rows = [cells for part in parts for kind, cells in outline(part) if kind == "row"]
    assert [part.id for part in parts] == ["2", "5"] and rows[-1] == {"姓名": "丁", "籍贯": "福州"} and len(rows) == 4


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (29476, 31, "1980-09-12"),
        (29465, 57, "1980年9月"),
        (datetime(1980, 9, 1), '[$-804]yyyy"年"m"月";@', "1980年9月"),
        (datetime(2024, 9, 12), 'm"月"d"日"', "9月12日"),
        (1980.1, "0.00", "1980.10"),
        (12.345, "0.00", "12.345"),
        (0.1 + 0.7, "General", "0.8"),
        ("藏", ";;;", ""),
    ],
)
def test_a_cell_says_what_its_format_shows(value, number_format, shown):
    book, sheet = workbook(["姓名", "出生年月"], ["姚明", value])
    sheet["B2"].number_format = "General" if isinstance(number_format, int) else number_format
    if isinstance(number_format, int):
        sheet["B2"]._style.numFmtId = number_format
    assert outline(read(saved(book), "a.xlsx")[0])[-1] == ("row", {"姓名": "姚明", "出生年月": shown})


def test_a_profile_is_about_the_one_that_any_name_column_gives():
    tables = (f"企业名称,{name}\n北辰,成立于1999年。" for name in ("简介", "正文"))
    assert [read(table, "a.csv")[0].subject for table in tables] == ["北辰", ""]


def test_a_word_in_a_record_names_no_relation():
    assert failure("标题,新闻内容\n某,北辰成立于1999年。", "a.csv").columns == ("标题", "新闻内容")
