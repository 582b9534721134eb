"""The folder of a once-per-sentence model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from zhrel.folder import VOCABULARY, WEIGHTS, Kind, write_config
from zhrel.joint.labels import Labels
from zhrel.joint.network import Encoder, Layers, SentenceNetwork, Sizes
from zhrel.joint.pretrained import Pretrained, PretrainedLayers
from zhrel.joint.quick import QuickLayers
from zhrel.schema import Schema

Tokens = Mapping[str, Sequence[str]]
"""The `characters` and the `words` that have a vector."""
_BERT = "encoder.pretrained.bert."


def new_network(schema: Schema, tokens: Tokens, sizes: Sizes, source: Pretrained | None = None) -> SentenceNetwork:
    return _over(PretrainedLayers(source, tokens["characters"]) if source else None, schema, tokens, sizes)


def _over(pretrained: Layers | None, schema: Schema, tokens: Tokens, sizes: Sizes) -> SentenceNetwork:
    encoder = Encoder(len(tokens["characters"]), len(tokens["words"]), sizes, pretrained)
    return SentenceNetwork(encoder, Labels(schema), sizes)


def _weights(network: SentenceNetwork, trained: bool) -> dict[str, Tensor]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad == trained}


def load_network(folder: Path, config: Mapping[str, Any], tokens: Tokens, quick: bool = False) -> SentenceNetwork:
    """A `quick` one has its pretrained layers in 8 bits, and can only extract."""
    source = Pretrained(**config["encoder"]) if config.get("encoder") else None
    schema, sizes, weights = Schema.from_dict(config["schema"]), Sizes(**config["sizes"]), load_file(folder / WEIGHTS)
    if source and quick:
        changes = {name.removeprefix(_BERT): weights.pop(name) for name in list(weights) if name.startswith(_BERT)}
        network = _over(QuickLayers(source, tokens["characters"], changes), schema, tokens, sizes)
    else:
        network = new_network(schema, tokens, sizes, source)
    network.load_state_dict(_weights(network, trained=False) | weights)
    return network.eval()


def save_network(network: SentenceNetwork, schema: Schema, tokens: Tokens, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    trained = _weights(network, trained=True)
    save_file({name: w.detach().to("cpu", torch.half).contiguous() for name, w in trained.items()}, folder / WEIGHTS)
    (folder / VOCABULARY).write_text(json.dumps(tokens, ensure_ascii=False) + "\n", encoding="utf-8")
    config = {"kind": Kind.JOINT, "model": "multihead", "language": "zh", "exported": False, "threshold": 0.5}
    encoder = asdict(network.encoder.pretrained.source) if network.encoder.pretrained else None
    write_config(folder, {**config, "encoder": encoder, "sizes": asdict(network.sizes), "schema": schema.to_dict()})
