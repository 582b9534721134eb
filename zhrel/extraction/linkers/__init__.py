"""The ways to find links. A pipeline runs those that it is given, in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from zhrel.records import Block, Mention, Reading, Span
from zhrel.triples import ContextKind


class Linker(Protocol):
    def link(self, readings: Sequence[Reading]) -> list[Reading]:
        """The same sentences, with the mentions and links that this linker adds. It keeps no state."""


@dataclass(frozen=True, slots=True)
class Name:
    """An end of a `BlockLink`. Its span counts in the document."""

    span: Span
    text: str
    """As a triple shows it: unwrapped, and with the unit that its header gives."""
    type: str
    percentage: str = ""
    """One that is written beside it: 周明持股60%."""


@dataclass(frozen=True, slots=True)
class BlockLink:
    """A relation that a block's layout states. An end that is None is whatever the block is about."""

    subject: Name | None
    relation: str
    object: Name | None
    qualifiers: Mapping[str, str]
    labels: tuple[str, ...]
    """The normalised headers or other words that named the relation."""
    span: Span
    """The row, line or item that states it."""
    context: Mapping[ContextKind, Span]
    scores: Mapping[str, float]
    """By what supplies the unnamed end. They are final."""


class BlockLinker(Protocol):
    def link(self, text: str, block: Block, mentions: Sequence[Mention]) -> list[BlockLink]:
        """Given the document's text and, in its offsets, what the sentences' linkers found. It keeps no state."""
