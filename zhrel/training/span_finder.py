"""Hands a user's labelled sentences to the once-per-sentence network, which is also every extractor's span finder."""

from collections.abc import Sequence
from dataclasses import replace

from zhrel.training.corpora.rows import Labelled
from zhrel.training.extractor.candidates import KINDS, occurrences
from zhrel.training.extractor.rows import Fact, Row


def as_rows(sentences: Sequence[Labelled]) -> list[Row]:
    return [_row(sentence) for sentence in sentences]


def _row(sentence: Labelled) -> Row:
    facts = tuple(Fact(fact.subject.span, fact.relation, fact.object.span) for fact in sentence.facts)
    if sentence.placed:
        return Row(sentence.text, sentence.mentions, facts)
    # With names alone, every occurrence is a mention, and entities outside any fact are not listed.
    named = {sentence.name(mention): mention for mention in sentence.mentions}
    places = occurrences(sentence.text, named)
    mentions = {span: replace(named[name], start=span[0], end=span[1]) for name in named for span in places[name]}
    mentions |= {mention.span: mention for mention in sentence.mentions}
    return Row(sentence.text, tuple(mentions.values()), facts, placed=False, unmarked=KINDS)
