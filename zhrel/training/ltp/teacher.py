"""A BERT that learns each layer from the corpora that have it, then fills in the layers that the others lack."""

import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from ltp_core.models.components.graph import BiaffineClassifier
from torch import Tensor, nn

from zhrel.analysis.words import cut_words, tagged_entities
from zhrel.runtime.characters import Characters
from zhrel.runtime.layers import pick
from zhrel.training.bert import CharacterBert
from zhrel.training.ltp import batches as batching
from zhrel.training.ltp.batches import SOURCES, Batch, make_batches, tagging_loss
from zhrel.training.ltp.corpora import DEPRELS, ENTITY_TAGS, POS, Annotated
from zhrel.training.steps import Plan, optimise

_BUDGET = 6000


class Teacher(nn.Module):
    def __init__(self, bert: str, characters: Sequence[str]) -> None:
        super().__init__()
        self.characters = Characters(characters)
        self.bert = CharacterBert(bert, characters)
        width = self.bert.width
        self.starts = nn.Linear(width, 2)
        self.entities = nn.Linear(width, len(ENTITY_TAGS))
        # Corpora differ in their conventions: each corrects the shared tagger, and the noisy trees are marked as such.
        self.corrections = nn.Parameter(torch.zeros(len(SOURCES), width, len(ENTITY_TAGS)))
        self.silver = nn.Parameter(torch.zeros(2 * width))
        self.pos = nn.Linear(2 * width, len(POS))
        self.tree = BiaffineClassifier(2 * width, len(DEPRELS), 0.1, 400, 100)
        nn.init.zeros_(self.tree.arc_atten.weight)
        nn.init.zeros_(self.tree.rel_atten.weight)

    def forward(self, batch: Batch, sources: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        states = self.bert(batch.ids)
        inner = states[:, 1:-1]
        pad = nn.functional.pad
        followed = pad(batch.word_mask, (0, 1))
        last = torch.where(followed, pad(batch.word_index, (0, 1)), batch.lengths.unsqueeze(1) - 2)
        words = torch.cat([pick(states, pad(batch.word_index + 1, (1, 0))), pick(states, last)], -1)
        words = words + (sources == SOURCES.index("silver"))[:, None, None] * self.silver
        arcs, labels, _ = self.tree(words)
        entities = self.entities(inner) + inner @ self.corrections[sources]
        return self.starts(inner), entities, self.pos(words[:, 1:]), arcs, labels

    def learn(self, sentences: Sequence[Annotated], plan: Plan, device: str) -> None:
        def loss(batch: Batch) -> Tensor:
            starts, entities, pos, arcs, labels = self(batch, batch.sources)
            total = tagging_loss(starts, batch.starts) + 2 * tagging_loss(entities, batch.entities)
            return (total + tagging_loss(pos, batch.pos) + batching.tree_loss(arcs, labels, batch)) / _BUDGET

        repeated = [s for s in sentences for _ in range({"ud": 3, "news": 2}.get(s.source, 1))]
        random.shuffle(repeated)
        batches = make_batches(repeated, self.characters, _BUDGET, device, entities_on_words=False)
        optimise(self, batching.endless(batches), loss, plan)

    @torch.no_grad()
    def complete(self, sentences: Sequence[Annotated], device: str) -> list[Annotated]:
        """Every layer, in the conventions of the news entities and the converted trees."""
        done = list(sentences)
        bare = [Annotated(sentence.source, sentence.text) for sentence in sentences]
        for batch in make_batches(bare, self.characters, 8 * _BUDGET, device, entities_on_words=False):
            starts, tags = (x.argmax(-1).cpu().numpy() for x in self(batch, torch.zeros_like(batch.sources))[:2])
            for row, member in enumerate(batch.members):
                sentence, size = done[member], len(done[member].text)
                units = [(index, index + 1) for index in range(size)]
                found = tagged_entities([ENTITY_TAGS[tag] for tag in tags[row, :size].tolist()], units)
                given = sentence.entities if sentence.source == "news" else None
                entities = [(e.start, e.end, e.type) for e in found] if given is None else given
                edges = starts[row, :size] > 0
                edges[[edge for entity in entities for edge in entity[:2] if edge < size]] = True
                spans = sentence.spans or cut_words(sentence.text, edges)
                done[member] = replace(sentence, spans=spans, entities=entities)
        for batch in make_batches(done, self.characters, 8 * _BUDGET, device, entities_on_words=True):
            _, _, pos, arcs, labels = self(batch, torch.zeros_like(batch.sources))
            heads = batching.possible_arcs(arcs, batch).argmax(-1)
            layers = pos.argmax(-1).tolist(), heads.tolist(), batching.labels_at(labels, heads).argmax(-1).tolist()
            for member, tags, parents, deprels in zip(batch.members, *layers, strict=True):
                sentence, size = done[member], len(done[member].spans or ())
                done[member] = replace(
                    sentence,
                    pos=sentence.pos or [POS[tag] for tag in tags[:size]],
                    heads=sentence.heads or parents[:size],
                    deprels=sentence.deprels or [DEPRELS[label] for label in deprels[:size]],
                )
        return done
