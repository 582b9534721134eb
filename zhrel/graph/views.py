"""The graph as Python users want it."""

from typing import TYPE_CHECKING, Any

from zhrel.graph.merging import Edge, Graph

if TYPE_CHECKING:
    import networkx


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


def as_rows(graph: Graph) -> list[dict[str, Any]]:
    return [
        {
            "subject": edge.subject.name,
            "relation": edge.relation,
            "object": edge.object.name,
            "subject_type": edge.subject.type,
            "object_type": edge.object.type,
            "qualifiers": {name: [value] for name, value in qualifiers},
            **_details(edge),
            "id": edge.id,
            "subject_id": edge.subject.id,
            "object_id": edge.object.id,
        }
        for whole in graph.edges.values()
        for qualifiers, edge in whole.statements().items()
    ]


def as_networkx(graph: Graph) -> "networkx.MultiDiGraph":
    import networkx

    network = networkx.MultiDiGraph()
    for node in graph.nodes.values():
        network.add_node(node.id, name=node.name, type=node.type, names=list(node.names))
    for edge in graph.edges.values():
        sets = list(map(dict, edge.statements()))
        fields = {"relation": edge.relation, "qualifiers": sets if any(sets) else [], **_details(edge)}
        network.add_edge(edge.subject.id, edge.object.id, key=edge.id, **fields)
    return network
