"""Turns one document's links into triples, with names, scores and evidence."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from zhrel.extraction.calibration import Calibration
from zhrel.extraction.completion import Completer
from zhrel.extraction.coreference.discourse import Discourse, Meaning, clear_mentions
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.extraction.linkers import BlockLink, BlockLinker
from zhrel.extraction.names import is_own_company
from zhrel.records import Block, Document, Link, Mention, Reading, Sentence, Span
from zhrel.schema import Role, Schema
from zhrel.triples import Argument, Context, ContextKind, Evidence, Triple

Assembled = tuple[tuple[Argument, ...], tuple[Triple, ...]]
"""A sentence's mentions and triples."""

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
    def __init__(
        self,
        document: Document,
        schema: Schema,
        resolver: Resolver,
        calibration: Calibration,
        block_linkers: Sequence[BlockLinker] = (),
    ) -> None:
        self._document, self._schema, self._calibration = document, schema, calibration
        self._block_linkers = block_linkers
        self._discourse = Discourse(document, schema, resolver)
        self._digest = document.digest()
        self._completer = Completer(document, schema)
        self._block: Block | None = None

    def assemble(
        self, read: Sequence[tuple[Sentence, Reading | None]], threshold: float, wanted: Collection[str] | None
    ) -> list[Assembled]:
        """For the sentences of a block, or the next part of a long one. What its layout states comes with the last."""
        block = read[0][0].block
        opens, self._block = block is not self._block, block
        if opens:
            self._discourse.enter_block(block)
        results = [self._sentence(sentence, reading, threshold) if reading else ((), ()) for sentence, reading in read]
        mentions = [
            replace(mention, start=span[0], end=span[1])
            for sentence, reading in read
            for mention in clear_mentions(reading.mentions if reading else ())
            for span in [sentence.in_document(*mention.span)]
        ]
        linkers = self._block_linkers if opens else ()
        links = [link for linker in linkers for link in linker.link(self._document.text, block, mentions)]
        by_qualifiers = sorted(links, key=lambda link: len(link.qualifiers))
        stated = {str(triple): triple for link in by_qualifiers for triple in self._block_triple(block, link)}
        self._discourse.outline.leave(stated=bool(links))
        assembled = []
        for named, triples in results:
            kept = [triple for triple in triples if not any(_restates(triple, link, block) for link in links)]
            # The network may have read a title or a date that the layout does not give.
            for triple in triples:
                if len(triple.qualifiers) > len(stated.get(str(triple), triple).qualifiers):
                    del stated[str(triple)]
                    kept += [triple] * (triple not in kept)
            assembled.append((named, kept))
        assembled[-1][1].extend(triple for triple in stated.values() if triple.score >= threshold)
        return [
            (
                named,
                self._completer.complete(sentence, named, [t for t in kept if wanted is None or t.relation in wanted]),
            )
            for (sentence, _), (named, kept) in zip(read, assembled, strict=True)
        ]

    def _sentence(self, sentence: Sentence, reading: Reading, threshold: float) -> Assembled:
        mentions = clear_mentions(reading.mentions)
        self._discourse.enter(sentence, reading, mentions)
        links = reading.links if _is_prose(sentence, reading) else ()
        found = [c for link in links for c in self._candidate(sentence, link) if c.score >= threshold]
        triples = (self._triple(sentence, candidate) for candidate in _without_rivals(found))
        meanings = (self._discourse.meaning(mention) for mention in mentions)
        return (
            tuple(meaning.argument for meaning in meanings if meaning),
            tuple(sorted(triples, key=lambda triple: (triple.subject.start, triple.object.start))),
        )

    def _block_triple(self, block: Block, link: BlockLink) -> Iterator[Triple]:
        relation, discourse = self._schema.by_name[link.relation], self._discourse
        subject = discourse.named(link.subject) if link.subject else None
        obj = discourse.named(link.object, as_written=relation.alias) if link.object else None
        ground = "row"
        if not link.subject:
            subject, ground = discourse.about(relation.subjects, link.labels, obj.key if obj else "")
        elif not link.object:
            obj, ground = discourse.about(relation.objects, link.labels, subject.key if subject else "")
        if subject and obj and subject.key != obj.key:
            parts: dict[ContextKind, Span | None] = {
                "heading": block.headings[-1] if block.headings else None,
                "lead_in": link.lead_in or block.lead_in,
                "header": block.header,
                "field": block.cells[0] if block.kind == "field" else None,
            }
            evidence = self._evidence(block, (block.start, block.end), (subject, obj), parts.items())
            yield self._made(subject, link.relation, obj, link.qualifiers, link.scores[ground], evidence)

    def _candidate(self, sentence: Sentence, link: Link) -> Iterator[_Candidate]:
        discourse = self._discourse
        if not isinstance(link.relation, str):
            assert link.phrases
            ends = map(self._open_end, (sentence, sentence), (link.subject, link.object), link.phrases)
            wording = "".join(sentence.written[start:end] for start, end in link.relation)
            yield _Candidate(link, wording, next(ends), next(ends), link.score)
            return
        relation = self._schema.by_name[link.relation]
        described = self._schema.role(link.object.type) is not Role.ORGANISATION
        subject = discourse.meaning(link.subject, relation.subjects, described=described)
        obj = discourse.meaning(link.object, relation.objects)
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
        link, block, ends = candidate.link, sentence.block, (candidate.subject, candidate.object)
        # A line under a name is its own evidence, and the name is its context.
        start = min(
            max(end.since, block.start) if end.source and block.kind != "paragraph" else end.since for end in ends
        )
        start = start if sentence.start >= start >= sentence.end - LONGEST_EVIDENCE else sentence.start
        evidence = self._evidence(block, (start, sentence.end), ends, placed_at=sentence.start)
        qualifiers = {k: v if isinstance(v, str) else sentence.written[v[0] : v[1]] for k, v in link.qualifiers.items()}
        triple = self._made(ends[0], candidate.relation, ends[1], qualifiers, candidate.score, evidence)
        return triple if isinstance(link.relation, str) else replace(triple, symmetric=False, open=True)

    def _evidence(
        self,
        block: Block,
        span: Span,
        ends: Iterable[Meaning],
        parts: Iterable[tuple[ContextKind, Span | None]] = (),
        placed_at: int | None = None,
    ) -> Evidence:
        text, places = self._document.text, self._document.places
        sources = (end.source for end in ends if end.source and not span[0] <= end.source[0] < span[1])
        kinds: dict[Span, ContextKind] = {at: "heading" if at in block.headings else "subject" for at in sources}
        kinds |= {at: kind for kind, at in parts if at}
        context = tuple(Context(kinds[at], text[slice(*at)], *at) for at in sorted(kinds))
        page = bisect_right(places, span[0] if placed_at is None else placed_at, key=lambda place: place[0])
        return Evidence(text[slice(*span)], *span, places[page - 1][1] if page else "", context)

    def _made(
        self,
        subject: Meaning,
        relation: str,
        obj: Meaning,
        qualifiers: Mapping[str, str],
        score: float,
        evidence: Evidence,
    ) -> Triple:
        return Triple(
            source=self._document.source,
            doc=self._document.id,
            digest=self._digest,
            subject=subject.argument,
            relation=relation,
            object=obj.argument,
            qualifiers=qualifiers,
            symmetric=relation in self._schema.by_name and self._schema.by_name[relation].symmetric,
            score=score,
            evidence=evidence,
        )


def _is_prose(sentence: Sentence, reading: Reading) -> bool:
    """The network learned from prose, so its links mean nothing in a header or in a cell that is only a name."""
    if sentence.block.kind != "row":
        return sentence.block.kind != "header"
    named = max((mention.end - mention.start for mention in clear_mentions(reading.mentions)), default=0)
    return len(re.sub(r"\(.*\)$", "", reading.analysis.text)) - named > 1


def _restates(triple: Triple, link: BlockLink, block: Block) -> bool:
    """Whether the layout has given this relation for all the names that the block has of it."""
    spans = [name.span for name in (link.subject, link.object) if name]
    written = (e for e in (triple.subject, triple.object) if e.start >= block.start and not is_own_company(e.text))
    overlaps = [any(end.start < last and first < end.end for first, last in spans) for end in written]
    return triple.relation == link.relation and any(overlaps) and all(overlaps)


def _fits(mention: Mention, meaning: Meaning, types: Collection[str]) -> bool:
    return not mention.refers or meaning.argument.type in types


def _same(first: Meaning, second: Meaning) -> bool:
    a, b = first.argument, second.argument
    return first.key == second.key or (a.start < b.end and b.start < a.end)


def _apart(first: Link, second: Link) -> bool:
    """Two titles make two statements: at one organisation, or at 益阳市委 and at 益阳市."""
    pairs = ((value, second.qualifiers.get(name, "")) for name, value in first.qualifiers.items())
    spans = [(a, b) for a, b in pairs if not isinstance(a, str) and not isinstance(b, str)]
    return any(a[1] <= b[0] or b[1] <= a[0] for a, b in spans[:1])


def _without_rivals(candidates: list[_Candidate]) -> list[_Candidate]:
    """The best of the readings of one fact: by repeated or overlapping mentions, or in both directions."""
    if candidates and not isinstance(candidates[0].link.relation, str):
        return candidates
    kept: dict[str, list[_Candidate]] = {}
    for new in sorted(candidates, key=lambda candidate: -candidate.score):
        rivals = kept.setdefault(new.relation, [])
        if not any(
            (_same(new.subject, old.subject) and _same(new.object, old.object) and not _apart(new.link, old.link))
            or (_same(new.subject, old.object) and _same(new.object, old.subject))
            for old in rivals
        ):
            rivals.append(new)
    return [candidate for rivals in kept.values() for candidate in rivals]
