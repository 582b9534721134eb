"""Labelled text, whatever layout it came in."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from zhrel.joint.inputs import sentences_apart
from zhrel.records import BETWEEN_SENTENCES, OMITTED, Mention, Sentence, Span
from zhrel.schema import Relation, Schema
from zhrel.text.normalise import normalise, without_stop
from zhrel.text.sentences import split_sentences
from zhrel.text.windows import windows

NOWHERE = (-1, -1)
"""Both ends of a fact that is only named. It counts in a score, but cannot be learned."""
Names = tuple[str, ...]
_PASSAGE = 150


@dataclass(frozen=True, slots=True)
class Fact:
    subject: Span
    """An empty span is an end that its sentence leaves out."""
    relation: str
    """Empty in a file with no labels."""
    object: Span
    qualifiers: Mapping[str, str | Span] | None = field(default=None, hash=False)
    """None where the corpus does not label them."""
    optional: bool = False
    """Counts neither way."""
    names: tuple[Names, Names] = ((), ())
    """Each end's accepted names, the main one first, where its span does not give them."""


@dataclass(frozen=True, slots=True)
class Labelled:
    """A text with one pair to name, or with its mentions and facts. Placed facts join mentions."""

    text: str
    mentions: tuple[Mention, ...] = ()
    facts: tuple[Fact, ...] = ()
    relations: frozenset[str] | None = None
    """Those that it is complete for, so that a missing fact is a negative; None for all."""
    placed: bool = True
    """False where the file gives names with no offsets, so that any one pair of their occurrences may state a fact."""
    all_mentions: bool = True
    """False where a stretch that is not marked may yet be a mention."""
    references: Mapping[Span, str] = field(default_factory=dict)
    """The name that a pronoun or a short form stands for."""
    denied: tuple[Fact, ...] = ()
    """What the text is known not to state, even where it is complete for no relation."""

    def name(self, span: Span) -> str:
        return self.references.get(span) or self.text[span[0] : span[1]]

    def names(self, fact: Fact) -> tuple[Names, Names]:
        return fact.names[0] or (self.name(fact.subject),), fact.names[1] or (self.name(fact.object),)

    def triple(self, fact: Fact) -> tuple[str, str, str]:
        subjects, objects = self.names(fact)
        return subjects[0], fact.relation, objects[0]

    def value(self, qualifier: str | Span) -> str:
        return qualifier if isinstance(qualifier, str) else self.text[qualifier[0] : qualifier[1]]


def moved(row: Labelled, text: str, move: Callable[[Span], Span | None]) -> Labelled:
    """The row over another text. What `move` finds no place for is left out."""

    def placed(facts: Iterable[Fact]) -> Iterator[Fact]:
        for fact in facts:
            subject, obj = (None, None) if fact.subject == NOWHERE else (move(fact.subject), move(fact.object))
            if subject and obj and subject != obj:
                values = {k: v if isinstance(v, str) else move(v) for k, v in (fact.qualifiers or {}).items()}
                qualifiers = None if fact.qualifiers is None else {k: v for k, v in values.items() if v}
                yield Fact(subject, fact.relation, obj, qualifiers, fact.optional)

    mentions = tuple(
        Mention(*span, m.type, m.score, m.refers) for m in row.mentions if (span := move(m.span)) and span[0] < span[1]
    )
    references = {span: name for old, name in row.references.items() if (span := move(old))}
    facts, denied = tuple(placed(row.facts)), tuple(placed(row.denied))
    return replace(row, text=text, mentions=mentions, facts=facts, references=references, denied=denied)


def model_text(text: str, mentions: Sequence[Mention], language: str) -> str:
    """The text as a model reads it. Every offset stays where it was."""
    text = normalise(text)
    if language != "zh":
        return text
    # FinRE and SanWen write each number as <N>, which would be cut into three words.
    text = text.replace("<N>", "100")
    return text[: max([len(without_stop(text)), *(mention.end for mention in mentions)])]


def reach_of(rows: Iterable[Labelled]) -> int:
    """How many sentences apart the ends of a fact stand, at most."""
    reach = 0
    for row in rows:
        ends = [sentence.end for sentence in split_sentences(row.text)]
        for fact in row.facts:
            numbers = [bisect_right(ends, start) for start, end in (fact.subject, fact.object) if start < end]
            reach = max(reach, abs(numbers[0] - numbers[-1]) if numbers else 0)
    return reach


def sentences_of(
    row: Labelled, language: str = "zh", left_out: Callable[[str], None] = lambda fault: None, reach: int = 0
) -> Iterator[Labelled]:
    """A row's sentences or, with a reach, its windows, as extraction will see them.

    `left_out` hears of every fact that none of them holds.
    """
    sentences = [window.joined() for window in windows(split_sentences(row.text), reach)]
    starts, ends = [sentence.start for sentence in sentences], [sentence.end for sentence in sentences]
    mentions: list[list[Mention]] = [[] for _ in sentences]
    facts: list[list[Fact]] = [[] for _ in sentences]

    def holders(*spans: Span) -> range:
        first = bisect_right(ends, max(end for _, end in spans) - 1)
        opening = bisect_right(ends, min(start for start, _ in spans))
        return range(first, min(len(ends), max(opening + 1, bisect_right(starts, min(start for start, _ in spans)))))

    for mention in row.mentions:
        for holder in holders((mention.start, mention.start + 1)):
            mentions[holder].append(mention)
    for fact in row.facts:
        spans = [span for span in (fact.subject, fact.object) if span[0] < span[1]]
        if fact.subject == NOWHERE:
            left_out(f"{'-'.join(row.triple(fact))} has a name that is not in the text")
        elif fact.subject == fact.object:
            left_out(f"{'-'.join(row.triple(fact))} relates a mention to itself")
        elif not spans or not holders(*spans):
            fault = "has its ends too far apart, or in two cells" if reach else "does not lie within one sentence"
            left_out(f"{'-'.join(row.triple(fact))} {fault}")
        else:
            for holder in holders(*spans):
                facts[holder].append(fact)
    for sentence, held, stated in zip(sentences, mentions, facts, strict=True):
        references = {m.span: row.references[m.span] for m in held if m.span in row.references}
        part = replace(row, mentions=tuple(held), facts=tuple(stated), references=references)
        one = moved(part, "", partial(_in_sentence, sentence))
        for fact in (
            fact for fact in stated if None in map(partial(_in_sentence, sentence), (fact.subject, fact.object))
        ):
            left_out(f"{'-'.join(row.triple(fact))} has a name that runs over the end of a sentence")
        lines = model_text(sentence.text, one.mentions, language)
        yield replace(
            one, text="".join(a if a == BETWEEN_SENTENCES else b for a, b in zip(sentence.text, lines, strict=False))
        )


def passages_of(row: Labelled) -> Iterator[Labelled]:
    """A long row, cut between sentences where that parts no fact."""
    edges = [0, *(sentence.start for sentence in islice(split_sentences(row.text), 1, None)), len(row.text)]
    joined = set[int]()
    for fact in row.facts:
        first, last = sorted(bisect_right(edges, span[0]) for span in (fact.subject, fact.object))
        joined.update(range(first, last))
    start = 0
    for index, end in enumerate(edges):
        if index not in joined and start + _PASSAGE <= end <= len(row.text) - _PASSAGE:
            yield stretch_of(row, start, end)
            start = end
    yield stretch_of(row, start, len(row.text)) if start else row


def stretch_of(row: Labelled, start: int, end: int) -> Labelled:
    def move(span: Span) -> Span | None:
        return (span[0] - start, span[1] - start) if start <= span[0] and span[1] <= end else None

    return moved(row, row.text[start:end], move)


def _in_sentence(sentence: Sentence, span: Span) -> Span | None:
    if span[0] == span[1]:
        return OMITTED.span
    start, end = bisect_left(sentence.offsets, span[0]), bisect_left(sentence.offsets, span[1])
    name = sentence.text[start:end].removesuffix(BETWEEN_SENTENCES)
    return (start, start + len(name)) if name and BETWEEN_SENTENCES not in name and span[1] <= sentence.end else None


def schema_of(rows: Iterable[Labelled]) -> Schema:
    """The types, and for each relation those that its ends have in the rows, and how far apart they stand."""
    types: set[str] = set()
    ends: dict[str, tuple[set[str], set[str]]] = {}
    reaches: dict[str, int] = {}
    for row in rows:
        kinds = {mention.span: mention.type for mention in row.mentions}
        types.update(kinds.values())
        for fact in row.facts:
            subjects, objects = ends.setdefault(fact.relation, (set(), set()))
            apart = sentences_apart(row.text, Mention(*fact.subject), Mention(*fact.object))
            reaches[fact.relation] = max(apart, reaches.get(fact.relation, 0))
            for side, span in ((subjects, fact.subject), (objects, fact.object)):
                if span in kinds:
                    side.add(kinds[span])
    # An end that its sentences always leave out may be of any type.
    relations = (
        Relation(name, tuple(sorted(first or types)), tuple(sorted(second or types)), reach=reaches[name])
        for name, (first, second) in ends.items()
    )
    return Schema(tuple(sorted(types)), tuple(sorted(relations, key=lambda relation: relation.name)))
