"""The network that training starts from: new, or an earlier one with room for more relations and words."""

import io
import json
import subprocess
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from scripts.recipes.characters import first_vectors, frequent_characters
from scripts.recipes.extractor.labels import SCHEMA
from scripts.recipes.running import start_from
from zhrel.analysis.analyser import Analyser
from zhrel.folder import VOCABULARY, locate, read_config
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork, Sizes
from zhrel.joint.pretrained import Pretrained
from zhrel.joint.storage import Tokens, load_network, new_network
from zhrel.schema import Schema
from zhrel.training.joint.student import frequent_words

_SAMPLE = 24_000


def bundled_at(config: Mapping[str, Any], work: Path) -> Path:
    """The bundled model that the config starts from, as it was at its `start_commit`, or as it is."""
    path = f"zhrel/pretrained/{config.get('start', 'multihead')}"
    if not (commit := config.get("start_commit")):
        return locate(config["start"])
    archive = subprocess.check_output(["git", "archive", commit, path], cwd=Path(__file__).parents[3])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(work / "start", filter="data")
    return work / "start" / path


def _tokens(config: Mapping[str, Any], texts: Iterable[str], known: Tokens) -> Tokens:
    """Those known, and with `words` in the config the frequent ones of the texts."""
    if "words" not in config:
        return known
    sample = Analyser().analyse(list(dict.fromkeys(texts))[:_SAMPLE])
    characters = frequent_characters(analysis.text for analysis in sample)
    found = {"characters": characters, "words": frequent_words(sample, config["words"])}
    return {kind: list(dict.fromkeys([*known.get(kind, ()), *new])) for kind, new in found.items()}


def first_network(config: Mapping[str, Any], texts: Iterable[str], work: Path) -> tuple[SentenceNetwork, Tokens]:
    source = Pretrained(**config["encoder"]) if "encoder" in config else None
    if not config.keys() & {"start_commit", "start"}:
        known = json.loads((locate(config["vocabulary"]) / VOCABULARY).read_bytes()) if "vocabulary" in config else {}
        tokens = _tokens(config, texts, known)
        network = new_network(SCHEMA, tokens, Sizes(**config["sizes"]), source)
        if "bert" in config:
            vectors = first_vectors(config["bert"], tokens["characters"], network.sizes.character)
            start_from(network, {"encoder.characters.weight": vectors})
        return network, tokens
    folder = bundled_at(config, work)
    stored, known = read_config(folder), json.loads((folder / VOCABULARY).read_bytes())
    earlier, tokens = load_network(folder, stored, known), _tokens(config, texts, known)
    network = new_network(SCHEMA, tokens, replace(earlier.sizes, **config["sizes"]), source)
    start_from(network, {k: v for k, v in earlier.state_dict().items() if not k.startswith(("output.", "pointers."))})
    _carry_outputs(earlier, Labels(Schema.from_dict(stored["schema"])), network, Labels(SCHEMA))
    return network, tokens


@torch.no_grad()
def _carry_outputs(earlier: SentenceNetwork, old: Labels, network: SentenceNetwork, new: Labels) -> None:
    """Each relation, flag and pointer keeps its weights, wherever the new schema puts it."""
    for layer, before, after, count in (
        ("output", old.relations | old.flags, new.relations | new.flags, (old.outputs, new.outputs)),
        ("pointers", old.pointers, new.pointers, (len(old.pointers), len(new.pointers))),
    ):
        for source, target in zip(*(getattr(one, layer).parameters() for one in (earlier, network)), strict=True):
            for name in before.keys() & after.keys():
                target.view(count[1], -1)[after[name]] = source.view(count[0], -1)[before[name]]
