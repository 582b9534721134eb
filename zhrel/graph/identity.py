"""Which mentions are one node."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from copy import copy
from functools import cached_property
from itertools import chain

from zhrel.arguments import names
from zhrel.errors import InputError
from zhrel.graph.keys import stable_id
from zhrel.graph.resolution import Resolution
from zhrel.graph.rulings import Aliases, Rulings
from zhrel.graph.uses import Text, Use
from zhrel.text.normalise import normalise
from zhrel.triples import Argument, Triple

_PRONOUN = re.compile("[他她它我你您咱]们?|其|自己|[这那][些个里]?|该.{1,3}|[本此](?:公司|集团|人|[片剧书校行地])")


def has_nameless_end(triple: Triple) -> bool:
    """An open triple keeps a pronoun that means nothing named. As a node, it would join unrelated facts."""
    return triple.open and any(_PRONOUN.fullmatch(normalise(end.name)) for end in (triple.subject, triple.object))


class Identity:
    """The user's options. `aliases` is a file, or a mapping from an alias to its main name."""

    unseen: Collection[Triple] = ()

    def __init__(self, aliases: Aliases | None = None, per_document: Collection[str] = (), merge: str = "auto") -> None:
        if merge not in ("auto", "exact"):
            raise InputError(f"unknown way to merge {merge!r}; choose auto or exact")
        self.rulings, self.per_document, self.exact = (
            Rulings(aliases),
            names(per_document, "per_document"),
            merge == "exact",
        )

    def knowing(self, unseen: Collection[Triple]) -> "Identity":
        """One for which these triples also decide who is who, though they stay out of the graph."""
        identity = copy(self)
        identity.unseen = unseen
        return identity

    def among(self, triples: Iterable[Triple]) -> "Entities":
        return Entities(triples, self)


class Entities:
    """The entities of some triples. They are the same in whatever order the documents come."""

    def __init__(self, triples: Iterable[Triple], identity: Identity) -> None:
        found: dict[tuple[str, str, str], list[Triple]] = defaultdict(list)
        for triple in chain(triples, identity.unseen):
            if not has_nameless_end(triple):
                found[triple.source, triple.doc, triple.digest].append(triple)
        # Rows may share an id, and then their text tells them apart.
        versions = Counter((source, doc) for source, doc, digest in found if digest)
        texts: dict[tuple[str, ...], Text] = {}
        self._texts: dict[tuple[str, str, str], Text] = {}
        for key in sorted(found, key=lambda key: (key[0], len(key[1]), *key[1:])):
            own = key if key[2] and (versions[key[:2]] > 1 or key[:2] == ("", "")) else key[:2]
            self._texts[key] = text = texts.setdefault(own, Text(own, []))
            text.triples += found.pop(key)
        self.resolution = Resolution(texts.values(), identity.rulings, identity.per_document, identity.exact)
        if unseen := set(map(id, identity.unseen)):
            for text in texts.values():
                text.triples = [triple for triple in text.triples if id(triple) not in unseen]

    def document_label(self, triple: Triple) -> str:
        """What an alias file calls a triple's document."""
        return self._texts[triple.source, triple.doc, triple.digest].label

    def node(self, triple: Triple, end: Argument) -> tuple[str, str]:
        """The id and name of the node at one end of one of the triples."""
        head = self.resolution.use(self._texts[triple.source, triple.doc, triple.digest], end).head
        return self.resolution.id_of(head), head.spelling

    @cached_property
    def other_ids(self) -> dict[Use, list[str]]:
        """For each merged entity, the ids that its other names have alone. Not that of a name which others bear too."""
        ids: dict[Use, list[str]] = defaultdict(list)
        for name in self.resolution.names.values():
            if name.uses[0].head.name is not name and (head := self.resolution.sole_head(name)):
                ids[head].append(stable_id(name.type, name.key))
        return {head: sorted(own) for head, own in ids.items()}
