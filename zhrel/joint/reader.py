"""Runs the network's stages over analysed sentences, and turns its outputs into mentions and links."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from zhrel.features import fit_words
from zhrel.folder import VOCABULARY, loading, read_config
from zhrel.joint.inputs import PAIRS_IN_CHUNK, Vocabulary, chunked, mention_places
from zhrel.joint.labels import Labels
from zhrel.records import BETWEEN_SENTENCES, OMITTED, Analysis, Link, Mention, Pair, Prediction, Reading, Span
from zhrel.runtime.characters import Ids, by_length
from zhrel.runtime.stages import Array, OnnxStages, Stages, TorchStages, runs_fast
from zhrel.schema import Schema
from zhrel.text.normalise import without_stop

STAGES = ("spans", "mentions", "pairs", "qualifiers")
LEAST_SCORE = 0.02
PRONOUN = re.compile(
    r"((?<!其)[他她它](?!们)|(?<![尤极与])其(?![他它中实余次后间])|[该本此](?:公司|[片剧书曲歌校县市作]))"
)
"""These always refer. The network finds others, but users' labels cannot teach it which mentions do."""
LEAST_MENTION_LOGIT = -2.0
_LEAST_TYPE = 0.2
_MOST_MENTIONS = 160
_LONGEST_QUALIFIER = 40
_BUDGET = 2048
_POSITIONS_IN_A_CALL = 8192
_INSIDE_A_NUMBER = re.compile(r"(?<=\d)(?:\d|,\d{3}(?![\d年]))|(?<=\d,)\d{3}(?![\d年])")


def _sigmoid(logits: Array) -> Array:
    return 1 / (1 + np.exp(-logits.clip(-30, 30)))


@dataclass(frozen=True, slots=True)
class _Encoded:
    """Some sentences with their mentions, as far as the stage before the pairs."""

    states: Array
    memory: Array
    words: Ids
    mentions: list[list[Mention]]
    places: Ids
    kinds: Array
    as_subject: Array
    as_object: Array
    distances: Ids


@dataclass(frozen=True, slots=True)
class Pruning:
    """The pairs that are not scored. A model that has seen few texts is unsure of many spans."""

    least_sure: float = 0.0
    """Of the geometric mean of two mentions' scores, which caps their pair's. A link needs a third of it."""
    omitted: bool = True
    """Whether a sentence may leave an end out."""
    farthest: int | None = None
    """How many characters may part the starts of two mentions, where it reads windows."""


class SentenceReader:
    language = "zh"
    pruning = Pruning()

    def __init__(self, schema: Schema, vocabulary: Vocabulary, stages: Stages, left_out: Collection[str] = ()) -> None:
        """`left_out` names relations that the network has outputs for, but that are never given."""
        self._vocabulary, self._stages = vocabulary, stages
        self._labels = Labels(schema)
        self._given = np.array([relation.name not in left_out for relation in schema.relations], bool)
        self.schema = replace(schema, relations=tuple(compress(schema.relations, self._given)))

    @classmethod
    def load(cls, folder: Path, device: str = "cpu") -> "SentenceReader":
        config = read_config(folder)
        with loading(folder):
            tokens = json.loads((folder / VOCABULARY).read_bytes())
            stages: Stages
            if config["exported"] and runs_fast(device):
                stages = OnnxStages(folder, STAGES)
            else:
                from zhrel.joint.storage import load_network

                stages = TorchStages(load_network(folder, config, tokens, runs_fast(device)), device)
            schema = Schema.from_dict(config["schema"])
            reader = cls(schema, Vocabulary(**tokens), stages, config.get("left_out", ()))
            reader.pruning = Pruning(**config.get("pruning", {}))
            return reader

    @property
    def labels(self) -> Sequence[str]:
        return [relation.name for relation in self.schema.relations]

    def read(self, analyses: Sequence[Analysis], *, linked: bool = True) -> list[Reading]:
        readings: dict[int, Reading] = {}
        for group in by_length([len(analysis.text) for analysis in analyses], _BUDGET):
            readings.update(zip(group, self._read([analyses[index] for index in group], linked), strict=True))
        return [readings[index] for index in range(len(analyses))]

    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        predictions: dict[int, Prediction] = {}
        for group in by_length([len(pair.analysis.text) for pair in pairs], _BUDGET):
            chosen = [pairs[index] for index in group]
            encoded = self._encode([_less_stop(pair) for pair in chosen], [[p.subject, p.object] for p in chosen])
            ends = np.arange(2 * len(chosen))
            logits, vectors, weights = self._score_pairs(encoded, ends, ends ^ 1, attention=True)
            scores = _sigmoid(self._both_ways(logits, ends ^ 1))[::2]
            best = (scores * self._given).argmax(1)
            found = self._qualifiers(encoded, ends[::2], ends[1::2], best, logits[::2], vectors[::2])
            for index, pair, row, qualifiers, heads in zip(group, chosen, scores, found, weights[::2], strict=True):
                text = pair.analysis.text
                predictions[index] = Prediction(
                    dict(zip(self.labels, row[self._given].tolist(), strict=True)),
                    {name: v if isinstance(v, str) else text[v[0] : v[1]] for name, v in qualifiers.items()},
                    _by_word(heads, fit_words(pair).spans),
                )
        return [predictions[index] for index in range(len(pairs))]

    def _encode(self, analyses: Sequence[Analysis], mentions: list[list[Mention]] | None = None) -> _Encoded:
        inputs = self._vocabulary.encode(analyses)
        states, memory, spans = self._stages.run("spans", inputs.features, inputs.lengths)
        mentions = mentions or _candidates(analyses, spans)
        places = mention_places(mentions)
        return _Encoded(
            states, memory, inputs.words, mentions, places, *self._stages.run("mentions", states, inputs.words, places)
        )

    def _read(self, analyses: Sequence[Analysis], linked: bool) -> Iterator[Reading]:
        encoded = self._encode(analyses)
        mentions, types = self._typed(encoded)
        links: list[list[Link]] = [[] for _ in analyses]
        for row, link in self._links(encoded, mentions, types, analyses) if linked else ():
            links[row].append(link)
        first = 0
        for analysis, found, own in zip(analyses, encoded.mentions, links, strict=True):
            yield Reading(analysis, tuple(mentions[first + 1 : first + len(found)]), tuple(own))
            first += len(found)

    def _typed(self, encoded: _Encoded) -> tuple[list[Mention], Array]:
        """Each mention with its likeliest type, and the [mentions, types] odds of those that it may well have."""
        odds = np.exp(encoded.kinds[:, :-1] - encoded.kinds[:, :-1].max(1, keepdims=True))
        odds[odds < _LEAST_TYPE] = 0
        best, refers = odds.argmax(1).tolist(), (encoded.kinds[:, -1] > 0).tolist()
        mentions = []
        for index, found in enumerate(mention for sentence in encoded.mentions for mention in sentence):
            if found is OMITTED:
                odds[index] = 1
            elif not found.type:
                kind = self.schema.types[best[index]]
                found = Mention(found.start, found.end, kind, found.score, found.refers or refers[index])
            elif found.type in self._labels.types:
                odds[index] = np.arange(odds.shape[1]) == self._labels.types[found.type]
            mentions.append(found)
        return mentions, odds

    def _links(
        self, encoded: _Encoded, mentions: Sequence[Mention], types: Array, analyses: Sequence[Analysis]
    ) -> Iterator[tuple[int, Link]]:
        labels = self._labels
        may_lead, may_follow = types @ labels.subjects > 0, types @ labels.objects > 0  # [mentions, relations]
        subjects, objects = disjoint_pairs(encoded.places)
        allowed = may_lead[subjects] & may_follow[objects] & self._given
        if labels.reaches.any():
            rows, firsts, _ = encoded.places.T
            lines = np.array(
                [analyses[r].text.count(BETWEEN_SENTENCES, 0, at) for r, at in zip(rows, firsts, strict=True)]
            )
            written = firsts[subjects] * firsts[objects] > 0
            allowed &= (abs(lines[subjects] - lines[objects]) * written)[:, None] <= labels.reaches
            if self.pruning.farthest:
                allowed[written & (abs(firsts[subjects] - firsts[objects]) > self.pruning.farthest)] = False
        sure = np.array([m.score * (self.pruning.omitted or m is not OMITTED) for m in mentions], np.float32)
        kept = allowed.any(1) & (sure[subjects] * sure[objects] > self.pruning.least_sure**2)
        subjects, objects, allowed = subjects[kept], objects[kept], allowed[kept]
        if not len(subjects):
            return
        logits, vectors = self._score_pairs(encoded, subjects, objects)
        # A symmetric relation allows the same types at both ends, so wherever it is allowed, the mirror is here.
        mirrors = np.searchsorted(subjects * len(mentions) + objects, objects * len(mentions) + subjects)
        scores = _sigmoid(self._both_ways(logits, mirrors.clip(max=len(subjects) - 1))) * allowed
        scores *= np.sqrt(sure[subjects] * sure[objects])[:, None]
        scores[np.ix_(subjects > objects, labels.symmetric)] = 0
        pairs, relations = (scores >= max(LEAST_SCORE, self.pruning.least_sure / 3)).nonzero()
        subjects, objects = subjects[pairs], objects[pairs]
        qualifiers = self._qualifiers(encoded, subjects, objects, relations, logits[pairs], vectors[pairs])

        def end(index: int, fitting: Array, names: Sequence[str]) -> Mention:
            mention = mentions[index]
            if mention.type in names or mention.type not in labels.types:
                return mention
            return replace(mention, type=self.schema.types[(types[index] * fitting).argmax()])

        found = subjects.tolist(), relations.tolist(), objects.tolist(), scores[pairs, relations].tolist(), qualifiers
        for subject, index, obj, score, narrowing in zip(*found, strict=True):
            relation = labels.schema.relations[index]
            first = end(subject, labels.subjects[:, index], relation.subjects)
            second = end(obj, labels.objects[:, index], relation.objects)
            yield encoded.places[subject, 0], Link(first, relation.name, second, score, narrowing)

    def _both_ways(self, logits: Array, mirrors: Ids) -> Array:
        own = logits[:, : len(self._labels.relations)]
        return np.where(self._labels.symmetric, (own + own[mirrors]) / 2, own)

    def _score_pairs(self, encoded: _Encoded, subjects: Ids, objects: Ids, *, attention: bool = False) -> list[Array]:
        """Each pair's logits and vector, and on request the heads' weights, which are large in a list of names."""
        size = PAIRS_IN_CHUNK * (3 if self.schema.reach else 1)
        layout, slots = chunked(encoded.places[subjects, 0], size)
        shared = encoded.memory, encoded.words, encoded.places, encoded.as_subject, encoded.as_object, encoded.distances
        step = max(1, _POSITIONS_IN_A_CALL // encoded.words.shape[1])
        parts = []
        for some in (layout[i : i + step] for i in range(0, len(layout), step)):
            logits, vectors, weights = self._stages.run("pairs", *shared, subjects[some], objects[some])
            parts.append((logits, vectors, weights.swapaxes(1, 2)) if attention else (logits, vectors))
        return [np.concatenate(outputs)[np.divmod(slots, size)] for outputs in zip(*parts, strict=True)]

    def _qualifiers(
        self, encoded: _Encoded, subjects: Ids, objects: Ids, relations: Ids, logits: Array, vectors: Array
    ) -> list[dict[str, str | Span]]:
        labels = self._labels
        wanted = [labels.schema.relations[relation].qualifiers for relation in relations.tolist()]
        found: list[dict[str, str | Span]] = [{} for _ in wanted]
        for index, names in enumerate(wanted):
            raised = [(logits[index, labels.flags[name]], name) for name in names if name in labels.flags]
            found[index].update(name.split("=", 1) for logit, name in sorted(raised) if logit > 0)
        pointing = [index for index, names in enumerate(wanted) if labels.pointers.keys() & names]
        step = max(1, _POSITIONS_IN_A_CALL // encoded.words.shape[1])
        for some in (pointing[i : i + step] for i in range(0, len(pointing), step)):
            rows, distances = encoded.places[subjects[some], 0], encoded.distances
            inputs = encoded.states[rows], encoded.words[rows], vectors[some]
            (edges,) = self._stages.run("qualifiers", *inputs, distances[subjects[some]], distances[objects[some]])
            for index, row, scores in zip(some, rows, edges, strict=True):
                size = (encoded.words[row] >= 0).sum() - 1
                for name in filter(labels.pointers.__contains__, wanted[index]):
                    starts, ends = scores[2 * labels.pointers[name] :][:2, :size]
                    if first := int(starts.argmax()):
                        found[index][name] = first - 1, first + int(ends[first : first + _LONGEST_QUALIFIER].argmax())
        return found


def _candidates(analyses: Sequence[Analysis], logits: Array) -> list[list[Mention]]:
    """For each sentence, the slot of an omitted subject and then the likely spans, in order."""
    found: list[list[Mention]] = [[] for _ in analyses]
    places = np.unravel_index(np.flatnonzero(logits > LEAST_MENTION_LOGIT), logits.shape)
    for row, first, last, score in zip(
        *(axis.tolist() for axis in places), _sigmoid(logits[places]).tolist(), strict=True
    ):
        text = analyses[row].text
        cuts_a_number = _INSIDE_A_NUMBER.match(text, first - 1) or _INSIDE_A_NUMBER.match(text, last)
        if " " not in (text[first - 1], text[last - 1]) and not (
            cuts_a_number or BETWEEN_SENTENCES in text[first - 1 : last]
        ):
            found[row].append(Mention(first - 1, last, "", score, bool(PRONOUN.fullmatch(text, first - 1, last))))
    for row, analysis in enumerate(analyses):
        if analysis.terms or len(found[row]) > _MOST_MENTIONS:
            likeliest = sorted(found[row], key=lambda mention: -mention.score)[:_MOST_MENTIONS]
            free = [m for m in likeliest if not any(_breaks(m, term) for term in analysis.terms)]
            found[row] = sorted([*free, *analysis.terms], key=lambda mention: mention.span)
    return [[OMITTED, *mentions] for mentions in found]


def _breaks(mention: Mention, term: Mention) -> bool:
    return mention.span == term.span or term.start < mention.start < term.end or term.start < mention.end < term.end


def disjoint_pairs(places: Ids) -> tuple[Ids, Ids]:
    """Every ordered pair of mentions that share a sentence and no character, sorted."""
    rows, firsts, lasts = places.T
    before = (rows[:, None] == rows) & (lasts[:, None] < firsts)
    subjects, objects = (before | before.T).nonzero()
    return subjects, objects


def _less_stop(pair: Pair) -> Analysis:
    whole = pair.analysis
    end = max(len(without_stop(whole.text)), pair.subject.end, pair.object.end)
    kept = sum(start < end for start, _ in whole.spans)
    if not kept or whole.spans[kept - 1][1] > end or max(whole.heads[:kept]) > kept:
        return whole
    layers = whole.spans[:kept], whole.pos[:kept], whole.heads[:kept], whole.deprels[:kept]
    return Analysis(whole.text[:end], *layers, tuple(entity for entity in whole.entities if entity.end <= end))


def _by_word(weights: Array, spans: Sequence[Span]) -> tuple[tuple[float, ...], ...]:
    sums = np.stack([weights[:, start + 1 : end + 1].sum(1) for start, end in spans], 1)
    return tuple(map(tuple, (sums / sums.sum(1, keepdims=True).clip(min=1e-12)).tolist()))
