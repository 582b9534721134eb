"""Merges repeated facts, keeping all their evidence and qualifiers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from zhrel.graph.identity import Identity
from zhrel.graph.keys import name_key, stable_id
from zhrel.graph.resolution import declares_alias
from zhrel.graph.uses import Use
from zhrel.graph.values import Value, value_of
from zhrel.schema import Role
from zhrel.triples import Argument, Evidence, Triple

_MIRRORED = {"objectRole": "subjectRole", "subjectRole": "objectRole"}

Qualifiers = tuple[tuple[str, str], ...]
"""Names and values, sorted."""


@dataclass(slots=True)
class Node:
    id: str
    name: str
    type: str
    names: list[str]
    """Its name, and then every other one met."""
    other_ids: Sequence[str] = ()
    """Those that its other names have where they are not merged."""
    value: Value | None = None


@dataclass(frozen=True, slots=True)
class Support:
    """One place that states a fact."""

    source: str
    doc: str
    place: str
    start: int
    end: int
    text: str
    score: float
    qualifiers: Qualifiers
    corrected: bool = False

    def turned(self) -> "Support":
        """As said of the two ends in the other order."""
        return replace(self, qualifiers=tuple(sorted((_MIRRORED.get(k, k), value) for k, value in self.qualifiers)))

    @property
    def where(self) -> str:
        parts = (self.source, self.doc if self.doc != self.source else "", self.place)
        if self.place == f"row {self.doc}":
            parts = (self.source, "", self.place)
        return ", ".join(part for part in parts if part)

    def to_dict(self) -> dict[str, str | int]:
        """The place alone, so that the same place is the same item whichever model read it."""
        fields: dict[str, str | int] = {"text": self.text, "source": self.source, "doc": self.doc}
        optional: dict[str, str | int] = {"place": self.place, "corrected": self.corrected}
        return {**fields, "start": self.start, "end": self.end} | {k: v for k, v in optional.items() if v}


@dataclass(slots=True)
class Edge:
    id: str
    subject: Node
    relation: str
    object: Node
    symmetric: bool
    open: bool
    alias: str = ""
    """Where the edge declares another name, and so leads back to its own node: that name."""
    evidence: list[Support] = field(default_factory=list)

    @property
    def score(self) -> float:
        return max(support.score for support in self.evidence)

    def statements(self) -> dict[Qualifiers, "Edge"]:
        """The edge once for each distinct set of qualifiers, with the evidence that gave that set."""
        parts: dict[Qualifiers, list[Support]] = {}
        for support in self.evidence:
            parts.setdefault(support.qualifiers, []).append(support)
        return {qualifiers: replace(self, evidence=evidence) for qualifiers, evidence in parts.items()}


@dataclass(slots=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[str, Edge] = field(default_factory=dict)


def merge(triples: Iterable[Triple], identity: Identity | None = None) -> Graph:
    """Nodes and edges come in the order of their first mention, with the documents sorted by source and id."""
    graph, entities = Graph(), (identity or Identity()).among(triples)
    resolution, nodes, relation_key = entities.resolution, dict[Use, Node](), cache(name_key)

    pairs: dict[tuple[str, str], tuple[str, str]] = {}  # One of each, however often it is said.

    def node(use: Use, end: Argument, evidence: Evidence) -> Node:
        if (found := nodes.get(head := use.head)) is None:
            key, others = resolution.id_of(head), entities.other_ids.get(head, ())
            found = nodes[head] = graph.nodes[key] = Node(key, head.spelling, head.name.type, [head.spelling], others)
        if end.name not in found.names:
            found.names.append(end.name)
        if found.value is None and head.name.role is Role.VALUE:
            found.value = value_of(end, evidence)
        return found

    for text in resolution.texts.values():
        # Each triple goes as its edge comes, so that a large graph is never in memory twice.
        text.triples.reverse()
        while text.triples:
            triple = text.triples.pop()
            said, first, second = triple.evidence, *(resolution.use(text, e) for e in (triple.subject, triple.object))
            subject, obj = node(first, triple.subject, said), node(second, triple.object, said)
            alias = triple.object.name if subject is obj and declares_alias(triple) else ""
            ends = [subject.id, stable_id(second.name.type, second.name.key) if alias else obj.id]
            ends = sorted(ends) if triple.symmetric else ends
            key = stable_id(ends[0], relation_key(triple.relation), ends[1], int(triple.open))
            if (edge := graph.edges.get(key)) is None:
                edge = graph.edges[key] = Edge(key, subject, triple.relation, obj, triple.symmetric, triple.open, alias)
            qualifiers = tuple(sorted(map(pairs.setdefault, given := triple.qualifiers.items(), given)))
            support = Support(
                triple.source,
                triple.doc,
                said.place,
                said.start,
                said.end,
                said.text,
                triple.score,
                qualifiers,
                triple.corrected,
            )
            edge.evidence.append(support if edge.subject is subject else support.turned())
    for edge in graph.edges.values():
        if len(edge.evidence) > 1:
            edge.evidence = list(dict.fromkeys(edge.evidence))
    return graph


def in_fixed_direction(edge: Edge) -> Edge:
    """A symmetric edge from its lower id, so that two exports agree whichever name each met first."""
    if not edge.symmetric or edge.subject.id <= edge.object.id:
        return edge
    evidence = [support.turned() for support in edge.evidence]
    return replace(edge, subject=edge.object, object=edge.subject, evidence=evidence)
