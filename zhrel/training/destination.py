"""Where a trained model goes. It is built beside its folder, and takes that folder's place only when whole."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from zhrel.errors import InputError
from zhrel.folder import CONFIG, PRETRAINED, WEIGHTS
from zhrel.models.base import VOCABULARY

MENTIONS = "mentions"
RECORD = "training.json"
CURVE = "learning-curve.png"
_OWN = {CONFIG, WEIGHTS, VOCABULARY, MENTIONS, RECORD, CURVE, "encoder"}
_LOCK, _PLAN, _PREVIOUS = "lock", "plan", "previous"


class Destination:
    def __init__(self, out: Path) -> None:
        self.out = out.resolve()
        self.work = self.out.parent / f"{self.out.name}.partial"

    def check(self) -> None:
        """Refuses, before any work is done, a folder that must not be replaced."""
        if self.out.exists() and not self.out.is_dir():
            raise InputError(f"{self.out}: a file. --out names a folder.")
        if Path.cwd().is_relative_to(self.out) or self.out.is_relative_to(PRETRAINED):
            raise InputError(f"{self.out}: this folder is in use. Give --out a new one.")
        if self.out.exists() and any(self.out.iterdir()) and not _is_model(self.out):
            raise InputError(f"{self.out}: holds files, and no zhrel model. Give --out a new or empty folder.")
        if self.work.exists() and any(self.work.iterdir()) and not {_LOCK, _PLAN} & set(os.listdir(self.work)):
            raise InputError(f"{self.work}: training needs this name for its work. Move it, or give another --out.")

    @contextmanager
    def claimed(self, plan: str) -> Iterator[bool]:
        """Holds the work folder, and says whether it has a stopped run of the same plan to go on with."""
        self.work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.work / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.out}: another run is training into this folder.") from None
        try:
            with lock:
                self._settle()
                resumed = (self.work / _PLAN).exists() and (self.work / _PLAN).read_text() == plan
                if not resumed:
                    for stale in self.work.glob("seed-*"):
                        shutil.rmtree(stale)
                    (self.work / _PLAN).write_text(plan)
                yield resumed
        except BaseException:
            if not (self.work / _PREVIOUS).exists() and not any(self.work.glob("seed-*/*")):
                shutil.rmtree(self.work)
            raise
        shutil.rmtree(self.work)

    def for_seed(self, seed: int) -> Path:
        (folder := self.work / f"seed-{seed}").mkdir(exist_ok=True)
        return folder

    def publish(self, finished: Path) -> None:
        for file in filter(Path.is_file, finished.rglob("*")):
            with file.open("r+b") as handle:
                os.fsync(handle.fileno())
        self.check()
        if self.out.exists():
            self.out.rename(self.work / _PREVIOUS)
        finished.rename(self.out)
        self._settle()

    def _settle(self) -> None:
        """Completes a swap, or undoes one that was killed half-way. The user's own files stay in the folder."""
        previous = self.work / _PREVIOUS
        if not previous.exists():
            return
        if not self.out.exists():
            previous.rename(self.out)
            return
        own = _OWN | set(json.loads(record.read_bytes())["files"] if (record := previous / RECORD).exists() else ())
        for entry in previous.iterdir():
            if entry.name not in own and not (self.out / entry.name).exists():
                entry.rename(self.out / entry.name)
        shutil.rmtree(previous)


def _is_model(folder: Path) -> bool:
    try:
        return (folder / RECORD).exists() or {"format_version", "model"} <= set(
            json.loads((folder / CONFIG).read_bytes())
        )
    except (OSError, ValueError, TypeError):
        return False
