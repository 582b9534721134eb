"""Every run behind docs/results.md. Each file in `settings/` is a group, and each of its rows a row of a table."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from .training import FOLDS, Job

CONFIGS = {
    file.stem: tomllib.loads(file.read_text("utf-8")) for file in sorted(Path(__file__).parent.glob("settings/*.toml"))
}
_OF_THE_JOB = {field.name for field in fields(Job)}


def _shared(group: str) -> dict[str, Any]:
    """What a file says outside its rows, over what the file that it is `like` says."""
    own = {key: value for key, value in CONFIGS[group].items() if key not in ("rows", "like", "against", "settings")}
    inherited = _shared(CONFIGS[group]["like"]) if "like" in CONFIGS[group] else {}
    return inherited | own | CONFIGS[group].get("settings", {})


def _jobs(group: str, name: str) -> list[Job]:
    stated = _shared(group) | CONFIGS[group]["rows"][name]
    repeats: list[dict[str, Any]] = [{"seed": seed} for seed in range(stated.pop("seeds", 1))]
    if stated.pop("folds", False):
        repeats = [{"split": f"fold {fold}"} for fold in range(FOLDS)]
    job: dict[str, Any] = {"model": name} | {key: stated.pop(key) for key in _OF_THE_JOB & stated.keys()}
    settings = {} if job["model"] == "svm" else stated
    return [Job(group, name, settings=settings, **job | repeat) for repeat in repeats]


GROUPS = {group: [job for name in config["rows"] for job in _jobs(group, name)] for group, config in CONFIGS.items()}
