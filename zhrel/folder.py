"""A saved model: a folder with a JSON config and safetensors weights. Loading one runs no code from it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhrel.errors import ModelError, ZhrelError

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
PRETRAINED = Path(__file__).resolve().parent / "pretrained"
DEFAULT_MODEL = PRETRAINED / "multihead"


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
