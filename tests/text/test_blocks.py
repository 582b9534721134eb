from itertools import islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhrel.records import Document
from zhrel.text.blocks import blocks
from zhrel.text.sentences import split_sentences

PIECES = [
    *"\t\t\n\n\n ：。，||",
    "\r\n",
    "姓名",
    "股东名称",
    "项目",
    "姚明",
    "12.5",
    "一、",
    "（1）",
    "1984-1987年",
    "如下：",
    "长" * 30,
]


def cut(text, span):
    return span and text[span[0] : span[1]]


def kinds(text):
    return [(block.kind, text[block.start : block.end]) for block in blocks(text)]


def fields(text):
    return [tuple(cut(text, cell) for cell in block.cells) for block in blocks(text) if block.kind == "field"]


def rows(*lines):
    text = "\n".join(lines).replace("|", "\t")
    found = (block for block in blocks(text) if block.kind == "row")
    return [{column: cut(text, cell) for column, cell in zip(row.columns, row.cells, strict=False)} for row in found]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_blocks_are_in_order_and_their_sentences_lose_nothing(text):
    found = list(blocks(text))
    assert all(one.start < one.end <= other.start for one, other in pairwise(found))
    assert all(len(block.columns) in (0, len(block.cells)) for block in found)
    covered = []
    for sentence in split_sentences(text):
        assert sentence.block in found and sentence.block.start <= sentence.start < sentence.end <= sentence.block.end
        covered += sentence.offsets
    assert covered == sorted(set(covered))
    assert {offset for offset, character in enumerate(text) if character.strip(" |\t\r\n")} <= set(covered)


def test_numbered_headings_nest_and_an_item_ends_its_elder():
    text = "年度报告\n第三节 公司\n二、子公司\n（一）甲公司\n1、概况\n甲。\n2、乙公司设在上海。\n乙。\n三、股东\n丙。"
    above = {text[b.start : b.end]: [cut(text, span) for span in b.headings] for b in blocks(text)}
    assert above["甲。"] == ["年度报告", "第三节 公司", "二、子公司", "（一）甲公司", "1、概况"]
    assert above["乙。"] == above["甲。"][:-1]
    assert above["丙。"] == ["年度报告", "第三节 公司", "三、股东"]


@pytest.mark.parametrize("items", [["（1）邵立群", "（2）柳素琴"], ["邵立群", "柳素琴"], ["• 邵立群", "• 柳素琴"]])
def test_a_list_keeps_its_lead_in(items):
    text = "\n".join(["它很小。澄光科技的创始人如下：", *items, "它设在太原。"])
    assert [(b.kind, cut(text, b.lead_in)) for b in blocks(text)] == [
        ("paragraph", None),
        *[("item", "澄光科技的创始人如下：")] * 2,
        ("paragraph", None),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "姓名：贺文舟\n民族：汉族",
        "1、姓名: 贺文舟；\n2、民族: 汉族。",
        "姓名：贺文舟　民族：汉族",
        "姓名：贺文舟，民族：汉族",
        "**姓名**：贺文舟\n**民族：**汉族",
        "姓名：\t贺文舟\t\t民族：\t汉族",
        "姓名：贺文舟\t民族：汉族",
        "姓名 贺文舟\n民族　　汉族",
        "姓名\t贺文舟\t\n民族\t汉族\t",
        "项目\t内容\n姓名\t贺文舟\n民族\t汉族",
    ],
)
def test_fields_however_they_are_laid_out(text):
    assert fields(text) == [("姓名", "贺文舟"), ("民族", "汉族")]


def test_fields_may_touch_but_speech_is_no_field():
    assert fields("证券代码：309999证券简称：北辰轴承") == [("证券代码", "309999"), ("证券简称", "北辰轴承")]
    assert not fields("他说：走吧\n陆景川：男，1970年生。\n网址见http://a.cn\n会议于10:30开始")


def test_a_table_gives_columns_lead_in_and_subject():
    text = "北辰的股东如下：\n单位：万股\n序号\t股东 名称\t持股比例(%)\n1\t张 威\t60\n2\t李华\t"
    *_, header, first, second = blocks(text)
    assert (header.kind, first.columns) == ("header", ("序号", "股东名称", "持股比例(%)"))
    assert (first.header, cut(text, first.lead_in)) == ((header.start, header.end), "北辰的股东如下：\n单位：万股")
    assert (first.subject, cut(text, first.subject_span), cut(text, second.cells[2])) == ("张威", "张 威", "")
    assert [(s.text, s.block.subject) for s in split_sentences(text)][-2:] == [("2", "李华"), ("李华", "李华")]


@pytest.mark.parametrize(
    "lines",
    [
        ["|股东名称||出资比例", "甲||60|", "乙||40|"],
        ["|股股股股东东东东名名名名称称称称||出出出出资资资资比比比比例例", "甲||60|", "乙|40"],
        ["股东名称|出资比例", "股东名称|出资比例", "甲|60", "招股意向书", "乙|40"],
        ["股东名称|出资比例", "甲|60", "", "股东名称|出资比例", "乙|40"],
    ],
)
def test_ragged_and_interrupted_tables(lines):
    assert [(row["股东名称"], row["出资比例"]) for row in rows(*lines)] == [("甲", "60"), ("乙", "40")]


def test_two_tiers_of_header_are_joined():
    assert rows("股东|发行前||发行后|", "|股数|比例|股数|比例", "甲|1|2|3|4") == [
        {"股东": "甲", "发行前 股数": "1", "发行前 比例": "2", "发行后 股数": "3", "发行后 比例": "4"}
    ]


def test_a_header_does_not_outlive_its_table():
    assert rows("股东|比例", "甲|60", "主要客户如下：", "乙|40") == [{"股东": "甲", "比例": "60"}, {}]
    assert rows("股东|比例", "甲|60", "项目|2016年", "存货|5")[1] == {"项目": "存货", "2016年": "5"}


def test_a_tab_in_prose_makes_no_table():
    assert [kind for kind, _ in kinds("\t甲来了。\n\t乙走了。\n丙来了，\t丁走了。\n1.\t戊来了。")] == [
        "paragraph"
    ] * 3 + ["item"]


@pytest.mark.parametrize("end", ["", "；"])
@pytest.mark.parametrize("date", ["1988.08--1988.12 ", "1984-1987年", "1984.07，", "1988.08—1988.12\t"])
def test_a_careers_lines_are_never_joined(date, end):
    lines = [f"{date}江北省临川市{place}副主任、党组成员{end}" for place in ("经济委员会", "轻工业公司", "人民政府办")]
    assert kinds("\n".join([*lines, "他已退休。"])) == [
        *(("item", line) for line in lines),
        ("paragraph", "他已退休。"),
    ]


def test_a_line_that_a_pdf_left_broken_is_joined():
    lines = [
        "（一）发行人的控股股东和实际控制人控制的其他企业的基本情况",
        "北辰冷链股份有限公司成立于2006年2月，由邵立群与柳素琴共同出资，注册资",
        "本为3000万元。" + "该公司经营冷库。" * 9,
    ]
    assert kinds("\n".join(lines)) == [("heading", lines[0]), ("paragraph", "\n".join(lines[1:]))]


def test_a_spreadsheets_name_column_reaches_every_sentence():
    sentences = split_sentences(Document("梁启超之子。生于东京。", subject="梁思成"))
    assert [(s.block.subject, s.block.subject_span) for s in sentences] == [("梁思成", None)] * 2


def test_the_first_blocks_come_before_the_rest_is_read():
    class Watched(str):
        furthest = 0

        def __getitem__(self, key):
            Watched.furthest = max(Watched.furthest, key.stop if isinstance(key, slice) else key)
            return super().__getitem__(key)

    assert len(list(islice(blocks(Watched("姓名\t年龄\n" + "甲\t1\n" * 100_000)), 5))) == 5
    assert 0 < Watched.furthest < 1000


def test_a_table_copied_without_its_gaps_gives_fields_and_no_headings():
    text = "北辰轴承\n法定代表人邵立群\n注册资本500万元\n\n1邵立群300.0060.00\n\n实际控制人基本情况\n\n他住在太原。"
    assert fields(text) == [("法定代表人", "邵立群"), ("注册资本", "500万元")]
    assert [line for kind, line in kinds(text) if kind == "heading"] == ["北辰轴承", "实际控制人基本情况"]


def test_a_running_head_in_a_sentence_is_no_heading():
    text = "北辰轴承\n公司召开董事会，就收购事项\n招股意向书\n作出决议。"
    assert [kind for kind, _ in kinds(text)] == ["heading", *["paragraph"] * 3]


def test_long_lines_of_a_career_stay_apart():
    lines = [
        "2016年09月至2016年11月，江北省临川市委副书记，市委政法委书记，市委党校校长；",
        "2016年11月至2019年01月，江北省临川市委副书记、市长，市政府党组书记。",
    ]
    assert kinds("\n".join(lines)) == [("item", line) for line in lines]


def test_a_heading_as_wide_as_the_page_stays_a_heading():
    lines = [
        "六、董事、监事、高级管理人员及核心技术人员相互之间的亲属关系",
        "本公司董事长邵立群先生与总经理邵华女士为父女关系，其他董事、",
        "监事之间没有亲属关系。",
    ]
    assert kinds("\n".join(lines)) == [("heading", lines[0]), ("paragraph", "\n".join(lines[1:]))]


def test_a_table_pasted_from_a_chat():
    *_, last = blocks("| 姓名 | 籍贯 |\n|:--|--|\n| 贺文舟 | 苏州 |")
    assert (last.kind, last.columns, last.subject) == ("row", ("姓名", "籍贯"), "贺文舟")
