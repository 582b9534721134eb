"""Scores the finished jobs, and writes a table and a plot for each group. Only here are test answers scored."""

import json
import re
import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zhrel.errors import InputError
from zhrel.evaluation.metrics import score
from zhrel.evaluation.plots import png

from .data import load
from .jobs import ABLATIONS, COMPARED

Record = dict[str, Any]
Rows = list[Sequence[object]]

DOCS = Path(__file__).resolve().parents[2] / "docs"
ORDER = ("multihead", "multihead-bert", "cnn", "birnn", "att-blstm", "brcnn", "mla-cnn", "aggcn", "svm")
PAPERS = {"cnn": "82.7", "att-blstm": "84.0", "brcnn": "86.3", "mla-cnn": "88.0"}
PAPERS |= {"multihead": "85.4 (10 classes)", "birnn": "81.5 (10 classes)", "aggcn": "85.7 (10 classes)"}
PAPER_COMPARISON = dict(zip(COMPARED, (80.3, 81.5, 83.4, 85.4), strict=True))
_COST = ("epoch kept", "training", "size")


def _by_name(records: Iterable[Record]) -> dict[str, list[Record]]:
    named: dict[str, list[Record]] = {}
    for record in records:
        named.setdefault(record["job"]["name"], []).append(record)
    return named


def _chosen(records: Iterable[Record]) -> dict[str, Record]:
    """For each model, the candidate that did best on dev."""
    named = _by_name(records)
    return {name: max(named[name], key=lambda record: record["dev"]) for name in ORDER if name in named}


def _answers(record: Record) -> list[str]:
    if "answers" not in record:
        raise InputError(f"The answers of {record['job']['name']} are not here. Run all of {record['job']['group']}.")
    return [record["labels"][index] for index in record["answers"]]


def _test(record: Record) -> list[float]:
    data = load(record["job"]["corpus"])
    task = replace(data.task, labels=tuple(record["labels"]))
    return list(score(task, data.test, [(label,) for label in _answers(record)]).figures.values())


def _cost(record: Record) -> list[str]:
    time = f"{record['seconds']} s ({record['device']})"
    return [f"{record['kept']} of {record['epochs']}", time, f"{record['bytes'] / 1e6:.0f} MB"]


def _spread(records: Sequence[Record]) -> tuple[float, float]:
    figures = [record["held_out"] for record in records]
    return statistics.mean(figures), statistics.stdev(figures) if len(figures) > 1 else 0.0


def _bars(axes: Axes, series: dict[str, dict[str, float]], metric: str) -> None:
    width = 0.8 / len(series)
    for index, (label, figures) in enumerate(series.items()):
        places = [place + index * width for place in range(len(figures))]
        axes.bar_label(axes.bar(places, list(figures.values()), width, label=label), fmt="%.1f", fontsize=8)
    names = list(next(iter(series.values())))
    axes.set_xticks([place + 0.4 - width / 2 for place in range(len(names))], names, fontsize=8)
    axes.set(ylabel=metric, ylim=(0, 108))
    axes.legend(loc="upper center", ncols=len(series), frameon=False)


def _semeval(records: list[Record], axes: Axes) -> Rows:
    chosen = _chosen(records)
    tests = {name: _test(record) for name, record in chosen.items()}
    _bars(axes, {"test": {name: figures[0] for name, figures in tests.items()}}, "official macro-F1")
    return [
        ("model", "official F1", "10-class F1", "dev (official)", "its paper", *_COST),
        *((f"`{n}`", *tests[n][:2], r["dev"], PAPERS.get(n, ""), *_cost(r)) for n, r in chosen.items()),
    ]


def _chinese(records: list[Record], axes: Axes) -> Rows:
    chosen = _chosen(records)
    tests = {name: _test(record)[0] for name, record in chosen.items()}
    _bars(axes, {"test": tests}, "micro-F1 without unknown")
    return [
        ("model", "test F1", "dev F1", *_COST),
        *((f"`{n}`", tests[n], r["dev"], *_cost(r)) for n, r in chosen.items()),
    ]


def _comparison(records: list[Record], axes: Axes) -> Rows:
    chosen = _chosen(records)
    ours = {name: _test(chosen[name])[0] for name in COMPARED if name in chosen}
    _bars(axes, {"zhrel": ours, "the paper": {name: PAPER_COMPARISON[name] for name in ours}}, "10-class macro-F1")
    rows = ((f"`{n}`", ours[n], PAPER_COMPARISON[n], chosen[n]["dev"], *_cost(chosen[n])) for n in ours)
    return [("model", "10-class F1", "the paper's", "dev", *_COST), *rows]


def _sweep(records: list[Record], axes: Axes) -> Rows:
    folds = dict(sorted(_by_name(records).items(), key=lambda item: int(item[0])))
    means, deviations = zip(*map(_spread, folds.values()), strict=True)
    axes.errorbar(list(folds), means, deviations, marker="o", capsize=3)
    axes.set(xlabel="heads (k)", ylabel="10-class macro-F1", title="Mean and standard deviation over the folds")
    rows = zip(folds, means, deviations, map(len, folds.values()), strict=True)
    return [("k", "mean 10-class F1", "standard deviation", "folds"), *rows]


def _ablation(records: list[Record], axes: Axes) -> Rows:
    rows: Rows = [("corpus", "features", "mean F1", "standard deviation", "seeds")]
    series: dict[str, dict[str, float]] = {}
    for corpus in sorted({record["job"]["corpus"] for record in records}, reverse=True):
        seeds = _by_name(record for record in records if record["job"]["corpus"] == corpus)
        series[corpus] = {name: _spread(seeds[name])[0] for name in ABLATIONS if name in seeds}
        rows += [(corpus, name, *_spread(seeds[name]), len(seeds[name])) for name in series[corpus]]
    _bars(axes, series, "the corpus's own F1")
    return rows


_GROUPS: dict[str, Callable[[list[Record], Axes], Rows]] = {
    "semeval": _semeval,
    "finre": _chinese,
    "sanwen": _chinese,
    "comparison": _comparison,
    "sweep": _sweep,
    "ablation": _ablation,
}


def _rendered(records: list[Record]) -> Iterable[tuple[str, str, bytes]]:
    for group, tabulate in _GROUPS.items():
        if own := [record for record in records if record["job"]["group"] == group]:
            figure = Figure(figsize=(8, 3.6), layout="constrained")
            header, *rows = tabulate(own, figure.subplots())
            cells = [[f"{c:.1f}" if isinstance(c, float) else str(c) for c in row] for row in (header, *rows)]
            cells.insert(1, ["---"] * len(header))
            yield group, "".join(f"| {' | '.join(row)} |\n" for row in cells), png(figure)


def write_tables(records: list[Record], out: Path) -> None:
    for group, table, picture in _rendered(records):
        (out / f"{group}.md").write_text(table, encoding="utf-8")
        (out / f"{group}.png").write_bytes(picture)
        print(f"{group} (also in {out / group}.md, with a plot beside it)\n{table}")


def published() -> list[Record]:
    """The runs behind the page as it stands. Of their test answers, only those in docs/semeval/ were kept."""
    records = [json.loads(line) for line in (DOCS / "results" / "runs.jsonl").read_bytes().splitlines()]
    for name, record in _chosen(r for r in records if r["job"]["group"] == "semeval").items():
        lines = (DOCS / "semeval" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        labels = load("semeval").task.labels
        record |= {"labels": labels, "answers": [labels.index(line.split("\t")[1]) for line in lines]}
    return records


def write_docs(records: list[Record], groups: set[str]) -> None:
    """Rewrites the tables of `groups`, and leaves the others."""
    page = (DOCS / "results.md").read_text(encoding="utf-8")
    for folder in ("results", "semeval"):
        (DOCS / folder).mkdir(exist_ok=True)
    for group, table, picture in _rendered([record for record in records if record["job"]["group"] in groups]):
        page = re.sub(f"(?s)(?<=<!-- {group} -->\n).*?(?=<!-- end -->)", f"\n{table}\n", page, count=1)
        if f"results/{group}.png" in page:
            (DOCS / "results" / f"{group}.png").write_bytes(picture)
    (DOCS / "results.md").write_text(page, encoding="utf-8")
    for name, record in _chosen(r for r in records if r["job"]["group"] == "semeval").items():
        lines = (f"{row}\t{label}\n" for row, label in zip(load("semeval").test_ids, _answers(record), strict=True))
        (DOCS / "semeval" / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    briefs = ({key: value for key, value in r.items() if key not in ("answers", "labels")} for r in records)
    (DOCS / "results" / "runs.jsonl").write_text("".join(json.dumps(brief) + "\n" for brief in briefs))
