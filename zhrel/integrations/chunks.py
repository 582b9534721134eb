"""One graph of a batch of texts, handed back text by text."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from zhrel.api import bundled_extractor
from zhrel.extraction.extractor import Extractor
from zhrel.graph.identity import Identity
from zhrel.graph.keys import name_key, stable_id
from zhrel.graph.merging import Graph, Node, merge
from zhrel.graph.rulings import Aliases
from zhrel.graph.views import edge_fields, node_fields
from zhrel.records import Document
from zhrel.writing.escaping import flattened


class Entity(NamedTuple):
    key: str
    """Both libraries take a node's name for its id, so a namesake's is made distinct."""
    type: str
    properties: dict[str, Any]


class Fact(NamedTuple):
    subject: Entity
    relation: str
    object: Entity
    properties: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class ChunkReader:
    extractor: Extractor | None = None
    threshold: float | None = None
    relations: Collection[str] | None = None
    aliases: Aliases | None = None
    per_document: Collection[str] = ()
    merge: str = "auto"

    def facts(self, chunks: Iterable[tuple[str, str]]) -> list[list[Fact]]:
        """For each text and its source. A fact that several state has all their evidence, as stores keep only one."""
        identity = Identity(self.aliases, self.per_document, self.merge)
        documents = [Document(text, source, Document(text).digest()) for text, source in chunks]
        extractor = self.extractor or bundled_extractor()
        graph = merge(extractor.stream(documents, threshold=self.threshold, relations=self.relations), identity)
        entities = _entities(graph)
        stated: dict[tuple[str, str], list[Fact]] = {(document.source, document.id): [] for document in documents}
        for edge in graph.edges.values():
            properties = _properties(edge.id, edge_fields(edge))
            for place in dict.fromkeys((said.source, said.doc) for said in edge.evidence):
                stated[place].append(
                    Fact(entities[edge.subject.id], edge.relation, entities[edge.object.id], properties)
                )
        return [stated[document.source, document.id] for document in documents]


def ends(facts: Iterable[Fact]) -> Iterable[Entity]:
    return {end.key: end for fact in facts for end in (fact.subject, fact.object)}.values()


def _entities(graph: Graph) -> dict[str, Entity]:
    plain = {node.id for node in graph.nodes.values() if node.id == stable_id(node.type, name_key(node.name))}
    bearers = Counter(graph.nodes[key].name for key in plain)

    def entity(node: Node) -> Entity:
        key = node.name if node.id in plain and bearers[node.name] == 1 else f"{node.name}#{node.id[:8]}"
        return Entity(key, node.type, _properties(node.id, node_fields(node)))

    return {node.id: entity(node) for node in graph.nodes.values()}


def _properties(id: str, fields: dict[str, Any]) -> dict[str, Any]:
    """Without the names that the libraries' stores keep for themselves."""
    flat = flattened(fields)
    return {"zhrel_id": id} | {name: flat[name] for name in fields if name not in ("name", "type", "relation")}
