from pathlib import Path

import pytest
from openpyxl import Workbook

from zhrel.datasets.known import Known, read_known
from zhrel.datasets.matching import match
from zhrel.errors import ZhrelError
from zhrel.records import Document

pytestmark = pytest.mark.usefixtures("folder")

FACTS = [Known("青禾片", "治疗", "胃炎"), Known("松风胶囊", "引起", "耳鸣")]
ROWS = "青禾片,治疗,胃炎\n松风胶囊,引起,耳鸣\n"


def read(content, name="known.csv", notes=None, skip=False):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_known(Path(name), None, ([] if notes is None else notes).append, skip)


@pytest.mark.parametrize(
    "content",
    [
        f"subject,relation,object\n{ROWS}",
        f"\ufeffSubject, Relation ,Object\r\n{ROWS}\n,,\n{ROWS}",
        f"已知的药品关系\n主体,关系,客体\n{ROWS}青禾片,无关系,耳鸣\n".encode("gb18030"),
        f"头实体,关系,尾实体\n{ROWS}".replace(",", "\t").encode("utf-16"),
        f"主语,谓语,宾语\n{ROWS}".replace(",", "，"),
        "序号;客体;主体;关系;备注\n1;胃炎;青禾片\u200b ;治疗;\n2;耳鸣;松风胶囊;引起;少见\n",
    ],
)
def test_a_table_is_read_however_it_was_saved(content):
    assert read(content) == FACTS


def test_a_workbooks_other_sheets_get_a_notice():
    book, notes = Workbook(), []
    book.active.append(["说明"])
    sheet = book.create_sheet("事实")
    for row in (["主体", "主体类型", "关系", "客体"], ["青禾片", "药物", "规格", 20]):
        sheet.append(row)
    book.save("known.xlsx")
    assert read(None, "known.xlsx", notes) == [Known("青禾片", "规格", "20", "药物")]
    assert len(notes) == 1 and "sheet Sheet" in notes[0]


@pytest.mark.parametrize("name", ["found.csv", "found.xlsx"])
def test_zhrels_own_output_is_such_a_table(zhrel, name):
    zhrel("export", Path(__file__).parents[1] / "format_1" / "triples.jsonl", "-o", name)
    assert Known("浙江大学", "位于", "杭州", "机构", "地点") in read(None, name)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("subject,relation,object\n", "no facts"),
        ("subject,object\n青禾片,胃炎\n", "no column is headed relation"),
        (ROWS, "no column is headed subject"),
        (f"subject,relation,object\n{ROWS}青禾片,治疗,\n", "row 4: the object is empty"),
        (f"subject,relation,object\n{ROWS}青禾片,治疗,胃炎,胃溃疡\n", "row 4: it has 4 cells"),
        ("subject,head,relation,object\n甲,乙,治疗,丙\n", "two columns could be the subject"),
    ],
)
def test_a_bad_table_is_refused(content, message):
    with pytest.raises(ZhrelError, match=message):
        read(content)


def triples(facts, *texts):
    rows = [passage.labelled for passage in match(facts, map(Document, texts)).passages]
    return [row.triple(fact) for row in rows for fact in row.facts]


def test_names_match_in_either_script_and_only_close_together():
    assert triples(FACTS, "前言。服用松風膠囊後耳鳴。") == [("松風膠囊", "引起", "耳鳴")]
    assert triples([Known("**青禾 片**", "治疗", "胃炎")], "青禾片治胃炎。") == [("青禾片", "治疗", "胃炎")]
    assert triples(FACTS, "青禾片是新药。可治胃炎。") == [("青禾片", "治疗", "胃炎")]
    assert triples(FACTS, "青禾片是新药。今天下雨。他有胃炎。", "耳鸣。") == []


def test_a_name_inside_a_longer_one_is_no_match():
    assert triples([*FACTS, Known("北辰丸", "治疗", "慢性胃炎")], "青禾片对慢性胃炎无效。") == []
