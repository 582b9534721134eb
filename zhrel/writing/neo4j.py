"""Neo4j: the two files of a bulk import, and Cypher that can be run any number of times."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, BinaryIO

from zhrel.folder import bundled_schema
from zhrel.graph.merging import Edge, Graph, Node, in_fixed_direction
from zhrel.graph.values import Date
from zhrel.writing.escaping import as_json, printable
from zhrel.writing.lines import one_line

BULK_FILES = ("nodes.csv", "relationships.csv")
_EDGE_FIELDS = ("id", "relation", "score", "symmetric", "open", "qualifiers", "evidence", "alias")


def _label(name: str) -> str:
    """Neo4j reads \\u0060 as a backtick even in a quoted name, and `;` separates labels in a bulk import."""
    return one_line(name).replace("\\", "＼").replace(";", "；")


def _qualifiers(edge: Edge) -> list[str]:
    """The empty set too: it shows a post that goes on, whichever export brings the one that ended."""
    return [as_json(dict(qualifiers)) for qualifiers in edge.statements()]


def _evidence(edge: Edge) -> list[str]:
    return [
        as_json({**said.to_dict(), "qualifiers": dict(said.qualifiers)} if said.qualifiers else said.to_dict())
        for said in edge.evidence
    ]


def _value(node: Node) -> dict[str, Any]:
    """Neo4j has no type for a year or a month, so `date` is the first day of one."""
    fields: dict[str, Any] = node.value.to_dict() if node.value else {}
    return fields | {"date": node.value.first_day} if isinstance(node.value, Date) else fields


def _items(items: list[str]) -> list[str]:
    """JSON with no `;`, which separates an array's items in a bulk import."""
    return [item.replace(";", "\\u003b") for item in items]


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def bulk_files(graph: Graph) -> dict[str, bytes]:
    header = "id:ID name type names:string[] :LABEL other_ids:string[] value date:date number:double unit"
    nodes: list[list[Any]] = [header.split()]
    for node in graph.nodes.values():
        names = ";".join(one_line(name).replace(";", "；") for name in node.names)
        labels = f"Entity;{_label(node.type)}" if node.type else "Entity"
        values = map(_value(node).get, ("value", "date", "number", "unit"))
        nodes.append(
            [node.id, one_line(node.name), one_line(node.type), names, labels, ";".join(node.other_ids), *values]
        )
    header = ":START_ID :END_ID :TYPE id relation score:double symmetric:boolean open:boolean"
    edges: list[list[Any]] = [[*header.split(), "qualifiers:string[]", "evidence:string[]", "alias"]]
    for edge in map(in_fixed_direction, graph.edges.values()):
        ends = [edge.subject.id, edge.object.id, _label(edge.relation), edge.id, one_line(edge.relation)]
        lists = [";".join(_items(_qualifiers(edge))), ";".join(_items(_evidence(edge)))]
        edges.append([*ends, edge.score, as_json(edge.symmetric), as_json(edge.open), *lists, one_line(edge.alias)])
    return {name: _csv(rows).encode() for name, rows in zip(BULK_FILES, (nodes, edges), strict=True)}


def write_bulk_archive(graph: Graph, out: BinaryIO) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in bulk_files(graph).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _string(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", printable(one_line(text))) + "'"


def _literal(value: str | float | date) -> str:
    if isinstance(value, float):
        return repr(value).replace("e+", "e")
    return f"date('{value}')" if isinstance(value, date) else _string(value)


def _name(text: str) -> str:
    return "`" + _label(text).replace("`", "``") + "`"


def _add(variable: str, field: str, item: str) -> str:
    """Appends to a list property, unless the item is there."""
    items = f"coalesce({variable}.{field}, [])"
    return f"WITH {variable}, {_string(item)} AS x WHERE NOT x IN {items} SET {variable}.{field} = {items} + [x]"


def _take_over(graph: Graph) -> Iterator[str]:
    """Moves the names and facts of the nodes that an earlier export gave to a merged node's other names."""
    merged = [node for node in graph.nodes.values() if node.other_ids]
    if not merged:
        return
    for node in merged:
        match = f"MATCH (n:Entity {{id: '{node.id}'}})"
        for other in node.other_ids:
            yield f"{match} {_add('n', 'other_ids', other)}"
            yield f"MATCH (old:Entity {{id: '{other}'}}) SET old.merged_into = '{node.id}'"
    pairs = "MATCH (old:Entity) WHERE old.merged_into IS NOT NULL MATCH (n:Entity {id: old.merged_into})"
    yield f"{pairs} {_gather('n', 'names', 'x')}"
    # Plain Cypher cannot copy a relationship without naming its type.
    types = {node.type for node in merged}
    usual = [r.name for r in bundled_schema().relations if types.intersection(r.subjects + r.objects)]
    copy = ", ".join(f"{field}: r.{field}" for field in _EDGE_FIELDS)
    for name in map(_name, dict.fromkeys([*usual, *(edge.relation for edge in graph.edges.values())])):
        yield f"{pairs} MATCH (old)-[r:{name}]->(o:Entity) CREATE (n)-[:{name} {{{copy}}}]->(o) DELETE r"
        yield f"{pairs} MATCH (s:Entity)-[r:{name}]->(old) CREATE (s)-[:{name} {{{copy}}}]->(n) DELETE r"
    yield "MATCH (old:Entity) WHERE old.merged_into IS NOT NULL AND NOT EXISTS { MATCH (old)--() } DELETE old"
    # The user may part the two again.
    yield "MATCH (old:Entity) WHERE old.merged_into IS NOT NULL SET old.merged_into = NULL"


def _gather(variable: str, field: str, item: str) -> str:
    """Appends the items of `old` that a list property lacks."""
    items = f"coalesce({variable}.{field}, [])"
    return (
        f"UNWIND old.{field} AS x WITH {variable}, {item} AS y WHERE NOT y IN {items} "
        f"WITH {variable}, collect(DISTINCT y) AS more SET {variable}.{field} = {items} + more"
    )


def _absorb(edge: Edge, match: str) -> Iterator[str]:
    """A relationship that was moved here has the id of its old ends. This one takes its evidence and its place."""
    turned = "x"
    for old, new in (("objectRole", "-Role"), ("subjectRole", "objectRole"), ("-Role", "subjectRole")):
        turned = f"""replace({turned}, '"{old}":', '"{new}":')"""
    for start, end, item in (("s", "o", "x"), ("o", "s", turned))[: 1 + edge.symmetric]:
        twin = (
            f"{match} MATCH ({start})-[old:{_name(edge.relation)}]->({end}) WHERE old.id <> r.id AND old.open = r.open"
        )
        yield from (f"{twin} {_gather('r', field, item)}" for field in ("qualifiers", "evidence"))
        yield f"{twin} SET r.score = CASE WHEN r.score < old.score THEN old.score ELSE r.score END DELETE old"


def _statements(graph: Graph) -> Iterator[str]:
    yield "CREATE CONSTRAINT entity_id IF NOT EXISTS FOR (n:Entity) REQUIRE n.id IS UNIQUE"
    for node in graph.nodes.values():
        merge = f"MERGE (n:Entity {{id: '{node.id}'}})"
        create = f"ON CREATE SET n.name = {_string(node.name)}, n.type = {_string(node.type)}"
        for name in node.names:
            yield f"{merge} {create} {_add('n', 'names', name)}"
        if values := ", ".join(f"n.{name} = {_literal(value)}" for name, value in _value(node).items()):
            yield f"MATCH (n:Entity {{id: '{node.id}'}}) SET {values}"
    yield from _take_over(graph)
    for edge in map(in_fixed_direction, graph.edges.values()):
        subject, obj = f"(s:Entity {{id: '{edge.subject.id}'}})", f"(o:Entity {{id: '{edge.object.id}'}})"
        link = f"-[r:{_name(edge.relation)} {{id: '{edge.id}'}}]->"
        score = f"{edge.score:.4f}"
        yield (
            f"MATCH {subject}, {obj} MERGE (s){link}(o) ON CREATE SET r.relation = {_string(edge.relation)}, "
            f"r.symmetric = {as_json(edge.symmetric)}, r.open = {as_json(edge.open)}, r.score = {score} "
            f"ON MATCH SET r.score = CASE WHEN r.score < {score} THEN {score} ELSE r.score END"
        )
        if edge.alias:
            yield f"MATCH {subject}{link}{obj} SET r.alias = {_string(edge.alias)}"
        elif edge.subject.other_ids or edge.object.other_ids:
            yield from _absorb(edge, f"MATCH {subject}{link}{obj}")
        for field, items in (("qualifiers", _qualifiers(edge)), ("evidence", _evidence(edge))):
            for item in _items(items):
                yield f"MATCH {subject}{link}{obj} {_add('r', field, item)}"
    for kind in dict.fromkeys(node.type for node in graph.nodes.values() if node.type):
        yield f"MATCH (n:Entity {{type: {_string(kind)}}}) SET n:{_name(kind)}"


def write_cypher(graph: Graph, out: BinaryIO) -> None:
    for statement in _statements(graph):
        out.write(f"{statement};\n".encode())
