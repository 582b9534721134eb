"""Scores of words, tags, entities and trees."""

from collections.abc import Callable, Hashable, Iterable, Sequence

from scripts.recipes.ltp.corpora import Annotated

Items = Callable[[Annotated], Iterable[Hashable]]


def _f1(gold: Sequence[Annotated], found: Sequence[Annotated], items: Items) -> float:
    wanted, given = ({(i, item) for i, s in enumerate(side) for item in items(s)} for side in (gold, found))
    return round(200 * len(wanted & given) / max(1, len(wanted) + len(given)), 2)


def _attachment(gold: Sequence[Annotated], found: Sequence[Annotated], ignored: str = "") -> float:
    right = [
        (head, label) == (found_head, found_label)
        for g, f in zip(gold, found, strict=True)
        for head, label, found_head, found_label in zip(
            g.heads or (), g.deprels or (), f.heads or (), f.deprels or (), strict=True
        )
        if label != ignored
    ]
    return round(100 * sum(right) / len(right), 2)


def score(gold: Sequence[Annotated], analyse: Callable[[list[Annotated]], list[Annotated]]) -> dict[str, float]:
    """Trees are scored given the words; everything else from the bare text."""
    if gold[0].heads:
        found = analyse([Annotated("", sentence.text, sentence.spans) for sentence in gold])
        return {"LAS": _attachment(gold, found), "LAS without punctuation": _attachment(gold, found, "WP")}
    found = analyse([Annotated("", sentence.text) for sentence in gold])
    if not gold[0].pos:
        return {"entities": _f1(gold, found, lambda s: s.entities or ())}
    return {
        "words": _f1(gold, found, lambda s: s.spans or ()),
        "words with tags": _f1(gold, found, lambda s: zip(s.spans or (), s.pos or (), strict=True)),
    }
