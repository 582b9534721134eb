"""Cuts a dev split from training data. All the rows of a sentence stay on one side."""

import random
from collections.abc import Sequence

from zhrel.datasets.labelled import Labelled, passages_of, sentences_of
from zhrel.models.task import Example

DEV_SHARE = 0.1
LEAST_SENTENCES = 200
"""With fewer, a tenth is too few to choose an epoch on, and too many to spare."""
_LEAST_TEXTS = 20


def _dev_texts(texts: Sequence[str], least: int = LEAST_SENTENCES) -> set[str]:
    """The same tenth for every seed and model, so that their scores compare."""
    distinct = list(dict.fromkeys(texts))
    if len(distinct) < least:
        return set()
    return set(random.Random(0).sample(distinct, round(DEV_SHARE * len(distinct))))


def split_dev(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    held = _dev_texts([example.pair.analysis.text for example in examples])
    train = [example for example in examples if example.pair.analysis.text not in held]
    return train, [example for example in examples if example.pair.analysis.text in held]


def split_texts(rows: Sequence[Labelled], language: str, least: int = 0) -> tuple[list[Labelled], list[Labelled]]:
    """Whole texts are held out, so that dev is scored as `zhrel evaluate` would. A few long ones are cut up first.

    None is held out of fewer than `least` characters.
    """
    sentences = [sentence for row in rows for sentence in sentences_of(row, language)]
    if len(rows) < _LEAST_TEXTS:
        rows = [part for row in rows for part in passages_of(row)]
    if not _dev_texts([sentence.text for sentence in sentences]) or sum(len(row.text) for row in rows) < least:
        return list(rows), []
    held = _dev_texts([row.text for row in rows], _LEAST_TEXTS)
    return [row for row in rows if row.text not in held], [row for row in rows if row.text in held]
