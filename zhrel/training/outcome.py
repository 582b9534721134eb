"""What a run has learned, and what its user should do next."""

import statistics
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from zhrel.evaluation.metrics import Scores, Tally
from zhrel.training.loop import History

_MEASURABLE = 5
"""Fewer held-out facts say nothing of a relation."""
ENOUGH_EXAMPLES = 30
_GOOD = 70


@dataclass(frozen=True, slots=True)
class Learned:
    history: History
    scores: Scores | None
    """On texts that were not trained on."""


@dataclass(frozen=True, slots=True)
class Outcome:
    metric: str
    scores: Mapping[int, float | None]
    """The dev score of each seed."""
    kept: int
    examples: Mapping[str, int]
    """How many of each relation there were to learn from."""
    tallies: Mapping[str, Tally]

    def summary(self) -> str:
        scores = [score for score in self.scores.values() if score is not None]
        if not scores:
            return "no dev score: there were too few sentences to hold some out, and no --dev file"
        if len(scores) == 1:
            return f"dev {self.metric}: {scores[0]:.1f}"
        each = ", ".join(f"{score:.1f}" for score in scores)
        spread = f"mean {statistics.mean(scores):.1f} ± {statistics.stdev(scores):.1f} (standard deviation)"
        return f"dev {self.metric}: {spread} over {len(scores)} seeds: {each}; kept seed {self.kept}"

    def advice(self) -> Iterator[str]:
        wanting = []
        for relation, count in sorted(self.examples.items(), key=lambda item: -item[1]):
            tally = self.tallies.get(relation, Tally(0, 0, 0))
            measured = tally.gold >= _MEASURABLE
            figures = f"F1 {tally.f1:.0f} (precision {tally.precision:.0f}, recall {tally.recall:.0f})"
            verdict = (
                f"{figures} on {tally.gold} held out" if measured else f"could not be measured ({tally.gold} held out)"
            )
            yield f"  {relation}: {count} example{'s' * (count != 1)}; {verdict}"
            if tally.f1 < _GOOD if measured else count < ENOUGH_EXAMPLES:
                wanting.append(relation)
        if wanting:
            yield f"Next, label more examples of these, the rarest first: {', '.join(reversed(wanting))}"
