"""A labelled corpus, whatever its layout. Text and offsets are as the file has them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from zhrel.datasets.labelled import Fact, Labelled
from zhrel.errors import InputError
from zhrel.records import Mention, Span

MAX_PAIR_TEXT = 1000
NO_RELATION = ("no_relation", "no relation", "na", "n/a", "none", "unknown", "无关系", "无", "other", "未知", "其他")
ANY_TYPE = "实体"
MATCHED = "matched"
"""The layout of texts that a table of facts has labelled."""


class BadRow(Exception):
    """Says what is wrong with one row; the caller adds the file and the line."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A row's place in its file. It is parsed later, so that one bad row does not hide the next."""

    line: int
    parse: Callable[[], Labelled]
    id: str = ""
    remarks: set[str] = field(default_factory=set)
    """What `parse` left out or had to choose. The user hears each remark once, with the rows that it is about."""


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
    """In the file's order. A row that was skipped, or that nobody has labelled, keeps its place, with no text."""

    @property
    def whole(self) -> bool:
        """Whether a row gives every fact of its text, rather than one pair."""
        return self.layout in ("doccano", "label-studio", "duie", "casrel", "facts", "corrections", MATCHED)

    @cached_property
    def relations(self) -> list[str]:
        return sorted({fact.relation for row in self.rows for fact in row.content.facts} - {""})

    def negative(self, named: str | None = None) -> str | None:
        """The label for "no relation": the one named, or a usual one."""
        labels = self.relations
        if named is not None and named not in labels:
            raise InputError(f"{self.path}: no row has the label {named!r}. Its labels: {', '.join(labels)}.")
        return named or next((label for name in NO_RELATION for label in labels if label.casefold() == name), None)

    def whole_rows(self, negative: str | None = None) -> list[CorpusRow]:
        """A row for each text, with all its facts. In a corpus of pairs, that joins the rows of one sentence."""
        groups: dict[object, list[CorpusRow]] = {}
        for number, row in enumerate(self.rows):
            if row.content.text:
                groups.setdefault(number if self.whole else row.content.text, []).append(row)
        # DuIE's two versions label different relations, and a file says nothing about the other's.
        complete = frozenset(self.relations) if self.layout == "duie" and self.relations else None
        return [_joined(rows, negative, complete) for rows in groups.values()]


def _joined(rows: Sequence[CorpusRow], negative: str | None, complete: frozenset[str] | None) -> CorpusRow:
    mentions: dict[Span, Mention] = {}
    # One type for each stretch: the first that is given.
    for mention in sorted((m for row in rows for m in row.content.mentions), key=lambda m: not m.type):
        mentions.setdefault(mention.span, replace(mention, type=mention.type or ANY_TYPE))
    facts = tuple(dict.fromkeys(fact for row in rows for fact in row.content.facts if fact.relation != negative))
    first = rows[0].content
    joined = replace(first, mentions=tuple(mentions.values()), facts=facts, relations=complete or first.relations)
    return replace(rows[0], content=joined)


def one_pair(text: str, subject: Mention, relation: str, obj: Mention, placed: bool = True) -> Labelled:
    if len(text) > MAX_PAIR_TEXT:
        raise BadRow(f"the text has {len(text)} characters, and a row may have {MAX_PAIR_TEXT}: give one sentence")
    return Labelled(text, (subject, obj), (Fact(subject.span, relation, obj.span),), placed=placed)


def label(value: object, what: str = "relation") -> str:
    """A label on one line, as an answers file needs it."""
    if not isinstance(value, str | int) or not str(value).strip():
        raise BadRow(f"the {what} is empty")
    return " ".join(str(value).split())
