"""Files as people really save them give the facts of a clean one, through the command and the bundled models."""

import csv
import io
from pathlib import Path

import docx
import openpyxl
import pytest

pytestmark = pytest.mark.usefixtures("folder")

WIFE, BORN = "叶莉-配偶-姚明", "姚明-出生地-上海"
FILES = {
    "stops.txt": ("姚明出生于上海.叶莉是姚明的妻子．", [BORN, WIFE]),
    "euro.txt": ("葉莉是姚明的妻子。票價100€。".encode("cp950"), ["葉莉-配偶-姚明"]),
    "invisible.txt": ("叶莉是姚\u200e明的妻子。", [WIFE]),
    "radicals.txt": ("\u2ee2云出\u2f63于\u2ec4安。", ["马云-出生地-西安"]),
    "chat.csv": ("id,text\n1,**叶莉**是**姚明**😀的妻子。", [WIFE]),
    "scraped.csv": (
        'text\n<p><b>叶莉</b>是<a href="/y?i=1">姚明</a>&nbsp;的妻子。</p><p>姚明出生于上海。</p>',
        [WIFE, BORN],
    ),
    "struck.md": ("用<title>写标题。\n\n~~~~~~~~\n\n姚明出生于~~北京~~上海。", [BORN]),
    "menu.html": ('<p>标题<div class="nav"><a>首页</a><main><p>叶莉是姚明的妻子。</p></main>', [WIFE]),
    "word.csv": ("叶莉是姚明的妻子。\n内容\n姚明出生于上海。", [WIFE, BORN]),
    "quote.tsv": ('id\ttext\n1\t"小巨人"姚明出生于上海。\n2\t叶莉是姚明的妻子。', [BORN, WIFE]),
}


def test_each_gives_its_facts_and_no_other(zhrel):
    for name, (content, _) in FILES.items():
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    document = docx.Document()
    document.add_paragraph("姚明出生于上海。").add_run("莫言出生于高密。").font.hidden = True
    document.save("hidden.docx")
    expected = [fact for _, facts in FILES.values() for fact in facts]
    assert zhrel("extract", *FILES, "hidden.docx").out.splitlines() == [*expected, BORN]


def test_a_workbook_keeps_its_hidden_rows_out_and_its_sheets_apart(zhrel):
    book = openpyxl.Workbook()
    for sheet, place in ((book.active, "上海"), (book.create_sheet(), "成都")):
        for row in (["序号", "正文"], [1, f"张伟出生于{place}。"], [2, "莫言出生于高密。"]):
            sheet.append(row)
        sheet.row_dimensions[3].hidden = True
    book.save("a.xlsx")
    assert "1 hidden row" in zhrel("extract", "a.xlsx", "-o", "a.html").err
    assert "莫言" not in Path("a.html").read_text(encoding="utf-8")
    rows = csv.DictReader(io.StringIO(zhrel("extract", "a.xlsx", "--per-document", "人物", "-f", "csv").out))
    assert len({row["subject_id"] for row in rows}) == 2


def test_a_column_that_is_not_there_gets_the_list_of_those_that_are(zhrel):
    Path("a.csv").write_text("id,type,message\n1,text,叶莉是姚明的妻子。", encoding="utf-8")
    assert "--text-column" in zhrel("extract", "a.csv", fails=True)
    message = zhrel("extract", "a.csv", "--text-column", "message", "--subject-column", "谁", fails=True)
    assert "--subject-column" in message and "id, type, message" in message
