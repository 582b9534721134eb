"""The graph as Python users want it."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from zhrel.folder import bundled_schema
from zhrel.graph.merging import Edge, Graph, Node, Qualifiers
from zhrel.graph.values import VALUED_QUALIFIERS, Date

if TYPE_CHECKING:
    import networkx

# fmt: off
FIRST_COLUMNS = (
    "subject", "relation", "object", "subject_type", "object_type", "qualifiers", "score", "count", "evidence",
    "sources", "id", "subject_id", "object_id",
)
# fmt: on


def _details(edge: Edge) -> dict[str, Any]:
    return {
        "score": edge.score,
        "count": len(edge.evidence),
        "evidence": [
            {**said.to_dict(), "qualifiers": dict(said.qualifiers), "score": said.score} for said in edge.evidence
        ],
        "symmetric": edge.symmetric,
        "open": edge.open,
    }


class Columns:
    """The columns that make rows filterable: one for each qualifier, and then the values."""

    def __init__(self, graph: Graph) -> None:
        usual = [name.partition("=")[0] for r in bundled_schema().relations for name in r.qualifiers]
        found = {name for edge in graph.edges.values() for said in edge.evidence for name, _ in said.qualifiers}
        self._qualifiers = sorted({*usual, "subjectRole"})
        self._qualifiers += sorted(found.difference(self._qualifiers))
        values = [*(f"{name}_value" for name in VALUED_QUALIFIERS), "object_value", "object_number", "object_unit"]
        taken = {*FIRST_COLUMNS, *values, "symmetric", "open", "corrected"}
        self._corrected = any(said.corrected for edge in graph.edges.values() for said in edge.evidence)
        self.names = [*(f"qualifier_{name}" if name in taken else name for name in self._qualifiers), *values]
        self.names += ["corrected"] * self._corrected

    def cells(self, edge: Edge, qualifiers: Qualifiers) -> list[str | float | None]:
        given, own = dict(qualifiers), edge.object.value.to_dict() if edge.object.value else {}
        values = (parse(given[name]) if name in given else None for name, parse in VALUED_QUALIFIERS.items())
        return [
            *map(given.get, self._qualifiers),
            *(str(value) if isinstance(value, Date) else float(value.number) if value else None for value in values),
            *map(own.get, ("value", "number", "unit")),
            *["true" if any(said.corrected for said in edge.evidence) else None] * self._corrected,
        ]


def as_rows(graph: Graph) -> list[dict[str, Any]]:
    columns = Columns(graph)
    return [
        {
            "subject": edge.subject.name,
            "relation": edge.relation,
            "object": edge.alias or edge.object.name,
            "subject_type": edge.subject.type,
            "object_type": edge.object.type,
            "qualifiers": {name: [value] for name, value in qualifiers},
            **_details(edge),
            "id": edge.id,
            "subject_id": edge.subject.id,
            "object_id": edge.object.id,
            **dict(zip(columns.names, columns.cells(edge, qualifiers), strict=True)),
        }
        for whole in graph.edges.values()
        for qualifiers, edge in whole.statements().items()
    ]


def node_fields(node: Node) -> dict[str, Any]:
    fields: dict[str, Any] = {"name": node.name, "type": node.type, "names": list(node.names)}
    if node.other_ids:
        fields["other_ids"] = list(node.other_ids)
    return fields | node.value.to_dict() if node.value else fields


def edge_fields(edge: Edge) -> dict[str, Any]:
    sets = [dict(qualifiers) for qualifiers in dict.fromkeys(said.qualifiers for said in edge.evidence)]
    fields = {"relation": edge.relation, "qualifiers": sets if any(sets) else [], **_details(edge)}
    return fields | {"alias": edge.alias} if edge.alias else fields


def as_networkx(graph: Graph, shape: Callable[[dict[str, Any]], dict[str, Any]]) -> "networkx.MultiDiGraph":
    import networkx

    network = networkx.MultiDiGraph()
    for node in graph.nodes.values():
        network.add_node(node.id, **shape(node_fields(node)))
    for edge in graph.edges.values():
        network.add_edge(edge.subject.id, edge.object.id, key=edge.id, **shape(edge_fields(edge)))
    return network
