"""Runs a network's named stages on arrays."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from numpy.typing import NDArray

from zhrel.errors import InputError

if TYPE_CHECKING:
    import torch

Array = NDArray[Any]


class Stages(Protocol):
    def run(self, name: str, *inputs: Array) -> Sequence[Array]: ...


def onnx_session(graph: Path | bytes) -> Any:
    """One thread for each call: sentences are too short to share out, so callers run batches side by side."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # For Windows, and for a program that imported it before us.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # It keeps a plan for every shape that it meets.
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class OnnxStages:
    def __init__(self, folder: Path, names: Sequence[str]) -> None:
        self._sessions = {name: onnx_session(folder / f"{name}.onnx") for name in names}

    def run(self, name: str, *inputs: Array) -> Sequence[Array]:
        outputs: Sequence[Array] = self._sessions[name].run(None, {f"input{i}": x for i, x in enumerate(inputs)})
        return outputs


class TorchStages:
    def __init__(self, network: "torch.nn.Module", device: str) -> None:
        self._device = torch_device(device)
        self._network = network.to(self._device).eval()

    def run(self, name: str, *inputs: Array) -> Sequence[Array]:
        import torch

        with torch.inference_mode():
            outputs = getattr(self._network, name)(*(torch.from_numpy(x).to(self._device) for x in inputs))
        return [output.cpu().numpy() for output in outputs]


def torch_device(name: str) -> "torch.device":
    import torch

    try:
        return torch.ones(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(f"torch cannot use the device {name!r} here ({cause}). Use cpu.") from error


def runs_fast(device: str) -> bool:
    """Whether 8-bit graphs are to be used where a model has them. `ZHREL_PLAIN=1` asks for `ltp` and torch instead."""
    return device == "cpu" and os.environ.get("ZHREL_PLAIN") != "1"
