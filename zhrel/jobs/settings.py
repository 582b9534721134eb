"""What a job runs, in a form that can be sent to a worker and compared with an earlier run's."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zhrel.extraction.extractor import Extractor

_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True, slots=True)
class Models:
    """The arguments of `Extractor`."""

    model: str | None = None
    ltp: str | None = None
    dictionary: str | None = None
    segmenter: str = "ltp"
    device: str = "cpu"

    def load(self) -> "Extractor":
        from zhrel.extraction.extractor import Extractor

        return Extractor(
            self.model, ltp=self.ltp, dictionary=self.dictionary, segmenter=self.segmenter, device=self.device
        )

    def absolute(self) -> "Models":
        """With paths that mean the same in any working directory."""

        def full(name: str | None) -> str | None:
            return os.path.abspath(name) if name and os.path.exists(name) else name

        return replace(self, model=full(self.model), ltp=full(self.ltp), dictionary=full(self.dictionary))

    def fingerprint(self) -> dict[str, str]:
        """All that decides a sentence's reading. A model that is only named, not a path, counts by its name."""
        from importlib.metadata import version

        return {
            "version of zhrel": version("zhrel"),
            "bundled model": _digest(str(_PACKAGE / "pretrained")),
            "model": _digest(self.model),
            "LTP model": _digest(self.ltp),
            "dictionary": _digest(self.dictionary),
            "segmenter": self.segmenter,
            "device": self.device,
        }


def _digest(name: str | None) -> str:
    if not name or not os.path.exists(name):
        return name or ""
    path, total = Path(name), hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and file.suffix not in (".md", ".pyc"):
            with file.open("rb") as data:
                total.update(hashlib.file_digest(data, "sha256").digest())
    return total.hexdigest()


def differences(one: dict[str, str], other: dict[str, str]) -> list[str]:
    return [name for name in {**one, **other} if one.get(name) != other.get(name)]
