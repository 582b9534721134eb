"""The optimisation loop of the bundled networks' recipes: warm-up, linear decay, and a checkpoint that resumes."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)
BatchT = TypeVar("BatchT")
_WARM_UP = 0.04
_CHECKPOINT_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    steps: int
    rate: float
    checkpoint: Path | None = None
    seconds: float = float("inf")
    """The schedule shortens itself to end within this time."""
    weight_decay: float = 0.01


@torch.no_grad()
def start_from(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Takes an earlier model's weights. A layer's added inputs start with no say, and its last may be left out."""
    for name, weight in network.named_parameters():
        if name in weights:
            shared = tuple(slice(min(sizes)) for sizes in zip(weight.shape, weights[name].shape, strict=True))
            weight.zero_()[shared] = weights[name][shared]


def optimise(network: nn.Module, batches: Iterable[BatchT], loss: Callable[[BatchT], Tensor], plan: Plan) -> int:
    """Trains on an endless run of batches, and gives the number of steps taken."""
    # An encoder that is pretrained already moves at the plan's rate, and the new layers on it twenty times faster.
    pretrained = [weight for name, weight in network.named_parameters() if "bert." in name]
    fresh = [weight for name, weight in network.named_parameters() if "bert." not in name]
    groups = [
        {"params": fresh, "peak": plan.rate * (20 if pretrained else 1)},
        {"params": pretrained, "peak": plan.rate},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=plan.weight_decay, fused=True)
    step, progress = 0, 0.0
    if plan.checkpoint and plan.checkpoint.exists():
        saved = torch.load(plan.checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(saved["network"])
        step, progress = saved["step"], saved["progress"]
        if progress < 1:
            optimiser.load_state_dict(saved["optimiser"])

    def save() -> None:
        if plan.checkpoint:
            state = optimiser.state_dict() if progress < 1 else {}
            partial = plan.checkpoint.with_suffix(".partial")
            torch.save(
                {"network": network.state_dict(), "optimiser": state, "step": step, "progress": progress}, partial
            )
            partial.replace(plan.checkpoint)

    network.train()
    half = not fresh[0].is_cuda and torch.cpu._is_avx512_bf16_supported()  # Emulated, it is slower than fp32.
    torch.set_flush_denormal(True)
    began = saved_at = time.monotonic()
    resumed_at = progress
    recent: list[Tensor] = []
    for batch in batches if progress < 1 else ():
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min((progress + 1 / plan.steps) / _WARM_UP, 1 - progress)
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            value = loss(batch)
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        recent.append(value.detach())
        step, now, before = step + 1, time.monotonic(), progress
        progress = max(step / plan.steps, resumed_at + (now - began) / plan.seconds)
        if int(progress * 10) > int(before * 10):
            log.info(
                "%3.0f%%, step %d, %.0f s, loss %.4f", progress * 100, step, now - began, torch.stack(recent).mean()
            )
            recent.clear()
        if progress >= 1 or now - saved_at > _CHECKPOINT_SECONDS:
            save()
            saved_at = now
        if progress >= 1:
            break
    network.eval()
    return step
