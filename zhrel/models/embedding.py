"""The input layer that the networks share: a vector for each word, joined to vectors for its features."""

from dataclasses import dataclass
from itertools import accumulate

import torch
from torch import Tensor, nn

from zhrel.errors import InputError
from zhrel.models.encoder import PretrainedEncoder
from zhrel.models.inputs import Batch, Vocabulary, edges
from zhrel.models.layers import select
from zhrel.models.settings import NetworkSettings
from zhrel.models.word_vectors import WordVectors

SCALE = 0.4
"""The spread of new embeddings, and of pretrained vectors once loaded."""
TYPE_DROPOUT = 0.1
"""A pair marked by hand has no types, so training hides them now and then."""


@dataclass(frozen=True, slots=True)
class Lexicon:
    """Where a network's words come from."""

    vocabulary: Vocabulary
    vectors: WordVectors | None = None
    encoder: PretrainedEncoder | None = None


def embedding_table(count: int, size: int, padding: int | None = None) -> nn.Embedding:
    table = nn.Embedding(count, size, padding_idx=padding)
    with torch.no_grad():
        table.weight *= SCALE
    return table


class WordEmbedding(nn.Module):
    """A word's pretrained vector, joined to one learned from the word and its characters."""

    vectors: Tensor | None

    def __init__(self, lexicon: Lexicon, settings: NetworkSettings) -> None:
        super().__init__()
        if lexicon.vectors is None and not settings.word_size:
            raise InputError("The setting word_size can be 0 only with word vectors.")
        self.dropout = settings.word_dropout
        table = torch.tensor(lexicon.vectors.table) if lexicon.vectors else None
        if table is not None and settings.tuned_vectors:
            self.vectors = nn.Parameter(table.float())
        else:
            self.register_buffer("vectors", table)
        parts = lexicon.vocabulary.size("part")
        self.learned = embedding_table(parts, settings.word_size, padding=0) if settings.word_size else None
        self.size = settings.word_size + (lexicon.vectors.table.shape[1] if lexicon.vectors else 0)

    def forward(self, batch: Batch) -> Tensor:
        vector, spelling = batch.vector, batch.spelling
        if self.training:
            vector = vector * (torch.rand_like(vector, dtype=torch.float) >= self.dropout)
            spelling = spelling * (torch.rand_like(spelling, dtype=torch.float) >= self.dropout)
        parts = [] if self.vectors is None else [nn.functional.embedding(vector, self.vectors, 0).float()]
        if self.learned is not None:
            parts.append(self.learned(spelling).sum(2) * (spelling > 0).sum(2, keepdim=True).clamp(min=1).rsqrt())
        return torch.cat(parts, -1)


class Embedding(nn.Module):
    """[B, T, size]: the word's `word_size` dimensions, then the settings' features and the entity type, if any."""

    offsets: Tensor

    def __init__(self, lexicon: Lexicon, settings: NetworkSettings) -> None:
        super().__init__()
        self.words = lexicon.encoder or WordEmbedding(lexicon, settings)
        self.names = (*settings.features, *(["type"] if lexicon.vocabulary.types else []))
        # All features share one table, each in rows of its own: one look-up is quicker than six.
        *offsets, total = accumulate(map(lexicon.vocabulary.size, self.names), initial=0)
        self.register_buffer("offsets", torch.tensor(offsets), persistent=False)
        self.features = embedding_table(total, settings.feature_size) if self.names else None
        self.dropout = nn.Dropout(settings.embedding_dropout)
        self.word_size = self.words.size
        self.size = self.word_size + len(self.names) * settings.feature_size

    def forward(self, batch: Batch) -> Tensor:
        words = self.words(batch)
        if self.features is None:
            return self.dropout(words)
        columns = [getattr(batch, name) for name in self.names]
        if self.training and "type" in self.names:
            columns[-1] = batch.type * (torch.rand_like(batch.type[:, :1], dtype=torch.float) >= TYPE_DROPOUT)
        features = self.features(torch.stack(columns, -1) + self.offsets).flatten(2)
        return self.dropout(torch.cat([words, features], -1))


class PositionIndicators(nn.Module):
    """Puts <e1>, </e1>, <e2> and </e2> among the words, as four more tokens (Zhang and Wang 2015)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.tokens = nn.Parameter(torch.randn(4, size) * SCALE)

    def forward(self, words: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """The tokens [B, T + 4, D], their mask, and each word's place among them [B, T]."""
        count, length, _ = words.shape
        steps = torch.arange(length + 4, device=words.device).expand(count, -1)
        (open1, close1), (open2, close2) = edges(batch.subject), edges(batch.object)
        # In the gap before a word, entities close first and open next.
        keys = torch.cat([5 * steps[:, :length] + 4, 5 * open1 + 2, 5 * close1 + 1, 5 * open2 + 3, 5 * close2], 1)
        order = keys.argsort(1)
        tokens = select(torch.cat([words, self.tokens.expand(count, -1, -1)], 1), order)
        return tokens, steps < batch.mask.sum(1, keepdim=True) + 4, order.argsort(1)[:, :length]
