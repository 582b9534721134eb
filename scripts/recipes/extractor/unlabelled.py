"""Sentences of which nothing is known, for a teacher to read."""

import random
import re
from functools import cache
from pathlib import Path

from scripts.recipes.extractor.labels import FILES, is_held_out, read_labels, read_texts
from scripts.recipes.extractor.rows import DUIE_DEV, prose_sentences, read_duie
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.layouts import read_corpus
from zhrel.text.sentences import MAX_SENTENCE

_MEASURES = (*DUIE_DEV, "documents/dev.jsonl", "prose_facts/dev.jsonl")
_SHORTEST = 8


def unknown(text: str) -> Labelled:
    return Labelled(text, relations=frozenset(), all_mentions=False)


def _sentences(text: str) -> list[str]:
    return [sentence.text for sentence in prose_sentences(unknown(text))]


@cache
def _measured(corpora: Path, most: int | None) -> frozenset[str]:
    rows = [row.content for name in _MEASURES for row in read_corpus(corpora / name).whole_rows()]
    rows += (row for name in FILES for row in read_labels(corpora, name, most)[1])
    return frozenset(sentence for row in rows for sentence in _sentences(row.text))


def read_unlabelled(corpora: Path, name: str, most: int | None) -> list[str]:
    """DuIE's training texts, or all that a file of labels draws on, less whatever a model is measured with."""
    if name == "duie":
        texts = [row.text for row in read_duie(corpora, most)]
    else:
        by_id = list(read_texts(corpora / FILES[name]["texts"]).items())[:most]
        texts = [text for id, text in by_id if not is_held_out(name, id, text)]
    kept = dict.fromkeys(one for text in texts for one in _sentences(text))
    return [one for one in kept if len(one) >= _SHORTEST and one not in _measured(corpora, most)]


def spliced(first: str, second: str, chance: random.Random) -> str:
    """The opening clauses of one sentence, and the closing ones of another."""
    opening, closing = (re.split("[,;]", text) for text in (first, second))
    clauses = opening[: chance.randint(1, len(opening))] + closing[chance.randrange(len(closing)) :]
    return ",".join(clauses)[:MAX_SENTENCE]
