"""The linker for fields, tables and lists."""

import re
from collections.abc import Iterator, Mapping, Sequence

from zhrel.extraction.linkers import BlockLink
from zhrel.extraction.linkers.layout.cells import Cell, CellReader
from zhrel.extraction.linkers.layout.labels import Labels
from zhrel.extraction.linkers.layout.loose import loose_rows
from zhrel.extraction.linkers.layout.rows import Row
from zhrel.extraction.names import names_the_subject
from zhrel.records import Block, Mention, Span
from zhrel.schema import Role, Schema, usual_role
from zhrel.text.lines import trimmed
from zhrel.text.marks import NUMBERED, bare_label, header_text
from zhrel.text.normalise import normalise

Scores = Mapping[str, Mapping[str, float]]

PRECISION: Scores = {
    "row": {"row": 0.9, "lead-in": 0.9, "section": 0.9, "issuer": 0.9},
    "field": {"row": 0.9, "lead-in": 0.9, "section": 0.9, "issuer": 0.9},
    "lines": {"row": 0.9, "lead-in": 0.9, "section": 0.9, "issuer": 0.9},
    "item": {"row": 0.9, "lead-in": 0.9, "section": 0.9, "issuer": 0.9},
}
"""By the kind of block, and by what supplies the other end. `python -m scripts.score_layout` measures them."""

_WIDEST = 200
_AFTER_NAME = re.compile(r"[\s,:;。(]|先生|女士|$")


class LayoutLinker:
    def __init__(self, schema: Schema, scores: Scores = PRECISION) -> None:
        self._schema, self._scores, self._labels = schema, scores, Labels(schema)

    def link(self, text: str, block: Block, mentions: Sequence[Mention]) -> list[BlockLink]:
        spans = [span for span in (block.lead_in, *block.headings[:-3:-1]) if span][:2]
        above = [text[slice(*span)] for span in spans]
        introducing = ((span, self._labels.introduced(words)) for span, words in zip(spans, above, strict=True))
        lead_in, introduced = next((found for found in introducing if found[1]), (None, ""))
        links = []
        for kind, cells, main in self._rows(text, block, mentions, lead_in):
            words = (*above, *(cell.label for cell in cells))
            uses = [use for word in words for use in self._labels.uses(word[-40:])]
            barred = {use.relation.name for use in uses if use.part == "unless"}
            reader = CellReader(self._schema, text, mentions, text[slice(*block.lead_in)] if block.lead_in else "")
            for pairing in Row(self._labels, reader, cells, main).pairings(introduced):
                if pairing.relation not in barred:
                    led = lead_in if pairing.labels[0] == introduced else None
                    links.append(BlockLink(*pairing, led, self._scores[kind]))
        return links

    def _rows(
        self, text: str, block: Block, mentions: Sequence[Mention], lead_in: Span | None
    ) -> Iterator[tuple[str, list[Cell], Cell | None]]:
        """Each with its kind, and the cell that says whom it is about, if any does."""
        if block.kind == "field" and len(block.cells) == 2:
            cell = Cell(block.cells[1], _label(text[slice(*block.cells[0])]))
            yield "field", [cell], cell if names_the_subject(cell.label) else None
        elif block.kind == "row" and 0 < len(block.columns) <= _WIDEST:
            cells = [Cell(span, _label(column)) for span, column in zip(block.cells, block.columns, strict=True)]
            yield "row", cells, self._main(cells, block.subject_span, bool(lead_in))
        else:
            names = [m for m in mentions if self._schema.role(m.type) in (Role.PERSON, Role.ORGANISATION)]
            loose = list(loose_rows(text, block, [name for name in names if not name.refers]))
            yield from (("lines", cells, main) for cells, main in loose)
            direct = lead_in and lead_in in (block.lead_in, *block.headings[-1:])
            if direct and not loose and (span := _listed_name(text, block, names)):
                cell = Cell(span, "")
                yield "item", [cell], cell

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


def _label(header: str) -> str:
    return normalise(header_text(header[:100]))
