"""Finds a row's entities in its text: from marks, from offsets or from their names."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product

from zhrel.datasets.corpus import BadRow
from zhrel.datasets.labelled import Labelled
from zhrel.records import Mention, Span
from zhrel.text.normalise import normalise

_MARK = re.compile(r"[<＜]\s*([/／]?)\s*[eE]([12])\s*[>＞]")
_MOST_OCCURRENCES = 100
_LETTER = re.compile("[a-z]")
TITLE = re.compile("《([^《》]{1,48})》")


def mention_at(text: str, start: object, end: object, kind: str = "") -> Mention:
    """The stretch between two offsets, less the white space that a selection often takes along."""
    if not (isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text)):
        raise BadRow(f"an entity runs from {start} to {end}, which is no stretch of a text of {len(text)} characters")
    name = normalise(text[start:end])
    if not name.strip():
        raise BadRow(f"the entity at {start} is blank")
    return Mention(end - len(name.lstrip()), start + len(name.rstrip()), kind)


def read_marks(marked: str) -> tuple[str, Mention, Mention]:
    """The bare text of `<e1>叶莉</e1>是<e2>姚明</e2>的妻子`, and both entities."""
    places: dict[str, list[int]] = {}
    removed = 0
    for mark in _MARK.finditer(marked):
        places.setdefault(f"{'/' if mark[1] else ''}e{mark[2]}", []).append(mark.start() - removed)
        removed += len(mark[0])
    for tag in ("e1", "/e1", "e2", "/e2"):
        if len(places.get(tag, ())) != 1:
            raise BadRow(f"the sentence needs exactly one <{tag}>, as in <e1>叶莉</e1>是<e2>姚明</e2>的妻子")
    text = _MARK.sub("", marked)
    spans = {tag: (places[tag][0], places[f"/{tag}"][0]) for tag in ("e1", "e2")}
    for tag, (start, end) in spans.items():
        if start >= end:
            raise BadRow(f"nothing stands between <{tag}> and </{tag}>")
    return text, mention_at(text, *spans["e1"]), mention_at(text, *spans["e2"])


def write_marks(text: str, subject: Mention, obj: Mention) -> str:
    marks = [(obj.end, "</e2>"), (subject.end, "</e1>"), (subject.start, "<e1>"), (obj.start, "<e2>")]
    for place, mark in sorted(marks, key=lambda mark: mark[0])[::-1]:
        text = text[:place] + mark + text[place:]
    return text


def occurrences(text: str, name: str) -> list[Span]:
    """Where a name stands, in either script, width or case. Whole Latin words come before parts of words."""
    text, name = folded(text), folded(name).strip()
    spans: list[Span] = []
    start = -1
    while name and (start := text.find(name, start + 1)) >= 0:
        spans.append((start, start + len(name)))
    whole = [(a, b) for a, b in spans if name.isascii() and not _LETTER.search(text[a - 1 : a] + text[b : b + 1])]
    return (whole or spans)[:_MOST_OCCURRENCES]


@lru_cache(maxsize=64)
def folded(text: str) -> str:
    return "".join(character.lower()[0] for character in normalise(text))


def places_of(text: str, names: Iterable[str], longer: Iterable[Span] = ()) -> dict[str, list[Span]]:
    """Where each name stands: inside another, or inside a span of `longer`, only if it stands nowhere else."""
    found = {name: occurrences(text, name) for name in names}
    taken = [*longer, *(span for spans in found.values() for span in spans)]
    return {name: [span for span in spans if not _inside(span, taken)] or spans for name, spans in found.items()}


def with_repeats(row: Labelled) -> Labelled:
    """Where a file gives names alone, each of their occurrences is a mention."""
    if row.placed:
        return row
    named = {row.name(mention.span): mention for mention in row.mentions}
    places = places_of(row.text, named, (title.span(1) for title in TITLE.finditer(row.text)))
    repeats = {span: Mention(*span, named[name].type) for name in named for span in places[name]}
    return replace(row, mentions=tuple((repeats | {mention.span: mention for mention in row.mentions}).values()))


def nearest_pair(subjects: list[Span], objects: list[Span]) -> tuple[Span, Span]:
    """The two occurrences that stand closest. One lies inside the other only if no others are apart."""

    def cost(spans: tuple[Span, Span]) -> tuple[bool, int, int]:
        first, second = spans
        gap = max(first[0], second[0]) - min(first[1], second[1])
        inside = sum(_inside(span, others) for span, others in ((first, objects), (second, subjects)))
        return gap < 0, inside, abs(gap)

    return min(product(subjects, objects), key=cost)


def _inside(span: Span, others: list[Span]) -> bool:
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in others)


def locate(text: str, name: str, role: str, offset: int | None = None) -> list[Span]:
    """A name's occurrences or, given an offset, the one nearest to it."""
    if not name.strip():
        raise BadRow(f"the {role} is empty")
    if not (spans := occurrences(text, name)):
        raise BadRow(f"the {role} “{name[:40]}” is not in the sentence")
    return spans if offset is None else [min(spans, key=lambda span: abs(span[0] - offset))]
