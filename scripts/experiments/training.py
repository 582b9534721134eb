"""Runs one job, and gives a record of it. The test set is answered here, but not scored."""

import random
import string
import time
import tomllib
import traceback
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA

from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task, undirected
from zhrel.models.word_vectors import WordVectors
from zhrel.training.pairs import Recipe, answer, fit

from .data import load

BASE = tomllib.loads(Path(__file__).with_name("base.toml").read_text("utf-8"))
FOLDS = 5
LETTERS = string.ascii_letters
"""A record gives each answer as one of these, by the label's place in the task."""


@dataclass(frozen=True)
class Job:
    group: str
    name: str
    """Its row in the group's table. Jobs that share one are its folds or its seeds."""
    corpus: str
    model: str
    settings: dict[str, Any] = field(default_factory=dict)
    encoder: str | None = None
    seed: int = 0
    directed: bool = True
    split: str = "published"
    """`published`; `dev`, which answers the dev set in place of the test set; `all`, which trains on the dev set too;
    or `fold N` of all the training rows."""
    dimensions: int | None = None
    """Narrows the word vectors to their first principal components."""


def split(job: Job) -> tuple[Task, list[Example], list[Example], list[Example]]:
    """The task, with the rows to train on, to choose the epoch on, and to answer."""
    data = load(job.corpus)
    task, parts = data.task, [data.train, data.dev, data.dev if job.split == "dev" else data.test]
    if job.split == "all":
        parts = [data.train + data.dev, [], data.test]
    if job.split.startswith("fold"):
        # Whole sentences, as one sentence's rows give each other away.
        sentences: dict[str, list[Example]] = {}
        for example in (*data.train, *data.dev):
            sentences.setdefault(example.pair.analysis.text, []).append(example)
        groups = random.Random(0).sample(list(sentences.values()), len(sentences))
        rows = [(f"fold {index % FOLDS}", example) for index, group in enumerate(groups) for example in group]
        parts = [[e for fold, e in rows if fold != job.split], [], [e for fold, e in rows if fold == job.split]]
    if not job.directed:
        task = replace(task, labels=tuple(sorted(set(map(undirected, task.labels)))))
        parts = [[Example(e.pair, (undirected(e.labels[0]),)) for e in part] for part in parts]
    return task, parts[0], parts[1], parts[2]


def _narrowed(vectors: WordVectors, dimensions: int) -> WordVectors:
    whole = vectors.table[1:].astype(np.float32)
    narrow = PCA(dimensions, random_state=0).fit_transform(whole)
    return replace(vectors, table=np.pad(narrow * whole.std() / narrow.std(), ((1, 0), (0, 0))).astype(np.float16))


def run_job(job: Job, device: str, encoders: Path | None, bfloat16: bool) -> dict[str, Any]:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.backends.cuda.matmul.allow_tf32 = True
    task, train, dev, asked = split(job)
    model = model_class(job.model)
    encoder = str(encoders) if job.encoder and encoders else job.encoder
    vectors = None if encoder else load(job.corpus).vectors
    if vectors and job.dimensions:
        vectors = _narrowed(vectors, job.dimensions)
    settings = model.defaults.changed(BASE[job.model] | job.settings)
    if hasattr(settings, "bfloat16"):
        settings = settings.changed({"bfloat16": bfloat16})
    started = time.process_time()
    trained = fit(Recipe(model, settings, vectors, encoder, job.seed, device), task, train, dev)
    seconds, machine = time.process_time() - started, "CPU, bf16" if getattr(settings, "bfloat16", False) else "CPU"
    if device.startswith("cuda") and isinstance(trained.model, torch.nn.Module):
        seconds, machine = sum(epoch.seconds for epoch in trained.history.epochs), torch.cuda.get_device_name()
    with TemporaryDirectory() as folder:
        trained.model.save(Path(folder))
        size = sum(file.stat().st_size for file in Path(folder).rglob("*"))
    return {
        "job": asdict(job),
        "device": machine,
        "seconds": round(seconds),
        "epochs": len(trained.history.epochs),
        "kept": trained.history.kept.number,
        "dev": trained.history.kept.dev,
        "curve": [round(epoch.dev, 1) for epoch in trained.history.epochs if epoch.dev is not None],
        "bytes": size,
        "answers": "".join(LETTERS[task.labels.index(label)] for (label,) in answer(trained.model, asked)),
    }


def attempt(device: str, encoder: Path | None, bfloat16: bool, job: Job) -> dict[str, Any] | str:
    """The record, or what went wrong: one failure must not end the other jobs."""
    try:
        return run_job(job, device, encoder, bfloat16)
    except Exception:
        return f"{job} failed:\n{traceback.format_exc()}"
