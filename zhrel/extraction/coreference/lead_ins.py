"""Whom the sentence that introduces a table or a list is about."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from zhrel.extraction.coreference.entities import Entity
from zhrel.extraction.names import OWN_WORD, follows_preposition
from zhrel.records import Span

_CLAUSE = re.compile(r"(?:[^,;。 ]|(?<=\d),(?=\d)| (?!单位|[ √□]))+")
_SAYS_NOTHING = re.compile(r"其?(?:具体|基本|详细|简要)?(?:情况|信息|明细|名单)?(?:如下|见下).*|单位 ?:.*|[√□].*|")
_SOMEBODY_ELSES = re.compile(
    "(?:股东|控制人|子公司|该.{1,4}|上述.{1,4})的|该(?:公司|企业)|(?:标的|目标|合资|有限)公司|^其[^中他]"
)


@dataclass(frozen=True, slots=True)
class LeadIn:
    clauses: list[list[Entity]]
    """Those named in each clause that says something, the last clause first."""
    somebody_elses: bool
    """Whether it is about a company that it only describes, as in 控股股东的股权结构如下."""


def read_lead_in(
    text: str, start: int, mentions: Iterable[tuple[Span, Entity]], own: Callable[[str], Entity | None]
) -> LeadIn:
    """`text` is normalised and begins at `start`. `own` says what 公司 or 发行人 means here."""
    found: dict[Span, Entity | None] = {
        (first - start, last - start): entity for (first, last), entity in mentions if first >= start
    }
    for word in OWN_WORD.finditer(text):
        if not any(first <= word.start() < last and (first, last) != word.span() for first, last in found):
            found[word.span()] = own(word[0])
    clauses = [clause for clause in _CLAUSE.finditer(text) if not _SAYS_NOTHING.fullmatch(clause[0].strip())]
    named = [
        [
            entity
            for (first, last), entity in sorted(found.items(), key=lambda item: item[0])
            if entity and clause.start() <= first < clause.end()
            if not follows_preposition(text, (first, last))
        ]
        for clause in reversed(clauses)
    ]
    return LeadIn(named, bool(clauses and _SOMEBODY_ELSES.search(clauses[-1][0])))
