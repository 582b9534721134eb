"""Judges the default extractor's triples against each kind of dev data, at any threshold."""

import json
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from zhrel.extraction.extractor import Extractor
from zhrel.text.normalise import normalise
from zhrel.training.extractor.default_schema import ADDED, RELATIONS
from zhrel.training.extractor.labelled import Labelled

Named = tuple[str, str, str]
DUIE_RELATIONS = frozenset(RELATIONS) - set(ADDED)


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    expected: tuple[frozenset[Named], ...]
    """Each fact in all its accepted wordings."""
    allowed: frozenset[Named] = frozenset()
    relations: Collection[str] = frozenset(RELATIONS)
    """Others count neither way."""
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Judged:
    case: Case
    found: tuple[float, ...]
    """For each expected fact its score, or 0."""
    surplus: dict[Named, float]

    def is_right(self, threshold: float) -> bool:
        return all(score >= threshold for score in self.found) and all(s < threshold for s in self.surplus.values())


def _named(subject: str, relation: str, obj: str) -> Named:
    first, second = (re.sub(r"[\s《》]", "", unicodedata.normalize("NFKC", name).casefold()) for name in (subject, obj))
    relation = "配偶" if relation in ("妻子", "丈夫") else relation
    return (second, relation, first) if RELATIONS[relation].symmetric and second < first else (first, relation, second)


def duie_cases(folder: Path) -> list[Case]:
    schema, rows = (map(json.loads, (folder / f).read_bytes().splitlines()) for f in ("schema.jsonl", "dev.jsonl"))
    relations = {entry["predicate"] for entry in schema} | {"配偶"}
    cases = []
    for row in rows:
        objects = (t["object"] if isinstance(t["object"], str) else t["object"]["@value"] for t in row["spo_list"])
        facts = {_named(t["subject"], t["predicate"], obj) for t, obj in zip(row["spo_list"], objects, strict=True)}
        cases.append(Case(row["text"], tuple(frozenset({fact}) for fact in sorted(facts)), relations=relations))
    return cases


def paragraph_cases(path: Path) -> list[Case]:
    """Rows with `expect` and `allow`, where `a|b` accepts either name."""

    def wordings(subjects: str, relation: str, objects: str) -> frozenset[Named]:
        return frozenset(_named(s, relation, o) for s, o in product(subjects.split("|"), objects.split("|")))

    return [
        Case(
            row["text"],
            tuple(wordings(*fact) for fact in row["expect"]),
            frozenset().union(*(wordings(*fact) for fact in row["allow"])),
            DUIE_RELATIONS,
        )
        for row in map(json.loads, path.read_bytes().splitlines())
    ]


def labelled_cases(items: Iterable[Labelled]) -> list[Case]:
    """The labels' names are normalised, which a case with a `kind` tells `judge`."""
    return [
        Case(
            item.row.text,
            tuple(frozenset({fact}) for fact in sorted({_named(*f[:3]) for f in item.named if not f[3]})),
            frozenset(_named(*fact[:3]) for fact in item.named if fact[3]),
            kind=item.kind or "labelled",
        )
        for item in items
    ]


def judge(extractor: Extractor, cases: Sequence[Case]) -> list[Judged]:
    scores: list[dict[Named, float]] = [{} for _ in cases]
    for triple in extractor.stream((case.text for case in cases), threshold=0):
        case, own = cases[int(triple.doc)], scores[int(triple.doc)]
        if triple.relation in case.relations:
            subject, obj = (normalise(end.name) if case.kind else end.name for end in (triple.subject, triple.object))
            fact = _named(subject, triple.relation, obj)
            own[fact] = max(own.get(fact, 0), triple.score)
    return [
        Judged(
            case,
            tuple(max(own.get(wording, 0) for wording in fact) for fact in case.expected),
            {fact: score for fact, score in own.items() if fact not in case.allowed.union(*case.expected)},
        )
        for case, own in zip(cases, scores, strict=True)
    ]


def outcomes(judged: Iterable[Judged], relations: Collection[str] = RELATIONS) -> list[tuple[float, bool]]:
    """Each fact's score and whether it is true. A true fact that was missed scores 0."""
    pairs = []
    for one in judged:
        pairs += [(s, True) for fact, s in zip(one.case.expected, one.found, strict=True) if min(fact)[1] in relations]
        pairs += [(score, False) for fact, score in one.surplus.items() if fact[1] in relations]
    return pairs


def precision_recall_f1(pairs: Sequence[tuple[float, bool]], threshold: float) -> tuple[float, float, float]:
    given, wanted = sum(score >= threshold for score, _ in pairs), sum(true for _, true in pairs)
    right = 100 * sum(true and score >= threshold for score, true in pairs)
    return right / max(given, 1), right / max(wanted, 1), 2 * right / max(given + wanted, 1)
