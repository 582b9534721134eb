"""One `zhrel train`: from labelled files to a model folder, for one seed or several."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from zhrel.datasets.corpus import Corpus
from zhrel.display import progress_bar, say
from zhrel.errors import InputError
from zhrel.evaluation.metrics import Tally
from zhrel.evaluation.plots import learning_curve
from zhrel.folder import CURVE, RECORD, analyser_name, read_config, update_config
from zhrel.training.destination import Destination
from zhrel.training.lessons import Lesson, Options, prepare
from zhrel.training.loop import Epoch
from zhrel.training.outcome import Outcome


def train(options: Options, corpus: Corpus, dev: Corpus | None, out: Path, seeds: Sequence[int]) -> Outcome:
    destination = Destination(out)
    destination.check()
    if dev and (dev.language != corpus.language or not dev.relations):
        raise InputError(f"{dev.path}: a dev file needs labels, and the training file's language ({corpus.language}).")
    with destination.claimed(_plan(options, corpus, dev)) as resumed:
        lesson = prepare(options, corpus, dev)
        if len(seeds) > 1 and not lesson.has_dev:
            raise InputError("--seeds compares dev scores. Give a --dev file, as there is too little to hold out.")
        if resumed:
            say(f"going on with the stopped run in {destination.work}")
        runs = {seed: _run(lesson, seed, destination.for_seed(seed)) for seed in seeds}
        kept = max(runs, key=lambda seed: runs[seed]["dev"] or 0)
        folder = destination.for_seed(kept) / "model"
        encoder = options.encoder or read_config(folder).get("encoder")
        update_config(folder, analyser=analyser_name(corpus.language, options.ltp), encoder=encoder)
        (folder / CURVE).write_bytes(learning_curve({f"seed {seed}": run["epochs"] for seed, run in runs.items()}))
        record = {
            "train": corpus.path.name,
            "dev": dev.path.name if dev else None,
            "metric": lesson.metric,
            "kept_seed": kept,
            "seeds": runs,
            "files": sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()),
        }
        (folder / RECORD).write_text(json.dumps(record, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
        destination.publish(folder)
    tallies = {relation: Tally(**counts) for relation, counts in runs[kept]["relations"].items()}
    return Outcome(lesson.metric, {seed: run["dev"] for seed, run in runs.items()}, kept, lesson.examples, tallies)


def _plan(options: Options, corpus: Corpus, dev: Corpus | None) -> str:
    """Changes with whatever would make a stopped run's checkpoint wrong. The device does not."""
    digest = hashlib.sha256(repr(replace(options, device="")).encode())
    if options.vectors and Path(options.vectors).is_file():
        digest.update(str(Path(options.vectors).stat().st_mtime_ns).encode())
    for part in filter(None, (corpus, dev)):
        digest.update(f"{part.layout} {part.language}".encode())
        for row in part.rows:
            digest.update(repr(row.content).encode())
    return digest.hexdigest()


def _run(lesson: Lesson, seed: int, work: Path) -> dict[str, Any]:
    finished, folder = work / "finished.json", work / "model"
    if not (finished.exists() and folder.exists()):
        shutil.rmtree(folder, ignore_errors=True)
        with progress_bar(f"training, seed {seed}") as advance:
            learned = lesson.learn(seed, folder, work, _Reporter(advance))
        epochs, kept, scores = learned.history.epochs, learned.history.kept, learned.scores
        say(f"seed {seed}: kept epoch {kept.number} of {len(epochs)}")
        run = {
            "dev": scores.main if scores else None,
            "kept_epoch": kept.number,
            "epochs": [asdict(epoch) for epoch in epochs],
            "relations": {relation: asdict(tally) for relation, tally in scores.relations.items()} if scores else {},
        }
        (draft := finished.with_suffix(".draft")).write_text(json.dumps(run))
        draft.replace(finished)
    return json.loads(finished.read_bytes())


class _Reporter:
    """Moves the bar, and writes a line for each new epoch."""

    def __init__(self, advance: Callable[[float], None]) -> None:
        self._advance = advance
        self._last: Epoch | None = None

    def __call__(self, share: float, history: Sequence[Epoch]) -> None:
        self._advance(share)
        if history and history[-1] is not self._last:
            self._last = epoch = history[-1]
            dev = "" if epoch.dev is None else f", dev {epoch.dev:.1f}"
            say(f"epoch {epoch.number}: loss {epoch.loss:.3f}{dev} ({epoch.seconds:.0f} s)")
