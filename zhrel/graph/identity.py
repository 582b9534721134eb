"""Which mentions are one node."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from pathlib import Path

from zhrel.arguments import PATH, expect, names
from zhrel.errors import InputError
from zhrel.reading.aliases import read_aliases
from zhrel.text.normalise import normalise
from zhrel.triples import Argument, Triple

Aliases = str | Path | Mapping[str, str]

_SPACE_BY_CHINESE = re.compile(r" (?=[^\x00-ɏ])|(?<=[^\x00-ɏ]) ")
_PRONOUN = re.compile("[他她它我你您咱]们?|其|自己|[这那][些个里]?|该.{1,3}|[本此](?:公司|集团|人|[片剧书校行地])")


def stable_id(*parts: str | int) -> str:
    """The same in every run and release: users' databases hold these."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def name_key(name: str) -> str:
    key = _SPACE_BY_CHINESE.sub("", " ".join(normalise(name).casefold().split()))
    return key[1:-1] if key.startswith("《") and key.endswith("》") and key.count("《") == 1 else key


def has_nameless_end(triple: Triple) -> bool:
    """An open triple keeps a pronoun that means nothing named. As a node, it would join unrelated facts."""
    return triple.open and any(_PRONOUN.fullmatch(normalise(end.name)) for end in (triple.subject, triple.object))


class Identity:
    """`aliases` is a file, or a mapping from an alias to its main name. Types in `per_document` merge only there."""

    def __init__(self, aliases: Aliases | None = None, per_document: Collection[str] = ()) -> None:
        if isinstance(aliases, Mapping):
            for name in (*aliases, *aliases.values()):
                expect(name, str, "aliases that map each alias to its main name, both as a str")
            self._main_names = _resolve(("aliases", alias, main) for alias, main in aliases.items())
        else:
            expect(aliases, PATH | None, "a file, or a dict from each alias to its main name, as aliases")
            self._main_names = _resolve(read_aliases(aliases)) if aliases else {}
        self.per_document = names(per_document, "per_document")
        self._shared_names: set[tuple[str, str]] = set()

    def among(self, triples: Iterable[Triple]) -> "Identity":
        """One that tells these triples' documents apart by their text, where a source and an id do not."""
        documents = {(triple.source, triple.doc, triple.digest) for triple in triples if triple.digest}
        texts = Counter((source, doc) for source, doc, _ in documents)
        identity = copy(self)
        identity._shared_names = {name for name, count in texts.items() if count > 1 or name == ("", "")}
        return identity

    def node(self, triple: Triple, argument: Argument) -> tuple[str, str]:
        """The id and name of the node at one end of a triple."""
        key = name_key(argument.name)
        if main := self._main_names.get(key):
            return stable_id(argument.type, name_key(main)), main
        if argument.type in self.per_document or "all" in self.per_document:
            text = [triple.digest] if (triple.source, triple.doc) in self._shared_names else []
            return stable_id(argument.type, key, triple.source, triple.doc, *text), argument.name
        return stable_id(argument.type, key), argument.name


def _resolve(entries: Iterable[tuple[str, str, str]]) -> dict[str, str]:
    """The main name for each key, a main name's own included."""
    main_names: dict[str, str] = {}
    for where, alias, main in entries:
        for name in (main, alias):
            known = main_names.setdefault(name_key(name), main)
            if name_key(known) != name_key(main):
                raise InputError(f"{where}: {name} already belongs to {known}; give each entity one main name")
    return main_names
