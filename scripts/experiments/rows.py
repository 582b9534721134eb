"""The finished runs, scored and gathered into the rows of their tables."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from zhrel.evaluation.metrics import score
from zhrel.evaluation.significance import Counts, Difference, compare, pair_counts
from zhrel.models.task import Example, Task

from .jobs import GROUPS
from .training import LETTERS, Job, split

Record = dict[str, Any]


def answered(record: Record) -> tuple[Task, list[Example], list[str]]:
    task, _, _, asked = split(Job(**record["job"]))
    return task, asked, [task.labels[LETTERS.index(letter)] for letter in record["answers"]]


def scored(record: Record) -> Record:
    """Only here are answers scored, and a run's only once."""
    if "figures" in record:
        return record
    task, asked, answers = answered(record)
    figures = score(task, asked, [(answer,) for answer in answers]).figures
    return record | {"figures": [round(figure, 2) for figure in figures.values()][:2]}


@dataclass(frozen=True)
class Row:
    runs: Sequence[Record]

    @property
    def best(self) -> Record:
        """On dev, or the first where there is no dev set."""
        return max(self.runs, key=lambda run: run["dev"] or 0)

    def spread(self, figure: int = 0) -> tuple[float, float]:
        figures = [run["figures"][figure] for run in self.runs]
        return statistics.mean(figures), statistics.stdev(figures) if len(figures) > 1 else 0.0

    def cell(self, figure: int = 0) -> str:
        mean, deviation = self.spread(figure)
        return f"{mean:.1f}" + f" ± {deviation:.1f}" * (len(self.runs) > 1)

    @cached_property
    def counts(self) -> list[Counts]:
        """For each seed. Folds are one run, which has answered every training row."""
        parts = list(map(answered, self.runs))
        if self.runs[0]["job"]["split"].startswith("fold"):
            parts = [(parts[0][0], [e for part in parts for e in part[1]], [a for part in parts for a in part[2]])]
        return [pair_counts(*part) for part in parts]

    def minus(self, other: "Row") -> Difference:
        return compare(self.counts, other.counts)


def rows_of(records: Iterable[Record]) -> dict[str, dict[str, Row]]:
    """By group and name, in the order of the settings. A row needs all its folds, but may lack some seeds."""
    by_job = {repr(_sorted(Job(**record["job"]))): record for record in records}
    groups: dict[str, dict[str, Row]] = {group: {} for group in GROUPS}
    for group, jobs in GROUPS.items():
        for name in dict.fromkeys(job.name for job in jobs):
            own = [job for job in jobs if job.name == name]
            runs = [scored(by_job[key]) for key in (repr(_sorted(job)) for job in own) if key in by_job]
            if runs and (len(runs) == len(own) or not own[0].split.startswith("fold")):
                groups[group][name] = Row(runs)
    return groups


def _sorted(job: Job) -> Job:
    return replace(job, settings=dict(sorted(job.settings.items())))
