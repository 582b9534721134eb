"""Fields, tables and lists, and what each is about, through the real pipeline."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zhrel
from zhrel import Document
from zhrel.errors import InputError
from zhrel.extraction.linkers.layout.linker import LayoutLinker
from zhrel.reading.files import read_files
from zhrel.reading.options import ReadOptions
from zhrel.schema import read_schema

ISSUER = "青云科技股份有限公司"
REPORT = f"{ISSUER}2020年年度报告\n"
HOLDERS = (
    "股东名称\t持股数量（股）\t持股比例（%）\n周 明\t600\t60.00\n"
    "远帆资本有限公司（SS）\t300\t30.00\n其他股东\t100\t10.00\n合计\t1,000\t100.00\n"
)


@pytest.fixture
def stated(extractor):
    def run(text):
        return {str(t): dict(t.qualifiers) for t in extractor.extract(text) if t.evidence.from_layout}

    return run


@pytest.mark.parametrize(
    "table",
    [HOLDERS, HOLDERS.replace("\t", "\n"), HOLDERS.replace("\t", " "), HOLDERS.replace("股东名称", "股東名稱")],
    ids=["tabs", "a cell on each line", "spaces", "traditional"],
)
def test_shareholders_get_their_shares_and_totals_get_nothing(stated, table):
    assert stated(f"{REPORT}一、股东情况\n{table.replace('（SS）', '')}") == {
        f"周明-持股-{ISSUER}": {"share": "60.00%"},
        f"远帆资本有限公司-持股-{ISSUER}": {"share": "30.00%"},
    }


def test_a_name_wrapped_over_two_lines_is_whole_and_no_cell_becomes_the_subject(stated):
    table = "股东名称\n持股比例\n远帆资本有限公司\n20%\n上海南岸实业发展股份有\n限公司\n5%\n"
    assert stated(f"{REPORT}一、股东情况\n{table}") == {
        f"远帆资本有限公司-持股-{ISSUER}": {"share": "20%"},
        f"上海南岸实业发展股份有限公司-持股-{ISSUER}": {"share": "5%"},
    }


@pytest.mark.parametrize(
    ("above", "held"),
    [
        ("一、股东情况\n", ISSUER),
        ("一、股东情况\n苏州北辰冷链有限公司的股权结构如下：\n", "苏州北辰冷链有限公司"),
        ("一、子公司情况\n1、苏州北辰冷链有限公司\n", "苏州北辰冷链有限公司"),
        ("一、子公司情况\n1、苏州北辰冷链有限公司\n成立于2001年。\n二、股东情况\n", ISSUER),
        ("保荐人：南岸证券股份有限公司\n一、股东情况\n公司前十名股东如下：\n", ISSUER),
        ("一、子公司情况\n", None),
        ("一、股东情况\n控股股东的股权结构如下：\n", None),
        ("一、主要客户情况\n", None),
    ],
)
def test_whose_shareholders_they_are(stated, above, held):
    found = {triple.split("-")[2] for triple in stated(REPORT + above + HOLDERS) if "-持股-" in triple}
    assert found == ({held} if held else set())


@pytest.mark.parametrize("header", ["客户名称\t销售额\t占比", "单位名称\t期末余额\t占应收账款余额的比例"])
def test_customers_and_debtors_hold_no_shares(stated, header):
    assert not stated(f"{REPORT}一、经营情况\n{header}\n北辰冷链有限公司\t100\t10%\n")


def test_a_table_with_no_subject_gives_no_triple(stated):
    assert not stated(HOLDERS)


def test_officers_get_their_titles_and_terms(stated):
    rows = "周明\t董事长\t离任\t2015年1月至2018年3月\n林芳\t董事、总经理\t现任\t2018年3月至2021年3月\n陈志远\t无\t—\t—"
    ended = {"from": "2015年1月", "until": "2018年3月", "former": "true"}
    assert stated(f"{REPORT}一、董事情况\n姓名\t职务\t任职状态\t任期\n{rows}") == {
        f"周明-任职于-{ISSUER}": {"title": "董事长", **ended},
        f"{ISSUER}-董事长-周明": ended,
        f"林芳-任职于-{ISSUER}": {"title": "董事、总经理", "from": "2018年3月", "until": "2021年3月"},
    }


def test_each_post_goes_to_its_own_company(stated):
    table = "姓名\t本公司职务\t兼职单位\t兼职职务\n周明\t董事\t远帆资本有限公司\t董事长"
    assert stated(f"{REPORT}一、兼职情况\n{table}") == {
        f"周明-任职于-{ISSUER}": {"title": "董事"},
        "周明-任职于-远帆资本有限公司": {"title": "董事长"},
        "远帆资本有限公司-董事长-周明": {},
    }


def test_a_defined_name_holds_before_its_definition_and_a_unit_comes_from_the_header(stated):
    table = "一、子公司\n子公司名称\t注册资本（万元）\t持股比例\n北辰冷链\t500\t80%\n"
    assert stated(f"{REPORT}{table}二、释义\n北辰冷链\t指\t苏州北辰冷链有限公司\n元\t指\t人民币元\n") == {
        f"苏州北辰冷链有限公司-隶属于-{ISSUER}": {},
        f"{ISSUER}-持股-苏州北辰冷链有限公司": {"share": "80%"},
        "苏州北辰冷链有限公司-注册资本-500万元": {},
    }


def test_a_cell_may_say_what_the_name_beside_it_is(stated):
    rows = "北辰冷链有限公司\t全资子公司\n远帆资本有限公司\t控股股东的子公司\n林芳\t控股股东、实际控制人之妻"
    assert stated(f"{REPORT}一、关联方\n关联方名称\t与本公司关系\n{rows}") == {f"北辰冷链有限公司-隶属于-{ISSUER}": {}}


def test_a_name_field_holds_until_the_next_and_a_cell_may_list_names(stated):
    text = "姓名：贺文舟\n籍贯：浙江绍兴\n配偶：无\n姓名：孟雨桐\n毕业院校：复旦大学、北京大学\n出生地：不详"
    assert set(stated(text)) == {"贺文舟-祖籍-浙江绍兴", "孟雨桐-毕业院校-复旦大学", "孟雨桐-毕业院校-北京大学"}


def test_a_field_that_comes_again_is_not_given_to_the_same_subject(stated):
    text = "公司名称：青云科技有限公司\n法定代表人：周明\n电话：123456\n法定代表人：林芳"
    assert set(stated(text)) == {"青云科技有限公司-法定代表人-周明"}


def test_a_lead_in_names_the_relation_of_its_list(stated):
    assert set(stated("青云科技有限公司的创始人如下：\n（1）周明\n（2）林芳")) == {
        "青云科技有限公司-创始人-周明",
        "青云科技有限公司-创始人-林芳",
    }


def test_the_evidence_is_the_row_and_its_context_the_heading_and_header(extractor):
    text = f"{REPORT}一、股东情况\n{HOLDERS}"
    triple = extractor.extract(Document(text, places=((0, "page 1"), (text.index("周"), "page 2"))))[0]
    assert (triple.evidence.text, triple.evidence.place) == ("周 明\t600\t60.00", "page 2")
    context = triple.to_dict()["evidence"]["context"]
    assert [(part["kind"], part["text"]) for part in context] == [
        ("heading", "一、股东情况"),
        ("header", HOLDERS.split("\n")[0]),
    ]


def test_a_rows_text_is_about_its_name_column(extractor):
    triples = extractor.extract(Document("陈志远之子。1971年4月20日出生于苏州。", subject="陈小雨"))
    (born,) = (triple for triple in triples if triple.relation == "出生地")
    assert (born.subject.name, born.subject.type, born.subject.text) == ("陈小雨", "人物", "")


@pytest.fixture
def own_schema(tmp_path):
    path = tmp_path / "schema.toml"
    path.write_text(
        '[types]\n"药物" = "other"\n"症状" = "other"\n[relations]\n'
        '"禁忌" = { subjects = ["药物"], objects = ["症状"] }\n'
        '"治疗" = { subjects = ["药物"], objects = ["症状"], qualifiers = ["dose"], '
        'columns = { object = ["适应*"], dose = ["用量"] } }\n',
        encoding="utf-8",
    )
    return read_schema(path)


def test_an_own_schema_reads_a_sheet_by_its_own_names(extractor, own_schema, tmp_path):
    sheet = tmp_path / "drugs.csv"
    sheet.write_text("药物,适应症,用量,禁忌\n青云散,头痛,每日两次,胃溃疡、哮喘\n", encoding="utf-8")
    with pytest.raises(InputError, match="适应症"):
        list(zhrel.read(sheet))
    pipeline = replace(extractor.pipeline, schema=own_schema, linkers=[], block_linkers=[LayoutLinker(own_schema)])
    findings = pipeline.findings(read_files([str(sheet)], ReadOptions(schema=own_schema)))
    assert {str(t): dict(t.qualifiers) for finding in findings for t in finding.triples} == {
        "青云散-治疗-头痛": {"dose": "每日两次"},
        "青云散-禁忌-胃溃疡": {},
        "青云散-禁忌-哮喘": {},
    }


@pytest.mark.parametrize("columns", ['"籍贯"', '{ colour = ["颜色"] }', "{ object = [1] }"])
def test_wrong_columns_in_a_schema_get_a_message(tmp_path, columns):
    path = tmp_path / "schema.toml"
    path.write_text(f'[relations]\n"祖籍" = {{ columns = {columns} }}', encoding="utf-8")
    with pytest.raises(InputError, match="columns of 祖籍"):
        read_schema(path)


def test_a_saved_triple_keeps_its_context(extractor, tmp_path):
    triples = extractor.extract(f"{REPORT}一、股东情况\n{HOLDERS}")
    path = tmp_path / "saved.jsonl"
    path.write_text("".join(json.dumps(triple.to_dict()) + "\n" for triple in triples), encoding="utf-8")
    assert [triple.evidence for triple in zhrel.load(path)] == [triple.evidence for triple in triples]


PIECES = [
    *("\t", "\t", "\n", "\n", "：", " ", "、", "（", "）", "《", "》", "。", "1、", "一、"),
    *("指", "60%", "2001年", "𠮷"),
    *("姓名", "股东名称", "持股比例", "职务", "任期", "籍贯", "周明", "董事长", "本公司", "如下：", ISSUER, REPORT),
]


@settings(max_examples=150)
@given(
    st.sampled_from(["股东", REPORT + HOLDERS[:20], "姓名\t职务\t籍贯\n"]),
    st.lists(st.sampled_from(PIECES), max_size=30),
)
def test_every_offset_counts_in_the_document(extractor, top, pieces):
    text = top + "".join(pieces)
    for triple in extractor.extract(text):
        for part in (triple.subject, triple.object, triple.evidence, *triple.evidence.context):
            assert text[part.start : part.end] == part.text
        assert triple.subject.name
        assert triple.object.name
