"""Labelled text, whatever layout it came in."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from zhrel.records import OMITTED, Mention, Span
from zhrel.schema import Relation, Schema
from zhrel.text.normalise import normalise, without_stop
from zhrel.text.sentences import split_sentences

NOWHERE = (-1, -1)
"""Both ends of a fact that is only named. It counts in a score, but cannot be learned."""
Names = tuple[str, ...]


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


def sentences_of(
    row: Labelled, language: str = "zh", left_out: Callable[[str], None] = lambda fault: None
) -> Iterator[Labelled]:
    """A row's sentences as extraction will see them. `left_out` hears of every fact that none of them holds."""
    sentences = list(split_sentences(row.text))
    ends = [sentence.end for sentence in sentences]
    mentions: list[list[Mention]] = [[] for _ in range(len(sentences) + 1)]
    facts: list[list[Fact]] = [[] for _ in mentions]
    for mention in row.mentions:
        mentions[bisect_right(ends, mention.start)].append(mention)
    for fact in row.facts:
        spans = [span for span in (fact.subject, fact.object) if span[0] < span[1]]
        holders = {bisect_right(ends, edge) for start, end in spans for edge in (start, end - 1)}
        if fact.subject == NOWHERE:
            left_out(f"{'-'.join(row.triple(fact))} has a name that is not in the text")
        elif len(holders) != 1:
            left_out(f"{'-'.join(row.triple(fact))} does not lie within one sentence")
        elif fact.subject == fact.object:
            left_out(f"{'-'.join(row.triple(fact))} relates a mention to itself")
        else:
            facts[holders.pop()].append(fact)
    for sentence, held, stated in zip(sentences, mentions, facts, strict=False):

        def move(span: Span, offsets: Sequence[int] = sentence.offsets) -> Span | None:
            if span[0] == span[1]:
                return OMITTED.span
            start, end = bisect_left(offsets, span[0]), bisect_left(offsets, span[1])
            return (start, end) if start < end and span[1] <= offsets[-1] + 1 else None

        references = {m.span: row.references[m.span] for m in held if m.span in row.references}
        one = moved(replace(row, mentions=tuple(held), facts=tuple(stated), references=references), "", move)
        yield replace(one, text=model_text(sentence.text, one.mentions, language))


def schema_of(rows: Iterable[Labelled]) -> Schema:
    """The types, and for each relation those that its ends have in the rows."""
    types: set[str] = set()
    ends: dict[str, tuple[set[str], set[str]]] = {}
    for row in rows:
        kinds = {mention.span: mention.type for mention in row.mentions}
        types.update(kinds.values())
        for fact in row.facts:
            subjects, objects = ends.setdefault(fact.relation, (set(), set()))
            for side, span in ((subjects, fact.subject), (objects, fact.object)):
                if span in kinds:
                    side.add(kinds[span])
    # An end that its sentences always leave out may be of any type.
    relations = (
        Relation(name, tuple(sorted(first or types)), tuple(sorted(second or types)))
        for name, (first, second) in ends.items()
    )
    return Schema(tuple(sorted(types)), tuple(sorted(relations, key=lambda relation: relation.name)))
