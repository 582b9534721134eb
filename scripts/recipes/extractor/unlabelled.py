"""Sentences of which nothing is known, for a teacher to read."""

import random
import re
from functools import cache
from pathlib import Path

from scripts.recipes.extractor.labels import FILES, is_held_out, read_labels, read_texts
from scripts.recipes.extractor.rows import DUIE_DEV, prose_sentences
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.layouts import read_corpus

_MEASURES = (*DUIE_DEV, "documents/dev.jsonl", "prose_facts/dev.jsonl")
_SHORTEST = 8


def _unknown(text: str) -> Labelled:
    return Labelled(text, relations=frozenset(), all_mentions=False)


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in prose_sentences(_unknown(text))]


@cache
def _measured(corpora: Path, most: int | None) -> frozenset[str]:
    rows = [row.content for name in _MEASURES for row in read_corpus(corpora / name).whole_rows()]
    rows += (row for name in FILES for row in read_labels(corpora, name, most)[1])
    return frozenset(sentence for row in rows for sentence in _sentences(row.text))


@cache
def read_unlabelled(corpora: Path, name: str, most: int | None) -> list[Labelled]:
    """All the texts that a file of labels draws on, less whatever a model is measured with."""
    texts = list(read_texts(corpora / FILES[name]["texts"]).items())[:most]
    kept = dict.fromkeys(one for id, text in texts if not is_held_out(name, id, text) for one in _sentences(text))
    return [_unknown(one) for one in kept if len(one) >= _SHORTEST and one not in _measured(corpora, most)]


def spliced(first: Labelled, second: Labelled, chance: random.Random) -> Labelled:
    """The opening clauses of one sentence, and the closing ones of another."""
    opening, closing = (re.split("[,;]", row.text) for row in (first, second))
    return _unknown(",".join(opening[: chance.randint(1, len(opening))] + closing[chance.randrange(len(closing)) :]))
