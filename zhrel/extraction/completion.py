"""Gives a triple what the graph will need once the document and the model are gone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from zhrel.folder import bundled_schema
from zhrel.records import Document, Sentence
from zhrel.schema import Relation, Role, Schema, usual_role
from zhrel.text.names import LEVEL, divisions
from zhrel.text.normalise import normalise
from zhrel.triples import Argument, Triple

_HOME_BEFORE = re.compile(r"(?:生于|生在|籍贯|祖籍|原籍)\W?$")
_HOME_AFTER = re.compile(r"人(?![民大事力才])")


class Completer:
    """Completes 省水利厅 from the last province in its sentence, or else from the only one named so far."""

    def __init__(self, document: Document, schema: Schema) -> None:
        self._text, self._schema = document.text, schema
        self._named: dict[str, set[str]] = defaultdict(set)
        """The divisions named so far, by their level."""
        self._latest: dict[str, tuple[int, str]] = {}
        self._completed: dict[tuple[int, str], str] = {}

    def complete(
        self, sentence: Sentence, mentions: Sequence[Argument], triples: Sequence[Triple]
    ) -> tuple[Triple, ...]:
        """Sentences must come in order."""
        for end in mentions:
            if self._schema.role(end.type) in (Role.ORGANISATION, Role.PLACE):
                self._note(sentence, end)
        return tuple(self._triple(triple) for triple in triples)

    def _note(self, sentence: Sentence, end: Argument) -> None:
        name = normalise(end.name)
        if level := LEVEL.match(name):
            place = self._division(level[2], sentence)
            self._completed[end.start, end.name] = place and end.name[: level.end(1)] + place + end.name[level.end() :]
        elif not self._is_home(end):
            for rank, start, own, stop in divisions(name):
                self._named[rank].add(name[own:stop])
                self._latest[rank] = end.start, end.name[start:stop]

    def _is_home(self, end: Argument) -> bool:
        """Where someone comes from says nothing of where they work."""
        before, after = self._text[max(0, end.start - 4) : end.start], self._text[end.end : end.end + 2]
        return bool(_HOME_BEFORE.search(normalise(before)) or _HOME_AFTER.match(after))

    def _division(self, rank: str, sentence: Sentence) -> str:
        at, latest = self._latest.get(rank, (-1, ""))
        return latest if at >= sentence.start or len(self._named[rank]) == 1 else ""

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
        role, full_name = self._schema.role(end.type), self._completed.get((end.start, end.name), "")
        return replace(end, full_name=full_name, role="" if role is usual_role(end.type) else role.value)
