"""The characters that have a vector, and where those vectors start."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from zhrel.runtime.characters import SPECIAL_TOKENS


def frequent_characters(texts: Iterable[str], least: int = 3) -> list[str]:
    counts = Counter(character for text in texts for character in text)
    return [*SPECIAL_TOKENS, *(character for character, count in counts.most_common() if count >= least)]


def first_vectors(bert: str, characters: Sequence[str], width: int) -> Tensor:
    """Each character's vector in a BERT, on the principal axes, at a scale that suits a tanh."""
    from transformers import AutoModel, AutoTokenizer

    known = AutoTokenizer.from_pretrained(bert).get_vocab()
    # Marks that matter here and that BERT's vocabulary lacks.
    known |= {" ": known["[unused1]"], "“": known["「"], "”": known["」"], "—": known["-"], "…": known["⋯"]}
    ids = [known.get(token, known.get(token.lower(), known["[UNK]"])) for token in characters]
    vectors = AutoModel.from_pretrained(bert, dtype=torch.float32).get_input_embeddings().weight.detach()[ids]
    vectors = vectors - vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
    return reduced / reduced.std() * 0.5
