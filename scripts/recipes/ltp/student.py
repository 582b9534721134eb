"""The compact model: built from `ltp_core`'s own module and heads, and saved as the `ltp` package loads it."""

import json
import random
from collections.abc import Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any

import torch
from ltp_core.models.utils import instantiate
from tokenizers import Regex, Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn
from zhrel.training.steps import Plan, optimise, start_from

from scripts.recipes.ltp import lexicon
from scripts.recipes.ltp.batches import IGNORED, SOURCES, Batch, endless, make_batches, tagging_loss, tree_loss
from scripts.recipes.ltp.corpora import DEPRELS, ENTITY_TAGS, POS, Annotated
from zhrel.runtime.characters import END, SPECIAL_TOKENS, START, UNKNOWN, Characters

CHARACTER_WIDTH = 128
_UNITS = 190  # The 8-bit graph adds two, and its kernels like multiples of 16.


def _config(characters: int) -> dict[str, Any]:
    def built(target: str, **arguments: Any) -> dict[str, Any]:
        return {"_ltp_target_": target, **arguments}

    def tagger(labels: int, **arguments: Any) -> dict[str, Any]:
        target = "ltp_core.models.components.token.MLPTokenClassifier"
        return built(target, input_size=2 * _UNITS, num_labels=labels, **arguments)

    ours = "zhrel.analysis.network"
    sizes = {"character_width": CHARACTER_WIDTH, "bigrams": 100_003, "bigram_width": 31, "units": _UNITS}
    parser = {"num_labels": len(DEPRELS), "arc_hidden_size": 160, "rel_hidden_size": 48, "dropout": 0.05}
    model = built(
        "ltp_core.models.ltp_model.LTPModule",
        backbone=built(f"{ours}.Backbone", characters=characters, lexicon_width=32, dropout=0.15, **sizes),
        processor={
            "cws": built("ltp_core.models.processor.TokenOnly"),
            "pos": built(f"{ours}.Words"),
            "ner": built(f"{ours}.Words"),
            "dep": built(f"{ours}.WordsWithRoot"),
        },
        heads={
            "cws": tagger(2),
            "pos": tagger(len(POS)),
            "ner": tagger(len(ENTITY_TAGS)),
            "dep": built("ltp_core.models.components.graph.BiaffineClassifier", input_size=2 * _UNITS, **parser),
        },
    )
    vocabs = {"cws": ["I-W", "B-W"], "pos": POS, "ner": ENTITY_TAGS, "dep": DEPRELS}
    return {"nerual": True, "model": model, "vocabs": vocabs}


def _save_tokenizer(characters: Sequence[str], folder: Path) -> None:
    tokenizer = Tokenizer(models.WordLevel({token: i for i, token in enumerate(characters)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
    ends = [(SPECIAL_TOKENS[token], token) for token in (START, END)]
    tokenizer.post_processor = processors.TemplateProcessing(single="[CLS] $A [SEP]", special_tokens=ends)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    # Without split_special_tokens, a user's own "[PAD]" would be read as padding.
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]", "split_special_tokens": True}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings) + "\n", encoding="utf-8")


def train_student(
    sentences: Sequence[Annotated],
    characters: Sequence[str],
    start: Mapping[str, Tensor],
    plan: Plan,
    device: str,
    out: Path,
) -> None:
    """`start` holds the first values of some weights, or of all."""
    config = _config(len(characters))
    model = instantiate(config["model"])
    backbone, heads = model.backbone, model.task_heads
    backbone.bigrams.weight.data.mul_(0.1)
    start_from(model, start)
    model.to(device)
    budget = 2000 if device == "cpu" else 16000
    # With no teacher to relabel them, two corpora keep their own conventions for entities in layers of their own.
    taught = any(sentence.source == "raw" for sentence in sentences)
    corrected = () if taught else ("pd", "cluener")
    corrections = nn.ModuleDict({name: nn.Linear(2 * _UNITS, len(ENTITY_TAGS), device=device) for name in corrected})

    def loss(item: tuple[Batch, Tensor]) -> Tensor:
        batch, backbone.lexicon.table = item
        hidden = (torch.rand_like(batch.ids, dtype=torch.float) < 0.01) & (batch.ids > END)
        states = backbone.read_characters(batch.ids.masked_fill(hidden, UNKNOWN), batch.lengths)
        words = backbone.read_words(states, batch.lengths, batch.word_index, batch.word_mask)
        total = 3 * tagging_loss(heads["cws"](states[:, 1:-1]).logits, batch.starts)
        total += tagging_loss(heads["pos"](words[:, 1:]).logits, batch.pos)
        entities = heads["ner"](words[:, 1:]).logits
        for name, correction in corrections.items():
            entities = entities + correction(words[:, 1:]) * (batch.sources == SOURCES.index(name))[:, None, None]
        total += 3 * tagging_loss(entities, batch.entities)
        if (batch.heads != IGNORED).any():
            arcs, labels, _ = heads["dep"](words)
            total += tree_loss(arcs, labels, batch)
        return total / budget

    known, split = Characters(characters), lexicon.parts(sentences)
    whole, tables = lexicon.tables(split, known)
    batches: list[tuple[Batch, Tensor]] = []
    for part, table in zip(split, tables, strict=True):
        repeated = [s for s in part for _ in range({"ud": 2, "news": 2}.get(s.source, 1))]
        random.shuffle(repeated)
        # Trees go in batches of their own, so that the others skip the parser.
        for with_trees in (False, True):
            chosen = [sentence for sentence in repeated if bool(sentence.heads) == with_trees]
            made = make_batches(chosen, known, budget, device, entities_on_words=True)
            batches += zip(made, repeat(table.to(device)))
    optimise(nn.ModuleList([model, corrections]), endless(batches), loss, plan)
    backbone.lexicon.table = whole
    out.mkdir(parents=True, exist_ok=True)
    torch.save(model.cpu().half().state_dict(), out / "pytorch_model.bin")
    (out / "config.json").write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
    _save_tokenizer(characters, out)
