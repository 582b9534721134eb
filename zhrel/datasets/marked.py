"""Sentences whose entities are marked by hand, for `zhrel classify`."""

from collections.abc import Sequence

from zhrel.datasets.corpus import BadRow, one_pair
from zhrel.datasets.json_lines import CHINESE
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.mentions import read_marks
from zhrel.datasets.pairs import analysed_pairs, analyser_for
from zhrel.display import say
from zhrel.errors import InputError
from zhrel.records import Pair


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
