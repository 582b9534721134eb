"""Turns one document's links into triples, with names, scores and evidence."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from zhrel.extraction.calibration import Calibration
from zhrel.extraction.completion import Completer
from zhrel.extraction.coreference.discourse import Discourse, Meaning, clear_mentions
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.records import Document, Link, Mention, Reading, Sentence, Span
from zhrel.schema import Role, Schema
from zhrel.triples import Argument, Evidence, Triple

LONGEST_EVIDENCE = 1000
"""Where a name stands further back than this, the evidence is the stating sentence alone."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    link: Link
    relation: str
    subject: Meaning
    object: Meaning
    score: float


class Assembler:
    def __init__(self, document: Document, schema: Schema, resolver: Resolver, calibration: Calibration) -> None:
        self._document, self._schema, self._calibration = document, schema, calibration
        self._discourse = Discourse(document, schema, resolver)
        self._digest = document.digest()
        self._completer = Completer(document, schema)

    def assemble(
        self, sentence: Sentence, reading: Reading, threshold: float, wanted: Collection[str] | None
    ) -> tuple[tuple[Argument, ...], tuple[Triple, ...]]:
        """A sentence's mentions and triples. Sentences must come in order."""
        mentions = clear_mentions(reading.mentions)
        self._discourse.enter(sentence, reading, mentions)
        found = [c for link in reading.links for c in self._candidate(sentence, link) if c.score >= threshold]
        kept = [c for c in _without_rivals(found) if wanted is None or c.relation in wanted]
        triples = sorted((self._triple(sentence, c) for c in kept), key=lambda t: (t.subject.start, t.object.start))
        meanings = (self._discourse.meaning(mention) for mention in mentions)
        named = tuple(meaning.argument for meaning in meanings if meaning)
        return named, self._completer.complete(sentence, named, triples)

    def _candidate(self, sentence: Sentence, link: Link) -> Iterator[_Candidate]:
        discourse = self._discourse
        if not isinstance(link.relation, str):
            assert link.phrases
            ends = map(self._open_end, (sentence, sentence), (link.subject, link.object), link.phrases)
            wording = "".join(sentence.written[start:end] for start, end in link.relation)
            yield _Candidate(link, wording, next(ends), next(ends), link.score)
            return
        relation = self._schema.by_name[link.relation]
        subject, obj = (
            discourse.meaning(link.subject, relation.subjects),
            discourse.meaning(link.object, relation.objects),
        )
        if relation.alias:
            obj = None if link.object.refers else discourse.as_written(link.object)
        if (
            subject
            and obj
            and _fits(link.subject, subject, relation.subjects)
            and _fits(link.object, obj, relation.objects)
        ):
            # A song and its album, or a film and its book, may share a name; nothing else is related to itself.
            namesakes = self._schema.role(link.subject.type) is Role.WORK and not (
                link.subject.refers or link.object.refers
            )
            if subject.key != obj.key or namesakes:
                score = self._calibration.score(link.score * subject.sure * obj.sure, link.relation)
                yield _Candidate(link, relation.name, subject, obj, round(score, 3))

    def _open_end(self, sentence: Sentence, heart: Mention, phrase: Span) -> Meaning:
        meaning = self._discourse.meaning(heart) or self._discourse.as_written(heart)
        start, end = sentence.in_document(*phrase)
        named = meaning.argument
        return replace(
            meaning, argument=Argument(named.name, named.type or "其他", self._document.text[start:end], start, end)
        )

    def _triple(self, sentence: Sentence, candidate: _Candidate) -> Triple:
        document, link = self._document, candidate.link
        start = min(candidate.subject.since, candidate.object.since)
        start = start if sentence.end - start <= LONGEST_EVIDENCE else sentence.start
        page = bisect_right(document.places, sentence.start, key=lambda place: place[0])
        is_open = not isinstance(link.relation, str)
        return Triple(
            source=document.source,
            doc=document.id,
            digest=self._digest,
            subject=candidate.subject.argument,
            relation=candidate.relation,
            object=candidate.object.argument,
            qualifiers={
                k: v if isinstance(v, str) else sentence.written[v[0] : v[1]] for k, v in link.qualifiers.items()
            },
            symmetric=not is_open and self._schema.by_name[candidate.relation].symmetric,
            open=is_open,
            score=candidate.score,
            evidence=Evidence(
                document.text[start : sentence.end], start, sentence.end, document.places[page - 1][1] if page else ""
            ),
        )


def _fits(mention: Mention, meaning: Meaning, types: Collection[str]) -> bool:
    return not mention.refers or meaning.argument.type in types


def _same(first: Meaning, second: Meaning) -> bool:
    a, b = first.argument, second.argument
    return first.key == second.key or (a.start < b.end and b.start < a.end)


def _without_rivals(candidates: list[_Candidate]) -> list[_Candidate]:
    """The best of the readings of one fact: by repeated or overlapping mentions, or in both directions."""
    if candidates and not isinstance(candidates[0].link.relation, str):
        return candidates
    kept: dict[str, list[_Candidate]] = {}
    for new in sorted(candidates, key=lambda candidate: -candidate.score):
        rivals = kept.setdefault(new.relation, [])
        if not any(
            (_same(new.subject, old.subject) and _same(new.object, old.object))
            or (_same(new.subject, old.object) and _same(new.object, old.subject))
            for old in rivals
        ):
            rivals.append(new)
    return [candidate for rivals in kept.values() for candidate in rivals]
