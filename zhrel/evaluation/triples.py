"""The one scorer of whole triples: for `zhrel evaluate`, for choosing an epoch and for the models' cards."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from zhrel.datasets.candidates import NONE
from zhrel.datasets.labelled import Fact, Labelled
from zhrel.evaluation.metrics import Scores, tallies, total
from zhrel.extraction.pipeline import Pipeline
from zhrel.records import Document
from zhrel.text.normalise import normalise

Named = tuple[str, str, str]
_SPOUSE, _SPOUSES = "配偶", ("妻子", "丈夫")
_UNORDERED = (_SPOUSE, "兄弟姐妹", "别名")
_NUMBER = re.compile(r"\d{4}|\d+(?:\.\d+)?")


@dataclass(frozen=True, slots=True)
class Found:
    triple: Named
    score: float = 1.0
    qualifiers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outcome:
    """A gold fact, or a distinct triple that is none."""

    triple: Named
    gold: bool
    found: Sequence[Found]
    qualifiers: Sequence[tuple[str, str]] = ()
    """Those that the labels give."""

    @property
    def score(self) -> float:
        """Below any threshold for a gold fact that was not found."""
        return max((one.score for one in self.found), default=-1.0)


def _plain(name: str) -> str:
    return re.sub(r"[\s《》]", "", normalise(name).casefold())


class TripleScorer:
    """Names match whatever their script, width, case, spaces or 《》. A fact that the model cannot give is a miss."""

    def __init__(self, labels: Collection[str], symmetric: Iterable[str] = ()) -> None:
        # The bundled model has one relation for DuIE's two.
        self._renamed = {name: _SPOUSE for name in _SPOUSES if name not in labels and _SPOUSE in labels}
        self._unordered = {*_UNORDERED, *symmetric}

    def relation(self, name: str) -> str:
        return self._renamed.get(name, name)

    def key(self, subject: str, relation: str, obj: str) -> Named:
        ends, relation = [_plain(subject), _plain(obj)], self.relation(relation)
        first, second = sorted(ends) if relation in self._unordered else ends
        return first, relation, second

    def _wordings(self, row: Labelled, fact: Fact) -> list[Named]:
        return [self.key(subject, fact.relation, obj) for subject, obj in product(*row.names(fact))]

    def judge(self, row: Labelled, found: Iterable[Found]) -> list[Outcome]:
        """Optional facts, and relations that the row is not labelled for, count neither way."""
        labelled = None if row.relations is None else set(map(self.relation, row.relations))
        given: dict[Named, list[Found]] = {}
        for one in found:
            if labelled is None or self.relation(one.triple[1]) in labelled:
                given.setdefault(self.key(*one.triple), []).append(one)
        stated: dict[Named, list[Fact]] = {}
        for fact in row.facts:
            if not fact.optional:
                stated.setdefault(self.key(*row.triple(fact)), []).append(fact)
        outcomes = []
        for (_, relation, _), facts in stated.items():
            subject, _, obj = row.triple(facts[0])
            wordings = dict.fromkeys(wording for fact in facts for wording in self._wordings(row, fact))
            qualifiers = [(k, row.value(v)) for fact in facts for k, v in (fact.qualifiers or {}).items()]
            matches = [one for wording in wordings for one in given.get(wording, ())]
            outcomes.append(Outcome((subject, relation, obj), True, matches, qualifiers))
        accepted = {wording for fact in row.facts for wording in self._wordings(row, fact)}
        return outcomes + [Outcome(same[0].triple, False, same) for key, same in given.items() if key not in accepted]


def extracted(pipeline: Pipeline, texts: Iterable[str], threshold: float | None = None) -> Iterator[list[Found]]:
    found: list[Found] = []
    for finding in pipeline.findings(map(Document, texts), threshold=threshold):
        found += (Found((t.subject.name, t.relation, t.object.name), t.score, t.qualifiers) for t in finding.triples)
        if finding.last:
            yield found
            found = []


def scorer_for(pipeline: Pipeline) -> TripleScorer:
    return TripleScorer(pipeline.schema.by_name, (r.name for r in pipeline.schema.relations if r.symmetric))


def judge(pipeline: Pipeline, rows: Sequence[Labelled], threshold: float | None = None) -> list[list[Outcome]]:
    """Each row's outcomes, from its raw text."""
    return list(map(scorer_for(pipeline).judge, rows, extracted(pipeline, (row.text for row in rows), threshold)))


def triple_scores(judged: Iterable[Iterable[Outcome]], threshold: float = 0.0) -> Scores:
    outcomes = [outcome for row in judged for outcome in row]
    given = [outcome for outcome in outcomes if outcome.score >= threshold]
    right, gold = ([outcome for outcome in some if outcome.gold] for some in (given, outcomes))
    counted = tallies(*([outcome.triple[1] for outcome in some] for some in (right, given, gold)))
    overall = total(counted.values())
    figures = {"triple micro-F1": overall.f1, "triple precision": overall.precision, "triple recall": overall.recall}
    agreed = [
        any(_agrees(wanted, one.qualifiers.get(name, "")) for one in outcome.found if one.score >= threshold)
        for outcome in right
        for name, wanted in outcome.qualifiers
    ]
    return Scores(figures | ({"qualifiers right": 100 * sum(agreed) / len(agreed)} if agreed else {}), counted)


def _agrees(wanted: str, given: str) -> bool:
    """Dates agree by their year, and shares by their number."""
    if wanted == "false":
        return given != "true"
    first, second = (_NUMBER.search(_plain(value)) for value in (wanted, given))
    return float(first[0]) == float(second[0]) if first and second else _plain(wanted) == _plain(given)


def confusions(judged: Iterable[Sequence[Outcome]]) -> Counter[tuple[str, str]]:
    """Counts of (gold, predicted). A missed fact is confused with whatever its two names were given instead."""
    counts: Counter[tuple[str, str]] = Counter()
    for outcomes in judged:
        instead: dict[tuple[str, ...], list[str]] = {}
        for outcome in sorted(outcomes, key=lambda outcome: outcome.gold):
            relation, others = outcome.triple[1], instead.setdefault(tuple(map(_plain, outcome.triple[::2])), [])
            if outcome.gold:
                counts[relation, relation if outcome.found else (others or [NONE]).pop()] += 1
            else:
                others.append(relation)
        counts.update((NONE, relation) for relations in instead.values() for relation in relations)
    return counts
