import random

import pytest

from zhrel.evaluation.triples import Found, Outcome
from zhrel.training.joint.scoring import fit_scoring

TRIPLE = ("甲", "治疗", "乙")


def judged(scored):
    return [[Outcome(TRIPLE, right, [Found(TRIPLE, score)])] for score, right in scored]


def test_overconfident_scores_are_calibrated():
    chance = random.Random(0)
    scores = [chance.uniform(0.05, 0.95) for _ in range(2000)]
    scoring = fit_scoring(judged((score, chance.random() < score**3) for score in scores))
    assert scoring.calibration.score(0.8, "") == pytest.approx(0.8**3, abs=0.08)
    assert 0.2 < scoring.threshold < 0.45


def test_a_few_triples_move_the_threshold_only_on_clear_evidence():
    assert fit_scoring(judged([(0.9, True)] * 5 + [(0.45, False)])).threshold == 0.4
    assert fit_scoring(judged([(0.9, True)] * 5 + [(0.45, False)] * 20)).threshold == 0.5
    assert fit_scoring([]).threshold == 0.4
