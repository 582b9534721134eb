"""Gives a triple what the graph will need once the document and the model are gone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zhrel.folder import bundled_schema
from zhrel.records import Document, Sentence
from zhrel.schema import Relation, Role, Schema, usual_role
from zhrel.text.names import LEVEL, PROVINCE, divisions, level_of
from zhrel.text.normalise import normalise
from zhrel.triples import Argument, Triple

_HOME_BEFORE = re.compile(r"(?:生于|生在|籍贯|祖籍|原籍)\W?$")
_HOME_AFTER = re.compile(r"\w{0,8}?(?<![责表言始伙工])人(?:[,。;]|$)")
_BODIES = (Role.ORGANISATION, Role.PLACE)


class _Division(NamedTuple):
    start: int
    end: int
    level: str
    own: str
    address: str


class Completer:
    """Completes 省水利厅 from the last province before it in its sentence, or else from the only one named so far."""

    def __init__(self, document: Document, schema: Schema) -> None:
        self._text, self._schema = document.text, schema
        self._named: dict[str, dict[str, str]] = defaultdict(dict)
        """By level, the divisions named so far: each one's own name, and its address as last written."""
        self._in_sentence: list[_Division] = []
        self._start = 0
        self._completed: dict[tuple[int, str], str] = {}

    def complete(
        self, sentence: Sentence, mentions: Sequence[Argument], triples: Sequence[Triple]
    ) -> tuple[Triple, ...]:
        """Sentences must come in order. The triples teach it nothing, so that a threshold changes no completion."""
        bodies = [end for end in mentions if self._schema.role(end.type) in _BODIES]
        self._in_sentence = sorted(found for found in _divisions(sentence, bodies) if not self._is_home(found))
        for found in self._in_sentence:
            self._named[found.level][found.own] = found.address
        # A later sentence may leave one of these out, as its subject.
        self._completed |= {(end.start, end.name): full for end in bodies if (full := self._full_name(end))}
        self._start = sentence.start
        return tuple(self._triple(triple) for triple in triples)

    def _is_home(self, found: _Division) -> bool:
        """Where someone comes from says nothing of where they work."""
        before, after = self._text[max(0, found.start - 4) : found.start], self._text[found.end : found.end + 12]
        return bool(_HOME_BEFORE.search(normalise(before)) or _HOME_AFTER.match(normalise(after)))

    def _full_name(self, end: Argument) -> str:
        if not (word := LEVEL.match(normalise(end.name))):
            return ""
        level = level_of(word[2])
        before = [found.address for found in self._in_sentence if found.level == level and found.start < end.start]
        fitting = before[-1:] or list(self._named[level].values())
        return end.name[: word.end(1)] + fitting[0] + end.name[word.end() :] if len(fitting) == 1 else ""

    def _triple(self, triple: Triple) -> Triple:
        blank = Relation(triple.relation)
        own, usual = (s.by_name.get(blank.name, blank) for s in (self._schema, bundled_schema()))
        return replace(
            triple,
            subject=self._end(triple.subject),
            object=self._end(triple.object),
            alias=not triple.open and own.alias > usual.alias,
            single=not triple.open and own.single > usual.single,
        )

    def _end(self, end: Argument) -> Argument:
        role = self._schema.role(end.type)
        full_name = self._full_name(end) if role in _BODIES and end.start >= self._start else ""
        full_name = full_name or self._completed.get((end.start, end.name), "")
        return replace(end, full_name=full_name, role="" if role is usual_role(end.type) else role.value)


def _divisions(sentence: Sentence, bodies: Sequence[Argument]) -> Iterator[_Division]:
    """Provinces are known by name. Where a lesser division's name starts, only a mention can tell."""
    for province in PROVINCE.finditer(sentence.text):
        if word := re.search("省|自治区", province[2] or ""):
            start, end = province.span()
            yield _Division(*sentence.in_document(start, end), word[0], province[1], sentence.written[start:end])
    for body in bodies:
        for kind, start, own, stop in divisions(name := normalise(body.name)):
            address = body.name[start:stop].replace("地委", "地区")
            yield _Division(body.start, body.end, level_of(kind), name[own : stop - len(kind)], address)
