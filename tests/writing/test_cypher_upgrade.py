"""Today's Cypher over yesterday's graph, on the embedded engine Ladybug."""

import json
from datetime import date

import ladybug
import pytest
from facts import fact, written

from zhrel.folder import bundled_schema

FULL = "云河科技有限公司"


@pytest.fixture
def database():
    connection = ladybug.Connection(ladybug.Database(":memory:", buffer_pool_size=2**27, max_db_size=2**30))
    connection.execute(
        "CREATE NODE TABLE Entity(id STRING PRIMARY KEY, name STRING, type STRING, names STRING[], other_ids STRING[], "
        "merged_into STRING, value STRING, date DATE, number DOUBLE, unit STRING)"
    )
    fields = (
        "id STRING, relation STRING, symmetric BOOL, open BOOL, score DOUBLE, qualifiers STRING[], evidence STRING[]"
    )
    for relation in bundled_schema().by_name:
        connection.execute(f"CREATE REL TABLE `{relation}`(FROM Entity TO Entity, {fields}, alias STRING)")
    return connection


def run(database, triples):
    # Ladybug's tables take the place of Neo4j's constraint and of a node's second label.
    for statement in written("cypher", triples).decode().splitlines()[1:]:
        if "SET n:" not in statement:
            database.execute(statement)


def test_a_merged_node_takes_over_the_facts_of_its_other_names(database):
    yesterday = [
        fact("云河科技", "成立日期", "2003年", types=("机构", "日期")),
        fact("云河科技", "注册资本", "3亿元", types=("机构", "数量")),
        fact("林小雨", "任职于", "云河科技", types=("人物", "机构"), title="总裁", score=0.99),
        *(fact(name, "配偶", "陈远", objectRole="丈夫") for name in ("小雨儿", "阿雨儿")),
    ]
    today = [
        fact("林小雨", "任职于", FULL, doc="b", types=("人物", "机构")),
        fact(FULL, "简称", "云河科技", doc="b", types=("机构", "机构")),
        *(fact("林小雨", "别名", name, doc="b") for name in ("小雨儿", "阿雨儿")),
        fact("陈远", "配偶", "林小雨", doc="b"),
    ]
    for triples in (yesterday, today, today):
        run(database, triples)
    edges = database.execute(
        "MATCH (s)-[r]->(o) RETURN r.relation, s.name, o.name, size(r.evidence), r.score"
    ).get_all()
    assert sorted((relation, {s, o}, count) for relation, s, o, count, _ in edges) == [
        ("任职于", {"林小雨", FULL}, 2),
        *[("别名", {"林小雨"}, 1)] * 2,
        ("成立日期", {FULL, "2003年"}, 1),
        ("注册资本", {FULL, "3亿元"}, 1),
        ("简称", {FULL}, 1),
        ("配偶", {"林小雨", "陈远"}, 3),
    ]
    assert max(score for *_, score in edges) == 0.99
    ((first, sets),) = database.execute("MATCH (s)-[r:`配偶`]->() RETURN s.name, r.qualifiers")
    assert {role for item in sets for role in json.loads(item)} == {"subjectRole" if first == "陈远" else "objectRole"}
    found = database.execute("MATCH (n) RETURN n.name, n.date, n.number").get_all()
    assert len(found) == 5 and ["2003年", date(2003, 1, 1), None] in found and ["3亿元", None, 3e8] in found
