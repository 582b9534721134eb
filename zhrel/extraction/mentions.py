"""Chooses among the overlapping mentions that the span finder gives."""

from collections.abc import Sequence

from zhrel.records import Mention

_SURE = 0.5


def clear_mentions(mentions: Sequence[Mention]) -> list[Mention]:
    """The likely ones, with no two overlapping, in order."""
    taken: set[int] = set()
    kept = []
    for mention in sorted(mentions, key=lambda mention: (-round(mention.score, 1), mention.start - mention.end)):
        if mention.score >= _SURE and taken.isdisjoint(places := range(*mention.span)):
            taken.update(places)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
