"""Fits what follows the network: the resolver on the training labels, and scores and threshold on the held-out ones."""

import json
import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

from scipy.special import expit, logit

from scripts.recipes.extractor import resolving
from scripts.recipes.extractor.labels import FILES, read_labels
from scripts.recipes.extractor.rows import read_duie
from scripts.recipes.extractor.variants import sexes
from zhrel.datasets.labelled import Labelled
from zhrel.evaluation.triples import judge, triple_scores
from zhrel.extraction.pipeline import load_pipeline
from zhrel.folder import DEFAULT_MODEL, RESOLVER, read_config, update_config
from zhrel.training.joint.scoring import platt

_F1_FOR_PRECISION = 0.2
"""A wrong triple costs more than a missed one, so the threshold rises until it loses this much mean F1."""
_LEAST_SCORE = 0.05


def finish(folder: Path, corpora: Path, first_rows: Mapping[str, int | None]) -> None:
    """`first_rows` names the sources, with how much of each to read."""
    labels = {name: read_labels(corpora, name, most) for name, most in first_rows.items() if name in FILES}
    people = [*read_duie(corpora, first_rows.get("duie")), *(row for train, _ in labels.values() for row in train)]
    train, held = ([row for sides in labels.values() for row in sides[side] if _refers_back(row)] for side in (0, 1))
    if read_config(folder)["encoder"]:
        # Reading all the labels again would take it an hour, to fit much the same weights.
        shutil.copyfile(DEFAULT_MODEL / RESOLVER, folder / RESOLVER)
    else:
        _fit_resolver(folder, resolving.name_weights(sexes(people)), train, held)
    _calibrate(folder, [held for name, (_, held) in labels.items() if FILES[name].get("calibrates")])


def _refers_back(row: Labelled) -> bool:
    return bool(row.references) or any(fact.subject[0] == fact.subject[1] for fact in row.facts)


def _fit_resolver(folder: Path, names: dict[str, float], train: Sequence[Labelled], held: Sequence[Labelled]) -> None:
    (folder / RESOLVER).write_text("{}", encoding="utf-8")
    pipeline = load_pipeline(folder)
    choices, checks = (resolving.collect_choices(pipeline, rows, names) for rows in (train, held))
    weights = resolving.fit_choices(choices)
    right = resolving.accuracy(checks, weights)
    logging.info("resolver: %d references; %.1f%% of %d held out are right", len(choices), right, len(checks))
    (folder / RESOLVER).write_text(json.dumps(names | weights, ensure_ascii=False) + "\n", encoding="utf-8")


def _calibrate(folder: Path, genres: Sequence[Sequence[Labelled]]) -> None:
    # The scores of what a layout states are final, so only the network's links are fitted.
    pipeline = replace(load_pipeline(folder), block_linkers=())
    judged = [judge(pipeline, rows, _LEAST_SCORE) for rows in genres]
    given = [outcome for genre in judged for row in genre for outcome in row if outcome.found]
    fitted = platt(given)
    slope, intercept = fitted.slope, fitted.intercept
    raw = {hundredths / 100: expit((logit(hundredths / 100) - intercept) / slope) for hundredths in range(20, 75, 5)}
    means = {threshold: mean(triple_scores(genre, raw[threshold]).main for genre in judged) for threshold in raw}
    logging.info("mean F1 by threshold: %s", {threshold: round(f1, 1) for threshold, f1 in means.items()})
    chosen = max(threshold for threshold, f1 in means.items() if f1 >= max(means.values()) - _F1_FOR_PRECISION)
    update_config(folder, calibration=[slope, intercept], threshold=chosen)
