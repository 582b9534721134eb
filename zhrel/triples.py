"""The results that users receive."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

ContextKind = Literal["heading", "lead_in", "header", "field", "subject"]


def _stated(record: object, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(record, name))}


@dataclass(frozen=True, slots=True)
class Argument:
    """One end of a triple: the entity meant, and its mention. `document[start:end] == text`."""

    name: str
    type: str
    text: str
    start: int
    end: int
    full_name: str = ""
    """A name that means something only in its document, as that completes it: 浙江省水利厅 for 省水利厅."""
    role: str = ""
    """Its type's role in the model's schema, where the type's name does not tell it."""

    def to_dict(self) -> dict[str, Any]:
        fields = {"name": self.name, "type": self.type, "text": self.text, "start": self.start, "end": self.end}
        return fields | _stated(self, "full_name", "role")


@dataclass(frozen=True, slots=True)
class Context:
    """Another stretch of the document, which gives the evidence its meaning."""

    kind: ContextKind
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Evidence:
    """The sentences, the line or the row that state a triple."""

    text: str
    start: int
    end: int
    place: str = ""
    """The page or row, in formats that have them."""
    context: tuple[Context, ...] = ()

    @property
    def from_layout(self) -> bool:
        """Whether a header, a field's name or a lead-in named the relation, rather than a model."""
        return any(part.kind in ("lead_in", "header", "field") for part in self.context)

    def to_dict(self) -> dict[str, Any]:
        optional = {"place": self.place, "context": [asdict(part) for part in self.context]}
        return {"text": self.text, "start": self.start, "end": self.end} | {k: v for k, v in optional.items() if v}


@dataclass(frozen=True, slots=True, kw_only=True)
class Triple:
    """A fact found in a document. `str(triple)` is `叶莉-配偶-姚明`."""

    source: str
    doc: str
    subject: Argument
    relation: str
    object: Argument
    qualifiers: Mapping[str, str] = field(default_factory=dict, hash=False)
    symmetric: bool = False
    open: bool = False
    score: float
    evidence: Evidence
    alias: bool = False
    single: bool = False
    """These two are what a model's own schema says of the relation, beyond what the bundled one does."""
    corrected: bool = False
    """Whether a person changed, added or accepted it."""
    digest: str = field(default="", compare=False, repr=False)
    """Its document's `digest()`."""

    def __str__(self) -> str:
        return f"{self.subject.name}-{self.relation}-{self.object.name}"

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format jsonl` writes."""
        return {
            "source": self.source,
            "doc": self.doc,
            "subject": self.subject.to_dict(),
            "relation": self.relation,
            "object": self.object.to_dict(),
            "qualifiers": dict(self.qualifiers),
            "symmetric": self.symmetric,
            "open": self.open,
            "score": self.score,
            "evidence": self.evidence.to_dict(),
            **_stated(self, "alias", "single", "corrected"),
            # Records may share an id, as files never do.
            **(_stated(self, "digest") if self.doc != self.source else {}),
        }
