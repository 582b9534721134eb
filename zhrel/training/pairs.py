"""From a corpus's rows to analysed pairs, prepared just as extraction prepares its sentences."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol

from zhrel.errors import InputError
from zhrel.models.task import Example, Task
from zhrel.records import Analysis, Mention, Pair
from zhrel.text.normalise import normalise, without_stop
from zhrel.training.corpora.rows import Corpus, Labelled

NO_RELATION = ("no_relation", "no relation", "na", "n/a", "none", "unknown", "无关系", "无", "other", "未知", "其他")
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


def model_text(text: str, mentions: Iterable[Mention], language: str) -> str:
    """The text as a model reads it. Every offset stays where it was."""
    text = normalise(text)
    if language != "zh":
        return text
    # FinRE and SanWen write each number as <N>, which would be cut into three words.
    text = text.replace("<N>", "100")
    return text[: max([len(without_stop(text)), *(mention.end for mention in mentions)])]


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


def negative_label(corpus: Corpus, named: str | None = None) -> str | None:
    """The corpus's label for "no relation": the one named, or a usual one."""
    labels = corpus.relations
    if named is not None and named not in labels:
        raise InputError(f"{corpus.path}: no row has the label {named!r}. Its labels: {', '.join(labels)}.")
    return named or next((label for name in NO_RELATION for label in labels if label.casefold() == name), None)


def pair_task(corpus: Corpus, negative: str | None = None) -> Task:
    labels = corpus.relations
    if len(labels) < 2:
        found = f"only the relation {labels[0]}" if labels else "no relation column"
        raise InputError(f"{corpus.path}: has {found}. Training needs rows of two labels or more.")
    return Task(tuple(labels), corpus.language, negative_label(corpus, negative))
