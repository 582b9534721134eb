"""The entities that last through a document, and those for names that stand alone."""

import re
from collections.abc import Callable, Collection, Iterable

from zhrel.extraction.coreference.declared import declared_names
from zhrel.extraction.coreference.entities import Entity, abbreviates
from zhrel.extraction.names import evident_role, is_own_company, may_be, written_name
from zhrel.records import Document, Span
from zhrel.schema import Role, Schema
from zhrel.text.normalise import normalise
from zhrel.triples import Argument

Fits = Callable[[Entity], bool]


class Register:
    def __init__(self, document: Document, schema: Schema) -> None:
        self._text, self._schema = document.text, schema
        self.by_name: dict[str, Entity] = {}
        declared = declared_names(document)
        self.issuer = self._declare(declared.issuer) if declared.issuer else None
        self._titled = bool(declared.issuer)
        self.aliases = {term: self._declare(span) for term, span in declared.terms.items() if not is_own_company(term)}
        if self.issuer:
            # A company that the definitions list apart from the issuer is another one.
            self.aliases |= dict.fromkeys(declared.former - self.by_name.keys(), self.issuer)

    def type_for(self, role: Role | None) -> str:
        return next((kind for kind in self._schema.types if self._schema.role(kind) is role), "")

    def _declare(self, span: Span) -> Entity:
        text = self._text[slice(*span)]
        named = Argument(written_name(text), self.type_for(Role.ORGANISATION), text, *span)
        key = normalise(named.name)
        return self.by_name.setdefault(key, Entity(key, named, span[0], Role.ORGANISATION))

    def add_alias(self, alias: str, entity: Entity) -> None:
        if not is_own_company(alias):
            self.aliases[alias] = entity
        elif entity.is_organisation and not self._titled:
            self.issuer = entity
        self.by_name.setdefault(entity.key, entity)

    def declared_as(self, word: str) -> Entity | None:
        """Accounts add 公司 to the short names that the rest of a report uses."""
        return self.aliases.get(word) or self.by_name.get(word) or self.aliases.get(word.removesuffix("公司"))

    def in_full(self, word: str, kind: str, recent: Iterable[Entity]) -> Entity | None:
        alike = (entity for entity in (self.issuer, *recent) if entity and entity.named.type == kind)
        return self.declared_as(word) or next((e for e in alike if abbreviates(word, e.key, e.role)), None)

    def standing_alone(self, span: Span, name: str) -> Entity:
        """For a name that is all of a cell, a heading or a field's value. Its shape may not show its type."""
        if title := re.fullmatch("《(.+)》", name):
            name, span = title[1], (span[0] + 1, span[1] - 1) if span[1] else span
        key = normalise(name)
        role = Role.WORK if title else evident_role(key)
        known = self.issuer if is_own_company(key) else self.declared_as(key)
        named = Argument(name, self.type_for(role), self._text[slice(*span)], *span)
        return known or Entity(key, named, span[0], role or Role.OTHER)

    def fitting(self, types: Collection[str]) -> Fits:
        return lambda entity: bool(self.type_among(entity, types))

    def type_among(self, entity: Entity, types: Collection[str]) -> str:
        """Its own type or, where it has none yet, the likeliest of these that its name allows."""
        if entity.named.type:
            return entity.named.type if entity.named.type in types else ""
        allowed = (kind for kind in (self.type_for(Role.PERSON), *types) if kind in types)
        return next((kind for kind in allowed if may_be(entity.key, self._schema.role(kind))), "")
