"""Names, each document's use of them, and the groups of uses that are one entity."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from zhrel.schema import Role
from zhrel.triples import Triple

Datum = tuple[int | str, ...]
"""The object of a relation that has one value. A less precise one is the start of a more precise one."""

Data = dict[str, set[Datum]]
"""By relation."""


@dataclass(eq=False, slots=True)
class Name:
    type: str
    key: str
    plain: str
    """The key, as a public body's name is usually shortened."""
    role: Role
    local: bool
    """Whether it means something only in its document."""
    fixed: bool
    """Whether the user gave it as a main name, so that all its bearers are one."""
    uses: list["Use"] = field(default_factory=list)
    fuller: tuple[tuple["Name", str], ...] = ()
    """The names that it is a shorter form of, each with the reason."""

    @property
    def rank(self) -> tuple[int | str, ...]:
        """The fullest sorts first."""
        return -len(self.plain), -len(self.key), self.key, self.role is not Role.ORGANISATION, self.type


@dataclass(eq=False, slots=True)
class Text:
    """One document's triples, and the names in them."""

    identity: tuple[str, ...]
    """Its source, its id and, where those two are not enough, its digest."""
    triples: list[Triple]
    uses: dict[object, "Use"] = field(default_factory=dict)

    @property
    def label(self) -> str:
        source, doc, *digest = self.identity
        return "#".join(filter(None, (source, doc if doc != source else "", *digest))) or "#"


@dataclass(eq=False, slots=True)
class Use:
    """Within a document, a name means one entity."""

    name: Name
    text: Text
    spelling: str
    reason: str = ""
    """Why it went under another name."""
    above: "Use | None" = None

    @property
    def head(self) -> "Use":
        """The use that names its entity."""
        head = self
        while head.above:
            head = head.above
        if self.above:
            self.above = head
        return head


def agree(first: Datum, second: Datum) -> bool:
    return all(a == b for a, b in zip(first, second, strict=False))


def shown(data: Iterable[Datum]) -> str:
    return "、".join("-".join(f"{part:02}" if type(part) is int else str(part) for part in d) for d in sorted(data))


class Groups:
    """Joins uses, and keeps by each group's head what could stand in the way of that."""

    def __init__(self) -> None:
        self.data: dict[Use, Data] = {}
        self._ruled: dict[Use, tuple[set[str], set[str]]] = {}

    def rule(self, use: Use, different: set[str]) -> None:
        """Notes a name that the user has spoken of, and the keys that it is not."""
        self._ruled[use] = {use.name.key}, different - {use.name.key}

    def forbidden(self, first: Use, second: Use) -> bool:
        if first not in self._ruled or second not in self._ruled:
            return False
        (keys, others), (more_keys, more_others) = self._ruled[first], self._ruled[second]
        return bool(keys & more_others or more_keys & others)

    def disagreement(self, first: Use, second: Use) -> str:
        theirs = self.data.get(second, {})
        for relation, data in sorted(self.data.get(first, {}).items()):
            if relation in theirs and not any(agree(a, b) for a in data for b in theirs[relation]):
                return f"{relation} {shown(theirs[relation])} against {shown(data)}"
        return ""

    def join(self, lower: Use, upper: Use, reason: str = "") -> None:
        """Both are heads."""
        lower.above, lower.reason = upper, reason
        for relation, data in self.data.pop(lower, {}).items():
            self.data.setdefault(upper, {}).setdefault(relation, set()).update(data)
        if lower in self._ruled:
            for own, more in zip(self._ruled.setdefault(upper, (set(), set())), self._ruled.pop(lower), strict=True):
                own.update(more)
