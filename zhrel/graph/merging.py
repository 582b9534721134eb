"""Merges repeated facts, keeping all their evidence and qualifiers."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from zhrel.graph.identity import Identity, has_nameless_end, name_key, stable_id
from zhrel.triples import Argument, Triple

_MIRRORED = {"objectRole": "subjectRole", "subjectRole": "objectRole"}

Qualifiers = tuple[tuple[str, str], ...]
"""Names and values, sorted."""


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
    qualifiers: Qualifiers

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
        return {**fields, "start": self.start, "end": self.end, **({"place": self.place} if self.place else {})}


@dataclass(slots=True)
class Edge:
    id: str
    subject: Node
    relation: str
    object: Node
    symmetric: bool
    open: bool
    evidence: dict[Support, None] = field(default_factory=dict)

    @property
    def score(self) -> float:
        return max(support.score for support in self.evidence)

    def statements(self) -> dict[Qualifiers, "Edge"]:
        """The edge once for each distinct set of qualifiers, with the evidence that gave that set."""
        parts: dict[Qualifiers, dict[Support, None]] = {}
        for support in self.evidence:
            parts.setdefault(support.qualifiers, {})[support] = None
        return {qualifiers: replace(self, evidence=evidence) for qualifiers, evidence in parts.items()}


@dataclass(slots=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[str, Edge] = field(default_factory=dict)


def merge(triples: Iterable[Triple], identity: Identity | None = None) -> Graph:
    """Nodes and edges come in the order of their first mention."""
    graph, identity = Graph(), identity or Identity()
    if identity.per_document:
        identity = identity.among(triples := list(triples))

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
        said, qualifiers = triple.evidence, tuple(sorted(triple.qualifiers.items()))
        support = Support(
            triple.source, triple.doc, said.place, said.start, said.end, said.text, triple.score, qualifiers
        )
        edge.evidence[support if edge.subject is subject else support.turned()] = None
    return graph


def in_fixed_direction(edge: Edge) -> Edge:
    """A symmetric edge from its lower id, so that two exports agree whichever name each met first."""
    if not edge.symmetric or edge.subject.id <= edge.object.id:
        return edge
    evidence = dict.fromkeys(support.turned() for support in edge.evidence)
    return replace(edge, subject=edge.object, object=edge.subject, evidence=evidence)
