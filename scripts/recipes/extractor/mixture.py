"""The sentences of a recipe's stage."""

import logging
import random
from bisect import bisect_right
from collections.abc import Mapping
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from scripts.recipes.extractor.labels import FILES, LABELS, read_labels
from scripts.recipes.extractor.rows import DUIE, DUIE_DEV, prose_sentences, read_duie
from scripts.recipes.running import Run
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.layouts import read_corpus

_DEV_CHARACTERS = 15_000
"""From each source, for the learning curve."""


@cache
def _source(corpora: Path, name: str, most: int | None) -> tuple[list[Labelled], list[Labelled]]:
    """Sentences to train on, and texts that are held out."""
    if name == "duie":
        return read_duie(corpora, most), [row.content for row in read_corpus(corpora / DUIE_DEV[1]).whole_rows()][:most]
    train, held = read_labels(corpora, name, most)
    return [sentence for row in train for sentence in prose_sentences(row)], [] if FILES[name].get("early") else held


def mixture(run: Run, stage: Mapping[str, Any], chance: random.Random) -> tuple[list[Labelled], list[Labelled]]:
    """Each source's sentences, `scale` times its `passes` over. Those that state nothing come less often."""
    mixed: list[Labelled] = []
    dev: list[Labelled] = []
    scale, first_rows = stage.get("scale", 1), stage.get("first_rows", {})
    most_dev = stage.get("dev_characters", _DEV_CHARACTERS)
    for name, passes in stage["passes"].items():
        sentences, held = _source(run.corpora, name, first_rows.get(name))
        dev += held[: bisect_right(list(accumulate(len(row.text) for row in held)), most_dev)]
        for sentence in sentences:
            times = scale * passes * (1 if sentence.facts else stage["silent"][min(len(sentence.mentions), 2)])
            mixed += [sentence] * int(times + chance.random())
    chance.shuffle(mixed)
    logging.info("%d sentences, %d characters", len(mixed), sum(len(sentence.text) for sentence in mixed))
    return mixed, dev


def sources(corpora: Path) -> list[Path]:
    texts = {*DUIE, *DUIE_DEV, *(file["texts"] for file in FILES.values() if "texts" in file)}
    return [*(corpora / name for name in texts), *LABELS.glob("*.*l")]
