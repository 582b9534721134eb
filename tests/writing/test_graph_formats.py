"""Merging, and each format read back by a program that is not ours."""

import csv
import io
import json
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import ladybug
import networkx
import openpyxl
import pandas
import pytest
import rdflib
from facts import fact, names, written
from hypothesis import given, settings
from hypothesis import strategies as st

import zhrel
from zhrel.errors import InputError
from zhrel.graph.keys import name_key

AWKWARD = ["=1+1", "+甲", "-乙", "@丙", 'O\'Neil "奥"', "反`引`号", "C:\\u0027\\", "甲;乙,<丙>&", "𠮷😀", "#N/A"]


COUPLE = [
    fact("姚明", "配偶", "叶莉", objectRole="妻子"),
    fact("葉莉", "配偶", "姚明", doc="b.txt", score=0.95, objectRole="丈夫"),
]


def test_a_repeated_fact_merges_across_script_and_direction_and_keeps_everything():
    ((*_, edge),) = zhrel.to_networkx(COUPLE + COUPLE).edges(data=True)
    assert (edge["score"], edge["count"]) == (0.95, 2)
    assert edge["qualifiers"] == [{"objectRole": "妻子"}, {"subjectRole": "丈夫"}]
    assert [support["source"] for support in edge["evidence"]] == ["a.txt", "b.txt"]
    table = pandas.DataFrame(zhrel.to_rows(COUPLE + COUPLE))
    assert list(table["subject"]) == ["姚明", "姚明"] and table["id"].nunique() == 1


def test_qualifiers_stay_with_their_statement_in_every_format():
    said = {
        "王强曾任华为工程师。": {"title": "工程师", "former": "true", "from": "2001年", "until": "2005年"},
        "王强现任华为总裁。": {"title": "总裁"},
        "王强在华为工作。": {},
    }
    triples = [fact("王强", "任职于", "华为", said=text, **qualifiers) for text, qualifiers in said.items()]
    for read, format in ((pandas.read_csv, "csv"), (pandas.read_excel, "xlsx")):
        table = read(io.BytesIO(written(format, triples))).astype(object).fillna("")
        assert list(table["evidence"]) == list(said) and table["id"].nunique() == 1
        assert list(table["qualifiers"]) == ["former=true; from=2001年; title=工程师; until=2005年", "title=总裁", ""]
    assert [row["qualifiers"].get("former") for row in zhrel.to_rows(triples)] == [["true"], None, None]

    ((*_, edge),) = networkx.read_graphml(io.BytesIO(written("graphml", triples))).edges(data=True)
    assert json.loads(edge["qualifiers"]) == list(said.values())
    assert {item["text"]: item["qualifiers"] for item in json.loads(edge["evidence"])} == said

    bulk = zipfile.ZipFile(io.BytesIO(written("neo4j", triples))).read("relationships.csv").decode()
    (edge,) = csv.DictReader(bulk.splitlines())
    sets, evidence = (list(map(json.loads, edge[f"{name}:string[]"].split(";"))) for name in ("qualifiers", "evidence"))
    assert sets == list(said.values()) and {item["text"]: item.get("qualifiers", {}) for item in evidence} == said

    rdf = rdflib.Graph().parse(data=written("turtle", triples))
    query = """SELECT ?text ?title ?former { ?s zhrel:evidence/zhrel:text ?text; qualifier:title ?title
                                             OPTIONAL { ?s qualifier:former ?former } }"""
    assert {tuple(map(str, row)) for row in rdf.query(query)} == {
        ("王强曾任华为工程师。", "工程师", "true"),
        ("王强现任华为总裁。", "总裁", "None"),
    }
    assert set(map(str, rdf.objects(None, rdflib.URIRef("urn:zhrel:term:fact")))) == {f"urn:zhrel:fact:{edge['id']}"}


def test_gephi_gets_each_parallel_edges_kind():
    kinds = ["作词", "作曲", '歌手<"&>']
    root = ElementTree.fromstring(written("graphml", [fact("晴天", kind, "周杰伦") for kind in kinds]))
    assert [edge.get("label") for edge in root.iterfind(".//{*}edge")] == kinds


def test_ids_are_the_same_in_every_run_and_release():
    for triples in (COUPLE[:1], COUPLE[1:]):
        (row,) = zhrel.to_rows(triples)
        assert (row["id"], {row["subject_id"], row["object_id"]}) == (
            "1a28bebd278dd1c8ef79",
            {"05b96c5cf00c9dde37dc", "a8414da726adfe10f0d4"},
        )


def test_nodes_merge_on_type_and_normalised_name():
    triples = [
        fact("迈克尔·陈", "创办", "ＡＢＣ 公司", types=("人物", "机构")),
        fact("邁克爾．陳", "创办", "abc公司", types=("人物", "机构")),
        fact("迈克尔•陈", "作者", "迈克尔•陈", types=("作品", "人物")),
    ]
    assert names(zhrel.to_networkx(triples)) == ["迈克尔·陈", "迈克尔•陈", "ＡＢＣ 公司"]


@pytest.mark.parametrize(
    "line",
    [
        "姚明,大姚,Yao Ming",
        "姚明\t大姚\tYao Ming\r\n\r\n",
        "# 别名\n姚明，大姚\n姚明，yao ming",
        "姚明,大姚、Yao Ming",
        "姚明\t大姚； Yao Ming、",
        '姚明,"大姚，Yao Ming",,',
    ],
)
def test_aliases_join_names(tmp_path, line):
    (tmp_path / "aliases.csv").write_bytes(line.encode("gbk"))
    triples = [fact("大姚", "配偶", "叶莉"), fact("Yao Ming", "配偶", "叶莉")]
    graph = zhrel.to_networkx(triples, aliases=tmp_path / "aliases.csv")
    assert names(graph) == ["叶莉", "姚明"]
    assert set(graph) == set(zhrel.to_networkx(COUPLE))


@pytest.mark.parametrize(
    "lines", ["姚明,大姚\n姚远,大姚", "姚明,大姚\n大姚,小巨人", "姚明,大姚\n叶莉 小叶", "姚明,大姚\n叶莉、小叶,阿莉"]
)
def test_an_unclear_alias_is_named_by_its_line(tmp_path, lines):
    (tmp_path / "aliases.csv").write_text(lines, encoding="utf-8")
    with pytest.raises(InputError, match="line 2"):
        zhrel.to_rows([], aliases=tmp_path / "aliases.csv")


def test_a_title_keeps_its_comma_in_the_aliases(tmp_path):
    (tmp_path / "aliases.csv").write_text('"你好，妈妈",《你好，李焕英》、Hi Mom', encoding="utf-8")
    triples = [fact(title, "主角", "李焕英") for title in ("你好，李焕英", "Hi Mom")]
    assert names(zhrel.to_networkx(triples, aliases=tmp_path / "aliases.csv")) == ["你好，妈妈", "李焕英"]


def test_namesakes_can_be_kept_apart_by_document():
    triples = [fact("张伟", "出生地", "上海", doc=doc, types=("人物", "地点")) for doc in ("a", "b")]
    assert names(zhrel.to_networkx(triples)) == ["上海", "张伟"]
    assert names(zhrel.to_networkx(triples, per_document=["人物"])) == ["上海", "张伟", "张伟"]
    assert len(zhrel.to_networkx(triples, per_document="all")) == 4


def test_csv_opens_in_excel_and_runs_no_formula():
    data = written("csv", [fact(name, name, "姚明", doc=name) for name in AWKWARD])
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert [row["subject"].removeprefix("'") for row in rows] == sorted(AWKWARD)
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_excel_holds_text_as_text():
    book = openpyxl.load_workbook(io.BytesIO(written("xlsx", [fact(name, "父亲", "姚明") for name in AWKWARD])))
    assert [cell.value for cell in book["facts"]["A"][1:]] == AWKWARD
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n", "inlineStr"}


def test_more_evidence_than_a_cell_holds_goes_on_in_further_rows():
    triples = [fact("姚明", "配偶", "叶莉", said=f"{number}{'很' * 99}。") for number in range(500)]
    table = pandas.read_excel(io.BytesIO(written("xlsx", triples)))
    assert "\n".join(table["evidence"]).split("\n") == [triple.evidence.text for triple in triples]
    assert table["id"].nunique() == 1 and table["count"].sum() == 500


def test_networkx_reads_graphml_back():
    triples = [*COUPLE, fact("姚明", "队友", "叶莉"), *(fact(name, "父亲", "姚明") for name in AWKWARD)]
    graph = networkx.read_graphml(io.BytesIO(written("graphml", triples)))
    assert names(graph) == sorted(["姚明", "叶莉", *AWKWARD]) and graph.number_of_edges() == 2 + len(AWKWARD)
    (marriage,) = (fields for *_, fields in graph.edges(data=True) if fields["label"] == "配偶")
    assert [support["text"] for support in json.loads(marriage["evidence"])] == [t.evidence.text for t in COUPLE]


def test_rdflib_answers_sparql_on_the_turtle():
    rdf = rdflib.Graph().parse(data=written("turtle", [*COUPLE, *(fact(n, n, "姚明") for n in AWKWARD)]))
    query = """PREFIX relation: <urn:zhrel:relation:> PREFIX zhrel: <urn:zhrel:term:>
        SELECT ?name ?text { ?s rdfs:label "姚明"; relation:配偶 ?o . ?o rdfs:label ?name .
                             ?fact rdf:predicate relation:配偶; zhrel:evidence/zhrel:text ?text }"""
    assert {tuple(map(str, row)) for row in rdf.query(query)} == {("叶莉", t.evidence.text) for t in COUPLE}
    assert set(AWKWARD) <= set(map(str, rdf.objects(None, rdflib.RDFS.label)))


def test_bulk_import_files_have_neo4js_headers():
    archive = zipfile.ZipFile(io.BytesIO(written("neo4j", [*COUPLE, *(fact(n, "父亲", "姚明") for n in AWKWARD)])))
    nodes, edges = (list(csv.DictReader(archive.read(name).decode().splitlines())) for name in archive.namelist())
    assert [node["name"] for node in nodes] == ["姚明", "叶莉", *AWKWARD]
    assert {node[":LABEL"] for node in nodes} == {"Entity;人物"}
    assert {edge[end] for edge in edges for end in (":START_ID", ":END_ID")} == {node["id:ID"] for node in nodes}
    assert (edges[0][":TYPE"], edges[0]["score:double"], edges[0]["symmetric:boolean"]) == ("配偶", "0.95", "true")
    said = [json.loads(item)["text"] for edge in edges for item in edge["evidence:string[]"].split(";")]
    assert said[2:] == [f"{name}的父亲是姚明。" for name in AWKWARD]


def test_cypher_runs_twice_and_tomorrows_export_adds_to_todays():
    today = [COUPLE[0], *(fact(name, "称`为", "姚明") for name in AWKWARD)]
    database = ladybug.Connection(ladybug.Database(":memory:", buffer_pool_size=2**27, max_db_size=2**30))
    database.execute("CREATE NODE TABLE Entity(id STRING PRIMARY KEY, name STRING, type STRING, names STRING[])")
    fields = (
        "id STRING, relation STRING, symmetric BOOL, open BOOL, score DOUBLE, qualifiers STRING[], evidence STRING[]"
    )
    for relation in ("`配偶`", "`称``为`"):
        database.execute(f"CREATE REL TABLE {relation}(FROM Entity TO Entity, {fields})")
    for triples in (today, today, COUPLE[1:]):
        # Ladybug's tables take the place of Neo4j's constraint and of a node's second label.
        constraint, *statements, label = written("cypher", triples).decode().splitlines()
        assert constraint.startswith("CREATE CONSTRAINT") and label.endswith("SET n:`人物`;")
        for statement in statements:
            database.execute(statement)
    assert sorted(name for (name,) in database.execute("MATCH (n) RETURN n.name")) == sorted(["姚明", "叶莉", *AWKWARD])
    assert database.execute("MATCH ()-[r]->() RETURN count(r)").get_all() == [[len(today)]]
    ((score, evidence, qualifiers),) = database.execute(
        "MATCH ()-[r:`配偶`]->() RETURN r.score, r.evidence, r.qualifiers"
    )
    assert [json.loads(item)["text"] for item in evidence] == [triple.evidence.text for triple in COUPLE]
    assert score == 0.95 and len(qualifiers) == 2


@settings(max_examples=30)
@given(st.text(st.characters() | st.sampled_from('\x00\x0b\r\n"\\\ud800\uffff'), min_size=1).filter(name_key))
def test_any_text_survives_in_every_format(text):
    triples = [fact(text, text, "姚明", doc=text, inWork=text)]
    (line,) = written("jsonl", triples).decode().splitlines()
    assert json.loads(line) == json.loads(json.dumps(triples[0].to_dict()))
    ((*_, edge),) = networkx.read_graphml(io.BytesIO(written("graphml", triples))).edges(data=True)
    assert json.loads(edge["qualifiers"]) == json.loads(json.dumps([{"inWork": text}]))
    assert len(list(rdflib.Graph().parse(data=written("turtle", triples)).subjects(None, rdflib.RDF.Statement))) == 1
    assert len(list(csv.reader(io.StringIO(written("csv", triples).decode())))) == 2
    assert openpyxl.load_workbook(io.BytesIO(written("xlsx", triples)))["facts"].max_row == 2
    assert all(line.endswith(";") for line in written("cypher", triples).decode().splitlines())


def test_saving_follows_the_extension_and_spares_what_it_must(tmp_path):
    zhrel.save(COUPLE, tmp_path / "图.GraphML")
    assert len(networkx.read_graphml(tmp_path / "图.GraphML")) == 2
    zhrel.save(COUPLE, tmp_path / "import", format="neo4j")
    assert sorted(path.name for path in (tmp_path / "import").iterdir()) == ["nodes.csv", "relationships.csv"]
    (tmp_path / "a.html").write_text("earlier")
    with pytest.raises(InputError, match="documents="):
        zhrel.save(COUPLE, tmp_path / "a.html")
    with pytest.raises(InputError, match="overwrite the input"):
        zhrel.save([fact("甲", "父亲", "乙", doc=str(tmp_path / "a.html"))], tmp_path / "a.html", format="text")
    assert (tmp_path / "a.html").read_text() == "earlier"
    zhrel.save(COUPLE[:1], tmp_path / "a.html", documents=[zhrel.Document(COUPLE[0].evidence.text, "a.txt", "a.txt")])
    assert "叶莉" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert len(list(tmp_path.iterdir())) == 3


def test_an_unresolved_pronoun_is_never_a_node():
    triples = [replace(fact(subject, "访问", "林小雨"), open=True) for subject in ("他", "他們", "该公司", "本田")]
    assert [row["subject"] for row in zhrel.to_rows(triples)] == ["本田"]
