"""Runs of sentences that a model reads as one, where its facts may join two of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from zhrel.records import BETWEEN_SENTENCES, Sentence
from zhrel.text.normalise import without_stop

LONGEST_WINDOW = 500
"""BERT has 512 positions."""
_REPEATED = 100


@dataclass(frozen=True, slots=True)
class Window:
    sentences: tuple[Sentence, ...]
    repeated: int = 0
    """How many of them the window before has read already."""

    @property
    def starts(self) -> list[int]:
        """Where each sentence starts in `joined`."""
        return list(accumulate((len(without_stop(one.text)) + 1 for one in self.sentences[:-1]), initial=0))

    def joined(self) -> Sentence:
        *earlier, last = self.sentences
        if not earlier:
            return last
        text, written, offsets = "", "", list[int]()
        for one in earlier:
            length = len(without_stop(one.text))
            text += one.text[:length] + BETWEEN_SENTENCES
            written += one.written[:length] + BETWEEN_SENTENCES
            offsets += [*one.offsets[:length], one.offsets[length - 1]]
        return Sentence(text + last.text, written + last.written, [*offsets, *last.offsets], last.block)


def _size(sentences: Iterable[Sentence]) -> int:
    return sum(len(sentence.text) + 1 for sentence in sentences)


def windows(sentences: Iterable[Sentence], reach: int) -> Iterator[Window]:
    """Each starts with up to `reach` sentences of the one before. With no reach, or in a table, each stands alone."""
    held: list[Sentence] = []
    repeated = size = 0
    for sentence in sentences:
        alone = not reach or sentence.block.kind in ("row", "header")
        if held and (alone or size + len(sentence.text) > LONGEST_WINDOW):
            yield Window(tuple(held), repeated)
            held = [] if alone else held[-reach:]
            while held and (_size([*held, sentence]) > LONGEST_WINDOW or (len(held) > 1 and _size(held) > _REPEATED)):
                del held[0]
            repeated, size = len(held), _size(held)
        if alone:
            yield Window((sentence,))
        else:
            held.append(sentence)
            size += len(sentence.text) + 1
    if held:
        yield Window(tuple(held), repeated)
