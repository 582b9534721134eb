"""Fits what follows the network in the bundled extractor: the resolver, the calibration and the default threshold."""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from zhrel import Extractor
from zhrel.extraction.readers import RESOLVER
from zhrel.models.folder import DEFAULT_MODEL, read_config, write_config
from zhrel.training.extractor import judging, resolving
from zhrel.training.extractor.duie import read_duie
from zhrel.training.extractor.labelled import Labelled, read_labelled
from zhrel.training.extractor.variants import sexes

F1_FOR_PRECISION = 1.5
"""A wrong triple costs more than a missed one, so the threshold rises until it loses this much mean F1."""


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
    config = read_config(model) | {"calibration": [1, 0]}
    write_config(model, config)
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--labels", type=Path, default=Path("corpora/labels"))
    parser.add_argument("--model", type=Path, default=DEFAULT_MODEL)
    options = parser.parse_args()
    items = list(read_labelled(options.corpora, options.labels))
    fit_resolver(options.model, options.corpora, items)
    calibrate(options.model, options.corpora, items)


if __name__ == "__main__":
    main()
