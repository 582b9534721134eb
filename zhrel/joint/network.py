"""The network. B is the sentences, T the positions, M the mentions, and C × P the pairs in their chunks."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, relu

from zhrel.joint.inputs import CHARACTER, COLUMNS, DP_NAME, PLACE_IN_LIST, PLACE_IN_WORD, TAG_VALUES, WORD
from zhrel.joint.labels import Labels
from zhrel.joint.pretrained import PretrainedLayers
from zhrel.joint.quick import QuickLayers
from zhrel.runtime.layers import BiLSTM, BoundedEmbedding, OverStates, SharedDropout

Layers = PretrainedLayers | QuickLayers
LONGEST_MENTION = 48
_RULED_OUT = -1e4
_DISTANCE_EDGES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 48)
_DISTANCES = 2 * len(_DISTANCE_EDGES) + 1
_SPAN_WIDTH = 48
_BARRIERS = 16
_FROM_PRETRAINED = 256


@dataclass(frozen=True)
class Sizes:
    character: int = 128
    word: int = 54
    tag: int = 12
    units: int = 222
    layers: int = 2
    heads: int = 4
    head: int = 48
    pair: int = 256
    dropout: float = 0.2
    dependencies: bool = True
    """False leaves out DP_NAME, DP_PAR and DEP."""
    place_in_list: int = 0


class Encoder(nn.Module):
    def __init__(self, characters: int, words: int, sizes: Sizes, pretrained: Layers | None = None) -> None:
        super().__init__()
        self.columns = (PLACE_IN_LIST if sizes.dependencies else DP_NAME) - PLACE_IN_WORD
        self.characters = BoundedEmbedding(characters, sizes.character)
        self.words = BoundedEmbedding(words + 1, sizes.word)
        self.tags = BoundedEmbedding(self.columns * TAG_VALUES, sizes.tag)
        self.places = BoundedEmbedding(TAG_VALUES, sizes.place_in_list) if sizes.place_in_list else None
        inputs = sizes.character + sizes.word + self.columns * sizes.tag + sizes.place_in_list
        self.width, self.pretrained = 2 * sizes.units, pretrained
        if pretrained:
            self.narrowed = nn.Linear(pretrained.width, _FROM_PRETRAINED)
            self.bypass = nn.Linear(_FROM_PRETRAINED, self.width, bias=False)
            nn.init.zeros_(self.bypass.weight)
            inputs += _FROM_PRETRAINED
        self.lstm = BiLSTM(inputs, sizes.units, sizes.layers, sizes.dropout)
        self.dropout = SharedDropout(sizes.dropout)

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        tags = features[..., PLACE_IN_WORD : PLACE_IN_WORD + self.columns]
        tags = self.tags(tags + torch.arange(self.columns, device=tags.device) * TAG_VALUES).flatten(2)
        inputs = [self.characters(features[..., CHARACTER]), self.words(features[..., WORD]), tags]
        if self.places:
            inputs.append(self.places(features[..., PLACE_IN_LIST]))
        if self.pretrained:
            inputs.append(self.narrowed(self.dropout(self.pretrained(features[..., CHARACTER]))).tanh())
        states: Tensor = self.lstm(self.dropout(torch.cat(inputs, -1)), lengths)
        states = self.dropout(states + self.bypass(inputs[-1]) if self.pretrained else states)
        return states


class PairAttention(nn.Module):
    """Scores each position for each head. PF1 and PF2 join the keys here, and the pair supplies the query."""

    def __init__(self, pair: int, heads: int, width: int) -> None:
        super().__init__()
        self.heads, self.width = heads, width
        self.queries = nn.Linear(pair, heads * width)
        self.pf1, self.pf2 = (nn.Parameter(torch.randn(heads, width, _DISTANCES) * 0.5) for _ in range(2))

    def forward(self, pairs: Tensor, keys: Tensor, pf1: Tensor, pf2: Tensor, padding: Tensor) -> Tensor:
        """`keys` are [C, heads or 1, width, T], `pf1` and `pf2` [C, P, T]; the result is [C, heads, P, T]."""
        queries = self.queries(pairs).reshape(pairs.shape[0], -1, self.heads, self.width).transpose(1, 2)
        queries = queries * self.width**-0.5
        scores = queries @ keys + (padding * _RULED_OUT)[:, None, None]
        for table, distances in ((self.pf1, pf1), (self.pf2, pf2)):
            scores = scores + (queries @ table).gather(3, distances.unsqueeze(1).expand(-1, self.heads, -1, -1))
        return scores


class SentenceNetwork(nn.Module):
    """Liu, Gao, Yu and Guo's multi-head attention Bi-LSTM, with the Bi-LSTM run once for a sentence.

    Its four public methods are the stages that run in turn; mentions and pairs are chosen between them.
    """

    buckets: Tensor

    def __init__(self, encoder: Encoder, labels: Labels, sizes: Sizes) -> None:
        super().__init__()
        self.encoder, self.sizes = encoder, sizes
        width, pair, attended = encoder.width, sizes.pair, sizes.heads * sizes.head
        self.edges = OverStates(width, 2 * _SPAN_WIDTH + 3)
        self.span_lengths = nn.Parameter(torch.full((LONGEST_MENTION,), -6.0))
        self.memory = OverStates(width, 2 * attended)
        self.mention = nn.Sequential(OverStates(2 * width, pair), nn.ReLU(), nn.LayerNorm(pair))
        self.kinds = nn.Linear(pair, len(labels.types) + 1)
        self.as_subject, self.as_object = nn.Linear(pair, 2 * pair), nn.Linear(pair, 2 * pair)
        self.apart = nn.Parameter(torch.zeros(_DISTANCES, pair))
        self.attention = PairAttention(pair, sizes.heads, sizes.head)
        self.joined = nn.Sequential(nn.Linear(attended, pair), nn.LayerNorm(pair))
        self.hidden = nn.Sequential(nn.Linear(pair, pair), nn.GELU(), nn.Dropout(sizes.dropout / 2))
        self.output = nn.Linear(pair, labels.outputs)
        nn.init.constant_(self.output.bias, -6.0)
        self.pointer_keys = OverStates(width, sizes.head)
        self.pointers = PairAttention(pair, 2 * max(1, len(labels.pointers)), sizes.head)
        self.barriers, self.crossed = nn.Linear(width, _BARRIERS), nn.Linear(2 * _BARRIERS, pair, bias=False)
        nn.init.constant_(self.barriers.bias, -3.0)
        nn.init.zeros_(self.crossed.weight)
        reach = torch.arange(-_DISTANCE_EDGES[-1], _DISTANCE_EDGES[-1] + 1)
        buckets = reach.sign() * torch.bucketize(reach.abs(), torch.tensor(_DISTANCE_EDGES), right=True)
        self.register_buffer("buckets", buckets + len(_DISTANCE_EDGES), persistent=False)

    def spans(self, features: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The states, the heads' keys and values, and the logit that [B, first, last] is a mention."""
        states = self.encoder(features, lengths)  # [B, T, width]
        firsts, lasts, opens, closes, within = self.edges(states).split([_SPAN_WIDTH, _SPAN_WIDTH, 1, 1, 1], -1)
        # A position that no mention holds counts against every span across it.
        within = -nn.functional.softplus(within - 2)
        through = within.cumsum(1)
        logits = firsts @ lasts.transpose(1, 2) * _SPAN_WIDTH**-0.5
        logits = logits + (opens - through + within) + (closes + through).transpose(1, 2)
        place = torch.arange(states.shape[1], device=states.device)
        extent = place - place.unsqueeze(1)
        by_length = embedding(extent.clamp(0, LONGEST_MENTION - 1), self.span_lengths.unsqueeze(1)).squeeze(-1)
        impossible = (extent < 0) | (extent >= LONGEST_MENTION) | (place.unsqueeze(1) == 0)
        past_the_end = (place >= lengths.unsqueeze(1) - 1).unsqueeze(1) * _RULED_OUT
        memory = self.memory(states).reshape(states.shape[0], -1, 2 * self.sizes.heads, self.sizes.head).transpose(1, 2)
        return states, memory, logits + by_length.masked_fill(impossible, _RULED_OUT) + past_the_end

    def mentions(self, states: Tensor, words: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The logits of each mention's types and of its being a pronoun, its two roles, and its [M, T] distances."""
        ends = places[:, :1] * states.shape[1] + places[:, 1:]  # [M, 2]
        vectors = self.mention(embedding(ends, states.flatten(0, 1)).flatten(1))
        sentence = words[places[:, 0]]
        first, last = sentence.gather(1, places[:, 1:2]), sentence.gather(1, places[:, 2:])
        distances = (sentence - first).clamp(max=0) + (sentence - last).clamp(min=0)
        distances = self.buckets[distances.clamp(-_DISTANCE_EDGES[-1], _DISTANCE_EDGES[-1]) + _DISTANCE_EDGES[-1]]
        # Running counts of learned barriers, such as a clause's end or a rival name, tell a pair what parts it.
        barriers = nn.functional.softplus(self.barriers(states))
        passed = barriers.cumsum(1)
        edges = [embedding(ends[:, side], x.flatten(0, 1)) for side, x in enumerate((passed - barriers, passed))]
        as_subject, as_object = (torch.cat([role(vectors), *edges], 1) for role in (self.as_subject, self.as_object))
        return self.kinds(vectors), as_subject, as_object, distances

    def pairs(
        self,
        memory: Tensor,
        words: Tensor,
        places: Tensor,
        as_subject: Tensor,
        as_object: Tensor,
        distances: Tensor,
        subjects: Tensor,
        objects: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        """For [C, P] pairs of mentions: a logit for each relation and flag, a vector, and the heads' weights."""
        sentences = places[:, 0][subjects[:, 0]]
        parts = [self.sizes.pair, self.sizes.pair, _BARRIERS, _BARRIERS]
        added, multiplied, before, after = embedding(subjects, as_subject).split(parts, -1)
        added_too, multiplied_too, before_too, after_too = embedding(objects, as_object).split(parts, -1)
        crossed = self.crossed(relu(torch.cat([before_too - after, before - after_too], -1)).tanh())
        pf1, pf2 = distances[subjects], distances[objects]  # [C, P, T]
        apart = embedding(pf1.gather(2, places[:, 1][objects].unsqueeze(2)).squeeze(2), self.apart)
        pairs = relu(added + added_too + multiplied * multiplied_too + apart + crossed)  # [C, P, pair]
        halves = memory.reshape(-1, self.sizes.heads, memory.shape[2], self.sizes.head)
        keys, values = (halves.index_select(0, 2 * sentences + half) for half in (0, 1))  # [C, heads, T, head]
        weights = self.attention(pairs, keys.transpose(2, 3), pf1, pf2, words[sentences] < 0).softmax(-1)
        pairs = pairs + self.joined((weights @ values).transpose(1, 2).flatten(2))
        pairs = pairs + self.hidden(pairs)
        return self.output(pairs), pairs, weights

    def qualifiers(self, states: Tensor, words: Tensor, pairs: Tensor, pf1: Tensor, pf2: Tensor) -> tuple[Tensor]:
        """[pairs, 2 × qualifiers, T] logits of where each starts and ends; 0 is nowhere. Inputs come by pair."""
        keys = self.pointer_keys(states).transpose(1, 2).unsqueeze(1)
        return (self.pointers(pairs.unsqueeze(1), keys, pf1.unsqueeze(1), pf2.unsqueeze(1), words < 0).squeeze(2),)

    @torch.no_grad()
    def examples(self) -> dict[str, tuple[Tensor, ...]]:
        """Inputs for tracing each stage."""
        features, lengths = torch.ones(2, 7, len(COLUMNS), dtype=torch.long), torch.tensor([7, 7])
        words, places = torch.arange(7).repeat(2, 1), torch.tensor([[0, 1, 2], [0, 3, 4], [1, 1, 1]])
        states, memory, _ = self.spans(features, lengths)
        _, *roles, distances = self.mentions(states, words, places)
        ends = torch.zeros(5, 6, dtype=torch.long), torch.ones(5, 6, dtype=torch.long)
        return {
            "spans": (features, lengths),
            "mentions": (states, words, places),
            "pairs": (memory, words, places, *roles, distances, *ends),
            "qualifiers": (states, words, torch.zeros(2, self.sizes.pair), words.clone(), words.clone()),
        }
