"""A labelled corpus, whatever its layout. Text and offsets are as the file has them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from zhrel.records import Mention

MAX_PAIR_TEXT = 1000


class BadRow(Exception):
    """Says what is wrong with one row; the caller adds the file and the line."""


@dataclass(frozen=True, slots=True)
class Fact:
    subject: Mention
    relation: str
    """Empty in a file with no labels."""
    object: Mention


@dataclass(frozen=True, slots=True)
class Labelled:
    """One row: a text with one pair to name, or with all of its mentions and facts."""

    text: str
    facts: tuple[Fact, ...]
    mentions: tuple[Mention, ...] = ()
    unplaced: tuple[tuple[str, str, str], ...] = ()
    """Triples with a name that the text lacks. They count in a score, but cannot be learned."""
    placed: bool = True
    """False where the file gives names with no offsets, so that the mentions are a guess among their occurrences."""

    def name(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]


@dataclass(frozen=True, slots=True)
class Entry:
    """A row's place in its file. It is parsed later, so that one bad row does not hide the next."""

    line: int
    parse: Callable[[], Labelled]
    id: str = ""


Reader = Callable[[str], Iterator[Entry]]


@dataclass(frozen=True, slots=True)
class CorpusRow:
    id: str
    line: int
    content: Labelled


@dataclass(frozen=True)
class Corpus:
    path: Path
    layout: str
    language: str
    rows: tuple[CorpusRow, ...]
    """In the file's order. A bad row that was skipped keeps its place, with no text."""

    @property
    def whole(self) -> bool:
        """Whether a row gives every fact of its text, rather than one pair."""
        return self.layout in ("doccano", "duie")

    @cached_property
    def relations(self) -> list[str]:
        return sorted({fact.relation for row in self.rows for fact in row.content.facts} - {""})


def one_pair(text: str, subject: Mention, relation: str, obj: Mention, placed: bool = True) -> Labelled:
    if len(text) > MAX_PAIR_TEXT:
        raise BadRow(f"the text has {len(text)} characters, and a row may have {MAX_PAIR_TEXT}: give one sentence")
    return Labelled(text, (Fact(subject, relation, obj),), (subject, obj), placed=placed)


def label(value: object, what: str = "relation") -> str:
    """A label on one line, as an answers file needs it."""
    if not isinstance(value, str | int) or not str(value).strip():
        raise BadRow(f"the {what} is empty")
    return " ".join(str(value).split())
