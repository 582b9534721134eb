"""Every run behind docs/results.md. Where a model has several candidates, the best on dev is reported."""

from typing import Any

from .training import FOLDS, Job

Changes = dict[str, Any]

BERT = "google-bert/bert-base-uncased"
HEADS = (1, 2, 4, 6, 10, 15, 30)
COMPARED = ("cnn", "birnn", "att-blstm", "multihead")
ABLATIONS = {
    "all features": "pf1,pf2,dp_name,dp_par,dep",
    "without position": "dp_name,dp_par,dep",
    "without DP": "pf1,pf2,dep",
    "without DEP": "pf1,pf2,dp_name,dp_par",
}

_ENGLISH = {"word_size": 0, "negative_weight": 0.7}
_SEMEVAL: dict[str, Changes] = {
    "cnn": {"epochs": 18, "dropout": 0.4},
    "brcnn": {"epochs": 20, "features": "pos", "learning_rate": 3e-3, "dropout": 0.4},
    "mla-cnn": {"epochs": 24, "filters": 400, "learning_rate": 2e-3, "dropout": 0.1},
    "multihead": {"epochs": 20, "learning_rate": 3e-3, "embedding_dropout": 0.4, "label_smoothing": 0.1},
    "att-blstm": {"epochs": 16, "hidden_size": 200, "learning_rate": 3e-3},
    "birnn": {"epochs": 22, "learning_rate": 1.5e-3},
    "aggcn": {"epochs": 16, "features": "pf1,pf2,pos", "lstm_size": 150, "hidden_size": 120, "learning_rate": 2e-3},
}
_FINE_TUNING = {"epochs": 2, "batch_size": 32, "learning_rate": 1e-3, "encoder_learning_rate": 5e-5, "averaging": 0.3}
_CHINESE: dict[str, Changes] = {
    "cnn": {"filters": 200},
    "brcnn": {"hidden_size": 100, "features": "pos"},
    "mla-cnn": {"filters": 200, "dropout": 0.1},
    "multihead": {"hidden_size": 100},
    "att-blstm": {"hidden_size": 100},
    "birnn": {"hidden_size": 150},
    "aggcn": {"features": "pf1,pf2,pos", "lstm_size": 100, "hidden_size": 60},
}
_MATCHED = {"word_size": 0, "epochs": 8, "hidden_size": 120, "learning_rate": 3e-3}
_SMALL = {"epochs": 8, "hidden_size": 60, "batch_size": 25, "learning_rate": 6e-3}

_SMALL_MARGIN = {"epochs": 16, "margin": 0.25, "combination": "concatenation", "filters": 300, "embedding_dropout": 0.2}
_CANDIDATES: list[tuple[str, Changes]] = [
    ("mla-cnn", _SMALL_MARGIN | {"adversarial": 2.0}),
    ("cnn", {"epochs": 20, "learning_rate": 1.5e-3, "adversarial": 0.7}),
    ("mla-cnn", _SMALL_MARGIN | {"margin": 0.2, "combination": "average", "filters": 500, "feature_size": 50}),
    ("cnn", {"epochs": 16, "filters": 800, "feature_size": 64, "embedding_dropout": 0.25, "label_smoothing": 0.1}),
    ("multihead", {"epochs": 22, "hidden_size": 200, "adversarial": 0.7}),
    ("aggcn", {"epochs": 22, "learning_rate": 2.5e-3, "label_smoothing": 0.1, "batch_size": 40}),
]
"""Changes to `_SEMEVAL`."""
_LONGER_FINE_TUNING = {"epochs": 3, "frozen_layers": 4, "encoder_learning_rate": 8e-5, "negative_weight": 0.7}


def _table(corpus: str, shared: Changes, models: dict[str, Changes]) -> list[Job]:
    return [Job(corpus, model, corpus, model, shared | own) for model, own in models.items()]


def _with_svm(corpus: str, shared: Changes, models: dict[str, Changes]) -> list[Job]:
    return [Job(corpus, "svm", corpus, "svm"), *_table(corpus, shared, models)]


def _ablation(corpus: str, words: Changes) -> list[Job]:
    return [
        Job("ablation", name, corpus, "multihead", _SMALL | words | {"features": kept}, seed=seed, split="sample")
        for seed in range(3)
        for name, kept in ABLATIONS.items()
    ]


def _sweep() -> list[Job]:
    english = _SMALL | {"word_size": 0}
    return [
        Job("sweep", str(k), "semeval", "multihead", english | {"heads": k}, directed=False, split=f"fold {fold}")
        for fold in range(FOLDS)
        for k in HEADS
    ]


GROUPS = {
    "semeval": _with_svm("semeval", _ENGLISH, _SEMEVAL),
    "candidates": [
        Job("semeval", model, "semeval", model, _ENGLISH | _SEMEVAL[model] | changes) for model, changes in _CANDIDATES
    ],
    "bert": [
        Job("semeval", "multihead-bert", "semeval", "multihead", settings, encoder=BERT)
        for settings in (_FINE_TUNING, _FINE_TUNING | _LONGER_FINE_TUNING)
    ],
    "finre": _with_svm("finre", {"epochs": 7, "learning_rate": 3e-3}, _CHINESE),
    "sanwen": _with_svm("sanwen", {"epochs": 4, "learning_rate": 3e-3}, _CHINESE),
    "comparison": [Job("comparison", model, "semeval", model, _MATCHED, directed=False) for model in COMPARED],
    "sweep": _sweep(),
    "ablation-en": _ablation("semeval", {"word_size": 0}),
    "ablation-zh": _ablation("sanwen", {}),
}
