"""Sentences whose entities are marked by hand, for `zhrel classify`."""

from collections.abc import Sequence

from zhrel.errors import InputError
from zhrel.records import Pair
from zhrel.training.corpora.json_lines import CHINESE
from zhrel.training.corpora.mentions import read_marks
from zhrel.training.corpora.rows import BadRow, Labelled, one_pair
from zhrel.training.display import say
from zhrel.training.pairs import analysed_pairs, analyser_for


def read_marked(sentence: str) -> Labelled:
    try:
        text, subject, obj = read_marks(sentence)
        return one_pair(text, subject, "", obj)
    except BadRow as error:
        raise InputError(f"“{sentence[:40]}”: {error}.") from None


def marked_pairs(rows: Sequence[Labelled], language: str, ltp: str | None) -> list[Pair]:
    if any(bool(CHINESE.search(row.text)) != (language == "zh") for row in rows):
        say(f"the model reads {'Chinese' if language == 'zh' else 'English'}, so its answer may mean nothing here")
    return analysed_pairs(rows, language, analyser_for(language, ltp))
