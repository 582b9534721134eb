"""Cuts a dev split from training data. All the rows of a sentence stay on one side."""

import random
from collections.abc import Sequence

from zhrel.models.task import Example

DEV_SHARE = 0.1
LEAST_SENTENCES = 200
"""With fewer, a tenth is too few to choose an epoch on, and too many to spare."""


def dev_texts(texts: Sequence[str]) -> set[str]:
    """The same tenth for every seed and model, so that their scores compare."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < LEAST_SENTENCES:
        return set()
    return set(random.Random(0).sample(distinct, round(DEV_SHARE * len(distinct))))


def split_dev(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    held = dev_texts([example.pair.analysis.text for example in examples])
    train = [example for example in examples if example.pair.analysis.text not in held]
    return train, [example for example in examples if example.pair.analysis.text in held]
