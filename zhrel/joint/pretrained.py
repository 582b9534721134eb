"""The lower layers of a published BERT, as one more input of the network. A model folder holds only what was tuned."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from zhrel.errors import ModelError
from zhrel.runtime.characters import PAD

FOLDER_VARIABLE = "ZHREL_ENCODER"
_FILES = ("config.json", "vocab.txt", "model.safetensors")
_DROPOUT = 0.1
_STAND_INS = {" ": "[unused1]", "\n": "。", "“": "「", "”": "」", "‘": "『", "’": "』", "—": "-", "…": "⋯"}
"""For marks that matter here and that BERT's vocabulary lacks."""


@dataclass(frozen=True)
class Pretrained:
    name: str
    revision: str
    layers: int
    tuned: int = 0
    """How many of the top layers are trained."""
    rank: int = 32
    """Of the change that training makes to each of their matrices."""

    def folder(self) -> Path:
        """The one that the user names, or the hub's cache. Once that has the files, no connection is opened."""
        if named := os.environ.get(FOLDER_VARIABLE):
            if missing := [file for file in _FILES if not Path(named, file).is_file()]:
                raise ModelError(f"{FOLDER_VARIABLE}={named}: no {missing[0]} there. Name a copy of {self.name}.")
            return Path(named)
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        try:
            for file in _FILES:
                cached = try_to_load_from_cache(self.name, file, revision=self.revision)
                path = cached if isinstance(cached, str) else hf_hub_download(self.name, file, revision=self.revision)
        except Exception as error:  # The hub and its HTTP client share no narrower class.
            raise ModelError(
                f"This model reads {self.name}, which could not be downloaded ({type(error).__name__}). "
                f"On a machine with a network, run `hf download {self.name} {' '.join(_FILES)} "
                f"--revision {self.revision} --local-dir DIR`; copy DIR here, and set {FOLDER_VARIABLE}=DIR."
            ) from error
        return Path(path).parent


def piece_ids(source: Pretrained, characters: Sequence[str]) -> Tensor:
    pieces = (source.folder() / "vocab.txt").read_text("utf-8").split("\n")
    known = {piece: index for index, piece in enumerate(pieces)}
    return torch.tensor([known.get(_STAND_INS.get(c, c), known.get(c.lower(), known["[UNK]"])) for c in characters])


class LowRankTuned(nn.Module):
    """Hu et al.'s LoRA, which keeps what was trained to a few megabytes."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self.down = nn.Parameter(torch.empty(rank, layer.in_features).uniform_(-1, 1) * layer.in_features**-0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        return linear(inputs, self.weight, self.bias) + linear(linear(inputs, self.down), self.up)


class PretrainedLayers(nn.Module):
    pieces: Tensor
    """BERT's id for each of our characters."""

    def __init__(self, source: Pretrained, characters: Sequence[str]) -> None:
        from transformers import BertModel
        from transformers.utils import logging

        super().__init__()
        self.source = source
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.bert = BertModel.from_pretrained(
            source.folder(),
            num_hidden_layers=source.layers,
            add_pooling_layer=False,
            hidden_dropout_prob=_DROPOUT * bool(source.tuned),
            attention_probs_dropout_prob=0.0,
            dtype=torch.float32,
        ).requires_grad_(False)
        for part in list(self.bert.encoder.layer[source.layers - source.tuned :].modules()):
            for name, layer in part.named_children():
                if isinstance(layer, nn.Linear):
                    setattr(part, name, LowRankTuned(layer, source.rank))
        self.width: int = self.bert.config.hidden_size
        self.register_buffer("pieces", piece_ids(source, characters), persistent=False)

    def forward(self, characters: Tensor) -> Tensor:
        # Training can spare the precision. Without the instructions, bf16 is several times slower.
        with torch.autocast("cpu", torch.bfloat16, enabled=self.training and torch.cpu._is_avx512_bf16_supported()):
            states: Tensor = self.bert(self.pieces[characters], attention_mask=characters != PAD).last_hidden_state
        return states.float()  # [B, T, width]
