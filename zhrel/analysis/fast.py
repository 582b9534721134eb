"""The bundled LTP model's 8-bit graphs, which need neither `ltp` nor torch."""

import json
from collections.abc import Sequence
from pathlib import Path

from zhrel.analysis.parser import Cut, best_tree
from zhrel.analysis.words import tagged_entities
from zhrel.records import Analysis
from zhrel.runtime.characters import Characters, padded
from zhrel.runtime.stages import OnnxStages
from zhrel.text.sentences import MAX_SENTENCE

STAGES = ("characters", "words", "labels")


class FastParser:
    def __init__(self, folder: Path) -> None:
        self._stages = OnnxStages(folder, STAGES)
        self._tags = json.loads((folder / "config.json").read_bytes())["vocabs"]
        ids = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
        self._characters = Characters(sorted(ids, key=ids.get))

    def fits(self, text: str) -> bool:
        return len(text) <= MAX_SENTENCE

    def parse(self, texts: Sequence[str], cut: Cut) -> list[Analysis]:
        ids, lengths = self._characters.encode(texts)
        states, starts = self._stages.run("characters", ids, lengths)
        words = [cut(row, starts[row, : len(text)]) for row, text in enumerate(texts)]
        index = padded([[start for start, _ in spans] for spans in words], -1)
        pos, entities, arcs, labelling = self._stages.run("words", states, lengths, index)
        trees = [best_tree(arcs[row], len(spans)) for row, spans in enumerate(words)]
        (deprels,) = self._stages.run("labels", labelling, padded(trees))

        def named(task: str, tags: list[int], count: int) -> tuple[str, ...]:
            return tuple(map(self._tags[task].__getitem__, tags[:count]))

        return [
            Analysis(
                text,
                tuple(spans),
                named("pos", tags, len(spans)),
                tuple(heads),
                named("dep", labels, len(spans)),
                tagged_entities(named("ner", marks, len(spans)), spans),
            )
            for text, spans, tags, heads, labels, marks in zip(
                texts, words, pos.tolist(), trees, deprels.tolist(), entities.tolist(), strict=True
            )
        ]
