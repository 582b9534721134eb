"""The folder of a once-per-sentence model."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from zhrel.folder import VOCABULARY, WEIGHTS, Kind, write_config
from zhrel.joint.labels import Labels
from zhrel.joint.network import Encoder, SentenceNetwork, Sizes
from zhrel.schema import Schema

Tokens = Mapping[str, Sequence[str]]
"""The `characters` and the `words` that have a vector."""


def new_network(schema: Schema, tokens: Tokens, sizes: Sizes) -> SentenceNetwork:
    encoder = Encoder(len(tokens["characters"]), len(tokens["words"]), sizes)
    return SentenceNetwork(encoder, encoder.width, Labels(schema), sizes)


def load_network(folder: Path, config: Mapping[str, Any], tokens: Tokens) -> SentenceNetwork:
    network = new_network(Schema.from_dict(config["schema"]), tokens, Sizes(**config["sizes"]))
    network.load_state_dict(load_file(folder / WEIGHTS))
    return network.eval()


def save_network(network: SentenceNetwork, schema: Schema, tokens: Tokens, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_file(
        {name: w.to("cpu", torch.half).contiguous() for name, w in network.state_dict().items()}, folder / WEIGHTS
    )
    (folder / VOCABULARY).write_text(json.dumps(tokens, ensure_ascii=False) + "\n", encoding="utf-8")
    config = {"kind": Kind.JOINT, "model": "multihead", "language": "zh", "exported": False, "threshold": 0.5}
    write_config(folder, {**config, "sizes": asdict(network.sizes), "schema": schema.to_dict()})
