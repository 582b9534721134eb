"""Trains an extractor for a user's own types and relations, from the bundled weights or from nothing."""

import json
import math
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from zhrel.analysis.analyser import Analyser
from zhrel.errors import InputError
from zhrel.extraction.readers import RESOLVER
from zhrel.folder import DEFAULT_MODEL, read_config
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork, Sizes
from zhrel.joint.reader import VOCABULARY, SentenceReader
from zhrel.joint.storage import Tokens, load_network, new_network, save_network
from zhrel.records import Analysis
from zhrel.runtime.characters import SPECIAL_TOKENS
from zhrel.runtime.stages import TorchStages, torch_device
from zhrel.schema import Relation, Schema
from zhrel.training.extractor.losses import label_loss, run, with_unknown_words
from zhrel.training.extractor.rows import Row, sentence_rows
from zhrel.training.extractor.stream import Stream, frequent_words
from zhrel.training.trainer import Epoch

_DEFAULT_STEPS = 600
_LEAST_STEPS_IN_AN_EPOCH = 24
_BUDGET = 1500
_PATIENCE = 6


def schema_of(rows: Iterable[Row]) -> Schema:
    """The types, and for each relation those that its ends have in the rows."""
    types: set[str] = set()
    ends: dict[str, tuple[set[str], set[str]]] = {}
    for row in rows:
        kinds = {mention.span: mention.type for mention in row.mentions}
        types.update(kinds.values())
        for fact in row.facts:
            for seen, span in zip(
                ends.setdefault(fact.relation, (set(), set())), (fact.subject, fact.object), strict=True
            ):
                seen.add(kinds[span])
    relations = (
        Relation(name, tuple(sorted(first)), tuple(sorted(second))) for name, (first, second) in sorted(ends.items())
    )
    return Schema(tuple(sorted(types)), tuple(relations))


def _first_network(schema: Schema, analyses: Sequence[Analysis], from_bundled: bool) -> tuple[SentenceNetwork, Tokens]:
    if not from_bundled:
        characters = sorted({character for analysis in analyses for character in analysis.text})
        tokens = {"characters": [*SPECIAL_TOKENS, *characters], "words": frequent_words(analyses, 20_000)}
        return new_network(schema, tokens, Sizes(layers=1)), tokens
    tokens = json.loads((DEFAULT_MODEL / VOCABULARY).read_bytes())
    bundled = load_network(DEFAULT_MODEL, read_config(DEFAULT_MODEL), tokens)
    network = new_network(schema, tokens, bundled.sizes)
    own = ("kinds.", "output.", "pointers.")
    network.load_state_dict({k: v for k, v in bundled.state_dict().items() if not k.startswith(own)}, strict=False)
    return network, tokens


def _f1(reader: SentenceReader, rows: Sequence[Row], analyses: Sequence[Analysis]) -> float:
    gold = {(i, row.name(f.subject), f.relation, row.name(f.object)) for i, row in enumerate(rows) for f in row.facts}
    found = {
        (i, row.name(link.subject.span), link.relation, row.name(link.object.span))
        for i, (row, reading) in enumerate(zip(rows, reader.read(analyses), strict=True))
        for link in reading.links
        if link.score >= 0.5
    }
    return 2 * len(gold & found) / max(1, len(gold) + len(found))


def train_extractor(
    rows: Sequence[Row],
    out: Path,
    *,
    dev: Sequence[Row] | None = None,
    epochs: int | None = None,
    seed: int = 0,
    ltp: str | Path | None = None,
    device: str = "cpu",
    from_bundled: bool = True,
    checkpoint: Path | None = None,
    watch: Callable[[float, Sequence[Epoch]], None] = lambda share, history: None,
) -> list[Epoch]:
    """Writes the epoch that is best on `dev`, or else the last, into `out`."""
    schema, analyser = schema_of(rows), cache(lambda: Analyser(ltp))
    train, held = ([sentence for row in part for sentence in sentence_rows(row)] for part in (rows, dev or ()))
    if not any(row.facts for row in train):
        raise InputError("no fact has both its ends in one sentence, so there is nothing to learn from")
    torch.manual_seed(seed)
    analyses = analyser().analyse([row.text for row in train]) if not from_bundled else []
    held_analyses = analyser().analyse([row.text for row in held])
    network, tokens = _first_network(schema, analyses, from_bundled)
    network.to(torch_device(device))
    vocabulary = Vocabulary(**tokens)

    # A small file is cut into small batches, so that an epoch still has enough steps.
    size = sum(len(row.text) + 2 for row in train)
    budget = max(100, min(_BUDGET, size // _LEAST_STEPS_IN_AN_EPOCH))
    steps = max(_LEAST_STEPS_IN_AN_EPOCH, math.ceil(size / budget))
    epochs = epochs or max(8, math.ceil(_DEFAULT_STEPS / steps))
    outputs = [weight for name, weight in network.named_parameters() if name.startswith(("kinds.", "output."))]
    body = [weight for name, weight in network.named_parameters() if not name.startswith(("kinds.", "output."))]
    groups = [{"params": body, "peak": 1e-3 if from_bundled else 3e-3}, {"params": outputs, "peak": 6e-3}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    state: dict[str, Any] = {"history": [], "best": None}
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(state["network"])
        optimiser.load_state_dict(state["optimiser"])
    history = [Epoch(*fields) for fields in state["history"]]

    def best() -> Epoch:
        return max(reversed(history), key=lambda epoch: epoch.dev or 0)

    batches = iter(Stream(train, analyser, vocabulary, Labels(schema), budget, seed=seed + len(history)))
    while len(history) < epochs and not (history and len(history) - best().number >= _PATIENCE):
        began, total = time.monotonic(), 0.0
        network.train()
        for step, batch in enumerate(islice(batches, steps), len(history) * steps):
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min((step + 1) / 10, 1 - step / (epochs * steps))
            loss = label_loss(run(network, with_unknown_words(batch.to(device))), batch.to(device)) / len(batch.lengths)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            total += loss.item()
            watch((step + 1) / (epochs * steps), history)
        reader = SentenceReader(out, schema, vocabulary, TorchStages(network, device))
        score = 100 * _f1(reader, held, held_analyses) if held else None
        history.append(Epoch(len(history) + 1, total / steps, score, time.monotonic() - began))
        if best() is history[-1]:
            state["best"] = {name: weight.clone() for name, weight in network.state_dict().items()}
        if checkpoint:
            state |= {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
            state["history"] = [(epoch.number, epoch.loss, epoch.dev, epoch.seconds) for epoch in history]
            torch.save(state, checkpoint.with_suffix(".partial"))
            checkpoint.with_suffix(".partial").replace(checkpoint)
    watch(1.0, history)
    network.load_state_dict(state["best"])
    save_network(network, schema, tokens, out)
    shutil.copyfile(DEFAULT_MODEL / RESOLVER, out / RESOLVER)
    return history
