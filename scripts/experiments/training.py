"""Runs one job, and gives a record of it. The test set is answered here, but not scored."""

import random
import time
import traceback
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from zhrel.evaluation.metrics import score
from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task, undirected
from zhrel.training.pairs import Recipe, answer, fit

from .data import load

SAMPLE = 2000
FOLDS = 5
HELD_OUT = 3000


@dataclass(frozen=True)
class Job:
    group: str
    name: str
    """Its row in the group's table. Jobs that share one are folds, seeds, or candidates to choose from on dev."""
    corpus: str
    model: str
    settings: dict[str, Any] = field(default_factory=dict)
    encoder: str | None = None
    seed: int = 0
    directed: bool = True
    split: str = "published"
    """`published`; `fold N` of the sample; or `sample`, which is scored on other training rows."""


def _split(job: Job) -> tuple[Task, list[Example], list[Example], list[Example]]:
    data = load(job.corpus)
    task, parts = data.task, [data.train, data.dev, data.test]
    if job.split != "published":
        # Whole sentences, as one sentence's rows give each other away.
        sentences: dict[str, list[Example]] = {}
        for example in data.train:
            sentences.setdefault(example.pair.analysis.text, []).append(example)
        groups = random.Random(0).sample(list(sentences.values()), len(sentences))
        rows = [(index % FOLDS, example) for index, group in enumerate(groups) for example in group]
        if job.split == "sample":
            parts = [[e for _, e in rows[:SAMPLE]], [], [e for _, e in rows[-HELD_OUT:]]]
        else:
            held = int(job.split.removeprefix("fold "))
            parts = [[e for f, e in rows[:SAMPLE] if f != held], [], [e for f, e in rows[:SAMPLE] if f == held]]
    if not job.directed:
        task = replace(task, labels=tuple(sorted(set(map(undirected, task.labels)))))
        parts = [[Example(e.pair, (undirected(e.labels[0]),)) for e in part] for part in parts]
    return task, parts[0], parts[1], parts[2]


def run_job(
    job: Job, device: str, encoders: Path | None, bfloat16: bool = True, answers: bool = True
) -> dict[str, Any]:
    torch.set_num_threads(1)
    torch.backends.cuda.matmul.allow_tf32 = True
    task, train, dev, test = _split(job)
    model = model_class(job.model)
    encoder = str(encoders) if job.encoder and encoders else job.encoder
    vectors = None if encoder else load(job.corpus).vectors
    settings = model.defaults.changed(job.settings)
    if hasattr(settings, "bfloat16"):
        settings = settings.changed({"bfloat16": bfloat16})
    recipe = Recipe(model, settings, vectors, encoder, job.seed, device)
    started = time.process_time()
    trained = fit(recipe, task, train, dev)
    on_gpu = device.startswith("cuda") and isinstance(trained.model, torch.nn.Module)
    record = {
        "job": asdict(job),
        "device": torch.cuda.get_device_name()
        if on_gpu
        else "CPU, bf16"
        if getattr(settings, "bfloat16", False)
        else "CPU",
        "seconds": round(
            sum(epoch.seconds for epoch in trained.history.epochs) if on_gpu else time.process_time() - started
        ),
        "epochs": len(trained.history.epochs),
        "kept": trained.history.kept.number,
        "dev": trained.history.kept.dev,
        "curve": [round(epoch.dev, 1) for epoch in trained.history.epochs if epoch.dev is not None],
    }
    if job.split != "published":
        record["held_out"] = score(task, test, answer(trained.model, test)).main
    elif answers:
        record["answers"] = [task.labels.index(label) for (label,) in answer(trained.model, test)]
        record["labels"] = task.labels
        with TemporaryDirectory() as folder:
            trained.model.save(Path(folder))
            record["bytes"] = sum(file.stat().st_size for file in Path(folder).rglob("*"))
    return record


def attempt(device: str, encoder: Path | None, bfloat16: bool, job: Job) -> dict[str, Any] | str:
    """The record, or what went wrong: one failure must not end the other jobs."""
    try:
        return run_job(job, device, encoder, bfloat16)
    except Exception:
        return f"{job} failed:\n{traceback.format_exc()}"
