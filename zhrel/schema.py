"""The entity types and relations that an extractor knows."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Relation:
    """A label, and the types that its two ends may have."""

    name: str
    subjects: tuple[str, ...]
    objects: tuple[str, ...]
    symmetric: bool = False
    qualifiers: tuple[str, ...] = ()
    """A bare name (`inWork`) takes a stretch of the sentence; `former=true` is a flag with a fixed value."""


@dataclass(frozen=True, slots=True)
class Schema:
    types: tuple[str, ...]
    relations: tuple[Relation, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Schema":
        relations = (
            Relation(r["name"], tuple(r["subjects"]), tuple(r["objects"]), r["symmetric"], tuple(r["qualifiers"]))
            for r in fields["relations"]
        )
        return cls(tuple(fields["types"]), tuple(relations))
