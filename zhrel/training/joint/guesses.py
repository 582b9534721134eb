"""Spans that training weighs beside a row's own mentions. They supply negative pairs; extraction never uses them."""

import re
from collections.abc import Iterator

from zhrel.datasets.mentions import TITLE
from zhrel.joint.reader import PRONOUN
from zhrel.records import Analysis, Mention

_PATTERNS = {
    "title": TITLE,
    "number": re.compile(
        r"((?:公元前|前)?\d{3,4}年(?:\d\d?月(?:\d\d?日)?)?|\d\d?月\d\d?日|\d[\d,.]*[多余]?[万亿]?(?:平方公里|平方米|美元|[米元亩人%]|cm))"
    ),
    "pronoun": PRONOUN,
}
SELDOM_MARKED = frozenset({"Ns", "number", "pronoun"})
"""Even labels with offsets mark these only where they are in a fact."""


def guesses(analysis: Analysis) -> Iterator[Mention]:
    """LTP's entities, titles, dates, quantities and pronouns, each with its kind as its type."""
    for kind, pattern in _PATTERNS.items():
        yield from (
            Mention(*match.span(1), kind, refers=kind == "pronoun") for match in pattern.finditer(analysis.text)
        )
    yield from analysis.entities
