"""From a raw score to the chance that a triple is right."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, over the logit of the raw score."""

    slope: float = 1.0
    intercept: float = 0.0
    discounts: Mapping[str, float] = field(default_factory=dict)
    """What some relations lose from the calibrated logit."""

    def score(self, raw: float, relation: str) -> float:
        raw = min(max(raw, 1e-6), 1 - 1e-6)
        logit = self.slope * math.log(raw / (1 - raw)) + self.intercept - self.discounts.get(relation, 0)
        return 1 / (1 + math.exp(-logit))
