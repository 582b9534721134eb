"""The characters that have a vector, and where those vectors start."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor

from zhrel.joint.pretrained import Pretrained, PretrainedLayers
from zhrel.runtime.characters import SPECIAL_TOKENS


def frequent_characters(texts: Iterable[str], least: int = 3) -> list[str]:
    counts = Counter(character for text in texts for character in text)
    return [*SPECIAL_TOKENS, *(character for character, count in counts.most_common() if count >= least)]


def first_vectors(bert: Mapping[str, Any], characters: Sequence[str], width: int) -> Tensor:
    """Each character's vector in a BERT, on the principal axes, at a scale that suits a tanh."""
    pretrained = PretrainedLayers(Pretrained(**bert, layers=1), characters)
    vectors = pretrained.bert.get_input_embeddings()(pretrained.pieces)
    vectors = vectors - vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
    return reduced / reduced.std() * 0.5
