"""What the template `drawing/findings.html` shows."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from zhrel.drawing.highlights import Piece, cut
from zhrel.drawing.wording import notes, relation_label
from zhrel.graph.identity import has_nameless_end
from zhrel.records import Document
from zhrel.triples import Argument, Triple

NodeOf = Callable[[Triple, Argument], tuple[str, str]]
"""Gives the id and the name of the graph's node for one end of a triple."""

_USUAL_TYPES = ("人物", "机构", "地点", "作品", "日期", "数量", "其他")
_SPARE_COLOURS = 3


class Annotated(NamedTuple):
    """A document with all that was found in it."""

    document: Document
    triples: Sequence[Triple]
    mentions: Sequence[Argument] = ()


@dataclass(frozen=True, slots=True)
class Passage:
    title: str
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Row:
    triple: Triple
    passage: int
    edge: str

    @property
    def notes(self) -> list[str]:
        return notes(self.triple)


@dataclass(frozen=True, slots=True)
class View:
    passages: list[Passage]
    rows: list[Row]
    colours: dict[str, int]
    """Each entity type that occurs, and its colour in `findings.css`."""
    relations: list[tuple[str, int]]
    """With their numbers of triples, the commonest first."""
    graph: dict[str, list[dict[str, Any]]]
    """Nodes and edges, as `graph.js` reads them."""

    @property
    def long(self) -> bool:
        """Whether a browser would be slow to lay out all of it."""
        return len(self.rows) + sum(len(passage.pieces) for passage in self.passages) > 3000


def build_view(documents: Iterable[Annotated], node_of: NodeOf) -> View:
    passages: list[Passage] = []
    rows: list[Row] = []
    nodes: dict[str, dict[str, Any]] = {}
    edges: dict[tuple[str, ...], dict[str, Any]] = {}

    def node(triple: Triple, end: Argument) -> str:
        key, name = node_of(triple, end)
        return str(nodes.setdefault(key, {"id": f"n{len(nodes)}", "name": name, "type": end.type})["id"])

    for document, triples, mentions in documents:
        for triple in triples:
            if has_nameless_end(triple):
                rows.append(Row(triple, len(passages), ""))
                continue
            source, target = node(triple, triple.subject), node(triple, triple.object)
            ends = sorted((source, target)) if triple.symmetric else (source, target)
            fields = {"source": source, "target": target, "relation": triple.relation, "symmetric": triple.symmetric}
            # A post that has ended is drawn apart from one that goes on.
            label = relation_label(triple)
            edge = edges.setdefault((label, *ends), {"id": f"e{len(edges)}", "wording": label, "titles": [], **fields})
            if (title := triple.qualifiers.get("title")) and title not in edge["titles"]:
                edge["titles"].append(title)
            rows.append(Row(triple, len(passages), edge["id"]))
        passages.append(Passage(_title(document), cut(document.text, triples, mentions)))

    types = [piece.type for passage in passages for piece in passage.pieces if piece.type is not None]
    colours = _colours([*types, *(node["type"] for node in nodes.values())])
    graph = {
        "nodes": [{**node, "colour": colours[node["type"]]} for node in nodes.values()],
        "edges": list(edges.values()),
    }
    return View(passages, rows, colours, Counter(row.triple.relation for row in rows).most_common(), graph)


def _title(document: Document) -> str:
    return " · ".join(dict.fromkeys(filter(None, (document.source, document.id))))


def _colours(types: Iterable[str]) -> dict[str, int]:
    """The default model's types always get the same colours; a dictionary's own types share the spare ones."""
    found = dict.fromkeys(types)
    usual = {name: index for index, name in enumerate(_USUAL_TYPES) if name in found}
    others = (name for name in found if name not in usual)
    return usual | {name: len(_USUAL_TYPES) + index % _SPARE_COLOURS for index, name in enumerate(others)}
