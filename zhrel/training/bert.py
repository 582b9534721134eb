"""BERT as the recipes use it: one token for each character, as a teacher and as a source of first embeddings."""

from collections import Counter
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from zhrel.runtime.characters import SPECIAL_TOKENS


def frequent_characters(texts: Iterable[str], least: int = 3) -> list[str]:
    counts = Counter(character for text in texts for character in text)
    return [*SPECIAL_TOKENS, *(character for character, count in counts.most_common() if count >= least)]


class CharacterBert(nn.Module):
    """Takes the ids of our own vocabulary."""

    ids: Tensor

    def __init__(self, name: str, characters: Sequence[str]) -> None:
        super().__init__()
        torch.backends.cuda.enable_cudnn_sdp(False)  # It compiles a kernel for every new length.
        self.model = AutoModel.from_pretrained(name, add_pooling_layer=False, dtype=torch.float32)
        self.width: int = self.model.config.hidden_size
        known = AutoTokenizer.from_pretrained(name).get_vocab()
        # Marks that matter here and that BERT's vocabulary lacks.
        known |= {" ": known["[unused1]"], "“": known["「"], "”": known["」"], "—": known["-"], "…": known["⋯"]}
        ids = [known.get(token, known.get(token.lower(), known["[UNK]"])) for token in characters]
        self.register_buffer("ids", torch.tensor(ids))

    def forward(self, ids: Tensor, extra: Tensor | None = None) -> Tensor:
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=ids.is_cuda):
            vectors = self.model.get_input_embeddings()(self.ids[ids])
            vectors = vectors if extra is None else vectors + extra
            states: Tensor = self.model(inputs_embeds=vectors, attention_mask=ids > 0).last_hidden_state
        return states.float()

    def reduced_embeddings(self, width: int) -> Tensor:
        """Each character's vector on the principal axes, at a scale that suits a tanh."""
        vectors = self.model.get_input_embeddings().weight.detach()[self.ids].cpu()
        vectors = vectors - vectors.mean(0)
        reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
        return reduced / reduced.std() * 0.5
