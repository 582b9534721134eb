"""Analyses as arrays. Each character carries its word's features, so a mention may cut across words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np

from zhrel.features import CHILD, CORE, OTHER, core_roles
from zhrel.records import BETWEEN_SENTENCES, Analysis, Mention
from zhrel.runtime.characters import Characters, Ids

PAIRS_IN_CHUNK = 8
_FARTHEST_HEAD = 6
_POS = ["a", "b", "c", "d", "e", "h", "i", "j", "k", "m", "n", "o", "p", "q", "r", "u", "v", "z"]
_POS += ["nd", "nh", "ni", "nl", "ns", "nt", "nz", "wp", "ws"]
_DEPRELS = ["SBV", "VOB", "IOB", "FOB", "DBL", "ATT", "ADV", "CMP", "COO", "POB", "LAD", "RAD", "WP", "HED"]
_POS_IDS, _DEPREL_IDS, _ROLE_IDS, _ENTITY_IDS = (
    {tag: index for index, tag in enumerate(tags, 1)}
    for tags in (_POS, _DEPRELS, (CORE, CHILD, OTHER), ("Nh", "Ni", "Ns"))
)
_GOES_ON, _STARTS_ANEW, _CLOSES_TITLE, _OPENS_TITLE = range(1, 5)
_LIST_MARKS = dict.fromkeys(("、", "和", "与", "及", "以及"), _GOES_ON) | {"》": _CLOSES_TITLE, "《": _OPENS_TITLE}
_LIST_MARKS |= dict.fromkeys((",", ";", ":", "分别", "依次"), _STARTS_ANEW)

CHARACTER, WORD, PLACE_IN_WORD, POS, ENTITY, DP_NAME, DP_PAR, DEP, PLACE_IN_LIST = COLUMNS = range(9)
TAG_VALUES = 32
"""No column after `WORD` has more."""


@dataclass(frozen=True, slots=True)
class Inputs:
    """Position 0 stands before the first character, for a subject that is left out."""

    features: Ids
    """[sentences, length, columns]"""
    lengths: Ids
    words: Ids
    """[sentences, length]: each character's word, counted from 1, and -1 in the padding."""


class Vocabulary:
    def __init__(self, characters: Sequence[str], words: Sequence[str]) -> None:
        self._characters = Characters(characters)
        self._words = {word: index for index, word in enumerate(words, 1)}

    def encode(self, analyses: Sequence[Analysis]) -> Inputs:
        ids, lengths = self._characters.encode([analysis.text for analysis in analyses])
        counts = [len(analysis.spans) for analysis in analyses]
        rows = np.repeat(np.arange(len(analyses)), counts)
        spans = np.fromiter(chain.from_iterable(chain.from_iterable(a.spans for a in analyses)), np.int64)
        starts, ends = spans[::2] + 1, spans[1::2] + 1

        def column(known: dict[str, int], tags: Iterable[Iterable[str]]) -> Ids:
            return np.fromiter(map(known.get, chain.from_iterable(tags), repeat(0)), np.int64)

        opens, closes = np.zeros_like(ids), np.zeros_like(ids)
        opens[rows, starts] = closes[rows, ends - 1] = 1
        words = opens.cumsum(1)
        inside = words > closes.cumsum(1) - closes
        heads = np.fromiter(chain.from_iterable(analysis.heads for analysis in analyses), np.int64)
        by_word = np.zeros((len(rows), len(COLUMNS)), np.int64)
        by_word[:, WORD] = column(self._words, (analysis.words for analysis in analyses))
        by_word[:, POS] = column(_POS_IDS, (analysis.pos for analysis in analyses))
        by_word[:, DP_NAME] = column(_DEPREL_IDS, (analysis.deprels for analysis in analyses))
        # The head's index is given from the word's own, so that it means the same anywhere in a sentence.
        towards = np.where(heads > 0, heads - words[rows, starts], 0)
        by_word[:, DP_PAR] = towards.clip(-_FARTHEST_HEAD, _FARTHEST_HEAD) + _FARTHEST_HEAD + 1
        by_word[:, DEP] = column(_ROLE_IDS, (core_roles(analysis.heads) for analysis in analyses))
        by_word[:, PLACE_IN_LIST] = _places_in_lists(column(_LIST_MARKS, (a.words for a in analyses)), rows)

        features = np.zeros((*ids.shape, len(COLUMNS)), np.int64)
        features[inside] = by_word.repeat(ends - starts, 0)
        features[..., CHARACTER] = ids
        features[..., PLACE_IN_WORD] = inside + opens + 2 * closes
        for row, analysis in enumerate(analyses):
            for entity in analysis.entities:
                tags = features[row, entity.start + 1 : entity.end + 1, ENTITY]
                tags[:] = 4 * _ENTITY_IDS.get(entity.type, 0)
                tags[0] += 1
                tags[-1] += 2
        return Inputs(features, lengths, np.where(ids > 0, words, -1))


def _places_in_lists(marks: Ids, rows: Ids) -> Ids:
    """How many items of a list come before each word. A Bi-LSTM counts too roughly to pair up two lists' middles."""
    passed = ((marks == _GOES_ON) | ((marks == _OPENS_TITLE) & (np.roll(marks, 1) == _CLOSES_TITLE))).cumsum()
    anew = (marks == _STARTS_ANEW) | (np.diff(rows, prepend=-1) > 0)
    return (passed - np.maximum.accumulate(passed * anew)).clip(max=TAG_VALUES - 1)


def mention_places(mentions: Sequence[Sequence[Mention]]) -> Ids:
    """[mentions, 3]: the sentence, and the first and last position in it."""
    places = [(row, min(m.start + 1, m.end), m.end) for row, found in enumerate(mentions) for m in found]
    return np.array(places, np.int64).reshape(-1, 3)


def sentences_apart(text: str, first: Mention, second: Mention) -> int:
    """An end that is left out belongs to the other's sentence."""
    return text.count(BETWEEN_SENTENCES, *sorted((first.start, second.start))) if first.end and second.end else 0


def chunked(sentences: Ids, size: int = PAIRS_IN_CHUNK) -> tuple[Ids, Ids]:
    """Lays pairs out in chunks that each belong to one sentence, so that a chunk shares one copy of its states.

    Takes each pair's sentence, in order. Gives the [chunks, size] pair at each slot, and each pair's flat slot.
    """
    order = np.arange(len(sentences))
    within = (order - np.searchsorted(sentences, sentences)) % size
    slots = ((within == 0).cumsum() - 1) * size + within
    layout = order[within == 0].repeat(size)
    layout[slots] = order
    return layout.reshape(-1, size), slots
