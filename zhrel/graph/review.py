"""What `zhrel entities` lists, as rows that `--aliases` reads back."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from zhrel.graph.forms import stem
from zhrel.graph.namesakes import most_precise
from zhrel.graph.resolution import Resolution
from zhrel.graph.trust import is_parent
from zhrel.graph.uses import Datum, Name, Use, shown
from zhrel.schema import Role

_MOST_SHOWN = 5
_SHORTEST_START = 4


class Decision(NamedTuple):
    """What holds between two uses of names, or of one."""

    kind: str
    upper: Use
    lower: Use
    reason: str
    everywhere: bool = True
    """Or only in the document of `lower`."""

    def cells(self) -> tuple[str, ...]:
        """Under `reading.aliases.COLUMNS`."""
        upper, lower = self.upper, self.lower
        types = upper.name.type, lower.name.type if lower.name.type != upper.name.type else ""
        return (
            self.kind,
            upper.spelling,
            lower.spelling,
            *types,
            "" if self.everywhere else lower.text.label,
            self.reason,
        )


def review(resolution: Resolution) -> Iterator[tuple[str, ...]]:
    for decisions in (merges, completions, _splits, _likely, _conflicts):
        yield from sorted(set(map(Decision.cells, decisions(resolution))))


def _some(items: list[str], between: str = ", ") -> str:
    more = f" and {len(items) - _MOST_SHOWN} more" if len(items) > _MOST_SHOWN else ""
    return between.join(items[:_MOST_SHOWN]) + more


def _where(uses: list[Use]) -> str:
    return _some(list(dict.fromkeys(use.text.label for use in uses)))


def by_head(name: Name) -> dict[Use, list[Use]]:
    uses = defaultdict(list)
    for use in name.uses:
        uses[use.head].append(use)
    return uses


def merges(resolution: Resolution) -> Iterator[Decision]:
    """One holds everywhere only if both its names mean one entity. Else there is one for each document."""
    alone = {name for name in resolution.names.values() if resolution.sole_head(name)}
    for name in resolution.names.values():
        for head, uses in by_head(name).items():
            if head.name is not name and (uses := [use for use in uses if use not in resolution.completions]):
                reason = min((use.reason for use in uses if use.reason), default="")
                if name in alone and head.name in alone:
                    yield Decision("same", head, uses[0], f"{reason}, in {_where(uses)}")
                else:
                    yield from (Decision("same", head, use, reason, everywhere=False) for use in uses)


def completions(resolution: Resolution) -> Iterator[Decision]:
    """Not `same`, which would hold for a whole document: there, one name may be completed in two ways."""
    for use, full in resolution.completions.items():
        yield Decision("completed", full, use, use.reason, everywhere=False)


def _splits(resolution: Resolution) -> Iterator[Decision]:
    for name in resolution.names.values():
        if len(entities := by_head(name)) > 1:
            parts = []
            for head, uses in entities.items():
                marks = " ".join(resolution.marks.get(head, ())) or ("no value" if head in resolution.marks else "")
                parts.append(f"{head.spelling if head.name is not name else marks} in {_where(uses)}".strip())
            why = "it means something only in its document" if name.local else f"{len(entities)} entities bear it"
            yield Decision("parted", name.uses[0], name.uses[0], f"{why}: {_some(parts, '; ')}")
    yield from _doubts(resolution, "parted")


def _doubts(resolution: Resolution, kind: str) -> Iterator[Decision]:
    for upper, lower, reason, parted in resolution.doubts:
        if parted == (kind == "parted") and upper.head is not lower.head:
            yield Decision(kind, upper.head, lower, reason, everywhere=not resolution.is_kept(lower))


def _likely(resolution: Resolution) -> Iterator[Decision]:
    """Besides those that a rule weighed and refused, the kinds that are too often wrong for any rule."""
    yield from _doubts(resolution, "likely")
    listed = {(doubt.upper.head, doubt.lower.head) for doubt in resolution.doubts}
    heads = {
        key: head
        for key, name in resolution.names.items()
        if (head := resolution.sole_head(name)) and head.name is name
    }
    stems: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for (kind, key), head in sorted(heads.items(), key=lambda item: item[1].name.rank):
        pairs: list[tuple[Use, Use | None, str]] = []
        if head.name.role is Role.PERSON:
            pairs = [(head, heads.get((kind, key.rpartition("·")[2])), "one is the other's surname")]
        elif head.name.role is Role.ORGANISATION:
            fuller = stems[kind, core := stem(key)]
            pairs = [(other, head, "only the legal form differs") for other in fuller]
            starts = (heads.get((kind, core[:length])) for length in range(_SHORTEST_START, len(core)) if core != key)
            pairs += [
                (head, start, "a company's name starts so")
                for start in starts
                if start and not is_parent(start.name.key, key)
            ]
            fuller.append(head)
        for upper, lower, reason in pairs:
            if lower and lower is not upper and (upper, lower) not in listed:
                yield Decision("likely", upper, lower, reason)


def _conflicts(resolution: Resolution) -> Iterator[Decision]:
    stated: dict[tuple[Use, str], dict[Datum, list[Use]]] = defaultdict(lambda: defaultdict(list))
    for use, relation, value in resolution.values:
        stated[use.head, relation][value].append(use)
    for (head, relation), uses in stated.items():
        if len(rivals := most_precise(uses)) > 1:
            values = _some([f"{shown([value])} in {_where(uses[value])}" for value in rivals], "; ")
            yield Decision("conflict", head, head, f"{relation} {values}", everywhere=not resolution.is_kept(head))
