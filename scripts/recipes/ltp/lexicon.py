"""Fills the lexicon's table. A training sentence sees one made without its own part of the corpus, as new text will."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from scripts.recipes.ltp.corpora import Annotated
from zhrel.analysis.lexicon import CHECKS, CLASSES, LENGTHS, SLOTS, string_hashes
from zhrel.runtime.characters import Characters

_PARTS = 8
_KINDS = ("Nh", "Ni", "Ns")
Counts = Counter[tuple[str, str]]
"""How often a string was a word, was an entity of each kind, or was merely "seen" where words are marked."""


def parts(sentences: Sequence[Annotated]) -> list[list[Annotated]]:
    """Each holds one stretch of every corpus, as an article repeats its rare words."""
    sizes, placed = Counter(sentence.source for sentence in sentences), Counter[str]()
    found: list[list[Annotated]] = [[] for _ in range(_PARTS)]
    for sentence in sentences:
        found[placed[sentence.source] * _PARTS // sizes[sentence.source]].append(sentence)
        placed[sentence.source] += 1
    return found


def _counts(sentences: Iterable[Annotated], words: set[str]) -> Counts:
    counts = Counts()
    for sentence in sentences:
        text = sentence.text
        counts.update((text[start:end], kind) for start, end, kind in sentence.entities or ())
        if sentence.source == "pd":
            counts.update((text[start:end], "word") for start, end in sentence.spans or ())
            strings = (text[start : start + n] for n in LENGTHS for start in range(len(text) - n + 1))
            counts.update((string, "seen") for string in strings if string in words)
    return counts


def _class(string: str, counts: Counts) -> int:
    times, seen = counts[string, "word"], counts[string, "seen"]
    as_word = times and 1 + sum(times >= share * seen for share in (0.2, 0.6, 0.9)) + (times >= max(3, 0.9 * seen))
    kind = max(_KINDS, key=lambda kind: counts[string, kind])
    as_entity = 1 + _KINDS.index(kind) if counts[string, kind] > 0.2 * times else 0
    return as_word * (len(_KINDS) + 1) + as_entity


def _table(counts: Counts, characters: Characters) -> Tensor:
    uses = Counter[str]()
    for (string, role), times in counts.items():
        if role != "seen" and len(string) in LENGTHS:
            uses[string] += times
    strings = sorted(uses, key=uses.__getitem__)  # The commoner string takes a shared slot.
    table = torch.zeros(SLOTS, dtype=torch.int16)
    if strings:
        hashes = string_hashes(torch.from_numpy(characters.encode(strings)[0]))[:, 1].tolist()
        own = {string: row[LENGTHS.index(len(string))] for string, row in zip(strings, hashes, strict=True)}
        entries = {code % SLOTS: code % CHECKS * CLASSES + _class(string, counts) for string, code in own.items()}
        table[list(entries)] = torch.tensor(list(entries.values()), dtype=torch.int16)
    return table


def tables(split: Sequence[Sequence[Annotated]], characters: Characters) -> tuple[Tensor, list[Tensor]]:
    """The table of all the parts, and for each part that of the others."""
    words = {s.text[start:end] for part in split for s in part if s.source == "pd" for start, end in s.spans or ()}
    counts = [_counts(part, words) for part in split]
    total = sum(counts, Counts())
    return _table(total, characters), [_table(total - own, characters) for own in counts]
