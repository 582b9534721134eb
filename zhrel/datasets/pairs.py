"""From a corpus's rows to analysed pairs, prepared just as extraction prepares its sentences."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol

from zhrel.datasets.corpus import Corpus
from zhrel.datasets.labelled import Labelled, model_text
from zhrel.errors import InputError
from zhrel.models.task import Example, Task
from zhrel.records import Analysis, Pair

_CHUNK = 256

Track = Callable[[Sequence[str]], Iterable[str]]
"""Yields the texts that it is given, and shows how far it has come."""


class Analyses(Protocol):
    def analyse(self, texts: Sequence[str]) -> list[Analysis]: ...


def analyser_for(language: str, ltp: str | None = None) -> Analyses:
    if language == "en":
        from zhrel.analysis.english import EnglishAnalyser

        return EnglishAnalyser()
    from zhrel.analysis.analyser import Analyser

    return Analyser(ltp)


def analyse_all(texts: Iterable[str], analyser: Analyses, track: Track = iter) -> dict[str, Analysis]:
    analyses: dict[str, Analysis] = {}
    pending = iter(track(list(dict.fromkeys(texts))))
    while chunk := list(islice(pending, _CHUNK)):
        analyses.update(zip(chunk, analyser.analyse(chunk), strict=True))
    return analyses


def analysed_pairs(rows: Sequence[Labelled], language: str, analyser: Analyses, track: Track = iter) -> list[Pair]:
    texts = [model_text(row.text, row.mentions, language) for row in rows]
    analyses = analyse_all(texts, analyser, track)
    return [Pair(analyses[text], *row.mentions) for text, row in zip(texts, rows, strict=True)]


def pair_examples(corpus: Corpus, analyser: Analyses, track: Track = iter) -> list[Example]:
    """An example for each good row of a corpus of pairs, in order."""
    rows = [row.content for row in corpus.rows if row.content.text]
    pairs = analysed_pairs(rows, corpus.language, analyser, track)
    return [Example(pair, (row.facts[0].relation,)) for pair, row in zip(pairs, rows, strict=True)]


def pair_task(corpus: Corpus, negative: str | None = None) -> Task:
    labels = corpus.relations
    if len(labels) < 2:
        found = f"only the relation {labels[0]}" if labels else "no relation column"
        raise InputError(f"{corpus.path}: has {found}. Training needs rows of two labels or more.")
    return Task(tuple(labels), corpus.language, corpus.negative(negative))
