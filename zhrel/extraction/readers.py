"""A model folder as something that finds mentions and links in analysed sentences."""

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, permutations
from pathlib import Path

from zhrel.errors import ModelError
from zhrel.folder import CONFIG, MENTIONS, loading, locate, read_config
from zhrel.joint.reader import LEAST_SCORE, SentenceReader
from zhrel.models.base import RelationModel
from zhrel.records import Analysis, Link, Pair, Reading
from zhrel.schema import Schema

RESOLVER = "resolver.json"
_PAIRS_IN_A_CALL = 256


@dataclass(frozen=True)
class Reader:
    schema: Schema
    read: Callable[[Sequence[Analysis]], list[Reading]]
    finder: SentenceReader
    classifier: RelationModel
    threshold: float = 0.5
    calibration: tuple[float, float] = (1.0, 0.0)
    """Platt's slope and intercept, over the logit of a raw score."""
    resolver: Mapping[str, float] = field(default_factory=dict)
    discounts: Mapping[str, float] = field(default_factory=dict)
    """What some relations lose from the calibrated logit."""

    def calibrated(self, score: float, relation: str) -> float:
        score = min(max(score, 1e-6), 1 - 1e-6)
        slope, intercept = self.calibration
        intercept -= self.discounts.get(relation, 0)
        return 1 / (1 + math.exp(-slope * math.log(score / (1 - score)) - intercept))


def load_reader(model: str | Path | None, device: str) -> Reader:
    folder = locate(model)
    config = read_config(folder)
    if config.get("language") != "zh":
        raise ModelError(f"{folder}: extraction needs a Chinese model. Use this one with `zhrel classify`.")
    if config.get("per") == "sentence":
        finder = SentenceReader.load(folder, device)
        with loading(folder):
            resolver = json.loads((folder / RESOLVER).read_bytes())
            slope, intercept = map(float, config.get("calibration", (1, 0)))
            discounts = {name: float(discount) for name, discount in dict(config.get("discounts", {})).items()}
            scoring = float(config["threshold"]), (slope, intercept), resolver, discounts
            return Reader(finder.schema, finder.read, finder, finder, *scoring)
    if not (folder / MENTIONS / CONFIG).is_file():
        raise ModelError(
            f"{folder}: this model names the relation of a marked pair, and cannot find entities. "
            "Use it with `zhrel classify`, or train it again with --extractor."
        )
    from zhrel.models.registry import load_model

    spans, classifier = load_reader(folder / MENTIONS, device), load_model(folder, device)
    return replace(spans, read=lambda analyses: _read_pairs(spans.finder, classifier, analyses), classifier=classifier)


def _read_pairs(finder: SentenceReader, classifier: RelationModel, analyses: Sequence[Analysis]) -> list[Reading]:
    """For the models that read one pair at a time."""
    readings = finder.read(analyses, linked=False)

    def candidates() -> Iterator[tuple[int, Pair, list[str]]]:
        for index, reading in enumerate(readings):
            for first, second in permutations([m for m in reading.mentions if m.score >= 0.3], 2):
                allowed = [
                    relation.name
                    for relation in finder.schema.relations
                    if first.type in relation.subjects and second.type in relation.objects
                    if not relation.symmetric or first.start < second.start
                ]
                if allowed and (first.end <= second.start or second.end <= first.start):
                    yield index, Pair(reading.analysis, first, second), allowed

    links: list[list[Link]] = [[] for _ in readings]
    waiting = candidates()
    while some := list(islice(waiting, _PAIRS_IN_A_CALL)):
        for (index, pair, allowed), prediction in zip(some, classifier.predict([c[1] for c in some]), strict=True):
            sure = math.sqrt(pair.subject.score * pair.object.score)
            scored = ((name, prediction.scores.get(name, 0) * sure) for name in allowed)
            links[index] += [
                Link(pair.subject, name, pair.object, score) for name, score in scored if score >= LEAST_SCORE
            ]
    return [replace(reading, links=tuple(own)) for reading, own in zip(readings, links, strict=True)]
