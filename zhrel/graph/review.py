"""What `zhrel entities` lists, as rows that `--aliases` reads back."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from zhrel.graph.forms import stem
from zhrel.graph.namesakes import most_precise
from zhrel.graph.resolution import Resolution
from zhrel.graph.uses import Datum, Name, Use, shown
from zhrel.schema import Role

_MOST_SHOWN = 5


class Row(NamedTuple):
    """The columns of `reading.aliases.COLUMNS`."""

    decision: str
    name: str
    other: str
    type: str
    document: str
    reason: str


def review(resolution: Resolution) -> Iterator[Row]:
    for rows in (_merges, _splits, _likely, _conflicts):
        yield from sorted(set(rows(resolution)))


def _some(items: list[str], between: str = ", ") -> str:
    more = f" and {len(items) - _MOST_SHOWN} more" if len(items) > _MOST_SHOWN else ""
    return between.join(items[:_MOST_SHOWN]) + more


def _where(uses: list[Use]) -> str:
    return _some(list(dict.fromkeys(use.text.label for use in uses)))


def _by_head(name: Name) -> dict[Use, list[Use]]:
    uses = defaultdict(list)
    for use in name.uses:
        uses[use.head].append(use)
    return uses


def _merges(resolution: Resolution) -> Iterator[Row]:
    """A row holds everywhere only if both its names mean one entity. Else there is one for each document."""
    alone = {name for name in resolution.names.values() if resolution.sole_head(name)}
    for name in resolution.names.values():
        for head, uses in _by_head(name).items():
            if head.name is not name:
                reason = min(use.reason for use in uses if use.reason)
                if name in alone and head.name in alone:
                    yield Row("same", head.spelling, uses[0].spelling, name.type, "", f"{reason}, in {_where(uses)}")
                else:
                    yield from (Row("same", head.spelling, u.spelling, name.type, u.text.label, reason) for u in uses)


def _splits(resolution: Resolution) -> Iterator[Row]:
    for name in resolution.names.values():
        if len(entities := _by_head(name)) > 1:
            parts = []
            for head, uses in entities.items():
                marks = " ".join(resolution.marks.get(head, ())) or ("no value" if head in resolution.marks else "")
                parts.append(f"{head.spelling if head.name is not name else marks} in {_where(uses)}".strip())
            why = "it means something only in its document" if name.local else f"{len(entities)} entities bear it"
            spelling = name.uses[0].spelling
            yield Row("parted", spelling, spelling, name.type, "", f"{why}: {_some(parts, '; ')}")
    yield from _doubts(resolution, parted=True)


def _doubts(resolution: Resolution, parted: bool) -> Iterator[Row]:
    for doubt in resolution.doubts:
        upper, lower = doubt.upper.head, doubt.lower
        if doubt.parted == parted and upper is not lower.head:
            document = lower.text.label if resolution.is_kept(lower) else ""
            decision = "parted" if parted else "likely"
            yield Row(decision, upper.spelling, lower.spelling, lower.name.type, document, doubt.reason)


def _likely(resolution: Resolution) -> Iterator[Row]:
    yield from _doubts(resolution, parted=False)
    listed = {(doubt.upper.head, doubt.lower.head) for doubt in resolution.doubts}
    alike: dict[tuple[str, str, str], list[Use]] = defaultdict(list)
    for name in resolution.names.values():
        if (head := resolution.sole_head(name)) and head.name is name:
            if name.role is Role.ORGANISATION:
                alike[name.type, stem(name.key), "only the legal form differs"].append(head)
            elif name.role is Role.PERSON:
                alike[name.type, name.key.rpartition("·")[2], "one is the other's surname"].append(head)
    for (kind, core, reason), heads in alike.items():
        heads.sort(key=lambda head: (-len(head.name.key), head.name.key))
        by_surname = heads[0].name.role is Role.PERSON
        for upper, lower in ((head, heads[-1]) for head in heads[:-1]) if by_surname else combinations(heads, 2):
            if (lower.name.key == core or not by_surname) and (upper, lower) not in listed:
                yield Row("likely", upper.spelling, lower.spelling, kind, "", reason)


def _conflicts(resolution: Resolution) -> Iterator[Row]:
    stated: dict[tuple[Use, str], dict[Datum, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use, relation, value in resolution.values:
        stated[use.head, relation][value].append(use)
    for (head, relation), uses in stated.items():
        if len(rivals := most_precise(uses)) > 1:
            document = head.text.label if resolution.is_kept(head) else ""
            values = _some([f"{shown([value])} in {_where(uses[value])}" for value in rivals], "; ")
            yield Row("conflict", head.spelling, head.spelling, head.name.type, document, f"{relation} {values}")
