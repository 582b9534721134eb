"""The pretrained layers for extraction on a CPU: an 8-bit graph, built from the published weights as a model loads.

Each block of a position's values has a scale of its own, and each sentence runs alone, so no batch moves an answer.
"""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from torch import Tensor, nn

from zhrel.joint.pretrained import Pretrained, piece_ids
from zhrel.runtime.characters import PAD
from zhrel.runtime.stages import onnx_session

_BLOCK = 128
_RUNTIME = "com.microsoft"


class _Graph:
    def __init__(self, source: Pretrained, changes: Mapping[str, Tensor]) -> None:
        self._file, self._changes = source.folder() / "model.safetensors", changes
        self.config = json.loads(self._file.with_name("config.json").read_bytes())
        with safe_open(self._file, "pt") as file:
            stored = file.keys()
        self._keys = {k.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): k for k in stored}
        self.graph = helper.make_graph([], "bert", [helper.make_tensor_value_info("x", TensorProto.FLOAT, None)], [])

    def weight(self, name: str) -> Tensor:
        # Opened each time, so that the pages read do not stay in memory.
        with safe_open(self._file, "pt") as file:
            weight: Tensor = file.get_tensor(self._keys[name]).to(torch.float32, copy=True)
        return weight

    def node(self, operator: str, *inputs: str | Tensor, domain: str = "", **attributes: float) -> str:
        output = f"node {len(self.graph.node)}"
        names = [x if isinstance(x, str) else f"{output} input {i}" for i, x in enumerate(inputs)]
        constants = ((x, name) for x, name in zip(inputs, names, strict=True) if not isinstance(x, str))
        self.graph.initializer.extend(numpy_helper.from_array(x.numpy(), name) for x, name in constants)
        self.graph.node.append(helper.make_node(operator, names, [output], None, None, domain, None, **attributes))
        return output

    def linear(self, name: str, x: str) -> str:
        weight = self.weight(f"{name}.weight")
        if f"{name}.up" in self._changes:
            weight.addmm_(self._changes[f"{name}.up"].float(), self._changes[f"{name}.down"].float())
        outputs, inputs = weight.shape
        blocks = nn.functional.pad(weight, (0, -inputs % _BLOCK)).unflatten(1, (-1, _BLOCK))
        scales = blocks.abs().amax(2).clamp(min=1e-8) / 127
        whole = blocks.div_(scales[..., None]).round_().add_(128).to(torch.uint8)
        sizes = {"K": inputs, "N": outputs, "bits": 8, "block_size": _BLOCK, "accuracy_level": 4}
        product = self.node("MatMulNBits", x, whole, scales, domain=_RUNTIME, **sizes)
        return self.node("Add", product, self.weight(f"{name}.bias"))

    def norm(self, name: str, x: str) -> str:
        weights = (self.weight(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.node("LayerNormalization", x, *weights, epsilon=self.config["layer_norm_eps"])

    def layer(self, name: str, x: str) -> str:
        def joined(part: str, new: str, old: str) -> str:
            return self.norm(f"{name}.{part}", self.node("Add", self.linear(f"{name}.{part}.dense", new), old))

        roles = [self.linear(f"{name}.attention.self.{role}", x) for role in ("query", "key", "value")]
        heads = self.node("MultiHeadAttention", *roles, domain=_RUNTIME, num_heads=self.config["num_attention_heads"])
        x = joined("attention.output", heads, x)
        return joined("output", self.node("Gelu", self.linear(f"{name}.intermediate.dense", x), domain=_RUNTIME), x)


class QuickLayers(nn.Module):
    def __init__(self, source: Pretrained, characters: Sequence[str], changes: Mapping[str, Tensor]) -> None:
        """`changes` are the trained weights of `PretrainedLayers.bert`."""
        super().__init__()
        built = _Graph(source, changes)
        self.source, self.width = source, int(built.config["hidden_size"])
        pieces, places, kinds = (
            built.weight(f"embeddings.{table}_embeddings.weight") for table in ("word", "position", "token_type")
        )
        self._vectors, self._places = pieces[piece_ids(source, characters)].numpy(), (places + kinds[0]).numpy()
        x = built.norm("embeddings", "x")
        for layer in range(source.layers):
            x = built.layer(f"encoder.layer.{layer}", x)
        built.graph.output.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, None))
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)]
        model = helper.make_model(built.graph, ir_version=8, opset_imports=operators)
        self._session = onnx_session(model.SerializeToString())

    def forward(self, characters: Tensor) -> Tensor:
        states = np.zeros((*characters.shape, self.width), np.float32)
        for row, padded in enumerate(characters.numpy()):
            ids = padded[padded != PAD]
            inputs = self._vectors[ids] + self._places[: len(ids)]
            states[row, : len(ids)] = self._session.run(None, {"x": inputs[None]})[0][0]
        return torch.from_numpy(states)
