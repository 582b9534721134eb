"""Fits an extractor's scores and its threshold to texts that it did not learn from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from zhrel.datasets.labelled import Labelled
from zhrel.evaluation.metrics import Scores
from zhrel.evaluation.triples import Outcome, judge, triple_scores
from zhrel.extraction.calibration import Calibration
from zhrel.extraction.pipeline import Pipeline
from zhrel.joint.reader import LEAST_SCORE

Judged = list[list[Outcome]]
_LEAST_OF_EACH = 10
"""Right triples, and wrong ones, that a calibration takes."""
_SUREST = 0.9995
_THRESHOLDS = [hundredths / 100 for hundredths in range(50, 4, -1)]
_USUAL, _OTHERS = 0.4, (0.5, 0.3, 0.6, 0.2, 0.7)
"""Thresholds for scores that cannot be calibrated."""


@dataclass(frozen=True)
class Scoring:
    threshold: float = 0.5
    calibration: Calibration | None = None

    @property
    def raw_threshold(self) -> float:
        calibration = self.calibration or Calibration()
        return float(expit((logit(self.threshold) - calibration.intercept) / calibration.slope))

    def scores(self, judged: Judged) -> Scores:
        return triple_scores(judged, self.raw_threshold)


def judge_raw(pipeline: Pipeline, rows: Sequence[Labelled]) -> Judged:
    """The scores of what a layout states are final, so only the network's links are judged."""
    return judge(replace(pipeline, block_linkers=()), rows, LEAST_SCORE)


def platt(outcomes: Sequence[Outcome]) -> Calibration:
    logits = logit(np.array([[min(outcome.score, _SUREST)] for outcome in outcomes]))
    fitted = LogisticRegression(C=100).fit(logits, [outcome.gold for outcome in outcomes])
    return Calibration(round(float(fitted.coef_[0, 0]), 4), round(float(fitted.intercept_[0]), 4))


def _despite_gaps(given: Sequence[Outcome], threshold: float) -> float:
    """In proportion to precision times recall, whatever share of the facts is labelled (Lee and Liu 2003)."""
    kept = [outcome.gold for outcome in given if outcome.score >= threshold]
    return sum(kept) ** 2 / max(len(kept), 1)


def _uncalibrated(merit: Callable[[float], float], right: int) -> Scoring:
    """The usual threshold, unless another beats it by more than so few right triples would by chance."""
    best = max(_OTHERS, key=merit)
    return Scoring(best if right and merit(best) > merit(_USUAL) * (1 + right**-0.5) else _USUAL)


def fit_scoring(judged: Judged, complete: bool = True) -> Scoring:
    """The threshold is that of the best F1 which the calibrated scores expect: a few texts' own F1 is too jagged."""
    given = [outcome for row in judged for outcome in row if outcome.found]
    right, gold = sum(outcome.gold for outcome in given), sum(outcome.gold for row in judged for outcome in row)
    if right and not complete:
        return _uncalibrated(partial(_despite_gaps, given), right)
    if min(right, len(given) - right) < _LEAST_OF_EACH or (calibration := platt(given)).slope <= 0:
        return _uncalibrated(lambda threshold: triple_scores(judged, threshold).main, right)
    chances = np.array([calibration.score(outcome.score, "") for outcome in given])
    best = max(_THRESHOLDS, key=lambda least: chances[chances >= least].sum() / (gold + (chances >= least).sum()))
    return Scoring(best, calibration)
