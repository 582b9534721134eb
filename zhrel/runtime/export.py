"""Writes a network's stages as ONNX graphs with 8-bit embeddings, Bi-LSTMs and layers over those.

ONNX Runtime takes the scale of an 8-bit LSTM's inputs and states from their extremes over the whole batch, so a
sentence's answer would depend on its neighbours. Here every value lies between -1 and 1, and two added inputs and
two added units hold exactly those extremes: the scale is the same for every batch.
"""

import copy
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from zhrel.runtime.layers import BiLSTM, BoundedEmbedding, OverStates

# Weights keep 7 bits: without VNNI, products of 8-bit pairs overflow the CPU's 16-bit sums.
_LARGEST_WEIGHT = 63
_SATURATING = 40.0
_ONNX_GATE_ORDER = [0, 3, 1, 2]


class _QuantisedLSTM(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, lengths: Tensor, units: int, *weights: Tensor) -> Tensor:
        # Tracing needs only the shape.
        return inputs.new_zeros(inputs.shape[0], 2, inputs.shape[1], units)

    @staticmethod
    def symbolic(graph: Any, inputs: Any, lengths: Any, units: int, *weights: Any) -> Any:
        from_inputs, from_states, bias, input_scales, state_scales, zeros = weights
        absent = graph.op("prim::Constant")
        absent.setType(torch._C.OptionalType.ofTensor())
        arguments = [inputs, from_inputs, from_states, bias, lengths, absent, absent, absent]
        arguments += [input_scales, zeros, state_scales, zeros]
        states = graph.op(
            "com.microsoft::DynamicQuantizeLSTM", *arguments, direction_s="bidirectional", hidden_size_i=units
        )
        return states.setType(inputs.type().with_sizes([None, 2, None, units]))


class _Layer(nn.Module):
    def __init__(self, lstm: nn.LSTM, layer: int) -> None:
        super().__init__()
        self.units = lstm.hidden_size

        def gates(name: str) -> Tensor:
            """[directions, gates, units + 2, ...]"""
            both = torch.stack([getattr(lstm, f"{name}_l{layer}{side}").detach() for side in ("", "_reverse")])
            both = both.unflatten(1, (4, self.units))[:, _ONNX_GATE_ORDER]
            return torch.cat([both, torch.zeros_like(both[:, :, :2])], 2)

        bias = gates("bias_ih") + gates("bias_hh")
        # Open gates and a full cell input: at each step, no other unit can be as far from zero as these two.
        bias[:, :, -2:] = _SATURATING
        bias[:, 3, -1] = -_SATURATING
        weights = [nn.functional.pad(gates(name), (0, 2)).flatten(1, 2).mT for name in ("weight_ih", "weight_hh")]
        scales = [(weight.abs().amax(1) / _LARGEST_WEIGHT).clamp(min=1e-8) for weight in weights]
        whole = [(w / s.unsqueeze(1)).round().to(torch.int8) for w, s in zip(weights, scales, strict=True)]
        bias = nn.functional.pad(bias.flatten(1), (0, 4 * (self.units + 2)))
        tensors = [*whole, bias, *scales, torch.zeros_like(scales[0], dtype=torch.int8)]
        self.weights = nn.ParameterList(nn.Parameter(tensor.contiguous(), requires_grad=False) for tensor in tensors)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Time comes first."""
        extremes = torch.tensor([-1.0, 1.0]).expand(inputs.shape[0], inputs.shape[1], 2)
        states = _QuantisedLSTM.apply(torch.cat([inputs, extremes], -1), lengths, self.units + 2, *self.weights)
        return torch.cat([states[:, 0, :, : self.units], states[:, 1, :, : self.units]], -1)


class _BiLSTM(nn.Module):
    def __init__(self, lstm: nn.LSTM) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_Layer(lstm, layer) for layer in range(lstm.num_layers))

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        states = inputs.transpose(0, 1)
        for layer in self.layers:
            states = layer(states, lengths.int())
        return states.transpose(0, 1)


class _Embedding(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        self.table = nn.Parameter((weight.detach().tanh() * 127).round().to(torch.int8), requires_grad=False)

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.table).float() / 127


class _QuantisedProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, *weights: Tensor) -> Tensor:
        return inputs.new_zeros(*inputs.shape[:-1], len(weights[-1]))

    @staticmethod
    def symbolic(graph: Any, inputs: Any, *weights: Any) -> Any:
        step, middle, whole, scales, zeros, bias = weights
        rounded = graph.op("QuantizeLinear", inputs, step, middle)
        product = graph.op("com.microsoft::MatMulIntegerToFloat", rounded, whole, step, scales, middle, zeros, bias)
        return product.setType(inputs.type().with_sizes([None] * (inputs.type().dim() - 1) + bias.type().sizes()))


class _Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach().T
        scales = (weight.abs().amax(0) / _LARGEST_WEIGHT).clamp(min=1e-8)
        tensors = [
            torch.tensor(1 / 127),
            torch.tensor(128, dtype=torch.uint8),
            (weight / scales).round().to(torch.int8),
        ]
        tensors += [scales, torch.zeros_like(scales, dtype=torch.int8), layer.bias.detach()]
        self.weights = nn.ParameterList(nn.Parameter(tensor.contiguous(), requires_grad=False) for tensor in tensors)

    def forward(self, inputs: Tensor) -> Tensor:
        return _QuantisedProduct.apply(inputs, *self.weights)


def _quantised(network: nn.Module) -> nn.Module:
    network = copy.deepcopy(network).cpu().eval()
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, BiLSTM):
                setattr(parent, name, _BiLSTM(child.lstm))
            elif isinstance(child, BoundedEmbedding):
                setattr(parent, name, _Embedding(child.weight))
            elif isinstance(child, OverStates):
                setattr(parent, name, _Linear(child))
    return network


class _Stage(nn.Module):
    def __init__(self, network: nn.Module, method: str) -> None:
        super().__init__()
        self.network, self.method = network, method

    def forward(self, *inputs: Tensor) -> Any:
        return getattr(self.network, self.method)(*inputs)


def export_stages(network: nn.Module, examples: Mapping[str, Sequence[Tensor]], folder: Path) -> None:
    """Writes `NAME.onnx` for each method named. Every axis of an input may vary, but the width of real numbers."""
    quantised = _quantised(network)
    for name, inputs in examples.items():
        axes = {
            f"input{i}": {axis: f"size{i}_{axis}" for axis in range(tensor.dim() - tensor.is_floating_point())}
            for i, tensor in enumerate(inputs)
        }
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")  # Only the tracing exporter, now deprecated, takes a custom operator.
            torch.onnx.export(
                _Stage(quantised, name).eval(),
                tuple(inputs),
                folder / f"{name}.onnx",
                input_names=list(axes),
                dynamic_axes=axes,
                opset_version=17,
                dynamo=False,
            )
