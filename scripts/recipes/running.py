"""What the recipes share: their command line, their stages' checkpoints, and the record in the finished folder."""

import argparse
import gc
import hashlib
import json
import logging
import shutil
import sys
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from zhrel.training import loop
from zhrel.training.loop import Course, Epoch, Plan

WORK = Path(".cache/recipes")


class Run:
    def __init__(self, description: str | None) -> None:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("config", type=Path)
        parser.add_argument("corpora", type=Path)
        parser.add_argument("out", type=Path, help="a new folder")
        parser.add_argument("--work", type=Path, help=f"for checkpoints; by default under {WORK}")
        parser.add_argument("--device", default="cpu")
        parser.add_argument("--workers", type=int, default=1, help="processes that make an extractor's batches")
        options = parser.parse_args()
        self._config_file: Path = options.config
        self.config: dict[str, Any] = tomllib.loads(options.config.read_text("utf-8"))
        self.corpora: Path = options.corpora
        self.device: str = options.device
        self.workers: int = options.workers
        self._out: Path = options.out
        self.work: Path = options.work or WORK / self._out.name
        self.folder = self.work / "model"
        """Where the model is put together."""
        if self._out.exists():
            sys.exit(f"{self._out} exists. A recipe writes a new folder.")
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        self._so_far = hashlib.sha256(repr({k: v for k, v in self.config.items() if k != "stages"}).encode())
        self._curves: list[list[dict[str, Any]]] = []
        logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
        torch.set_num_threads(1)  # Sums come out differently on more.
        torch.set_flush_denormal(True)
        torch.backends.cuda.matmul.allow_tf32 = True
        torch.manual_seed(self.config["seed"])
        gc.disable()  # Millions of small tuples, none in a cycle.

    def train(self, course: Course[Any], data: Iterable[object]) -> None:
        """The next of the config's stages, which keeps its last epoch. `data` is all that its batches are made from."""
        number = len(self._curves) + 1
        stage, key = self.config["stages"][number - 1], self.work / f"stage-{number}.key"
        for item in (stage, *data):
            self._so_far.update(repr(item).encode())
        if key.with_suffix(".pt").exists() and key.read_text() != self._so_far.hexdigest():
            sys.exit(f"{key.with_suffix('.pt')} was made under another config or other data. Give another --work.")
        key.write_text(self._so_far.hexdigest())
        seen = 0

        def watch(share: float, epochs: Sequence[Epoch]) -> None:
            nonlocal seen
            if len(epochs) > seen:
                seen = len(epochs)
                logging.info("stage %d: %s", number, epochs[-1])

        plan = Plan(stage["epochs"], 100 * self.config["seed"] + number, settling=stage["epochs"], averaging=0.5)
        # Leave it off on a CPU with no bfloat16 instructions: emulated, it is several times slower.
        halved = torch.autocast("cpu", torch.bfloat16, enabled=self.config.get("bfloat16", False))
        course = replace(course, loss=halved(course.loss))
        history = loop.train(course, plan, key.with_suffix(".pt"), watch)
        self._curves.append([{"loss": e.loss, "dev": e.dev, "seconds": round(e.seconds)} for e in history.epochs])

    def finish(self, sources: Iterable[Path]) -> None:
        hashes = {
            f"{file.parent.name}/{file.name}": hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(sources)
        }
        shutil.copyfile(self._config_file, self.folder / "recipe.toml")
        (self.folder / "recipe.json").write_text(json.dumps({"corpora": hashes, "stages": self._curves}) + "\n")
        shutil.move(self.folder, self._out)


def optimiser(network: nn.Module, stage: Mapping[str, Any]) -> torch.optim.Optimizer:
    named = [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]
    groups: list[dict[str, Any]] = [{"params": [weight for name, weight in named if ".bert." not in name]}]
    if tuned := [weight for name, weight in named if ".bert." in name]:
        groups.append({"params": tuned, "lr": stage["encoder_rate"]})
    return torch.optim.AdamW(groups, stage["rate"], (0.9, 0.98), weight_decay=stage["decay"], fused=True)


@torch.no_grad()
def start_from(network: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Takes earlier weights. What a layer has gained starts with no say."""
    for name, weight in network.named_parameters():
        if name in weights:
            shared = tuple(slice(min(sizes)) for sizes in zip(weight.shape, weights[name].shape, strict=True))
            weight.zero_()[shared] = weights[name][shared]
