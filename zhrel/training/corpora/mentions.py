"""Finds a row's entities in its text: from marks, from offsets or from their names."""

import re
from itertools import product

from zhrel.records import Mention, Span
from zhrel.text.normalise import normalise
from zhrel.training.corpora.rows import BadRow

_MARK = re.compile(r"[<＜]\s*([/／]?)\s*[eE]([12])\s*[>＞]")
_MOST_OCCURRENCES = 100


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
    name, text = normalise(name).strip(), normalise(text)
    if not name:
        return []
    bare = re.escape(name)
    for pattern in (f"(?<![A-Za-z]){bare}(?![A-Za-z])" if name.isascii() else bare, bare):
        if spans := [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)]:
            return spans[:_MOST_OCCURRENCES]
    return []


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
