"""Pairs the cells of one row. A field and a list's item are rows of one cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from zhrel.extraction.linkers import Name
from zhrel.extraction.linkers.layout.cells import Cell, CellReader
from zhrel.extraction.names import OWN_HEADER
from zhrel.schema import Relation
from zhrel.text.labels import ENDS, OWN_COMPANY, Labels, Use
from zhrel.text.marks import bare_label, name_column

_STANDING = re.compile("职[务位]|任职|关系|称谓|身份|类型|性质")
"""Columns whose cells say what the row's name is: 董事长, 全资子公司, 父亲."""
_ANOTHERS = re.compile("(?:股东|控制人|董事长?)(?:之一)?(?!之一|[、兼/及和长]).")
"""控股股东、实际控制人之妻 says nothing of what the name itself is."""
_PLAIN_BODY = re.compile("(?:单位|企业|子?公司|机构)?(?:名称|全称)|公司|企业")
_BODY = re.compile("(?:单位|企业|公司|机构|股东)(?:名称)?$")


class Pairing(NamedTuple):
    subject: Name | None
    relation: str
    object: Name | None
    qualifiers: dict[str, str]
    labels: tuple[str, ...]


def _types(relation: Relation, end: str) -> tuple[str, ...]:
    return relation.subjects if end == "subject" else relation.objects


class Row:
    def __init__(self, labels: Labels, reader: CellReader, cells: Sequence[Cell], main: Cell | None) -> None:
        """`main` is the cell that says whom the row is about."""
        self._labels, self._reader, self._cells, self._main = labels, reader, cells, main
        named = [c for c in cells if name_column([c.label]) is not None or _BODY.search(bare_label(c.label))]
        self._serving: dict[tuple[str, str], list[Cell]] = {}
        for cell in cells:
            for served in {(use.relation.name, use.part) for use in labels.uses(cell.label)}:
                self._serving.setdefault(served, []).append(cell)
        self._named = list(dict.fromkeys([main, *named] if main else named))

    def pairings(self, introduced: str) -> Iterator[Pairing]:
        """`introduced` is what the lead-in calls the rows' names."""
        for cell in self._cells:
            for use in self._labels.uses(cell.label):
                if use.part in ENDS:
                    yield from self._by_header(cell, use, cell.label)
            if self._named and _STANDING.search(cell.label):
                yield from self._by_standing(cell)
        if self._main and not any(use.part in ENDS and not use.needs for use in self._labels.uses(self._main.label)):
            for use in self._labels.uses(introduced):
                if use.part in ENDS and not (use.gives and self._columns(use.relation, use.gives)):
                    yield from self._by_header(self._main, use, introduced)

    def _columns(self, relation: Relation, part: str) -> list[Cell]:
        return self._serving.get((relation.name, part), [])

    def _owner(self, detail: Cell, alike: Sequence[Cell], owners: Sequence[Cell]) -> Cell | None:
        """Which of the `owners` a post or a share belongs to, among the columns `alike`."""
        at = self._cells.index
        if OWN_HEADER.search(detail.label) and "比" not in detail.label:
            return None
        before = [cell for cell in owners if at(cell) < at(detail)]
        return before[-1] if before else owners[0] if owners and detail is alike[-1] else None

    def _qualifiers(self, relation: Relation, obj: Cell | None) -> tuple[dict[str, str], list[str]]:
        """Those of the pair whose object is in this cell, or in no cell; and the headers that gave them."""
        found: dict[str, str] = {}
        labels, objects = [], self._columns(relation, "object")
        columns = {name: self._columns(relation, name) for name in relation.qualifiers if "=" not in name}
        for name, alike in columns.items():
            for cell in alike:
                if name in found or self._owner(cell, alike, objects) is not (obj if obj in objects else None):
                    continue
                # A column that serves two qualifiers holds a range, as 任期 does.
                sharing = [other for other in columns if cell in columns[other]]
                dates = self._reader.dates(cell)
                if len(sharing) > 1 or re.search("日期|时间", cell.label):
                    value = "".join(dates[sharing.index(name) :][:1])
                else:
                    value = self._reader.qualifier(cell)
                if value:
                    found[name] = value
                    labels.append(cell.label)
        return found | self._flags(relation), labels

    def _flags(self, relation: Relation) -> dict[str, str]:
        if not any("=" in name for name in relation.qualifiers):
            return {}
        filled = [(cell.label, text) for cell in self._cells if (text := self._reader.written(cell))]
        if any(re.search("至今|^现任", text) for _, text in filled):
            return {}
        words = (word for pair in filled for word in pair if len(word) < 20 and not word[0:1].isdigit())
        raised = (use.part for word in words for use in self._labels.uses(word) if use.relation is relation)
        return dict(flag.split("=", 1) for flag in raised if "=" in flag)

    def _by_header(self, cell: Cell, use: Use, label: str) -> Iterator[Pairing]:
        relation, is_subject = use.relation, use.part == "subject"
        qualifiers, labels = self._qualifiers(relation, None if is_subject else cell)
        if use.needs and use.needs not in qualifiers:
            return
        others = [other for other in self._named if other is not cell]
        if is_subject:
            if not labels and self._columns(relation, "object"):
                return  # The post or the share is that column's.
            ours = any(OWN_HEADER.search(label) for label in labels)
            others = [] if ours else [other for other in others if _PLAIN_BODY.fullmatch(bare_label(other.label))]
        if OWN_COMPANY.search(label):
            others = []
        types = _types(relation, "object" if is_subject else "subject")
        others = [other for other in others if self._reader.may_hold(other, types)]
        partners: Sequence[Name | None] = next(filter(None, (self._reader.names(c, types) for c in others)), [])
        # A column of dates or amounts is about each row's own name, even where that cannot be read.
        leads = len(self._cells) == 1 or cell in (self._main, *self._named[:1]) or (is_subject and not others)
        if not partners and (leads or OWN_COMPANY.search(label)):
            partners = [None]
        if use.gives:
            qualifiers = {use.gives: re.sub("姓名$", "", label)} | qualifiers
        yield from self._paired(cell, use, partners, qualifiers, (label, *labels))

    def _by_standing(self, standing: Cell) -> Iterator[Pairing]:
        """Each word of the cell serves as the header of a name beside it."""
        text = self._reader.written(standing) if "关系" in standing.label else self._reader.qualifier(standing)
        clauses = (clause for clause in re.split("[，,；;]", text) if not _ANOTHERS.search(clause))
        for word in (word for clause in clauses for word in re.split("[、/兼]", clause)):
            for use in self._labels.uses(word):
                if use.part not in ENDS or use.gives or use.needs:
                    continue
                qualifiers, labels = self._qualifiers(use.relation, None)[0], (standing.label, word)
                if cell := self._standing_of(standing, use):
                    yield from self._paired(cell, use, self._towards(standing, cell, use), qualifiers, labels)
                elif self._named[0] is not self._main and self._is_object(self._named[0], standing):
                    # A table of one person's career names only the companies.
                    turned = replace(use, part=ENDS[use.part == "subject"])
                    yield from self._paired(self._named[0], turned, [None], qualifiers, labels)

    def _standing_of(self, standing: Cell, use: Use) -> Cell | None:
        """A post is that of the row's person, and a relationship that of the nearest name before it."""
        at = self._cells.index
        nearest = sorted(self._named, key=lambda cell: (at(cell) > at(standing), abs(at(cell) - at(standing))))
        cells = [self._main] if self._main and "职" in standing.label else nearest
        return next((cell for cell in cells if self._reader.names(cell, _types(use.relation, use.part))), None)

    def _towards(self, standing: Cell, cell: Cell, use: Use) -> Sequence[Name | None]:
        """Whom the name in `cell` has that standing towards."""
        types = _types(use.relation, "object" if use.part == "subject" else "subject")
        others = [other for other in self._named if other is not cell]
        if "关系" in standing.label and not OWN_HEADER.search(standing.label):
            return [] if any(self._reader.names(other, types) for other in others) else [None]
        bodies = [c for c in others if _PLAIN_BODY.fullmatch(bare_label(c.label)) or self._is_object(c, standing)]
        alike = [c for c in self._cells if c is standing or ("职" in c.label and c not in self._named)]
        body = self._owner(standing, alike, bodies)
        return self._reader.names(body, types) if body else [None]

    def _is_object(self, cell: Cell, detail: Cell) -> bool:
        """Whether a column is the object of a relation that the other qualifies, as 兼职单位 is for 职务."""
        qualified = (use.relation for use in self._labels.uses(detail.label))
        return any(cell in self._columns(relation, "object") for relation in qualified)

    def _paired(
        self, cell: Cell, use: Use, partners: Sequence[Name | None], qualifiers: dict[str, str], labels: tuple[str, ...]
    ) -> Iterator[Pairing]:
        names = self._reader.names(cell, _types(use.relation, use.part))
        if len(names) > 1:
            # One share or post beside several names is not each one's.
            qualifiers = {name: value for name, value in qualifiers.items() if value == labels[0] or value == "true"}
        for name, partner in product(names, partners):
            subject, obj = (name, partner) if use.part == "subject" else (partner, name)
            beside = dict.fromkeys(use.relation.qualifiers[:1] if name.percentage else (), name.percentage)
            yield Pairing(subject, use.relation.name, obj, qualifiers | beside, labels)
