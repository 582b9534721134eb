"""The shortest dependency path between two entities."""

from dataclasses import dataclass

from zhrel.features import Features
from zhrel.records import Span

UP, DOWN, SELF = "↑", "↓", "="


@dataclass(frozen=True, slots=True)
class Path:
    words: tuple[int, ...]
    """Indices, from the subject's head word to the object's."""
    arcs: tuple[str, ...]
    """One fewer: `↑SBV` climbs from a subject to its verb, and `↓VOB` descends to an object."""


def opposite(arc: str) -> str:
    """An arc as the reversed path crosses it."""
    return {UP: DOWN, DOWN: UP}.get(arc[0], arc[0]) + arc[1:]


def head_word(features: Features, entity: Span) -> int:
    """The entity's last word that depends on a word outside it."""
    first, end = entity
    return max((index for index in range(first, end) if not first < features.dp_par[index] <= end), default=end - 1)


def _ancestors(features: Features, word: int) -> list[int]:
    chain = {word: None}
    while (word := features.dp_par[word] - 1) >= 0 and word not in chain:
        chain[word] = None
    return list(chain)


def shortest_path(features: Features) -> Path:
    """Entities with one head word get a loop on it, and words in separate trees are joined at their roots."""
    up, down = (_ancestors(features, head_word(features, entity)) for entity in (features.subject, features.object))
    if up[0] == down[0]:
        return Path((up[0], up[0]), (SELF,))
    if (top := next((word for word in up if word in down), None)) is not None:
        up, down = up[: up.index(top) + 1], down[: down.index(top)]
    down.reverse()
    names = features.dp_name
    return Path((*up, *down), (*(UP + names[word] for word in up[:-1]), *(DOWN + names[word] for word in down)))
