"""The weights that a user's extractor starts from: a network that has learned many schemas."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from zhrel.folder import VOCABULARY, WEIGHTS, loading
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork, Sizes
from zhrel.joint.pretrained import Pretrained
from zhrel.joint.storage import Tokens, new_network
from zhrel.runtime.characters import SPECIAL_TOKENS
from zhrel.schema import Schema
from zhrel.training.joint.named import NamedLinear, name_outputs

_SHAPE = "shape.json"
_SCALE = " scale"


def save_start(network: SentenceNetwork, tokens: Tokens, folder: Path) -> None:
    """In 8 bits, which halves the package's share and is soon trained away."""
    tensors: dict[str, torch.Tensor] = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad and not name.startswith("pointers."):
            scale = weight.detach().abs().amax(-1, keepdim=True).clamp(min=1e-6) / 127
            tensors |= {name: (weight.detach() / scale).round().to("cpu", torch.int8), name + _SCALE: scale.cpu()}
    save_file(tensors, folder / WEIGHTS)
    source = network.encoder.pretrained.source if network.encoder.pretrained else None
    cues = {name: list(layer.cues) for name, layer in network.named_children() if isinstance(layer, NamedLinear)}
    shape = {"sizes": asdict(network.sizes), "encoder": source and asdict(source), "cues": cues}
    for name, content in ((_SHAPE, shape), (VOCABULARY, tokens)):
        (folder / name).write_text(json.dumps(content, ensure_ascii=False) + "\n", encoding="utf-8")


def load_start(folder: Path, schema: Schema, texts: Iterable[str]) -> tuple[SentenceNetwork, Tokens]:
    """With outputs for the schema, and room for the texts' characters."""
    with loading(folder):
        shape, tokens = (json.loads((folder / name).read_bytes()) for name in (_SHAPE, VOCABULARY))
        stored = load_file(folder / WEIGHTS)
    weights = {name: whole * stored[name + _SCALE] for name, whole in stored.items() if not name.endswith(_SCALE)}
    new = sorted({character for text in texts for character in text} - set(tokens["characters"]))
    tokens["characters"] += new
    known = weights["encoder.characters.weight"]
    weights["encoder.characters.weight"] = torch.cat([known, known[SPECIAL_TOKENS.index("[UNK]")].expand(len(new), -1)])
    source = Pretrained(**shape["encoder"]) if shape["encoder"] else None
    network = new_network(schema, tokens, Sizes(**shape["sizes"]), source)
    for name, layer in name_outputs(network, Labels(schema)).items():
        layer.take(dict(zip(shape["cues"][name], weights.pop(f"{name}.table"), strict=True)))
    network.load_state_dict(weights, strict=False)
    return network, tokens
