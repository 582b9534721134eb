"""Where a trained model goes. It is built beside its folder, and takes that folder's place only when whole."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from zhrel.errors import InputError
from zhrel.folder import CONFIG, CURVE, PRETRAINED, RECORD, VOCABULARY, WEIGHTS, model_files
from zhrel.writing.guard import Inputs, spare_inputs
from zhrel.writing.saving import copy_access, private_folder

_LOCK, _PLAN, _PREVIOUS, _REPLACED = "lock", "plan", "previous", "previous.replaced"
_NO_PLAN = "0" * 64
_SEED_WORK = re.compile(r"model|(pairs|sentences|fold-\d|finished)\.(pt|json|draft|partial)")
"""What training writes in a seed's folder. Anything else there is the user's, and stays."""


class Destination:
    def __init__(self, out: Path) -> None:
        self.out = out.resolve()
        self.work = self.out.parent / f"{self.out.name}.partial"
        self._plan: str | None = None
        """A plan that has yet to take the work folder over."""

    def check(self, inputs: Inputs = ()) -> None:
        """Refuses, before any work is done, a folder that must not be replaced."""
        if self.out.exists() and not self.out.is_dir():
            raise InputError(f"{self.out}: a file. --out names a folder.")
        if Path.cwd().is_relative_to(self.out) or self.out.is_relative_to(PRETRAINED):
            raise InputError(f"{self.out}: this folder is in use. Give --out a new one.")
        own = model_files(self.out)
        if self.out.exists() and any(self.out.iterdir()) and not own:
            raise InputError(f"{self.out}: holds files, and no zhrel model. Give --out a new or empty folder.")
        if self.work.exists() and not self._work_is_ours():
            raise InputError(f"{self.work}: training needs this name for its work. Move it, or give another --out.")
        spare_inputs([*own, *(file for work in self._seed_work() for file in (work, *work.rglob("*")))], inputs)
        for name in (WEIGHTS, VOCABULARY, RECORD, CURVE):
            _check_free(self.out / name, own)

    @contextmanager
    def claimed(self, plan: str) -> Iterator[bool]:
        """Holds the work folder, and says whether it has a stopped run of the same plan to go on with."""
        plan = hashlib.sha256(plan.encode()).hexdigest()
        self.work.parent.mkdir(parents=True, exist_ok=True)
        private_folder(self.work)
        try:
            lock = FileLock(self.work / _LOCK).acquire(blocking=False)
        except Timeout:
            raise InputError(f"{self.out}: another run is training into this folder.") from None
        try:
            with lock:
                self._settle()
                resumed = (self.work / _PLAN).exists() and (self.work / _PLAN).read_text() == plan
                self._plan = None if resumed else plan
                if not (self.work / _PLAN).exists():
                    (self.work / _PLAN).write_text(_NO_PLAN)
                yield resumed
        except BaseException:
            if not (self.work / _PREVIOUS).exists() and not self._seed_work():
                self._leave()
            raise
        self._leave()

    def for_seed(self, seed: int) -> Path:
        """Another plan's checkpoints go only now, so that a run which cannot start does not cost them."""
        if self._plan:
            self._clear_seeds()
            (self.work / _PLAN).write_text(self._plan)
            self._plan = None
        (folder := self.work / f"seed-{seed}").mkdir(exist_ok=True)
        return folder

    def publish(self, finished: Path) -> None:
        self.check()
        own, entries = model_files(self.out), [finished, *finished.rglob("*")]
        for new in entries:
            old = self.out / new.relative_to(finished)
            if new.is_file() or not _is_folder(old):
                _check_free(old, own)
        for new in entries:
            if new.is_file():
                with new.open("r+b") as handle:
                    os.fsync(handle.fileno())
            # An entry that the old model lacked is as private as that model's config, or as its folder.
            alike = (self.out / new.relative_to(finished), self.out / CONFIG if new.is_file() else self.out)
            if like := next(filter(Path.exists, alike), None):
                copy_access(like, new)
        if self.out.exists():
            self.out.rename(self.work / _PREVIOUS)
        finished.rename(self.out)
        self._settle()

    def _settle(self) -> None:
        """Completes a swap, or undoes one that was killed half-way. The user's own files stay in the folder."""
        previous = self.work / _PREVIOUS
        if previous.exists() and not self.out.exists():
            previous.rename(self.out)
        elif previous.exists():
            _carry_over(previous, self.out, model_files(previous))
            previous.rename(self.work / _REPLACED)
        shutil.rmtree(self.work / _REPLACED, ignore_errors=True)

    def _work_is_ours(self) -> bool:
        if not self.work.is_dir():
            return False
        if (self.work / _PLAN).is_file() and re.fullmatch(b"[0-9a-f]{64}", (self.work / _PLAN).read_bytes()):
            return True
        return all(entry.name in (_LOCK, _PLAN) and not entry.stat().st_size for entry in self.work.iterdir())

    def _seeds(self) -> list[Path]:
        return [seed for seed in self.work.glob("seed-*") if re.fullmatch(r"seed-\d+", seed.name) and _is_folder(seed)]

    def _seed_work(self) -> list[Path]:
        return [entry for seed in self._seeds() for entry in seed.iterdir() if _SEED_WORK.fullmatch(entry.name)]

    def _clear_seeds(self) -> None:
        for entry in self._seed_work():
            if _is_folder(entry):
                shutil.rmtree(entry)
            else:
                entry.unlink()
        for seed in self._seeds():
            with suppress(OSError):
                seed.rmdir()

    def _leave(self) -> None:
        """If the user has put files in the work folder, it stays, still marked as ours."""
        self._clear_seeds()
        (self.work / _LOCK).unlink(missing_ok=True)
        (self.work / _PLAN).write_text(_NO_PLAN)
        if os.listdir(self.work) == [_PLAN]:
            shutil.rmtree(self.work)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _check_free(path: Path, own: set[Path]) -> None:
    if os.path.lexists(path) and path not in own:
        raise InputError(f"{path}: zhrel did not write this, and the model needs its name. Move it, and train again.")


def _carry_over(old: Path, new: Path, own: set[Path]) -> None:
    """Moves all that is not in `own` to the same place under `new`."""
    for entry in old.iterdir():
        target = new / entry.name
        if _is_folder(entry) and (target.is_dir() or any(file.is_relative_to(entry) for file in own)):
            if not target.exists():
                target.mkdir()
                copy_access(entry, target)
            _carry_over(entry, target, own)
            if not any(target.iterdir()):
                target.rmdir()
        elif entry not in own:
            _check_free(target, set())
            entry.rename(target)
