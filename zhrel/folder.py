"""A saved model: a folder with a JSON config and safetensors weights. Loading one runs no code from it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhrel.errors import ModelError, ZhrelError

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
VOCABULARY = "vocabulary.json"
MENTIONS = "mentions"
RECORD = "training.json"
CURVE = "learning-curve.png"
PRETRAINED = Path(__file__).resolve().parent / "pretrained"
DEFAULT_MODEL = PRETRAINED / "multihead"
_SPAN_FINDER = (CONFIG, WEIGHTS, VOCABULARY, "resolver.json")


def locate(model: str | Path | None) -> Path:
    """The folder that `--model` means: a path, or a name of the bundled model."""
    if model is not None and Path(model).is_dir():
        return Path(model)
    if model is None or str(model) in ("default", DEFAULT_MODEL.name):
        return DEFAULT_MODEL
    raise ModelError(
        f"{model}: no such model folder. Give a folder that `zhrel train --out` wrote, "
        f"or `{DEFAULT_MODEL.name}` for the bundled model."
    )


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Reports any failure to build a model from its files as a damaged folder."""
    try:
        yield
    except ZhrelError:
        raise
    except Exception as error:
        # JSON, safetensors, torch and ONNX Runtime share no narrower base class.
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"
        raise ModelError(
            f"{folder}: the model folder is damaged or incomplete ({cause}). Copy it again, or train it again."
        ) from error


def read_config(folder: Path) -> dict[str, Any]:
    if not (folder / CONFIG).is_file():
        raise ModelError(f"{folder}: not a model folder, as it has no {CONFIG}. Give the folder that training wrote.")
    with loading(folder):
        config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
        if config["format_version"] > FORMAT_VERSION:
            raise ModelError(f"{folder}: a later zhrel saved this model. Upgrade zhrel to open it.")
    return config


def write_config(folder: Path, config: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **config}, ensure_ascii=False, indent=1)
    (folder / CONFIG).write_text(text + "\n", encoding="utf-8")


def model_files(folder: Path) -> set[Path]:
    """The files that zhrel wrote in a folder, and none if it holds no model. Whatever else lies there is the user's."""
    config, record = _json_object(folder / CONFIG), _json_object(folder / RECORD)
    if not {"format_version", "model"} <= config.keys() or config.get("per") not in ("pair", "sentence"):
        return set()
    if {"files", "kept_seed", "seeds"} <= record.keys():
        names = {RECORD, *record["files"]}
    elif config["per"] == "sentence":
        names = {*_SPAN_FINDER, *(f"{stage}.onnx" for stage in ("spans", "mentions", "pairs", "qualifiers"))}
    else:
        names = {CONFIG, WEIGHTS, VOCABULARY, MENTIONS, "encoder"}
    # Format 1 lists a subfolder by its name alone.
    tokenizer = "tokenizer.json" if (folder / "encoder" / "tokenizer.json").exists() else "vocab.txt"
    for name, inside in {MENTIONS: _SPAN_FINDER, "encoder": (CONFIG, "tokenizer_config.json", tokenizer)}.items():
        if name in names:
            names |= {f"{name}/{file}" for file in inside}
    files = (Path(parent, name) for parent, _, found in os.walk(folder) for name in found)
    return {file for file in files if file.relative_to(folder).as_posix() in names}


def _json_object(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
