"""GraphML, for Gephi, Cytoscape and NetworkX. It is written as it goes: a tree of it would outgrow the graph."""

from typing import Any, BinaryIO

from lxml import etree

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


def write_graphml(graph: Graph, out: BinaryIO) -> None:
    with etree.xmlfile(out, encoding="utf-8") as xml:
        xml.write_declaration()

        def write(tag: str, attributes: dict[str, str], fields: dict[str, Any]) -> None:
            element = etree.Element(tag, attributes)
            for key, value in fields.items():
                text = value if type(value) is str else str(value).lower()
                etree.SubElement(element, "data", key=key).text = text
            xml.write("\n", element)

        with xml.element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns"):
            for owner, keys in _KEYS.items():
                for name, kind in keys.items():
                    write("key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind}, {})
            xml.write("\n")
            with xml.element("graph", edgedefault="directed"):
                for node in graph.nodes.values():
                    write("node", {"id": node.id}, flattened(node_fields(node)))
                for edge in graph.edges.values():
                    fields = flattened(edge_fields(edge))
                    # Gephi takes an edge's kind from this attribute alone, and merges parallel edges of one kind.
                    ends = {"source": edge.subject.id, "target": edge.object.id}
                    write("edge", {**ends, "id": edge.id, "label": fields["label"]}, fields)
    out.write(b"\n")
