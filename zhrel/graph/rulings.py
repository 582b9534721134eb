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
        self._same: dict[_Scope, str] = {}
        self._different: dict[_Scope, set[str]] = defaultdict(set)
        rulings = list(_given(aliases))
        for ruling in (ruling for ruling in rulings if ruling.same):
            # A main name is its own alias, which keeps all its bearers together.
            for name in (ruling.other,) if ruling.document else (ruling.name, ruling.other):
                key = name_key(name)
                known = self._same.get((key, "", ruling.document))
                known = known or self._same.setdefault((key, ruling.type, ruling.document), ruling.name)
                if name_key(known) != name_key(ruling.name):
                    raise InputError(
                        f"{ruling.where}: {name} already belongs to {known}; give each entity one main name"
                    )
        for ruling in (ruling for ruling in rulings if not ruling.same):
            keys = [name_key(name) for name in (ruling.name, ruling.other)]
            mains = [name_key(self.main_name(key, ruling.type, ruling.document) or key) for key in keys]
            if mains[0] == mains[1] and keys[0] != keys[1] and not ruling.document:
                raise InputError(f"{ruling.where}: another line makes {ruling.name} and {ruling.other} the same")
            for first, second in (keys, keys[::-1]):
                self._different[first, ruling.type, ruling.document].add(second)
        self.names = {key for key, _, _ in (*self._same, *self._different)}
        """The keys that any ruling is about."""

    def main_name(self, key: str, type: str, document: str = "") -> str | None:
        different = self.different(key, type, document)
        mains = (self._same.get(scope) for scope in _scopes(key, type, document))
        return next((main for main in mains if main and name_key(main) not in different), None)

    def different(self, key: str, type: str, document: str = "") -> set[str]:
        """The keys that this one is not. Its own is among them where it is kept to its document."""
        return {other for scope in _scopes(key, type, document) for other in self._different.get(scope, ())}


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
