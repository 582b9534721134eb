"""A saved model: a folder with a JSON config and safetensors weights. Loading one runs no code from it."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from zhrel.errors import ModelError, ZhrelError
from zhrel.schema import Schema

FORMAT_VERSION = 2
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
VOCABULARY = "vocabulary.json"
RESOLVER = "resolver.json"
MENTIONS = "mentions"
RECORD = "training.json"
CURVE = "learning-curve.png"
_SPAN_FINDER = (CONFIG, WEIGHTS, VOCABULARY, RESOLVER)
PRETRAINED = Path(__file__).resolve().parent / "pretrained"
DEFAULT_MODEL = PRETRAINED / "multihead"
_BUNDLED = {"default": DEFAULT_MODEL, "multihead": DEFAULT_MODEL, "accurate": PRETRAINED / "accurate"}
BUNDLED_LTP = PRETRAINED / "ltp"
STARTS = PRETRAINED / "starts"


class Kind(StrEnum):
    CLASSIFIER = "classifier"
    """Names the relation of a marked pair."""
    PAIRWISE = "pairwise"
    """A classifier, with a joint network in `MENTIONS` to find its pairs."""
    JOINT = "joint"
    """Finds mentions and relations in one pass over a sentence."""


def locate(model: str | Path | None) -> Path:
    """The folder that `--model` means: a path, or the name of a bundled model."""
    if model is not None and Path(model).is_dir():
        return Path(model)
    if bundled := _BUNDLED.get("default" if model is None else str(model)):
        return bundled
    raise ModelError(
        f"{model}: no such model folder. Give a folder that `zhrel train --out` wrote, "
        "or a bundled model: `multihead`, the default, or `accurate`."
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
    """In the present format, whichever the folder has."""
    if not (folder / CONFIG).is_file():
        raise ModelError(f"{folder}: not a model folder, as it has no {CONFIG}. Give the folder that training wrote.")
    with loading(folder):
        config: dict[str, Any] = json.loads((folder / CONFIG).read_bytes())
        if (version := config.pop("format_version")) > FORMAT_VERSION:
            raise ModelError(f"{folder}: a later zhrel saved this model. Upgrade zhrel to open it.")
        config = _from_format_1(config, folder) if version == 1 else config
        return config | {"kind": Kind(config["kind"])}


def _from_format_1(config: dict[str, Any], folder: Path) -> dict[str, Any]:
    """It let the files tell the kind, and did not record the analyser, the encoder's name or later settings."""
    if config.pop("per") == "sentence":
        for relation in config["schema"]["relations"]:
            relation["alias"] = relation["name"] == "简称"
        config |= {"kind": Kind.JOINT, "exported": (folder / "spans.onnx").is_file()}
    else:
        config["kind"] = Kind.PAIRWISE if (folder / MENTIONS / CONFIG).is_file() else Kind.CLASSIFIER
        if config["model"] == "multihead":
            config["settings"] |= {"markers": False, "entities": False}
    return config


@cache
def bundled_schema() -> Schema:
    """It says what a relation does in the graph, where a triple does not say more."""
    return Schema.from_dict(read_config(DEFAULT_MODEL)["schema"])


def extractor_schema(model: str | Path | None) -> Schema | None:
    """Without loading the model. None for one that cannot extract."""
    folder = locate(model)
    kind = read_config(folder)["kind"]
    if kind == Kind.CLASSIFIER:
        return None
    with loading(folder):
        return Schema.from_dict(read_config(folder if kind == Kind.JOINT else folder / MENTIONS)["schema"])


def write_config(folder: Path, config: Mapping[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **config}, ensure_ascii=False, indent=1)
    (folder / CONFIG).write_text(text + "\n", encoding="utf-8")


def update_config(folder: Path, **changes: Any) -> None:
    write_config(folder, read_config(folder) | changes)


def analyser_name(language: str, ltp: str | Path | None) -> str:
    """How a config names the analyser that its model was trained on."""
    if language != "zh":
        return "spacy"
    return "bundled" if ltp is None or Path(ltp).resolve() == BUNDLED_LTP else str(ltp)


def check_analyser(folder: Path, ltp: str | Path | None) -> None:
    trained_on = read_config(folder).get("analyser", "bundled")
    if ltp is None and trained_on not in ("bundled", "spacy"):
        raise ModelError(
            f"{folder}: this model was trained on the analyses of another LTP model. "
            f"Pass --ltp {trained_on} (ltp= in Python), or wherever that model now is."
        )


def model_files(folder: Path) -> set[Path]:
    """The files that zhrel wrote in a folder, and none if it holds no model. Whatever else lies there is the user's."""
    try:
        kind, record = read_config(folder)["kind"], _json_object(folder / RECORD)
    except ModelError:
        return set()
    if {"files", "kept_seed", "seeds"} <= record.keys():
        names = {RECORD, *record["files"]}
    elif kind == Kind.JOINT:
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
