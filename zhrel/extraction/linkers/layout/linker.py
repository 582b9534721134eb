"""The linker for fields, tables and lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from zhrel.extraction.linkers import BlockLink
from zhrel.extraction.linkers.layout.cells import Cell, CellReader
from zhrel.extraction.linkers.layout.loose import loose_rows
from zhrel.extraction.linkers.layout.rows import Row
from zhrel.extraction.names import names_the_subject
from zhrel.records import Block, Mention, Span
from zhrel.schema import Role, Schema, usual_role
from zhrel.text.labels import Labels
from zhrel.text.lines import trimmed
from zhrel.text.marks import NUMBERED, bare_label, header_text
from zhrel.text.normalise import normalise
from zhrel.text.sentences import MAX_SENTENCE
from zhrel.triples import ContextKind

Scores = Mapping[str, Mapping[str, float]]

PRECISION: Scores = {
    "row": {"row": 0.9, "lead-in": 0.98, "section": 0.98, "issuer": 0.99},
    "field": {"row": 0.96, "lead-in": 0.8, "section": 0.96, "issuer": 0.97},
    "lines": {"row": 0.96, "lead-in": 0.96, "section": 0.82, "issuer": 0.99},
    "item": {"row": 0.96, "lead-in": 0.91, "section": 0.96, "issuer": 0.94},
}
"""By the kind of block, and by what supplies the other end. `python -m scripts.score_layout` measures them."""

_AGENTS = (Role.PERSON, Role.ORGANISATION)
_AFTER_NAME = re.compile(r"[\s,:;。(]|先生|女士|$")


class _Found(NamedTuple):
    """Cells that belong together, and the one that says whom they are about."""

    kind: str
    cells: list[Cell]
    main: Cell | None
    span: Span
    context: dict[ContextKind, Span]


class LayoutLinker:
    def __init__(self, schema: Schema, scores: Scores = PRECISION) -> None:
        self._schema, self._scores, self._labels = schema, scores, Labels(schema)

    def link(self, text: str, block: Block, mentions: Sequence[Mention]) -> list[BlockLink]:
        spans = [span for span in (block.lead_in, *block.headings[:-3:-1]) if span][:2]
        above = [text[max(start, end - MAX_SENTENCE) : end] for start, end in spans]
        introducing = ((span, self._labels.introduced(words)) for span, words in zip(spans, above, strict=True))
        lead_in, introduced = next((found for found in introducing if found[1]), (None, ""))
        links = []
        for found in self._rows(text, block, mentions, lead_in):
            standings = (text[slice(*cell.span)][:40] for cell in found.cells if "关系" in cell.label)
            words = (*above, *standings, *(cell.label for cell in found.cells))
            uses = [use for word in words for use in self._labels.uses(word[-40:])]
            barred = {use.relation.name for use in uses if use.part == "unless"}
            reader = CellReader(self._schema, text, mentions, text[slice(*block.lead_in)] if block.lead_in else "")
            # In a table that has lost its grid, a cell such as 董事长 looks like a heading.
            label = "" if found.kind == "lines" else introduced
            for pairing in Row(self._labels, reader, found.cells, found.main).pairings(label):
                if pairing.relation not in barred:
                    led: dict[ContextKind, Span] = (
                        {"lead_in": lead_in} if lead_in and pairing.labels[0] == label else {}
                    )
                    links.append(BlockLink(*pairing, found.span, found.context | led, self._scores[found.kind]))
        return links

    def _rows(self, text: str, block: Block, mentions: Sequence[Mention], lead_in: Span | None) -> Iterator[_Found]:
        whole = block.start, block.end
        context: dict[ContextKind, Span] = {"heading": block.headings[-1]} if block.headings else {}
        context |= {"lead_in": block.lead_in} if block.lead_in else {}
        if block.kind == "field" and len(block.cells) == 2:
            cell = Cell(block.cells[1], _label(text[slice(*block.cells[0])]))
            main = cell if names_the_subject(cell.label) else None
            yield _Found("field", [cell], main, whole, context | {"field": block.cells[0]})
        elif block.header and block.columns:
            cells = [Cell(span, _label(column)) for span, column in zip(block.cells, block.columns, strict=True)]
            main = self._main(cells, block.subject_span, bool(lead_in))
            yield _Found("row", cells, main, whole, context | {"header": block.header})
        else:
            names = [m for m in mentions if self._schema.role(m.type) in _AGENTS and not m.refers]
            loose = list(loose_rows(text, block, names))
            for row in loose:
                span = row.cells[0].span[0], max(block.end if len(loose) == 1 else 0, row.cells[-1].span[1])
                yield _Found("lines", row.cells, row.cells[0], span, {"header": row.header})
            direct = lead_in and lead_in in (block.lead_in, *block.headings[-1:])
            if direct and not loose and (name := _listed_name(text, block, names)):
                cell = Cell(name, "")
                yield _Found("item", [cell], cell, (block.start, min(block.end, _sentence_end(text, name))), context)

    def _main(self, cells: Sequence[Cell], span: Span | None, introduced: bool) -> Cell | None:
        """The name column, or else one named after a type or a relation's subject, or 项目 under a lead-in."""

        def names(cell: Cell) -> bool:
            subject = any(use.part == "subject" and not use.gives for use in self._labels.uses(cell.label))
            bare = bare_label(cell.label)
            typed = bare in self._schema.types or (usual_role(bare) not in (Role.OTHER, Role.VALUE) and len(bare) < 3)
            return subject or typed or (bare == "项目" and introduced)

        return next((cell for cell in cells if cell.span == span), None) or next(filter(names, cells), None)


def _listed_name(text: str, block: Block, names: Sequence[Mention]) -> Span | None:
    """The name that an item or a heading consists of, or that a person's entry opens with."""
    number = NUMBERED.match(text, block.start, block.end)
    start = trimmed(text, number.end(), min(block.end, number.end() + 9))[0] if number else block.start
    if not names or names[0].start != start or names[0].refers:
        return None
    after = normalise(text[names[0].end : min(block.end, names[0].end + 5)])
    entry = (
        _AFTER_NAME.match(after) if number or block.kind == "item" else re.match("(?:先生|女士)[,:]|,[男女],", after)
    )
    return names[0].span if entry else None


def _sentence_end(text: str, name: Span) -> int:
    stop = text.find("。", name[1], name[1] + MAX_SENTENCE)
    return stop + 1 if stop > 0 else name[1] + MAX_SENTENCE


def _label(header: str) -> str:
    return normalise(header_text(header[:100]))
