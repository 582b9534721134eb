"""GraphML, for Gephi, Cytoscape and NetworkX."""

from typing import BinaryIO

from networkx.readwrite.graphml import GraphMLWriter

from zhrel.graph.merging import Graph
from zhrel.graph.views import as_networkx
from zhrel.writing.escaping import as_json, printable


def write_graphml(graph: Graph, out: BinaryIO) -> None:
    network = as_networkx(graph)
    # GraphML has no lists, so those become JSON. Gephi shows `label`.
    for *_, fields in (*network.nodes(data=True), *network.edges(data=True)):
        fields["label"] = fields.get("name") or fields.get("relation", "")
        for name, value in fields.items():
            if isinstance(value, str | list | dict):
                fields[name] = printable(value) if isinstance(value, str) else as_json(value)
    writer = GraphMLWriter(network, named_key_ids=True)
    # Gephi takes an edge's kind from this attribute alone, and merges parallel edges of one kind.
    for element in writer.xml.iter("edge"):
        element.set("label", printable(graph.edges[element.get("id")].relation))
    writer.dump(out)
