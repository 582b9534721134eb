"""Merges repeated facts, keeping all their evidence and qualifiers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse

from zhrel.graph.identity import Identity, has_nameless_end, name_key, stable_id
from zhrel.triples import Argument, Triple

_MIRRORED = {"objectRole": "subjectRole", "subjectRole": "objectRole"}


@dataclass(slots=True)
class Node:
    id: str
    name: str
    type: str
    names: dict[str, None] = field(default_factory=dict)
    """Every spelling met, in order."""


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

    @property
    def where(self) -> str:
        parts = (self.source, self.doc if self.doc != self.source else "", self.place)
        if self.place == f"row {self.doc}":
            parts = (self.source, "", self.place)
        return ", ".join(part for part in parts if part)

    def to_dict(self) -> dict[str, str | int]:
        """Without the score, so that the same place is the same item whichever model read it."""
        fields: dict[str, str | int] = {"text": self.text, "source": self.source, "doc": self.doc}
        return {**fields, "start": self.start, "end": self.end, **({"place": self.place} if self.place else {})}


@dataclass(slots=True)
class Edge:
    id: str
    subject: Node
    relation: str
    object: Node
    symmetric: bool
    open: bool
    qualifiers: dict[tuple[str, str], None] = field(default_factory=dict)
    """Each name and value met, in order."""
    evidence: dict[Support, None] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return max(support.score for support in self.evidence)

    def qualifier_values(self) -> dict[str, list[str]]:
        values: dict[str, list[str]] = {}
        for name, value in self.qualifiers:
            values.setdefault(name, []).append(value)
        return values


@dataclass(slots=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[str, Edge] = field(default_factory=dict)


def merge(triples: Iterable[Triple], identity: Identity | None = None) -> Graph:
    """Nodes and edges come in the order of their first mention."""
    graph, identity = Graph(), identity or Identity()

    def node(triple: Triple, argument: Argument) -> Node:
        key, name = identity.node(triple, argument)
        found = graph.nodes.setdefault(key, Node(key, name, argument.type, {name: None}))
        found.names[argument.name] = None
        return found

    for triple in filterfalse(has_nameless_end, triples):
        subject, obj = node(triple, triple.subject), node(triple, triple.object)
        ends = sorted((subject.id, obj.id)) if triple.symmetric else [subject.id, obj.id]
        key = stable_id(ends[0], name_key(triple.relation), ends[1], int(triple.open))
        edge = graph.edges.setdefault(key, Edge(key, subject, triple.relation, obj, triple.symmetric, triple.open))
        names: Mapping[str, str] = {} if edge.subject is subject else _MIRRORED
        edge.qualifiers.update({(names.get(name, name), value): None for name, value in triple.qualifiers.items()})
        said = triple.evidence
        support = Support(triple.source, triple.doc, said.place, said.start, said.end, said.text, triple.score)
        edge.evidence[support] = None
    return graph


def in_fixed_direction(edge: Edge) -> Edge:
    """A symmetric edge from its lower id, so that two exports agree whichever name each met first."""
    if not edge.symmetric or edge.subject.id <= edge.object.id:
        return edge
    qualifiers = {(_MIRRORED.get(name, name), value): None for name, value in edge.qualifiers}
    return Edge(edge.id, edge.object, edge.relation, edge.subject, True, edge.open, qualifiers, edge.evidence)
