"""Labelled text, as the extractor learns from it."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from zhrel.records import OMITTED, Mention, Span
from zhrel.text.normalise import without_stop
from zhrel.text.sentences import split_sentences


@dataclass(frozen=True, slots=True)
class Fact:
    subject: Span
    """An empty span is a subject that the sentence leaves out."""
    relation: str
    object: Span
    qualifiers: Mapping[str, str | Span] | None = None
    """None where the corpus does not label them."""
    optional: bool = False
    """Counts neither way."""


@dataclass(frozen=True, slots=True)
class Row:
    """A text as written, of any length. Both ends of every fact are among its typed mentions."""

    text: str
    mentions: tuple[Mention, ...]
    facts: tuple[Fact, ...]
    relations: frozenset[str] | None = None
    """Those for which a missing fact is a negative; None for all."""
    placed: bool = True
    """False where the corpus gives only names, so that any one pair of their occurrences may state the fact."""
    unmarked: frozenset[str] = frozenset()
    """The kinds of `candidates.guesses` that may be mentions although the row does not list them."""
    meant: Mapping[Span, str] = field(default_factory=dict)
    """The name that a pronoun or a short form stands for."""

    def name(self, span: Span) -> str:
        return self.meant.get(span) or self.text[span[0] : span[1]]


def moved(row: Row, text: str, move: Callable[[Span], Span | None]) -> Row:
    """The row over another text. What `move` finds no place for is left out."""
    facts = []
    for fact in row.facts:
        subject, obj = move(fact.subject), move(fact.object)
        if subject and obj and subject != obj:
            values = {k: v if isinstance(v, str) else move(v) for k, v in (fact.qualifiers or {}).items()}
            qualifiers = None if fact.qualifiers is None else {k: v for k, v in values.items() if v}
            facts.append(Fact(subject, fact.relation, obj, qualifiers, fact.optional))
    mentions = tuple(
        Mention(*span, m.type, m.score, m.refers) for m in row.mentions if (span := move(m.span)) and span[0] < span[1]
    )
    meant = {span: name for old, name in row.meant.items() if (span := move(old))}
    return Row(text, mentions, tuple(facts), row.relations, row.placed, row.unmarked, meant)


def sentence_rows(row: Row) -> Iterator[Row]:
    """The row's sentences as extraction will see them. A fact across two of them is in neither."""
    for sentence in split_sentences(row.text):
        text = without_stop(sentence.text)

        def move(span: Span, offsets: Sequence[int] = sentence.offsets[: len(text)]) -> Span | None:
            if not offsets[0] <= span[0] <= span[1] <= offsets[-1] + 1:
                return None
            return (
                OMITTED.span if span[0] == span[1] else (bisect_left(offsets, span[0]), bisect_left(offsets, span[1]))
            )

        yield moved(row, text, move)


def edited(row: Row, edits: Mapping[Span, str]) -> Row:
    """Replaces stretches that do not overlap. A mention that is deleted whole becomes the omitted subject."""
    pieces, shifts, done = [], [], 0
    for (start, end), new in sorted(edits.items()):
        pieces += [row.text[done:start], new]
        shifts.append((start, end, len(new) - end + start))
        done = end

    def move(span: Span) -> Span | None:
        if span == OMITTED.span or any(a <= span[0] and span[1] <= b and by == a - b for a, b, by in shifts):
            return OMITTED.span
        if any(start < edge < end for start, end, _ in shifts for edge in span):
            return None
        first = span[0] + sum(by for _, end, by in shifts if end <= span[0])
        return first, span[1] + sum(by for start, _, by in shifts if start < span[1])

    return moved(row, "".join([*pieces, row.text[done:]]), move)


def unlabelled(row: Row) -> Row:
    """For a teacher to label. The mentions stay, as candidates."""
    return replace(row, facts=(), relations=frozenset(), unmarked=frozenset({"everything"}))
