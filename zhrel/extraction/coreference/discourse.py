"""Follows one document sentence by sentence, and says which entity each mention means."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice

from zhrel.extraction.coreference.entities import Entity, abbreviates, declared_aliases, is_own_company, stated_sex
from zhrel.extraction.coreference.resolver import PERSONAL, Reference, Resolver
from zhrel.features import word_range
from zhrel.records import Document, Mention, Reading, Sentence, Span
from zhrel.schema import Role, Schema
from zhrel.triples import Argument

_REMEMBERED = 60
_CANDIDATES = 10
_SURE = 0.5


@dataclass(frozen=True, slots=True)
class Meaning:
    argument: Argument
    key: str
    since: int
    """Where the evidence for it starts."""
    sure: float = 1.0


def clear_mentions(mentions: Sequence[Mention]) -> list[Mention]:
    """The likely ones, with no two overlapping, in order."""
    taken: set[int] = set()
    kept = []
    for mention in sorted(mentions, key=lambda mention: (-round(mention.score, 1), mention.start - mention.end)):
        if mention.score >= _SURE and taken.isdisjoint(places := range(*mention.span)):
            taken.update(places)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


class Discourse:
    def __init__(self, document: Document, schema: Schema, resolver: Resolver) -> None:
        self._document, self._role_of, self._resolver = document, schema.role, resolver
        self._recent: dict[str, Entity] = {}
        self._aliases: dict[str, Entity] = {}
        self._topic: Entity | None = None
        self._last_meant: Entity | None = None
        self._first_company: Entity | None = None
        self._company_unnamed = False
        self._number = 0

    def enter(self, sentence: Sentence, reading: Reading, mentions: Sequence[Mention]) -> None:
        """Moves on to a sentence, and resolves its mentions from left to right."""
        self._number += 1
        self._sentence, self._analysis = sentence, reading.analysis
        self._meanings: dict[Span, Meaning | None] = {}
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
                self._aliases |= {alias: entity for start, alias in declared if mention.end <= start < following}

    def meaning(self, mention: Mention, types: Collection[str] = ()) -> Meaning | None:
        """None for a pronoun that means nothing named. `types` are those that an omitted subject may have."""
        if mention.start == mention.end:
            if types not in self._omitted:
                self._omitted[types] = self._resolve_omitted(types)
            return self._omitted[types]
        if mention.span not in self._meanings and mention.refers:
            self._resolve(mention, self._sentence.text[mention.start : mention.end], None)
        if mention.span in self._meanings:
            return self._meanings[mention.span]
        return self.as_written(mention)

    def as_written(self, mention: Mention) -> Meaning:
        name = self._sentence.written[mention.start : mention.end]
        key = self._sentence.text[mention.start : mention.end]
        return Meaning(self._argument(mention, name, mention.type), key, self._sentence.start)

    def _argument(self, mention: Mention, name: str, kind: str) -> Argument:
        start, end = self._sentence.in_document(mention.start, mention.end)
        return Argument(name, kind, self._document.text[start:end], start, end)

    def _candidates(self) -> list[Entity]:
        recent = list(reversed(self._recent.values()))
        return recent if self._topic is None or self._topic.key in self._recent else [*recent, self._topic]

    def _resolve(self, mention: Mention, word: str, reading: Reading | None) -> Entity | None:
        entity, sure = self._aliases.get(word), 1.0
        if entity is None and is_own_company(word):
            # Unnamed at its first use, it must not become some company that the text goes on to name.
            self._company_unnamed |= self._first_company is None
            entity = None if self._company_unnamed else self._aliases.get("公司", self._first_company)
        elif entity is None and mention.refers:
            entity, sure = self._resolve_pronoun(mention, word, reading)
        elif entity is None:
            return None if self._role_of(mention.type) is Role.VALUE else self._resolve_name(mention, word)
        self._meanings[mention.span] = None
        if entity:
            argument = self._argument(mention, entity.named.name, entity.named.type)
            self._meanings[mention.span] = Meaning(argument, entity.key, entity.named_in, sure)
        return entity

    def _resolve_name(self, mention: Mention, word: str) -> Entity:
        sentence, own, role = self._sentence, self.as_written(mention), self._role_of(mention.type)
        entity = self._recent.get(word)
        if entity is None:
            earlier = (
                e for e in self._candidates_before if e.named.type == mention.type and e.key not in sentence.text
            )
            if entity := next((e for e in earlier if abbreviates(word, e.key, role)), None):
                argument = self._argument(mention, entity.named.name, mention.type)
                self._meanings[mention.span] = Meaning(argument, entity.key, entity.named_in)
                return entity
            entity = (
                self._topic
                if self._topic and self._topic.key == word
                else Entity(word, own.argument, sentence.start, role)
            )
        entity.named, entity.named_in, entity.role = own.argument, sentence.start, role
        if role is Role.PERSON:
            entity.sex = entity.sex or stated_sex(sentence.text, *mention.span)
        elif role is Role.ORGANISATION:
            self._first_company = self._first_company or entity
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
        if entity and word in PERSONAL and sure > 0.8:
            entity.sex = word
        return entity, sure

    def _resolve_omitted(self, types: Collection[str]) -> Meaning | None:
        candidates = [e for e in self._candidates_before if e.named.type in types and e.named_in < self._sentence.start]
        place = self._sentence.start, self._sentence.start
        entity, sure = self._choose("", " ".join(types), place, True, candidates, self._topic_before)
        return Meaning(entity.named, entity.key, entity.named_in, sure) if entity else None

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
        entity.sentence, entity.by_pronoun = self._number, mention.refers
        entity.mentions += 1
        if mention.refers:
            entity.referred_to += 1
            self._last_meant = entity
        self._entities[mention.span] = entity
        self._recent.pop(entity.key, None)
        self._recent[entity.key] = entity
        for key in list(islice(self._recent, max(0, len(self._recent) - _REMEMBERED))):
            del self._recent[key]
