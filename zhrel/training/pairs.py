"""From a corpus's rows to analysed pairs, prepared just as extraction prepares its sentences."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Protocol

from zhrel.errors import InputError
from zhrel.models.task import Example, Task
from zhrel.records import Analysis, Mention, Pair
from zhrel.text.normalise import normalise, without_stop
from zhrel.training.corpora.rows import Corpus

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


def pair_examples(corpus: Corpus, analyser: Analyses, track: Track = iter) -> list[Example]:
    """An example for each good row of a corpus of pairs, in order."""
    rows = [row.content for row in corpus.rows if row.content.text]
    texts = [model_text(row.text, row.mentions, corpus.language) for row in rows]
    analyses = analyse_all(texts, analyser, track)
    facts = (row.facts[0] for row in rows)
    return [
        Example(Pair(analyses[text], fact.subject, fact.object), (fact.relation,))
        for text, fact in zip(texts, facts, strict=True)
    ]


def pair_task(corpus: Corpus, negative: str | None = None) -> Task:
    labels = corpus.relations
    if len(labels) < 2:
        found = f"only the relation {labels[0]}" if labels else "no relation column"
        raise InputError(f"{corpus.path}: has {found}. Training needs rows of two labels or more.")
    if negative is not None and negative not in labels:
        raise InputError(f"{corpus.path}: no row has the label {negative!r}. Its labels: {', '.join(labels)}.")
    usual = (label for name in NO_RELATION for label in labels if label.casefold() == name)
    return Task(tuple(labels), corpus.language, negative or next(usual, None))
