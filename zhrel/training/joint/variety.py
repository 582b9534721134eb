"""New rows from few, so that the network learns the wording and not the names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from zhrel.datasets.labelled import Labelled, moved, stretch_of
from zhrel.joint.reader import PRONOUN
from zhrel.records import BETWEEN_SENTENCES, OMITTED, Span
from zhrel.text.windows import LONGEST_WINDOW

_PIECE = 110
_PAUSE = re.compile(f"[,;{BETWEEN_SENTENCES}]")


def edited(row: Labelled, edits: Mapping[Span, str]) -> Labelled:
    """Replaces stretches that do not overlap. A mention that is deleted whole becomes the omitted subject."""
    pieces, shifts, done = [], [], 0
    for (start, end), new in sorted(edits.items()):
        pieces += [row.text[done:start], new]
        shifts.append((start, end, len(new) - end + start))
        done = end

    def move(span: Span) -> Span | None:
        if span == OMITTED.span or any(a <= span[0] and span[1] <= b and by == a - b for a, b, by in shifts):
            return OMITTED.span
        if any(start < edge < end for start, end, _ in shifts for edge in span):
            return None
        first = span[0] + sum(by for _, end, by in shifts if end <= span[0])
        return first, span[1] + sum(by for start, _, by in shifts if start < span[1])

    return moved(row, "".join([*pieces, row.text[done:]]), move)


def apart(spans: Sequence[Span]) -> list[Span]:
    return [a for a in spans if not any(a != b and a[0] < b[1] and b[0] < a[1] for b in spans)]


def shifted(row: Labelled, text: str, by: int) -> Labelled:
    return moved(row, text, lambda span: span if span == OMITTED.span else (span[0] + by, span[1] + by))


def joined(first: Labelled, second: Labelled, mark: str) -> Labelled:
    text = first.text + mark + second.text
    later = shifted(second, text, len(first.text + mark))
    both = {name: getattr(first, name) + getattr(later, name) for name in ("mentions", "facts", "denied")}
    return replace(first, text=text, references={**first.references, **later.references}, **both)


def _pieces(row: Labelled, chance: random.Random) -> Iterator[Labelled]:
    """A long row, cut at pauses that part no fact. A Bi-LSTM learns from many short rows much faster than from one."""
    held = [mention.span for mention in row.mentions]
    for fact in (*row.facts, *row.denied):
        spans = [fact.subject, fact.object, *(v for v in (fact.qualifiers or {}).values() if isinstance(v, tuple))]
        held.append((min(start for start, _ in spans), max(end for _, end in spans)))
    cuts = [pause.start() for pause in _PAUSE.finditer(row.text) if not any(a <= pause.start() < b for a, b in held)]
    start = 0
    while start < len(row.text):
        ahead = [cut for cut in cuts if start + _PIECE // 2 <= cut < len(row.text) - _PIECE // 4]
        end = len(row.text)
        if ahead and end - start > _PIECE:
            end = chance.choice([cut for cut in ahead if cut <= start + _PIECE] or ahead[:1])
        yield stretch_of(row, start, end)
        start = end + 1


def _slots(row: Labelled) -> dict[str, tuple[str, ...]]:
    """For each name that may be swapped, its type and its end of a relation."""
    ends = {
        row.name(span): (fact.relation, side)
        for fact in row.facts
        for side, span in (("subject", fact.subject), ("object", fact.object))
    }
    named = (m for m in row.mentions if not m.refers and m.span not in row.references)
    slots = {row.name(m.span): (m.type, *ends.get(row.name(m.span), ())) for m in named}
    free = set(apart([mention.span for mention in row.mentions]))
    fixed = {row.name(mention.span) for mention in row.mentions if mention.span not in free}
    return {name: slot for name, slot in slots.items() if name not in fixed and not PRONOUN.fullmatch(name)}


class Variety:
    def __init__(self, rows: Iterable[Labelled], swaps: float, joins: float) -> None:
        """The chances that a name gives way to another of its kind, and that an unrelated text follows a row."""
        self._rows, self._swaps, self._joins = list(rows), swaps, joins
        names: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for row in self._rows:
            for name, slot in _slots(row).items():
                names[slot][name] = None
        self._names = {slot: list(found) for slot, found in names.items()}

    def varied(self, chance: random.Random) -> list[Labelled]:
        return [piece for row in self._rows for piece in _pieces(self._vary(row, chance), chance)]

    def _vary(self, row: Labelled, chance: random.Random) -> Labelled:
        row = self._swapped(row, chance)
        other = chance.choice(self._rows)
        alike = (row.relations, row.placed, row.all_mentions) == (other.relations, other.placed, other.all_mentions)
        if chance.random() < self._joins and alike and len(row.text + other.text) < _PIECE:
            return joined(row, self._swapped(other, chance), BETWEEN_SENTENCES)
        return row

    def _swapped(self, row: Labelled, chance: random.Random) -> Labelled:
        slots = _slots(row)
        new = {name: chance.choice(self._names[slot]) for name, slot in slots.items() if chance.random() < self._swaps}
        for name, other in list(new.items()):
            if other in row.text or list(new.values()).count(other) > 1:
                del new[name]
        edits = {m.span: new[name] for m in row.mentions if (name := row.text[m.start : m.end]) in new}
        swapped = edited(row, edits)
        swapped = replace(swapped, references={span: new.get(name, name) for span, name in swapped.references.items()})
        return swapped if len(swapped.text) <= LONGEST_WINDOW else row
