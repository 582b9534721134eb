"""The adapter over the `ltp` package. Every workaround for it lives here."""

import json
import threading
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ltp.nerual import LTP
from transformers import AutoTokenizer

from zhrel.analysis.parser import Cut
from zhrel.analysis.words import tagged_entities
from zhrel.errors import ModelError
from zhrel.records import Analysis, Span
from zhrel.runtime.characters import padded
from zhrel.runtime.stages import torch_device
from zhrel.text.sentences import MAX_SENTENCE

_TASKS = ["cws", "pos", "ner", "dep"]
_MAX_TOKENS = 512
_CALLABLES = {
    "ltp_core.models.ltp_model": ["LTPModule"],
    "ltp_core.models.utils": ["load_transformers"],
    "ltp_core.models.utils.transformer": ["load_transformers"],
    "ltp_core.models.processor": ["NOP", "TokenOnly", "WordsOnly", "ClsOnly", "WordsWithHead"],
    "ltp_core.models.components.token": [
        "MLPTokenClassifier",
        "RelTransformerTokenClassifier",
        "BiaffineTokenClassifier",
    ],
    "ltp_core.models.components.graph": ["BiaffineClassifier"],
    "ltp_core.models.components.sent": ["MLPClassifier"],
    "zhrel.analysis.network": ["Backbone", "Words", "WordsWithRoot"],
}
_ALLOWED = [f"{module}.{name}" for module, names in _CALLABLES.items() for name in names]


def _targets(config: Any) -> Iterator[Any]:
    if isinstance(config, dict):
        for key, value in config.items():
            yield from [value] if key == "_ltp_target_" else _targets(value)


def load_ltp(folder: Path) -> LTP:
    """As `ltp.LTP(folder)`, but silent, strict about weights, and calling only what LTP's models are made of."""
    config = json.loads((folder / "config.json").read_bytes())
    if not config.get("nerual"):
        raise ModelError(f"{folder}: not a neural LTP model. LTP's legacy models give no trees; use LTP/small.")
    for target in _targets(config):
        if target not in _ALLOWED:
            raise ModelError(f"{folder}: config.json asks to run {target}, which is no part of an LTP model.")
    ltp = LTP(config)
    if lacking := [task for task in _TASKS if task not in ltp.supported_tasks]:
        raise ModelError(f"{folder}: this LTP model has no {', '.join(lacking)}; zhrel needs {', '.join(_TASKS)}.")
    weights = torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)
    if missing := ltp.model.load_state_dict(weights, strict=False).missing_keys:
        raise ModelError(
            f"{folder}: pytorch_model.bin lacks {len(missing)} weights, such as {missing[0]}. Copy it again."
        )
    tokenizer = AutoTokenizer.from_pretrained(folder, config=ltp.model.backbone.config, trust_remote_code=False)
    # transformers 5 dropped this name for the plain call.
    tokenizer.batch_encode_plus = tokenizer.__call__
    ltp.tokenizer = tokenizer
    return ltp.eval()


class PackageParser:
    def __init__(self, folder: Path, device: str) -> None:
        self._ltp = load_ltp(folder).to(torch_device(device))
        self._lock = threading.Lock()  # A call sets the tokenizer's padding and the model's word hook.

    def fits(self, text: str) -> bool:
        with self._lock:
            return len(text) <= MAX_SENTENCE and len(self._ltp.tokenizer(text, verbose=False).input_ids) <= _MAX_TOKENS

    def parse(self, texts: Sequence[str], cut: Cut) -> list[Analysis]:
        def settle_words(result: Any, hidden: dict[str, Any], _: Any, __: Any, tokenized: Any) -> list[list[Span]]:
            """Stands in for LTP's own step, so that the later tasks read our words, in the same pass."""
            tags = result.logits.argmax(-1).tolist()
            if result.crf:
                tags = result.crf.decode(result.logits.log_softmax(-1), result.attention_mask)
            words, index = [], []
            for row, (text, encoding) in enumerate(zip(readable, tokenized.encodings, strict=True)):
                places = [start for start, _ in encoding.offsets[1 : sum(encoding.attention_mask) - 1]]
                starts = np.zeros(len(text), bool)
                starts[
                    [p for p, tag in zip(places, tags[row], strict=False) if self._ltp.cws_vocab[tag][0] in "BS"]
                ] = 1
                words.append(cut(row, starts[: len(texts[row])]))
                # Two words may share a word piece.
                index.append([max(0, bisect_right(places, start) - 1) for start, _ in words[-1]])
            positions = torch.from_numpy(padded(index, -1)).to(self._ltp.device)
            hidden.update(word_index=positions.clamp(min=0), word_attention_mask=positions >= 0)
            return words

        with self._lock:
            # A word-piece tokenizer drops some characters, and the parser fails on a text with no token.
            readable = [text if self._ltp.tokenizer.tokenize(text) else text + "。" for text in texts]
            self._ltp.post["cws"] = settle_words
            output = self._ltp.pipeline(readable, tasks=_TASKS, raw_format=True)
        return [
            Analysis(
                text, tuple(spans), tuple(pos), tuple(tree["head"]), tuple(tree["label"]), tagged_entities(ner, spans)
            )
            for text, spans, pos, ner, tree in zip(texts, output.cws, output.pos, output.ner, output.dep, strict=True)
        ]
