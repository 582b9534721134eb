"""From pairs to the tensors that every network reads. No label passes through here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zhrel.features import CHILD, CORE, OTHER, Features
from zhrel.models.paths import DOWN, SELF, UP, opposite, shortest_path
from zhrel.models.word_vectors import WordVectors
from zhrel.records import Pair

MAX_DISTANCE = 30
MAX_HEAD = 80
MAX_OFFSET = 8
SPELLING = 6
"""The learned parts of a word: itself, its last character, and its first four characters."""
_ROLES = {CORE: 0, CHILD: 1, OTHER: 2}


def _numbered(items: Iterable[str]) -> dict[str, int]:
    return {item: index for index, item in enumerate(items, 1)}


def _parts(word: str, language: str) -> list[str]:
    word = word.lower()
    return [f"={word}", f"${word[-1]}", *word[: SPELLING - 2]] if language == "zh" else [f"={word}"]


class Vocabulary:
    """Numbers for what training saw. 0 stands for padding and for whatever it did not see."""

    def __init__(
        self, language: str, parts: Sequence[str], pos: Sequence[str], deprels: Sequence[str], types: Sequence[str]
    ) -> None:
        self.language = language
        self.parts, self.pos, self.deprels, self.types = map(_numbered, (parts, pos, deprels, types))
        self.arcs = _numbered([SELF, *(direction + name for name in deprels for direction in (UP, DOWN))])

    @classmethod
    def of(cls, pairs: Sequence[Pair], language: str) -> "Vocabulary":
        analyses = {pair.analysis.text: pair.analysis for pair in pairs}.values()
        words = Counter(word for analysis in analyses for word in analysis.words)
        parts: Counter[str] = Counter()
        for word, count in words.items():
            for part in _parts(word, language):
                parts[part] += count
        return cls(
            language,
            # A word of one sentence alone would only be memorised.
            sorted(part for part, count in parts.items() if count > 1 or not part.startswith("=")),
            sorted({tag for analysis in analyses for tag in analysis.pos}),
            sorted({name for analysis in analyses for name in analysis.deprels}),
            sorted({mention.type for pair in pairs for mention in (pair.subject, pair.object)} - {""}),
        )

    def to_dict(self) -> dict[str, Any]:
        tables = {name: list(getattr(self, name)) for name in ("parts", "pos", "deprels", "types")}
        return {"language": self.language, **tables}

    def size(self, feature: str) -> int:
        """How many values a feature of `Batch` takes."""
        tables = {"dp_name": self.deprels, "pos": self.pos, "type": self.types, "arc": self.arcs, "part": self.parts}
        fixed = {"pf1": 2 * MAX_DISTANCE + 1, "pf2": 2 * MAX_DISTANCE + 1, "dp_par": MAX_HEAD + 1, "dep": len(_ROLES)}
        fixed |= {"dp_offset": 2 * MAX_OFFSET + 1, "on_path": 2}
        return fixed.get(feature) or len(tables[feature]) + 1

    def spelling(self, word: str) -> list[int]:
        ids = [self.parts.get(part, 0) for part in _parts(word, self.language)]
        return ids + [0] * (SPELLING - len(ids))


@dataclass(frozen=True, slots=True)
class Encoded:
    """One pair as numbers: a row for each field of `Batch`, and a column for each word, path word or word piece."""

    words: np.ndarray
    path: np.ndarray
    pieces: np.ndarray

    def __len__(self) -> int:
        return self.words.shape[1]


def encode(
    pair: Pair, features: Features, vocabulary: Vocabulary, vectors: WordVectors | None, pieces: np.ndarray | None
) -> Encoded:
    count = len(features.words)
    types = [0] * count
    for mention, (first, end) in ((pair.subject, features.subject), (pair.object, features.object)):
        types[first:end] = [vocabulary.types.get(mention.type, 0)] * (end - first)
    path = shortest_path(features)
    offsets = np.array([head and head - place for place, head in enumerate(features.dp_par, 1)])
    words = np.array(
        [
            [1] * count,
            features.pf1,
            features.pf2,
            [vocabulary.deprels.get(name, 0) for name in features.dp_name],
            [min(head, MAX_HEAD) for head in features.dp_par],
            [_ROLES[role] for role in features.dep],
            [vocabulary.pos.get(tag, 0) for tag in features.pos],
            offsets.clip(-MAX_OFFSET, MAX_OFFSET) + MAX_OFFSET,
            [place in path.words for place in range(count)],
            types,
            features.dp_par,
            [vectors.row(word) for word in features.words] if vectors else [0] * count,
            *zip(*map(vocabulary.spelling, features.words), strict=True),
        ],
        dtype=np.int32,
    )
    words[1:3] = words[1:3].clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
    arcs = ([vocabulary.arcs.get(arc, 0) for arc in way] for way in (path.arcs, map(opposite, path.arcs[::-1])))
    steps = np.array([[1] * len(path.words), path.words, *([*way, 0] for way in arcs)], dtype=np.int32)
    return Encoded(words, steps, np.zeros((3, 0), dtype=np.int32) if pieces is None else pieces)


@dataclass(frozen=True, slots=True)
class Batch:
    """B pairs of up to T words, padded with 0. Each field is [B, T] unless it says otherwise."""

    mask: Tensor
    """True on real words."""
    subject: Tensor
    """True on the subject's words."""
    object: Tensor
    pf1: Tensor
    pf2: Tensor
    dp_name: Tensor
    dp_par: Tensor
    dep: Tensor
    pos: Tensor
    dp_offset: Tensor
    """The head's place, counted from the word's own."""
    on_path: Tensor
    type: Tensor
    """The entity's type on its words."""
    heads: Tensor
    """Counted from 1, with 0 for the root."""
    vector: Tensor
    """The row of the word's pretrained vector."""
    spelling: Tensor
    """[B, T, SPELLING]"""
    path_mask: Tensor
    """[B, P], true on the words of the shortest dependency path."""
    path: Tensor
    """[B, P], their indices."""
    arcs: Tensor
    """[B, P - 1]"""
    reversed_arcs: Tensor
    """[B, P - 1], as met from the object's end."""
    pieces: Tensor
    """[3, B, Q], for a pretrained encoder: its mask, its ids, and each piece's word counted from 1."""


def _padded(arrays: Sequence[np.ndarray], device: torch.device) -> Tensor:
    block = np.zeros((len(arrays[0]), len(arrays), max(array.shape[1] for array in arrays)), dtype=np.int64)
    for index, array in enumerate(arrays):
        block[:, index, : array.shape[1]] = array
    return torch.from_numpy(block).to(device, non_blocking=device.type == "cuda")


def collate(rows: Sequence[Encoded], device: torch.device) -> Batch:
    words = _padded([row.words for row in rows], device)
    path_mask, path, arcs, reversed_arcs = _padded([row.path for row in rows], device)
    mask, pf1, pf2, dp_name, dp_par, dep, pos, dp_offset, on_path, types, heads, vector = words[:-SPELLING]
    return Batch(
        mask=mask.bool(),
        subject=pf1 == MAX_DISTANCE,
        object=pf2 == MAX_DISTANCE,
        pf1=pf1,
        pf2=pf2,
        dp_name=dp_name,
        dp_par=dp_par,
        dep=dep,
        pos=pos,
        dp_offset=dp_offset,
        on_path=on_path,
        type=types,
        heads=heads,
        vector=vector,
        spelling=words[-SPELLING:].permute(1, 2, 0),
        path_mask=path_mask.bool(),
        path=path,
        arcs=arcs[:, :-1],
        reversed_arcs=reversed_arcs[:, :-1],
        pieces=_padded([row.pieces for row in rows], device),
    )


def edges(entity: Tensor) -> tuple[Tensor, Tensor]:
    """An entity's first word and the word after its last, each [B, 1], from its mask."""
    first = entity.int().argmax(1, keepdim=True)
    return first, first + entity.sum(1, keepdim=True)
