"""Follows one document sentence by sentence, and says which entity each mention means."""

from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from zhrel.extraction.coreference.entities import Entity, declared_aliases, stated_sex
from zhrel.extraction.coreference.outline import Ground, Outline
from zhrel.extraction.coreference.register import Register
from zhrel.extraction.coreference.resolver import PERSONAL, Reference, Resolver
from zhrel.extraction.linkers import Name
from zhrel.extraction.names import is_own_company
from zhrel.features import word_range
from zhrel.records import Block, Document, Mention, Reading, Sentence, Span
from zhrel.schema import Role, Schema
from zhrel.text.labels import OWN_COMPANY
from zhrel.text.normalise import normalise
from zhrel.triples import Argument

_REMEMBERED = 60
_CANDIDATES = 10
_SURE = 0.5
_SUPPLIED = 0.97
"""The chance that a dropped end is the subject that the layout supplies."""


@dataclass(frozen=True, slots=True)
class Meaning:
    argument: Argument
    key: str
    since: int
    """Where the evidence for it starts."""
    sure: float = 1.0
    source: Span | None = None
    """The heading, field or lead-in that supplied it."""


class Discourse:
    def __init__(self, document: Document, schema: Schema, resolver: Resolver) -> None:
        self._document, self._role_of, self._resolver = document, schema.role, resolver
        self._register = Register(document, schema)
        self.outline = Outline(document, self._register)
        self._recent: dict[str, Entity] = {}
        self._topic: Entity | None = None
        self._last_meant: Entity | None = None
        self._opening_company: Entity | None = None
        self._number = 0
        self._history: deque[tuple[Sentence, dict[Span, Meaning | None]]] = deque(maxlen=schema.reach + 1)

    def enter_block(self, block: Block) -> None:
        self._block = block
        self.outline.enter(block)

    def enter(self, sentence: Sentence, reading: Reading, mentions: Sequence[Mention]) -> None:
        """Moves on to a sentence of the block, and resolves its mentions from left to right."""
        self._number += 1
        self._sentence, self._analysis = sentence, reading.analysis
        self._meanings: dict[Span, Meaning | None] = {}
        self._history.appendleft((sentence, self._meanings))
        self._entities: dict[Span, Entity] = {}
        self._omitted: dict[Collection[str], Meaning | None] = {}
        self._candidates_before = self._candidates()
        self._topic_before = self._topic
        declared = list(declared_aliases(sentence.text))
        ranks: dict[str, int] = {}
        for index, mention in enumerate(mentions):
            word = sentence.text[mention.start : mention.end]
            if any(alias == word and 0 < mention.start - start < 30 for start, alias in declared):
                continue
            if entity := self._resolve(mention, word, reading):
                self._note(entity, mention, ranks.get(entity.named.type, 0))
                ranks[entity.named.type] = entity.rank + 1
                following = mentions[index + 1].start if index + 1 < len(mentions) else len(sentence.text)
                for alias in (alias for start, alias in declared if mention.end <= start < following):
                    self._register.add_alias(alias, entity)
        subject = self.outline.read(sentence, reading, self._entities)
        if subject and subject.named.type and subject is not self._topic and (sentence.heading or sentence.block.level):
            self._topic, self._last_meant = subject, None

    def meaning(
        self, mention: Mention, types: Collection[str] = (), back: int = 0, *, described: bool = False
    ) -> Meaning | None:
        """None for a pronoun that means nothing named. `types` are those that an omitted subject may have.

        A bare 公司 that is `described`, as by its address, is the company that the paragraph or section is about.
        """
        if back:
            return self._history[back][1].get(mention.span, None if mention.refers else self.as_written(mention, back))
        if mention.start == mention.end:
            if types not in self._omitted:
                self._omitted[types] = self._resolve_omitted(types)
            return self._omitted[types]
        word = self._sentence.text[mention.start : mention.end]
        if described and word == "公司" and (local := self.outline.nearest(self._sentence.start)):
            return self._referring(mention, local.entity, _SUPPLIED) if local.entity else None
        if mention.span not in self._meanings and (mention.refers or is_own_company(word)):
            self._resolve(mention, word, None)
        if mention.span in self._meanings:
            return self._meanings[mention.span]
        return self.as_written(mention)

    def named(self, name: Name, *, as_written: bool = False) -> Meaning | None:
        """What a name in a cell, a field or an item means."""
        key, text = normalise(name.text), self._document.text[slice(*name.span)]
        own = Meaning(Argument(name.text, name.type, text, *name.span), key, name.span[0])
        if as_written or self._role_of(name.type) not in (Role.PERSON, Role.ORGANISATION):
            return own
        register = self._register
        # A company's shareholder often has a name like its own.
        others = (entity for entity in self._candidates() if entity not in self.outline.entities())
        entity = register.issuer if is_own_company(key) else register.in_full(key, name.type, others)
        if entity is None:
            return None if is_own_company(key) else own
        argument = replace(own.argument, name=entity.named.name, type=entity.named.type)
        return replace(own, argument=argument, key=entity.key)

    def about(self, types: Collection[str], labels: Sequence[str], besides: str = "") -> tuple[Meaning | None, Ground]:
        """Whom the block leaves unnamed, of one of these types. `besides` is the key of the other end."""
        fitting, own = self._register.fitting(types), self.outline.of_row
        if own and not self._block.subject_span and fitting(own):
            return self._supplied(own, types, None), "section"
        entity, ground, source = self.outline.about(lambda entity: entity.key != besides and fitting(entity), labels)
        return self._supplied(entity, types, source), ground

    def as_written(self, mention: Mention, back: int = 0) -> Meaning:
        sentence = self._history[back][0]
        name, key = sentence.written[mention.start : mention.end], sentence.text[mention.start : mention.end]
        return Meaning(self._argument(mention, name, mention.type, back), key, sentence.start)

    def _argument(self, mention: Mention, name: str, kind: str, back: int = 0) -> Argument:
        start, end = self._history[back][0].in_document(mention.start, mention.end)
        return Argument(name, kind, self._document.text[start:end], start, end)

    def _candidates(self) -> list[Entity]:
        recent = list(reversed(self._recent.values()))
        return recent if self._topic is None or self._topic.key in self._recent else [*recent, self._topic]

    def _referring(self, mention: Mention, entity: Entity, sure: float = 1.0) -> Meaning:
        argument = self._argument(mention, entity.named.name, entity.named.type or mention.type)
        # A table of definitions may stand further on, and a sheet's name column is not in the text at all.
        since = min(entity.named_in, self._sentence.start) if entity.named.text else self._sentence.start
        return Meaning(argument, entity.key, since, sure)

    def _supplied(self, entity: Entity | None, types: Collection[str], source: Span | None) -> Meaning | None:
        if entity is None:
            return None
        named, end = replace(entity.named, type=self._register.type_among(entity, types)), self._block.end
        if self._role_of(named.type) is Role.PERSON:
            entity.named, entity.role = named, Role.PERSON
        if not named.text:
            named = replace(named, start=self._block.start, end=self._block.start)
        return Meaning(named, entity.key, min(entity.named_in, end) if named.text else end, _SUPPLIED, source)

    def _resolve(self, mention: Mention, word: str, reading: Reading | None) -> Entity | None:
        entity, sure = self._register.aliases.get(word), 1.0
        if is_own_company(word) and (self._register.issuer or OWN_COMPANY.match(word)):
            entity = self._register.issuer or self._speaker()
        elif entity is None and mention.refers:
            entity, sure = self._resolve_pronoun(mention, word, reading)
        elif entity is None:
            return None if self._role_of(mention.type) is Role.VALUE else self._resolve_name(mention, word)
        self._meanings[mention.span] = self._referring(mention, entity, sure) if entity else None
        return entity

    def _speaker(self) -> Entity | None:
        """Where no issuer is known, 本公司 is the company that the row or section is about, or that opens the text."""
        own, subject = self.outline.of_row, self.outline.subject()
        return own if own and own.is_organisation else subject.entity if subject else self._opening_company

    def _resolve_name(self, mention: Mention, word: str) -> Entity:
        sentence, own, role = self._sentence, self.as_written(mention), self._role_of(mention.type)
        entity = self._register.by_name.get(word) or self._recent.get(word)
        if entity is None:
            earlier = (entity for entity in self._candidates_before if entity.key not in sentence.text)
            entity = self._register.in_full(word, mention.type, earlier)
            if entity and entity.key not in sentence.text:
                self._meanings[mention.span] = self._referring(mention, entity)
                return entity
            known = (entity for entity in (self._topic, *self.outline.entities()) if entity and entity.key == word)
            entity = next(known, None) or Entity(word, own.argument, sentence.start, role)
        if not entity.named.type and self._block.kind == "field" and role not in (Role.PERSON, Role.ORGANISATION):
            return entity  # A bare title may look like anything. The fields under it say what it is.
        entity.named, entity.named_in, entity.role = own.argument, sentence.start, role
        if role is Role.PERSON:
            entity.sex = entity.sex or stated_sex(sentence.text, *mention.span)
        elif role is Role.ORGANISATION and self._number == 1 and not sentence.text[: mention.start].strip("“ "):
            self._opening_company = entity
        opens = sentence.opens_paragraph and not self._entities and (mention.start <= 1 or sentence.heading)
        if (opens and entity is not self._topic) or (self._number == 1 and self._heads_first_sentence(mention)):
            self._topic, self._last_meant = entity, None
        return entity

    def _heads_first_sentence(self, mention: Mention) -> bool:
        """In 法国作家某某生于…, the topic is not the first name but the subject."""
        return self._topic is None or (self._deprel(mention) == "SBV" and self._topic.deprel == "ATT")

    def _resolve_pronoun(self, mention: Mention, word: str, reading: Reading | None) -> tuple[Entity | None, float]:
        links = [link for link in (reading.links if reading else ()) if link.score >= _SURE]
        ends = [(link.subject.span, link.object.span) for link in links]
        # Nothing is related to itself.
        others = [self._entities.get(b) for pair in ends for a, b in (pair, pair[::-1]) if a == mention.span]
        candidates = [e for e in self._candidates() if e not in others]
        role = self._role_of(mention.type)
        if word in PERSONAL:
            candidates = [e for e in candidates if e.role is Role.PERSON and e.sex in ("", word)]
        elif word == "它" or (word != "其" and mention.type and role is not Role.PERSON):
            candidates = [e for e in candidates if e.role is not Role.PERSON]
        elif role is Role.PERSON and word != "其":
            candidates = [e for e in candidates if e.role is Role.PERSON]
        place = self._sentence.in_document(*mention.span)
        entity, sure = self._choose(word, mention.type, place, mention.start == 0, candidates, self._topic)
        kinds = [self._register.type_for(Role.PERSON)] if word in PERSONAL else [mention.type] if word != "其" else []
        own = self.outline.of_row
        if word in ("该公司", "该企业") and not own and (local := self.outline.nearest(self._sentence.start)):
            own = local.entity
        fits = own and own not in others and (not kinds or self._register.type_among(own, kinds))
        if fits and (entity is own or not self._named_here(entity, sure)):
            return own, _SUPPLIED
        if entity and word in PERSONAL and sure > 0.8:
            entity.sex = word
        return entity, sure

    def _named_here(self, entity: Entity | None, sure: float) -> bool:
        """Whether there is good reason to pass over the block's subject, for one whom the block itself names."""
        return bool(entity and entity.named_in >= self._block.start and entity.deprel == "SBV" and sure > _SURE)

    def _resolve_omitted(self, types: Collection[str]) -> Meaning | None:
        start, block, outline, issuer = self._sentence.start, self._block, self.outline, self._register.issuer
        fits = self._register.fitting(types)
        subject = outline.subject(fits, firm=False, before=start)
        kept = subject.entity if subject else None
        candidates = [
            e
            for e in self._candidates_before
            if e.named.type in types and e.named_in < start and (e is kept or e.met_at >= outline.section_start)
        ]
        entity, sure = self._choose("", " ".join(types), (start, start), True, candidates, self._topic_before)
        resolved = Meaning(entity.named, entity.key, entity.named_in, sure) if entity else None
        if self._named_here(entity, sure) and entity not in (kept, issuer, outline.of_row):
            return resolved
        if outline.of_row and fits(outline.of_row):
            return self._supplied(outline.of_row, types, block.subject_span)
        if block.kind in ("field", "row"):
            return self.about(types, ())[0]
        nearest = outline.nearest(start, fits)
        # An article's prose strays from its title, as a career's lines and a filing's sections do not.
        if nearest and (issuer or block.kind != "paragraph" or nearest.span not in block.headings):
            return self._supplied(nearest.entity, types, nearest.span)
        if issuer and fits(issuer) and self._register.type_for(Role.PERSON) not in types:
            return self.about(types, ())[0]
        agreed = subject and entity is kept and subject.span[0] >= block.start and kept and not kept.is_organisation
        # A person who opens the paragraph, and whom the resolver chooses too, leaves little doubt.
        return replace(resolved, sure=max(sure, _SUPPLIED)) if resolved and agreed else resolved

    def _choose(
        self, word: str, kind: str, place: Span, opens: bool, candidates: list[Entity], topic: Entity | None
    ) -> tuple[Entity | None, float]:
        nearest = candidates[:_CANDIDATES] + [entity for entity in candidates[_CANDIDATES:] if entity is topic]
        if not nearest:
            return None, 0.0
        return self._resolver.choose(
            Reference(word, kind, place, self._number, opens, topic, self._last_meant), nearest
        )

    def _deprel(self, mention: Mention) -> str:
        return self._analysis.deprels[word_range(self._analysis, mention)[1] - 1]

    def _note(self, entity: Entity, mention: Mention, rank: int) -> None:
        text = self._sentence.text
        # Of several mentions in a sentence, the first says most about an entity's place in it.
        if entity.sentence != self._number:
            entity.rank, entity.deprel = rank, self._deprel(mention)
            entity.before, entity.after = text[mention.start - 1 : mention.start], text[mention.end : mention.end + 1]
        entity.sentence, entity.met_at, entity.by_pronoun = self._number, self._sentence.start, mention.refers
        entity.mentions += 1
        if mention.refers:
            entity.referred_to += 1
            self._last_meant = entity
        self._entities[mention.span] = entity
        self._recent.pop(entity.key, None)
        self._recent[entity.key] = entity
        for key in list(islice(self._recent, max(0, len(self._recent) - _REMEMBERED))):
            del self._recent[key]
