"""A pretrained transformer in place of word vectors."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zhrel.errors import InputError, ModelError
from zhrel.features import Features
from zhrel.models.inputs import Batch

SUBJECT_MARK, OBJECT_MARK = "$", "#"


class PretrainedEncoder(nn.Module):
    """Reads the sentence with a mark around each entity. A word's vector is the mean of its pieces and marks."""

    def __init__(self, transformer: Any, tokenizer: Any) -> None:
        super().__init__()
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        self.transformer, self.tokenizer = transformer, tokenizer
        self.size: int = transformer.config.hidden_size
        positions = getattr(transformer.config, "max_position_embeddings", tokenizer.model_max_length)
        self.limit: int = min(tokenizer.model_max_length, positions)

    @classmethod
    def pretrained(cls, name: str) -> "PretrainedEncoder":
        """By its name on the Hugging Face hub, or from a folder."""
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            transformer = AutoModel.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
            return cls(transformer, AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False))
        except (OSError, ValueError) as error:
            raise ModelError(
                f"{name}: cannot load this encoder ({str(error).splitlines()[0]}). "
                "Give a hub name such as google-bert/bert-base-chinese or, offline, a folder that holds one."
            ) from error

    @classmethod
    def untrained(cls, folder: Path) -> "PretrainedEncoder":
        """The architecture and tokenizer that `save` wrote. The weights are the network's to load."""
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        options = {"local_files_only": True, "trust_remote_code": False}
        transformer = AutoModel.from_config(AutoConfig.from_pretrained(folder, **options), trust_remote_code=False)
        return cls(transformer, AutoTokenizer.from_pretrained(folder, **options))

    def freeze(self, count: int) -> None:
        """Keeps the embeddings and the lowest layers as they are, which spares their backward pass."""
        layers = next((part for part in self.transformer.modules() if isinstance(part, nn.ModuleList)), nn.ModuleList())
        if count > len(layers):
            raise InputError(f"The setting frozen_layers must be at most {len(layers)} for this encoder, not {count}.")
        self.transformer.requires_grad_(False)
        layers[count:].requires_grad_(True)

    def save(self, folder: Path) -> None:
        self.transformer.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def pieces(self, features: Features) -> np.ndarray:
        """The rows of `Batch.pieces` for one pair."""
        marked = [[word] for word in features.words]
        for mark, (first, end) in ((SUBJECT_MARK, features.subject), (OBJECT_MARK, features.object)):
            marked[first].insert(0, mark)
            marked[end - 1].append(mark)
        owners = [index for index, tokens in enumerate(marked, 1) for _ in tokens]
        encoding = self.tokenizer([token for tokens in marked for token in tokens], is_split_into_words=True)
        ids = encoding["input_ids"]
        if len(ids) > self.limit:
            raise InputError(
                f"The sentence that starts “{' '.join(features.words[:8])}” has {len(ids)} word pieces, "
                f"and the encoder reads {self.limit}. Split it."
            )
        words = [0 if token is None else owners[token] for token in encoding.word_ids()]
        return np.array([[1] * len(ids), ids, words], dtype=np.int32)

    def forward(self, batch: Batch) -> Tensor:
        mask, ids, words = batch.pieces
        with torch.autocast("cuda", torch.bfloat16, enabled=self.training and ids.is_cuda):
            states = self.transformer(input_ids=ids, attention_mask=mask).last_hidden_state  # [B, Q, D]
        numbers = torch.arange(1, batch.mask.size(1) + 1, device=ids.device)
        owns = (words[:, None] == numbers[:, None]).float()  # [B, T, Q]
        return owns @ states.float() / owns.sum(-1, keepdim=True).clamp(min=1)
