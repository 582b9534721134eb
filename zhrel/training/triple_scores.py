"""Scores whole triples by their names, as DuIE does."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from zhrel.text.normalise import normalise
from zhrel.training.corpora.rows import Labelled
from zhrel.training.metrics import Scores, tallies, total
from zhrel.training.sentences import NONE

Named = tuple[str, str, str]
SPOUSE = "配偶"
_SPOUSES = ("妻子", "丈夫")


def _plain(name: str) -> str:
    return re.sub(r"[\s《》]", "", normalise(name).casefold())


class TripleScorer:
    """Counts each text's distinct triples. Names match whatever their script, width, case, spaces or 《》."""

    def __init__(self, labels: Collection[str], symmetric: Collection[str] = ()) -> None:
        # The bundled model has one relation for DuIE's two.
        self._renamed = {name: SPOUSE for name in _SPOUSES if name not in labels and SPOUSE in labels}
        self._symmetric = {SPOUSE, *symmetric}
        self._right: list[str] = []
        self._predicted: list[str] = []
        self._gold: list[str] = []
        self.confusions: Counter[tuple[str, str]] = Counter()

    def relation(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _keyed(self, triples: Iterable[Named]) -> dict[Named, Named]:
        keyed = {}
        for triple in triples:
            ends, relation = [_plain(triple[0]), _plain(triple[2])], self.relation(triple[1])
            subject, obj = sorted(ends) if relation in self._symmetric else ends
            keyed[subject, relation, obj] = triple
        return keyed

    def add(self, row: Labelled, found: Iterable[Named]) -> tuple[list[Named], list[Named]]:
        """Gives the row's triples that were missed, and the found ones that it lacks."""
        facts = ((row.name(fact.subject), fact.relation, row.name(fact.object)) for fact in row.facts)
        gold, predicted = self._keyed([*facts, *row.unplaced]), self._keyed(found)
        right = [relation for _, relation, _ in gold.keys() & predicted.keys()]
        self._right += right
        self._predicted += (relation for _, relation, _ in predicted)
        self._gold += (relation for _, relation, _ in gold)
        missed, invented = [key for key in gold if key not in predicted], [key for key in predicted if key not in gold]

        self.confusions.update(zip(right, right, strict=True))
        instead: dict[tuple[str, str], list[str]] = {}
        for subject, relation, obj in invented:
            instead.setdefault((subject, obj), []).append(relation)
        for subject, relation, obj in missed:
            self.confusions[relation, (instead.get((subject, obj)) or [NONE]).pop()] += 1
        self.confusions.update((NONE, relation) for relations in instead.values() for relation in relations)
        return [gold[key] for key in missed], [predicted[key] for key in invented]

    def scores(self) -> Scores:
        counted = tallies(self._right, self._predicted, self._gold)
        overall = total(counted.values())
        figures = {
            "triple micro-F1": overall.f1,
            "triple precision": overall.precision,
            "triple recall": overall.recall,
        }
        return Scores(figures, counted)
