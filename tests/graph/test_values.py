import io
import re
import zipfile
from pathlib import Path

import networkx
import pandas
import pytest
import rdflib
from facts import fact, written

import zhrel


def value(name, kind, **more):
    (node,) = (
        n
        for n in zhrel.to_networkx([fact("甲乙", "是", name, types=("人物", kind), **more)]).nodes.values()
        if n["type"] == kind
    )
    return node.get("value") or (node["number"], node["unit"]) if node.keys() & {"value", "number"} else None


@pytest.mark.parametrize(
    ("iso", "forms"),
    [
        ("1965-03-08", "1965年3月8日 一九六五年三月八日 １９６５年０３月０８号 1965-3-8 1965.03.08 1965/3/8 19650308"),
        ("2000-10", "二〇〇〇年十月 二○○○年十月 2000.10 2000年10月份"),
        ("1965", "1965年 1965 公元1965年"),
        ("0618", "618年"),
        (
            None,
            "农历1965年3月8日 1965年正月初八 1881年八月三日 光绪三年 民国108年 108年 公元前221年 3月8日 1965年2月30日",
        ),
    ],
)
def test_dates(iso, forms):
    assert {form: value(form, "日期") for form in forms.split()} == dict.fromkeys(forms.split(), iso)


def test_a_date_after_the_word_lunar_gets_no_value():
    assert value("1965年3月8日", "日期", said="他生于農曆1965年3月8日。") is None


@pytest.mark.parametrize(
    ("quantity", "forms"),
    [
        ((320_000_000, "元"), "3.2亿元 三点二亿元 32,000万元人民币 人民币32000万元 三億二千萬元 3.2亿人民币"),
        ((168, "厘米"), "一百六十八厘米 168厘米"),
        ((31.5, "%"), "31.5% 31.5％ 百分之三十一点五"),
        ((5, "千米"), "5千米 五千米"),
        ((12_000, "平方千米"), "1.2万平方千米"),
        ((2000, "年"), "2000年 两千年"),
        ((5000, "美元"), "5千美元 $5,000"),
        (None, "约3亿元 300多万 3亿余元 3至5年 1米85 两三年 080901 数十万 1亿2000万 十几岁"),
    ],
)
def test_quantities(quantity, forms):
    assert {form: value(form, "数量") for form in forms.split()} == dict.fromkeys(forms.split(), quantity)


TRIPLES = [
    fact("王强", "出生日期", "1965年3月", types=("人物", "日期")),
    fact("云河", "注册资本", "3.2亿元", types=("机构", "数量")),
    fact("王强", "持股", "云河", types=("人物", "机构"), share="31.5%"),
    fact("王强", "任职于", "云河", types=("人物", "机构"), title="总裁", **{"from": "2003.07", "until": "二〇〇八年"}),
    fact("王强", "任职于", "云河", types=("人物", "机构"), title="顾问", id="7", **{"from": "2009年"}),
]


def test_who_held_which_post_in_2005_is_a_filter():
    tables = [
        read(io.BytesIO(written(f, TRIPLES)), dtype=str)
        for read, f in ((pandas.read_csv, "csv"), (pandas.read_excel, "xlsx"))
    ]
    for table in (*tables, pandas.DataFrame(zhrel.to_rows(TRIPLES))):
        held = table[(table["from_value"] < "2006") & (table["until_value"] >= "2005")]
        assert held[["subject", "title", "from"]].to_numpy().tolist() == [["王强", "总裁", "2003.07"]]
        assert list(table["qualifier_id"].dropna()) == ["7"] and float(table["share_value"].dropna().item()) == 31.5
    assert list(tables[0].columns).index("object_id") == 12


def test_values_are_typed_in_turtle_and_neo4j():
    rdf = rdflib.Graph().parse(data=written("turtle", TRIPLES))
    assert {literal.datatype for literal in rdf.objects(None, rdflib.RDF.value)} == {
        rdflib.XSD.gYearMonth,
        rdflib.XSD.decimal,
    }
    assert len(rdf.query('SELECT ?n { ?n rdf:value ?v; zhrel:unit "元" FILTER(?v > 3e8) }')) == 1
    nodes = pandas.read_csv(io.BytesIO(zipfile.ZipFile(io.BytesIO(written("neo4j", TRIPLES))).read("nodes.csv")))
    assert (nodes["date:date"].dropna().item(), nodes["number:double"].dropna().item()) == ("1965-03-01", 3.2e8)


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_networkx_writes_the_flat_graph(tmp_path, format):
    graph = zhrel.to_networkx([*TRIPLES, fact("云河有限公司", "简称", "云河", types=("机构", "机构"))], flat=True)
    getattr(networkx, f"write_{format}")(graph, tmp_path / "graph")
    back = getattr(networkx, f"read_{format}")(tmp_path / "graph")
    assert dict(back.nodes(data=True)) == dict(graph.nodes(data=True)) and len(back.edges) == len(graph.edges)


def test_the_three_questions_of_the_docs_have_the_answers_shown(extractor, folder, capsys):
    root = Path(__file__).parents[2]
    triples = extractor.extract(root / "corpora" / "samples" / "company.txt")
    for name in ("facts.csv", "graph.ttl", "graph.graphml"):
        zhrel.save(triples, name)
    section = (root / "docs" / "output.md").read_text("utf-8").split("### Three questions")[1].split("\n#")[0]
    programs = re.findall("```python\n(.*?)```", section, re.DOTALL)
    assert len(programs) == 3
    for program in programs:
        exec(program, {})
        assert capsys.readouterr().out.split() == program.rpartition("  # ")[2].split()
