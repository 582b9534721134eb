"""The bundled LTP model's backbone and word processors. Its config names them, and `ltp` builds them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PretrainedConfig

from zhrel.analysis.lexicon import Lexicon
from zhrel.runtime.layers import BiLSTM, BoundedEmbedding, SharedDropout, pick


@dataclass(frozen=True)
class Encoded:
    last_hidden_state: Tensor
    read_words: Callable[[Tensor, Tensor], Tensor]


class Backbone(nn.Module):
    """A Bi-LSTM over characters, their hashed bigrams and a lexicon, and one over words that the other tasks share."""

    def __init__(
        self,
        characters: int,
        character_width: int,
        bigrams: int,
        bigram_width: int,
        lexicon_width: int,
        units: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.config = PretrainedConfig()  # LTP hands this to AutoTokenizer.
        self.characters = BoundedEmbedding(characters, character_width)
        self.bigrams = BoundedEmbedding(bigrams, bigram_width)
        self.lexicon = Lexicon(lexicon_width)
        self.character_count, self.bigram_count = characters, bigrams
        self.character_lstm = BiLSTM(character_width + 2 * bigram_width + lexicon_width, units, 2, dropout)
        self.word_lstm = BiLSTM(2 * units, units, 1, dropout)
        self.dropout = SharedDropout(dropout)

    def forward(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Encoded:
        lengths = attention_mask.sum(1)
        states = self.read_characters(input_ids, lengths)
        return Encoded(states, partial(self.read_words, states, lengths))

    def read_characters(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """`ids` include [CLS] and [SEP], and padding is 0."""
        edge = torch.zeros_like(ids[:, :1])
        pairs = torch.cat([edge, ids], 1) * self.character_count + torch.cat([ids, edge], 1)
        bigrams = self.bigrams(pairs % self.bigram_count)  # [batch, length + 1, bigram_width]
        if self.training:  # Left whole, the bigrams memorise the training sentences.
            bigrams = bigrams * nn.functional.dropout(torch.ones_like(bigrams[..., :1]), self.dropout.p)
        inputs = torch.cat([self.characters(ids), bigrams[:, :-1], bigrams[:, 1:], self.lexicon(ids)], -1)
        return self.dropout(self.character_lstm(self.dropout(inputs), lengths))

    def read_words(self, states: Tensor, lengths: Tensor, word_index: Tensor, word_mask: Tensor) -> Tensor:
        """[batch, 1 + words, width], the root first. A word runs up to the next one's start."""
        edge = torch.zeros_like(word_index[:, :1])
        first = torch.cat([edge, word_index + 1], 1)
        followed = torch.cat([word_mask.long(), edge], 1) > 0
        last = torch.where(followed, torch.cat([word_index, edge], 1), lengths.unsqueeze(1) - 2)
        words = (pick(states, first) + pick(states, last)) / 2
        return self.dropout(self.word_lstm(words, word_mask.long().sum(1) + 1) + words)


class WordsWithRoot(nn.Module):
    def forward(
        self, outputs: Encoded, attention_mask: Tensor, word_index: Tensor, word_attention_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        return outputs.read_words(word_index, word_attention_mask), word_attention_mask


class Words(nn.Module):
    def forward(
        self, outputs: Encoded, attention_mask: Tensor, word_index: Tensor, word_attention_mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        return outputs.read_words(word_index, word_attention_mask)[:, 1:], word_attention_mask


class Stages(nn.Module):
    """A loaded model as steps over plain tensors, for export. Words and trees are settled between them."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.backbone, self.heads = model.backbone, model.task_heads

    def characters(self, ids: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        states = self.backbone.read_characters(ids, lengths)
        logits = self.heads["cws"](states).logits[:, 1:]
        return states, logits[..., 1] > logits[..., 0]

    def words(self, states: Tensor, lengths: Tensor, word_index: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """`word_index` is padded with -1."""
        words = self.backbone.read_words(states, lengths, word_index.clamp(min=0), word_index >= 0)
        pos, entities = (self.heads[task](words).logits[:, 1:].argmax(-1) for task in ("pos", "ner"))
        parser = self.heads["dep"]
        arc_heads, arc_dependents = parser.mlp_arc(words).chunk(2, -1)
        return pos, entities, parser.arc_atten.onnx_forward(arc_dependents, arc_heads), parser.mlp_rel(words)

    def labels(self, states: Tensor, heads: Tensor) -> tuple[Tensor]:
        """The label of each arc that the tree kept: far fewer than LTP's own head scores."""
        governors, dependents = (nn.functional.pad(half, (0, 1), value=1.0) for half in states.chunk(2, -1))
        weight = self.heads["dep"].rel_atten.weight  # [labels, dependent, governor]
        turned = dependents[:, 1:] @ weight.transpose(0, 1).flatten(1)
        turned = turned.reshape(heads.shape[0], heads.shape[1], weight.shape[0], weight.shape[2])
        return ((turned * pick(governors, heads).unsqueeze(2)).sum(-1).argmax(-1),)

    def examples(self) -> dict[str, tuple[Tensor, ...]]:
        ids, lengths = torch.ones(2, 7, dtype=torch.long), torch.tensor([7, 7])
        index = torch.tensor([[0, 1, 3], [0, 2, -1]])
        states = self.characters(ids, lengths)[0].detach()
        labelling = self.words(states, lengths, index)[3].detach()
        return {"characters": (ids, lengths), "words": (states, lengths, index), "labels": (labelling, index + 1)}
