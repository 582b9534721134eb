"""What the template `drawing/findings.html` shows, and the data that its scripts read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from zhrel.drawing.highlights import Section, sections
from zhrel.drawing.wording import CONTEXTS, QUALIFIERS, notes, place_label
from zhrel.graph.identity import Identity, has_nameless_end
from zhrel.graph.keys import name_key
from zhrel.records import Document
from zhrel.triples import Argument, Triple

_USUAL_TYPES = ("人物", "机构", "地点", "作品", "日期", "数量", "其他")
_SPARE_COLOURS = 3


@dataclass(frozen=True)
class Annotated:
    """A document with all that was found in it."""

    document: Document
    triples: Sequence[Triple]
    mentions: Sequence[Argument] = ()

    @property
    def title(self) -> str:
        return " · ".join(dict.fromkeys(filter(None, (self.document.source, self.document.id))))

    @property
    def coloured(self) -> list[Argument]:
        return [*self.mentions, *(end for triple in self.triples for end in (triple.subject, triple.object))]


@dataclass(frozen=True, slots=True)
class Row:
    """A triple of the plain table, which shows where scripts are off."""

    triple: Triple
    notes: list[str]
    place: str


@dataclass(frozen=True, slots=True)
class View:
    passages: list[tuple[str, list[Section]]]
    """Each document's title and text."""
    rows: list[Row]
    colours: dict[str, int]
    """Each entity type that occurs, and its colour in `findings.css`."""
    long: bool
    """Whether a browser would be slow to lay out all the text."""
    data: dict[str, Any]


def build_view(documents: Sequence[Annotated], identity: Identity) -> View:
    triples = [triple for found in documents for triple in found.triples]
    colours = _colours(mention.type for found in documents for mention in found.coloured)
    places = {t.evidence.place for t in triples} | {name for found in documents for _, name in found.document.places}
    data = {
        "documents": [
            {
                "title": found.title,
                "triples": [triple.to_dict() for triple in found.triples],
                "mentions": [mention.to_dict() for mention in found.mentions],
            }
            for found in documents
        ],
        "entities": entity_table(documents, identity),
        "colours": {name: index for index, name in enumerate(_USUAL_TYPES)} | colours,
        "qualifiers": QUALIFIERS,
        "contexts": CONTEXTS,
        "places": {place: place_label(place) for place in sorted(places)},
    }
    return View(
        [(found.title, list(sections(found.document, found.coloured))) for found in documents],
        [Row(triple, notes(triple), place_label(triple.evidence.place)) for triple in triples],
        colours,
        sum(len(found.document.text) + 50 for found in documents) > 20_000,
        data,
    )


def entity_table(documents: Sequence[Annotated], identity: Identity) -> dict[str, Any]:
    """For `entities.js`. A use is a document's index, a type, a name, its completion, its node and its plain form."""
    entities = identity.among(triple for found in documents for triple in found.triples)
    nodes: dict[str, dict[str, str]] = {}
    ends: dict[tuple[int, str, str, str], str] = {}
    labels: dict[int, str] = {}
    nameless: dict[str, None] = {}
    for index, found in enumerate(documents):
        for triple in found.triples:
            if has_nameless_end(triple):
                nameless[str(triple)] = None
                continue
            for end in (triple.subject, triple.object):
                if (use := (index, end.type, end.name, end.full_name)) not in ends:
                    key, name = entities.node(triple, end)
                    nodes.setdefault(key, {"id": key, "name": name, "type": end.type, "plain": name_key(name)})
                    ends[use], labels[index] = key, entities.document_label(triple)
    uses = [[*use, key, name_key(use[2])] for use, key in ends.items()]
    return {"nodes": list(nodes.values()), "uses": uses, "labels": labels, "nameless": list(nameless)}


def _colours(types: Iterable[str]) -> dict[str, int]:
    """The default model's types always get the same colours; a dictionary's own types share the spare ones."""
    found = dict.fromkeys(types)
    usual = {name: index for index, name in enumerate(_USUAL_TYPES) if name in found}
    others = (name for name in found if name not in usual)
    return usual | {name: len(_USUAL_TYPES) + index % _SPARE_COLOURS for index, name in enumerate(others)}
