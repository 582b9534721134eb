"""Spans that training weighs beside a row's own mentions. They supply negative pairs; extraction never uses them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from zhrel.records import Analysis, Mention, Span

TITLE = re.compile("《([^《》]{1,48})》")
_PATTERNS = {
    "title": TITLE,
    "number": re.compile(
        r"((?:公元前|前)?\d{3,4}年(?:\d\d?月(?:\d\d?日)?)?|\d\d?月\d\d?日|\d[\d,.]*[多余]?[万亿]?(?:平方公里|平方米|美元|[米元亩人%]|cm))"
    ),
    "pronoun": re.compile(
        r"((?<!其)[他她它](?!们)|(?<![尤极与])其(?![他它中实余次后间])|[该本此](?:公司|[片剧书曲歌校县市作]))"
    ),
}
KINDS = frozenset({*_PATTERNS, "Nh", "Ni", "Ns"})


def guesses(analysis: Analysis) -> Iterator[Mention]:
    """LTP's entities, titles, dates, quantities and pronouns, each with its kind as its type."""
    for kind, pattern in _PATTERNS.items():
        yield from (
            Mention(*match.span(1), kind, refers=kind == "pronoun") for match in pattern.finditer(analysis.text)
        )
    yield from analysis.entities


def occurrences(text: str, names: Iterable[str], longer: Sequence[Span] = ()) -> dict[str, list[Span]]:
    """Where each name stands: inside a longer name only if it stands nowhere else."""
    lower = text.lower() if len(text.lower()) == len(text) else text
    found: dict[str, list[Span]] = {}
    for name in names:
        found[name], start = [], -1
        while name and (start := lower.find(name.lower(), start + 1)) >= 0:
            found[name].append((start, start + len(name)))
    taken = [*longer, *(span for spans in found.values() for span in spans)]

    def free(span: Span) -> bool:
        return not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in taken)

    return {name: [*filter(free, spans)] or spans for name, spans in found.items()}
