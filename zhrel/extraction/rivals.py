"""Keeps one reading of each fact, where the linkers give several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from zhrel.extraction.coreference.discourse import Meaning
from zhrel.extraction.linkers import BlockLink
from zhrel.extraction.names import is_own_company
from zhrel.records import OMITTED, Block, Link
from zhrel.triples import Triple


@dataclass(frozen=True, slots=True)
class Candidate:
    link: Link
    relation: str
    subject: Meaning
    object: Meaning
    score: float


def without_rivals(candidates: list[Candidate]) -> list[Candidate]:
    """The best of a sentence's readings of each fact."""
    if candidates and not isinstance(candidates[0].link.relation, str):
        return candidates
    kept: dict[str, list[Candidate]] = {}
    for new in sorted(candidates, key=lambda candidate: -candidate.score):
        alike = kept.setdefault(new.relation, [])
        if not any(_rivals(new, old) for old in alike):
            alike.append(new)
    return [candidate for alike in kept.values() for candidate in alike]


def _rivals(one: Candidate, other: Candidate) -> bool:
    """By repeated or overlapping mentions, in both directions, or by a written subject and a likelier dropped one."""
    first, second = one.link, other.link
    return (
        (_same(one.subject, other.subject) and _same(one.object, other.object) and not _apart(first, second))
        or (_same(one.subject, other.object) and _same(one.object, other.subject))
        or (first.object == second.object and first.subject != second.subject == OMITTED)
    )


def _same(first: Meaning, second: Meaning) -> bool:
    a, b = first.argument, second.argument
    return first.key == second.key or (a.start < b.end and b.start < a.end)


def _apart(first: Link, second: Link) -> bool:
    """Two titles make two statements: at one organisation, or at 益阳市委 and at 益阳市."""
    pairs = ((value, second.qualifiers.get(name, "")) for name, value in first.qualifiers.items())
    spans = [(a, b) for a, b in pairs if not isinstance(a, str) and not isinstance(b, str)]
    return any(a[1] <= b[0] or b[1] <= a[0] for a, b in spans[:1])


def with_layout(
    block: Block, sentences: Sequence[Sequence[Triple]], links: Sequence[BlockLink], stated: Iterable[Triple]
) -> list[list[Triple]]:
    """Each sentence's triples and, with the last, those `stated` by the layout's links.

    The layout's reading wins, unless the network has read more qualifiers.
    """
    fullest = {str(triple): triple for triple in sorted(stated, key=lambda triple: len(triple.qualifiers))}

    def stands(triple: Triple) -> bool:
        if len(triple.qualifiers) > len(fullest.get(str(triple), triple).qualifiers):
            del fullest[str(triple)]
            return True
        return not any(_restates(triple, link, block) for link in links)

    kept = [list(filter(stands, triples)) for triples in sentences]
    kept[-1] += sorted(fullest.values(), key=lambda triple: max(triple.subject.start, triple.object.start))
    return kept


def _restates(triple: Triple, link: BlockLink, block: Block) -> bool:
    """Whether the layout has given this relation for all the names that the block has of it."""
    spans = [name.span for name in (link.subject, link.object) if name]
    written = (e for e in (triple.subject, triple.object) if e.start >= block.start and not is_own_company(e.text))
    overlaps = [any(end.start < last and first < end.end for first, last in spans) for end in written]
    return triple.relation == link.relation and any(overlaps) and all(overlaps)
