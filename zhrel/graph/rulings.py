"""The user's word on which names are one entity, ready to look up."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from zhrel.arguments import PATH, expect
from zhrel.errors import InputError
from zhrel.graph.keys import name_key
from zhrel.reading.aliases import Ruling, read_aliases

Aliases = str | Path | Mapping[str, str] | list[Ruling]

_Scope = tuple[str, str, str]
"""A name's key, a type and a document. The last two are empty for all."""


class Rulings:
    def __init__(self, aliases: Aliases | None) -> None:
        self._same: dict[_Scope, Ruling] = {}
        self._different: dict[_Scope, set[str]] = defaultdict(set)
        for ruling in sorted(_given(aliases), key=lambda ruling: not ruling.same):
            (self._add_same if ruling.same else self._add_different)(ruling)
        self.names = {key for key, _, _ in (*self._same, *self._different)}
        """The keys that any ruling is about."""

    def main(self, key: str, type: str, document: str = "") -> Ruling | None:
        """The one that gives a name its main name."""
        different = self.different(key, type, document)
        rulings = filter(None, map(self._same.get, _scopes(key, type, document)))
        return next((ruling for ruling in rulings if name_key(ruling.name) not in different), None)

    def is_main(self, key: str, type: str) -> bool:
        ruling = self.main(key, type) if key in self.names else None
        return bool(ruling and name_key(ruling.name) == key and ruling.type in ("", type))

    def different(self, key: str, type: str, document: str = "") -> set[str]:
        """The keys that this one is not. Its own is among them where it is kept to its document."""
        return {other for scope in _scopes(key, type, document) for other in self._different.get(scope, ())}

    def _add_same(self, ruling: Ruling) -> None:
        # A main name is its own alias, which keeps all its bearers together.
        own = [] if ruling.document else [(ruling.name, ruling.type)]
        for name, type in (*own, (ruling.other, ruling.other_type or ruling.type)):
            key = name_key(name)
            known = self._same.get((key, "", ruling.document))
            known = known or self._same.setdefault((key, type, ruling.document), ruling)
            if name_key(known.name) != name_key(ruling.name):
                raise InputError(
                    f"{ruling.where}: {name} already belongs to {known.name}; give each entity one main name"
                )

    def _add_different(self, ruling: Ruling) -> None:
        ends = [(name_key(ruling.name), ruling.type), (name_key(ruling.other), ruling.other_type or ruling.type)]
        mains = {name_key(main.name) if (main := self.main(*end)) else end[0] for end in ends}
        if len(mains) == 1 and ends[0][0] != ends[1][0] and not ruling.document:
            raise InputError(f"{ruling.where}: another line makes {ruling.name} and {ruling.other} the same")
        for (key, type), (other, _) in (ends, ends[::-1]):
            self._different[key, type, ruling.document].add(other)


def _scopes(key: str, type: str, document: str) -> list[_Scope]:
    return [(key, type, document), (key, "", document), (key, type, ""), (key, "", "")]


def _given(aliases: Aliases | None) -> Iterable[Ruling]:
    if isinstance(aliases, list) and all(isinstance(ruling, Ruling) for ruling in aliases):
        return aliases
    if not isinstance(aliases, Mapping):
        expect(aliases, PATH | None, "a file, or a dict from each alias to its main name, as aliases")
        return read_aliases(aliases) if aliases and not isinstance(aliases, list) else ()
    for name in (*aliases, *aliases.values()):
        expect(name, str, "aliases that map each alias to its main name, both as a str")
    return (Ruling("aliases", main, alias) for alias, main in aliases.items())
