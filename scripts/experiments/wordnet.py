"""WordNet's classes and hypernyms, as more dimensions of the word vectors."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from zhrel.models.word_vectors import WordVectors

_SENSES, _WIDTH, _SCALE = 4, 160, 2.0


def _classes(word: str) -> dict[str, float]:
    """A word's commoner senses weigh more."""
    from nltk.corpus import wordnet

    weights: dict[str, float] = defaultdict(float)
    for part in (wordnet.NOUN, wordnet.VERB):
        senses = wordnet.synsets(word, part)[:_SENSES]
        shares = [1 / rank for rank in range(1, len(senses) + 1)]
        for sense, share in zip(senses, shares, strict=True):
            above = sorted({hypernym.name() for path in sense.hypernym_paths() for hypernym in path})
            for name in (sense.lexname(), *above):
                weights[name] += share / sum(shares)
    return weights


def with_hypernyms(vectors: WordVectors, words: Iterable[str], trained_on: Iterable[str]) -> WordVectors:
    """The classes that most of the training words have."""
    classes = {word: _classes(word) for word in sorted(words)}
    counts = Counter(name for word in sorted(trained_on) for name in classes[word])
    names = [name for name, _ in counts.most_common(_WIDTH)]
    rows = [[*vectors.table[vectors.row(w)], *(_SCALE * own.get(n, 0) for n in names)] for w, own in classes.items()]
    table = np.pad(np.array(rows, np.float16), ((1, 0), (0, 0)))
    return WordVectors({word: row for row, word in enumerate(classes, 1)}, table)
