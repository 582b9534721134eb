"""Neo4j: the two files of a bulk import, and Cypher that can be run any number of times."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from zhrel.graph.merging import Edge, Graph, in_fixed_direction
from zhrel.writing.escaping import as_json, printable
from zhrel.writing.lines import one_line

BULK_FILES = ("nodes.csv", "relationships.csv")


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


def _items(items: list[str]) -> list[str]:
    """JSON with no `;`, which separates an array's items in a bulk import."""
    return [item.replace(";", "\\u003b") for item in items]


def _csv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def bulk_files(graph: Graph) -> dict[str, bytes]:
    nodes: list[list[Any]] = [["id:ID", "name", "type", "names:string[]", ":LABEL"]]
    for node in graph.nodes.values():
        names = ";".join(one_line(name).replace(";", "；") for name in node.names)
        labels = f"Entity;{_label(node.type)}" if node.type else "Entity"
        nodes.append([node.id, one_line(node.name), one_line(node.type), names, labels])
    header = ":START_ID :END_ID :TYPE id relation score:double symmetric:boolean open:boolean"
    edges: list[list[Any]] = [[*header.split(), "qualifiers:string[]", "evidence:string[]"]]
    for edge in map(in_fixed_direction, graph.edges.values()):
        ends = [edge.subject.id, edge.object.id, _label(edge.relation), edge.id, one_line(edge.relation)]
        lists = [";".join(_items(_qualifiers(edge))), ";".join(_items(_evidence(edge)))]
        edges.append([*ends, edge.score, as_json(edge.symmetric), as_json(edge.open), *lists])
    return {name: _csv(rows).encode() for name, rows in zip(BULK_FILES, (nodes, edges), strict=True)}


def write_bulk_archive(graph: Graph, out: BinaryIO) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in bulk_files(graph).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _string(text: str) -> str:
    return "'" + re.sub(r"(['\\])", r"\\\1", printable(one_line(text))) + "'"


def _name(text: str) -> str:
    return "`" + _label(text).replace("`", "``") + "`"


def _add(variable: str, field: str, item: str) -> str:
    """Appends to a list property, unless the item is there."""
    items = f"coalesce({variable}.{field}, [])"
    return f"WITH {variable}, {_string(item)} AS x WHERE NOT x IN {items} SET {variable}.{field} = {items} + [x]"


def _statements(graph: Graph) -> Iterator[str]:
    yield "CREATE CONSTRAINT entity_id IF NOT EXISTS FOR (n:Entity) REQUIRE n.id IS UNIQUE"
    for node in graph.nodes.values():
        merge = f"MERGE (n:Entity {{id: '{node.id}'}})"
        create = f"ON CREATE SET n.name = {_string(node.name)}, n.type = {_string(node.type)}"
        for name in node.names:
            yield f"{merge} {create} {_add('n', 'names', name)}"
    for edge in map(in_fixed_direction, graph.edges.values()):
        subject, obj = f"(s:Entity {{id: '{edge.subject.id}'}})", f"(o:Entity {{id: '{edge.object.id}'}})"
        link = f"-[r:{_name(edge.relation)} {{id: '{edge.id}'}}]->"
        score = f"{edge.score:.4f}"
        yield (
            f"MATCH {subject}, {obj} MERGE (s){link}(o) ON CREATE SET r.relation = {_string(edge.relation)}, "
            f"r.symmetric = {as_json(edge.symmetric)}, r.open = {as_json(edge.open)}, r.score = {score} "
            f"ON MATCH SET r.score = CASE WHEN r.score < {score} THEN {score} ELSE r.score END"
        )
        for field, items in (("qualifiers", _qualifiers(edge)), ("evidence", _evidence(edge))):
            for item in _items(items):
                yield f"MATCH {subject}{link}{obj} {_add('r', field, item)}"
    for kind in dict.fromkeys(node.type for node in graph.nodes.values() if node.type):
        yield f"MATCH (n:Entity {{type: {_string(kind)}}}) SET n:{_name(kind)}"


def write_cypher(graph: Graph, out: BinaryIO) -> None:
    for statement in _statements(graph):
        out.write(f"{statement};\n".encode())
