"""Chooses what a pronoun, a description or an omitted subject means: a softmax over the entities named before it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from zhrel.extraction.coreference.entities import Entity
from zhrel.records import Span
from zhrel.schema import Role

PERSONAL = ("他", "她")
_BY_ORDER = ("前者", "后者", *"两二人双方")
"""The network reads each character of 两人 and 双方 as a reference of its own."""
_ROLE_CUES = dict(zip(Role, ("人物", "机构", "地点", "作品", "数量", "其他"), strict=True))
"""How the weights' names spell each role."""


@dataclass(frozen=True, slots=True)
class Reference:
    word: str
    """Empty for an omitted subject."""
    type: str
    place: Span
    """In the document."""
    sentence: int
    opens_sentence: bool
    topic: Entity | None
    last_meant: Entity | None


def _bucket(count: float) -> int:
    return min(int(count).bit_length(), 4)


def femininity(name: str, weights: Mapping[str, float]) -> float:
    """The log-odds that a name is a woman's, from its characters."""
    return sum(weights.get(cue, 0.0) for cue in name_cues(name))


def name_cues(name: str) -> list[str]:
    given = name.split("·")[0] if "·" in name else name[1:]
    return [*(f"name has {character}" for character in given), f"name ends {given[-1:]}"]


def _kind(word: str) -> str:
    return "person" if word in PERSONAL else "it" if word in ("其", "它") else "description" if word else "omitted"


def _by_order(reference: Reference, candidates: Sequence[Entity]) -> list[list[str]]:
    """前者 and 后者 go by the order of two like names, and not by which is the topic."""
    word = reference.word if reference.word in ("前者", "后者") else "first" if reference.word in "两二双" else "second"
    typed = [entity for entity in candidates if entity.named.type == reference.type]
    described = []
    for entity in candidates:
        alike = [other for other in candidates if other.named.type == entity.named.type]
        since, gap = min(alike.index(entity), 2), min(reference.sentence - entity.sentence, 2)
        beside = min(sum(other.sentence == entity.sentence for other in alike), 3)
        meant = entity is reference.last_meant and not gap
        described.append(
            [
                f"{word}: {since} like it since, just meant {meant}",
                f"{word}: {since} like it since, {beside} together, just meant {meant}",
                f"{word}: rank {min(entity.rank, 2)}, role {entity.deprel}",
                f"by order: type agrees {entity in typed}",
                f"by order: gap {gap}, {beside} together",
                f"by order: before {entity.before}",
                f"by order: after {entity.after}",
            ]
        )
    return [*described, [f"by order: none of {min(len(typed), 2)}"]]


def cues(reference: Reference, candidates: Sequence[Entity], weights: Mapping[str, float]) -> list[list[str]]:
    """The features of each candidate, the latest first, and then those of meaning none of them."""
    word, kind = reference.word, _kind(reference.word)
    if word in _BY_ORDER:
        return _by_order(reference, candidates)
    noun = word.lstrip("该本此这那其一个家部座所首名位款")
    described = []
    for order, entity in enumerate(candidates):
        gap, topic = _bucket(reference.sentence - entity.sentence), entity is reference.topic
        named = _ROLE_CUES[entity.role]
        found = [
            f"order {_bucket(order)}",
            f"gap {gap}, opening {reference.opens_sentence}",
            f"gap {min(gap, 2)}, rank {min(entity.rank, 2)}, subject {entity.deprel == 'SBV'}",
            f"topic {topic}, gap {min(gap, 2)}",
            f"role {entity.deprel}",
            f"before {entity.before}",
            f"after {entity.after}",
            f"mentions {_bucket(entity.mentions)}, referred to {_bucket(entity.referred_to)}",
            f"last meant {entity is reference.last_meant}, by pronoun {entity.by_pronoun}",
        ]
        if kind == "person":
            odds = femininity(entity.key, weights) * (1 if word == "她" else -1)
            found.append("sex stated" if entity.sex else f"{word} name {max(-3, min(3, round(odds)))}")
        elif kind != "omitted":
            found += [f"type {named}", f"type agrees {entity.named.type == reference.type}"]
        if kind == "description" and noun:
            found.append(f"ends alike {entity.key.endswith(noun[-1])}, starts alike {entity.key.startswith(word[0])}")
            found += [f"noun {noun[-1]}, ends {entity.key[-1]}", f"noun {noun[-1]}, type {named}"]
        described.append([*found, *(f"{kind}: {cue}" for cue in found)])
    return [*described, [f"{kind}: none", f"none for {word}"]]


class Resolver:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = weights

    def choose(self, reference: Reference, candidates: Sequence[Entity]) -> tuple[Entity | None, float]:
        """The likeliest entity and its probability."""
        scores = [sum(self.weights.get(cue, 0.0) for cue in own) for own in cues(reference, candidates, self.weights)]
        best = max(scores)
        return [*candidates, None][scores.index(best)], 1 / sum(math.exp(score - best) for score in scores)
