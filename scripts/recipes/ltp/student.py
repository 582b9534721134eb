"""The compact model: built from `ltp_core`'s own module and heads, and saved as the `ltp` package loads it."""

import copy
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

from scripts.recipes.ltp import lexicon
from scripts.recipes.ltp.batches import IGNORED, SOURCES, Batch, make_batches, tagging_loss, tree_loss
from scripts.recipes.ltp.corpora import DEPRELS, ENTITY_TAGS, POS, Annotated
from scripts.recipes.running import optimiser
from zhrel.analysis.network import Stages
from zhrel.analysis.package import load_ltp
from zhrel.runtime.characters import END, SPECIAL_TOKENS, START, UNKNOWN, Characters
from zhrel.runtime.export import export_stages
from zhrel.training.loop import Course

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


class Student:
    def __init__(self, characters: Sequence[str], device: str) -> None:
        self._characters, self._device, self._config = characters, device, _config(len(characters))
        self.model = instantiate(self._config["model"]).to(device)
        self.model.backbone.bigrams.weight.data.mul_(0.1)
        # Two corpora keep their own conventions for entities in layers of their own.
        self._corrections = nn.ModuleDict(
            {name: nn.Linear(2 * _UNITS, len(ENTITY_TAGS), device=device) for name in ("pd", "cluener")}
        )

    def course(self, sentences: Sequence[Annotated], stage: Mapping[str, Any]) -> Course[tuple[Batch, Tensor]]:
        known, split = Characters(self._characters), lexicon.parts(sentences)
        self._whole_lexicon, tables = lexicon.tables(split, known)
        batches: list[tuple[Batch, Tensor]] = []
        for part, table in zip(split, tables, strict=True):
            repeated = [s for s in part for _ in range({"ud": 2, "news": 2}.get(s.source, 1))]
            random.Random(0).shuffle(repeated)
            # Trees go in batches of their own, so that the others skip the parser.
            for with_trees in (False, True):
                chosen = [sentence for sentence in repeated if bool(sentence.heads) == with_trees]
                batches += zip(
                    make_batches(chosen, known, stage["batch"], self._device), repeat(table.to(self._device))
                )
        network = nn.ModuleList([self.model, self._corrections])
        return Course(
            network,
            optimiser(network, stage),
            lambda _, chance: chance.sample(batches, stage["steps"]),
            lambda item: self._loss(*item) / stage["batch"],
        )

    def _loss(self, batch: Batch, table: Tensor) -> Tensor:
        backbone, heads = self.model.backbone, self.model.task_heads
        backbone.lexicon.table = table
        hidden = (torch.rand_like(batch.ids, dtype=torch.float) < 0.01) & (batch.ids > END)
        states = backbone.read_characters(batch.ids.masked_fill(hidden, UNKNOWN), batch.lengths)
        words = backbone.read_words(states, batch.lengths, batch.word_index, batch.word_mask)
        total = 3 * tagging_loss(heads["cws"](states[:, 1:-1]).logits, batch.starts)
        total += tagging_loss(heads["pos"](words[:, 1:]).logits, batch.pos)
        entities = heads["ner"](words[:, 1:]).logits
        for name, correction in self._corrections.items():
            entities = entities + correction(words[:, 1:]) * (batch.sources == SOURCES.index(name))[:, None, None]
        total += 3 * tagging_loss(entities, batch.entities)
        if (batch.heads != IGNORED).any():
            arcs, labels, _ = heads["dep"](words)
            total += tree_loss(arcs, labels, batch)
        return total

    def save(self, out: Path) -> None:
        self.model.backbone.lexicon.table = self._whole_lexicon
        torch.save(copy.deepcopy(self.model).cpu().half().state_dict(), out / "pytorch_model.bin")
        (out / "config.json").write_text(json.dumps(self._config, indent=1) + "\n", encoding="utf-8")
        _save_tokenizer(self._characters, out)
        stages = Stages(load_ltp(out).model)
        export_stages(stages, stages.examples(), out)
