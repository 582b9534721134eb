"""Turns one document's links into triples, with names, scores and evidence."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from zhrel.extraction import evidence
from zhrel.extraction.calibration import Calibration
from zhrel.extraction.completion import Completer
from zhrel.extraction.coreference.discourse import Discourse, Meaning
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.extraction.linkers import BlockLink, BlockLinker
from zhrel.extraction.mentions import clear_mentions
from zhrel.extraction.rivals import Candidate, with_layout, without_rivals
from zhrel.records import Block, Document, Link, Mention, Reading, Sentence, Span
from zhrel.schema import Role, Schema
from zhrel.triples import Argument, Evidence, Triple

Assembled = tuple[tuple[Argument, ...], tuple[Triple, ...]]
"""A sentence's mentions and triples."""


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
        results: list[Assembled] = []
        mentions: list[Mention] = []
        for sentence, reading in read:
            clear = clear_mentions(reading.mentions) if reading else []
            results.append(self._sentence(sentence, reading, clear, threshold) if reading else ((), ()))
            mentions += (Mention(*sentence.in_document(*m.span), m.type, m.score, m.refers) for m in clear)
        linkers = self._block_linkers if opens else ()
        links = [link for linker in linkers for link in linker.link(self._document.text, block, mentions)]
        self._discourse.outline.leave(links)
        stated = (triple for link in links for triple in self._block_triple(block, link))
        found = with_layout(block, [triples for _, triples in results], links, stated)
        assembled = []
        for (sentence, _), (named, _), triples in zip(read, results, found, strict=True):
            kept = [t for t in triples if t.score >= threshold and (wanted is None or t.relation in wanted)]
            assembled.append((named, self._completer.complete(sentence, named, kept)))
        return assembled

    def _sentence(
        self, sentence: Sentence, reading: Reading, mentions: Sequence[Mention], threshold: float
    ) -> Assembled:
        self._discourse.enter(sentence, reading, mentions)
        links = (
            reading.links if _is_prose(sentence, reading, mentions) else [one for one in reading.links if any(one.back)]
        )
        # References are resolved whatever the threshold, so that it changes no later sentence.
        links = [
            link
            for link in links
            if link.phrases or link.subject.refers or link.object.refers or self._score(link, 1.0) >= threshold
        ]
        found = [c for link in links for c in self._candidate(sentence, link) if c.score >= threshold]
        triples = (self._triple(sentence, candidate) for candidate in without_rivals(found))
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
            said = evidence.of_span(self._document, block, link.span, (subject, obj), link.context, link.span[0])
            yield self._made(subject, link.relation, obj, link.qualifiers, link.scores[ground], said)

    def _candidate(self, sentence: Sentence, link: Link) -> Iterator[Candidate]:
        discourse = self._discourse
        if not isinstance(link.relation, str):
            assert link.phrases
            ends = map(self._open_end, (sentence, sentence), (link.subject, link.object), link.phrases)
            wording = "".join(sentence.written[start:end] for start, end in link.relation)
            yield Candidate(link, wording, next(ends), next(ends), link.score)
            return
        relation = self._schema.by_name[link.relation]
        described = self._schema.role(link.object.type) is not Role.ORGANISATION
        subject = discourse.meaning(link.subject, relation.subjects, link.back[0], described=described)
        obj = discourse.meaning(link.object, relation.objects, link.back[1])
        if relation.alias:
            obj = None if link.object.refers else discourse.as_written(link.object, link.back[1])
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
                yield Candidate(link, relation.name, subject, obj, self._score(link, subject.sure * obj.sure))

    def _score(self, link: Link, sure: float) -> float:
        return round(self._calibration.score(link.score * sure, str(link.relation)), 3)

    def _open_end(self, sentence: Sentence, heart: Mention, phrase: Span) -> Meaning:
        meaning = self._discourse.meaning(heart) or self._discourse.as_written(heart)
        start, end = sentence.in_document(*phrase)
        named = meaning.argument
        return replace(
            meaning, argument=Argument(named.name, named.type or "其他", self._document.text[start:end], start, end)
        )

    def _triple(self, sentence: Sentence, candidate: Candidate) -> Triple:
        link, ends = candidate.link, (candidate.subject, candidate.object)
        said = evidence.of_sentence(self._document, sentence, ends)
        qualifiers = {k: v if isinstance(v, str) else sentence.written[v[0] : v[1]] for k, v in link.qualifiers.items()}
        triple = self._made(ends[0], candidate.relation, ends[1], qualifiers, candidate.score, said)
        return triple if isinstance(link.relation, str) else replace(triple, symmetric=False, open=True)

    def _made(
        self,
        subject: Meaning,
        relation: str,
        obj: Meaning,
        qualifiers: Mapping[str, str],
        score: float,
        said: Evidence,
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
            evidence=said,
        )


def _is_prose(sentence: Sentence, reading: Reading, mentions: Sequence[Mention]) -> bool:
    """The network learned from prose, so its links mean nothing in a header, or in a cell or line that is one name."""
    named = max((mention.end - mention.start for mention in mentions), default=0)
    text = re.sub(r"\(.*\)$", "", reading.analysis.text) if sentence.block.kind == "row" else reading.analysis.text
    return sentence.block.kind != "header" and len(text) - named > 1


def _fits(mention: Mention, meaning: Meaning, types: Collection[str]) -> bool:
    return not mention.refers or meaning.argument.type in types
