"""Labels texts from a table of facts, wherever a fact's two names stand together. Such labels have gaps and errors."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

from zhrel.analysis.words import Terms
from zhrel.datasets.known import Known
from zhrel.datasets.labelled import Fact, Labelled
from zhrel.datasets.mentions import folded
from zhrel.records import Document, Mention, Span
from zhrel.text.noise import noise
from zhrel.text.sentences import split_sentences
from zhrel.text.windows import Window, windows

_ACROSS = 0.1
"""The share of a relation's matches that must cross sentences before those are believed."""
_SILENT = 4
"""Passages with a match for each one without, which may well state a fact that the table lacks."""
_MOST_OF_A_FACT = 20
"""Two names that meet everywhere seldom state their fact, and would drown the others."""


@dataclass(frozen=True, slots=True)
class Passage:
    source: str
    doc: str
    labelled: Labelled


@dataclass(frozen=True, slots=True)
class Matches:
    passages: list[Passage]
    """Those with a fact, and a sample of the others."""
    found: set[Known]


def _key(name: str) -> str:
    """The name as a sentence would have it."""
    dropped = noise(name)
    return folded("".join(c for at, c in enumerate(name) if at not in dropped)).strip("《》 ") or name


class _Table:
    def __init__(self, facts: Sequence[Known]) -> None:
        self.by_ends: dict[tuple[str, str], list[Known]] = defaultdict(list)
        types: dict[str, str] = {}
        for fact in facts:
            ends = _key(fact.subject), _key(fact.object)
            self.by_ends[ends].append(fact)
            types |= {ends[0]: fact.subject_type, ends[1]: fact.object_type}
        self.terms = Terms(types)

    def stated(self, window: Window) -> Iterator[tuple[Known, Mention, Mention, bool]]:
        """Each fact at its nearest pair of names, and whether that pair crosses sentences."""
        joined, starts = window.joined(), window.starts
        text = folded(joined.text)
        nearest: dict[tuple[str, str], tuple[tuple[int, int], Span, Span]] = {}
        for first, second in permutations(self.terms.find(text), 2):
            lines = [bisect_right(starts, end.start) - 1 for end in (first, second)]
            cost = abs(lines[0] - lines[1]), abs(first.start - second.start)
            ends = text[first.start : first.end], text[second.start : second.end]
            if ends in self.by_ends and cost[0] <= 1 and max(lines) >= window.repeated and ends[0] != ends[1]:
                nearest[ends] = min(nearest.get(ends, (cost, first.span, second.span)), (cost, first.span, second.span))
        origin = joined.start
        for ends, (cost, *spans) in nearest.items():
            subject, obj = ([edge - origin for edge in joined.in_document(*span)] for span in spans)
            for fact in self.by_ends[ends]:
                mentions = Mention(subject[0], subject[1], fact.subject_type), Mention(obj[0], obj[1], fact.object_type)
                yield fact, *mentions, cost[0] > 0


def match(facts: Sequence[Known], documents: Iterable[Document]) -> Matches:
    table, chance = _Table(facts), random.Random(0)
    hits, silent, passed = [], list[Passage](), 0
    met: Counter[Known] = Counter()
    for document in documents:
        for window in windows(split_sentences(document), 1):
            if window.sentences[0].block.kind in ("row", "header"):
                continue
            text = document.text[window.sentences[0].start : window.sentences[-1].end]
            passage = Passage(document.source, document.id, Labelled(text, placed=False))
            stated = list(table.stated(window))
            met.update(fact for fact, *_ in stated)
            if any(met[fact] <= _MOST_OF_A_FACT for fact, *_ in stated):
                hits.append((passage, stated))
            elif not stated:
                # A reservoir, which grows with the table and not with the texts.
                passed += 1
                if len(silent) < len(facts):
                    silent.append(passage)
                elif (place := chance.randrange(passed)) < len(silent):
                    silent[place] = passage
    counts = Counter((fact.relation, across) for _, stated in hits for fact, *_, across in stated)
    passages, found = [], set()
    for passage, stated in hits:
        kept = [
            (fact, subject, obj)
            for fact, subject, obj, across in stated
            if not across or counts[fact.relation, True] >= _ACROSS * counts[fact.relation, False]
        ]
        found |= {fact for fact, *_ in kept}
        mentions = tuple({end.span: end for _, *ends in kept for end in ends}.values())
        placed = tuple(dict.fromkeys(Fact(subject.span, fact.relation, obj.span) for fact, subject, obj in kept))
        passages += [replace(passage, labelled=replace(passage.labelled, mentions=mentions, facts=placed))] * bool(kept)
    return Matches(passages + chance.sample(silent, min(len(silent), len(passages) // _SILENT)), found)
