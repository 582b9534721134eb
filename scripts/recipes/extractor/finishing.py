"""Fits what follows the network in the bundled extractor: the resolver, the scores and which relations it gives."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from zhrel.training.extractor import judging, resolving
from zhrel.training.extractor.default_schema import ADDED
from zhrel.training.extractor.duie import read_duie
from zhrel.training.extractor.labelled import Labelled, read_labelled

from scripts.recipes.extractor.variants import sexes
from zhrel import Extractor
from zhrel.folder import DEFAULT_MODEL, RESOLVER, read_config, write_config

F1_FOR_PRECISION = 1.5
"""A wrong triple costs more than a missed one, so the threshold rises until it loses this much mean F1."""
LEAST_PRECISION, LEAST_RECALL, LEAST_FACTS = 80, 50, 50
"""What an added relation must reach on held-out text."""


def fit_resolver(model: Path, corpora: Path, items: list[Labelled]) -> None:
    (model / RESOLVER).write_text("{}", encoding="utf-8")
    names = resolving.name_weights(sexes([*read_duie(corpora), *(item.row for item in items if not item.held_out)]))
    referring = [item for item in items if item.source.startswith(("wiki", "written"))]
    extractor = Extractor(model)
    train, held = (
        resolving.collect_choices(extractor, [item for item in referring if item.held_out == side], names)
        for side in (False, True)
    )
    weights = resolving.fit_choices(train)
    print(
        f"resolver: {len(train)} references; {resolving.accuracy(held, weights):.1f}% of {len(held)} held out are right"
    )
    (model / RESOLVER).write_text(json.dumps(names | weights, ensure_ascii=False) + "\n", encoding="utf-8")


def calibrate(model: Path, corpora: Path, items: list[Labelled]) -> None:
    config = read_config(model)
    extractor = Extractor(model)
    sets = [judging.duie_cases(corpora / version) for version in ("duie1", "duie2")]
    for prefix in ("written", "wiki"):
        sets.append(judging.labelled_cases(item for item in items if item.held_out and item.source.startswith(prefix)))
    raw = [np.array(judging.outcomes(judging.judge(extractor, cases))) for cases in sets]

    def features(outcomes: np.ndarray) -> np.ndarray:
        return logit(outcomes[:, :1].clip(1e-6, 0.9995))  # type: ignore[no-any-return]

    given = np.concatenate(raw)
    given = given[given[:, 0] > 0.1]
    platt = LogisticRegression(C=100).fit(features(given), given[:, 1])
    scored = [list(zip(platt.predict_proba(features(o))[:, 1], o[:, 1] > 0, strict=True)) for o in raw]
    figures = {t / 100: [judging.precision_recall_f1(pairs, t / 100) for pairs in scored] for t in range(30, 75, 5)}
    for threshold, row in figures.items():
        print(threshold, *(f"P {p:.1f} R {r:.1f} F1 {f1:.1f} |" for p, r, f1 in row))

    means = {threshold: np.mean([f1 for _, _, f1 in row]) for threshold, row in figures.items()}
    chosen = max(threshold for threshold, mean in means.items() if mean >= max(means.values()) - F1_FOR_PRECISION)
    calibration = [round(float(value), 4) for value in (platt.coef_[0, 0], platt.intercept_[0])]
    write_config(model, config | {"calibration": calibration, "threshold": chosen})
    print("calibration", calibration, "threshold", chosen)


def vet_added_relations(model: Path, items: list[Labelled]) -> None:
    """Lowers a relation's scores until it is precise enough, and leaves it out if it then finds too little."""
    extractor = Extractor(model)
    judged = judging.judge(extractor, judging.labelled_cases(item for item in items if item.held_out))
    discounts, left_out = {}, []
    for relation in ADDED:
        outcomes = judging.outcomes(judged, [relation])
        enough = sum(true for _, true in outcomes) >= LEAST_FACTS
        for discount in (tenths / 10 for tenths in range(30)):
            precision, recall, _ = judging.precision_recall_f1(outcomes, expit(logit(extractor.threshold) + discount))
            if precision >= LEAST_PRECISION:
                break
        print(f"{relation}: P {precision:.1f} R {recall:.1f} with a discount of {discount}")
        if not enough or precision < LEAST_PRECISION or recall < LEAST_RECALL:
            left_out.append(relation)
        elif discount:
            discounts[relation] = discount
    write_config(model, read_config(model) | {"discounts": discounts, "left_out": left_out})
    print("left out:", *left_out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--labels", type=Path, default=Path("corpora/labels"))
    parser.add_argument("--model", type=Path, default=DEFAULT_MODEL)
    options = parser.parse_args()
    items = list(read_labelled(options.corpora, options.labels))
    unfitted = {"calibration": [1, 0], "discounts": {}, "left_out": []}
    write_config(options.model, read_config(options.model) | unfitted)
    fit_resolver(options.model, options.corpora, items)
    calibrate(options.model, options.corpora, items)
    vet_added_relations(options.model, items)


if __name__ == "__main__":
    main()
