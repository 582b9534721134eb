"""GraphML, for Gephi, Cytoscape and NetworkX. It is written as it goes: a tree of it would outgrow the graph."""

from collections.abc import Iterator
from typing import Any, BinaryIO
from xml.sax.saxutils import escape, quoteattr

from zhrel.graph.merging import Graph
from zhrel.graph.views import edge_fields, node_fields
from zhrel.writing.escaping import flattened

_KEYS = {
    "node": {**dict.fromkeys(("names", "name", "type", "other_ids", "value", "unit"), "string"), "number": "double"},
    "edge": {
        **dict.fromkeys(("relation", "qualifiers", "evidence", "alias"), "string"),
        **{"score": "double", "count": "long", "symmetric": "boolean", "open": "boolean"},
    },
    "all": {"label": "string"},
}


def _data(fields: dict[str, Any]) -> str:
    # A parser would turn a bare carriage return into a line feed.
    texts = [escape(v).replace("\r", "&#13;") if type(v) is str else str(v).lower() for v in fields.values()]
    return "".join([f'<data key="{key}">{text}</data>' for key, text in zip(fields, texts, strict=True)])


def _lines(graph: Graph) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="utf-8"?>'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    for owner, keys in _KEYS.items():
        yield from (
            f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{kind}"/>' for key, kind in keys.items()
        )
    yield '<graph edgedefault="directed">'
    for node in graph.nodes.values():
        yield f'<node id="{node.id}">{_data(flattened(node_fields(node)))}</node>'
    for edge in graph.edges.values():
        fields = flattened(edge_fields(edge))
        # Gephi takes an edge's kind from its `label` attribute alone, and merges parallel edges of one kind.
        ends = f'source="{edge.subject.id}" target="{edge.object.id}"'
        yield f'<edge {ends} id="{edge.id}" label={quoteattr(fields["label"])}>{_data(fields)}</edge>'
    yield "</graph></graphml>"


def write_graphml(graph: Graph, out: BinaryIO) -> None:
    for line in _lines(graph):
        out.write(f"{line}\n".encode())
