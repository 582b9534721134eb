"""Asks a model of marked pairs about every pair of mentions that some relation allows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations

from zhrel.joint.inputs import sentences_apart
from zhrel.joint.reader import LEAST_SCORE
from zhrel.models.base import RelationModel
from zhrel.records import Link, Pair, Reading
from zhrel.schema import Schema

_PAIRS_IN_A_CALL = 256
_LEAST_MENTION = 0.3


@dataclass(frozen=True)
class PairLinker:
    classifier: RelationModel
    schema: Schema

    def link(self, readings: Sequence[Reading]) -> list[Reading]:
        links = [list(reading.links) for reading in readings]
        waiting = ((index, *found) for index, reading in enumerate(readings) for found in self._candidates(reading))
        while some := list(islice(waiting, _PAIRS_IN_A_CALL)):
            predictions = self.classifier.predict([pair for _, pair, _ in some])
            for (index, pair, allowed), prediction in zip(some, predictions, strict=True):
                sure = math.sqrt(pair.subject.score * pair.object.score)
                scored = (Link(pair.subject, r, pair.object, prediction.scores.get(r, 0) * sure) for r in allowed)
                links[index] += [link for link in scored if link.score >= LEAST_SCORE]
        return [replace(reading, links=tuple(own)) for reading, own in zip(readings, links, strict=True)]

    def _candidates(self, reading: Reading) -> Iterator[tuple[Pair, list[str]]]:
        for first, second in permutations([m for m in reading.mentions if m.score >= _LEAST_MENTION], 2):
            allowed = [
                relation.name
                for relation in self.schema.relations
                if first.type in relation.subjects and second.type in relation.objects
                if not relation.symmetric or first.start < second.start
                if sentences_apart(reading.analysis.text, first, second) <= relation.reach
            ]
            if allowed and (first.end <= second.start or second.end <= first.start):
                yield Pair(reading.analysis, first, second), allowed
