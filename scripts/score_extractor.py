"""Prints the figures of a relation model's card, and draws its calibration."""

import argparse
import json
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve

from scripts.recipes.extractor.labels import FILES, read_labels
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.layouts import read_corpus
from zhrel.evaluation.triples import Outcome, judge, triple_scores
from zhrel.extraction.pipeline import load_pipeline

Judged = list[list[Outcome]]
_LEAST_SCORE = 0.1
_LEAST_FACTS = 20
_FIGURES = ("triple precision", "triple recall", "triple micro-F1", "qualifiers right")


def read_sets(corpora: Path) -> dict[str, list[Labelled]]:
    def rows(name: str) -> list[Labelled]:
        return [row.content for row in read_corpus(corpora / name / "dev.jsonl").whole_rows()]

    sets: dict[str, list[Labelled]] = {}
    for line, row in zip((corpora / "documents/dev.jsonl").read_bytes().splitlines(), rows("documents"), strict=True):
        sets.setdefault(f"documents: {json.loads(line)['genre']}", []).append(row)
    sets |= {name: rows(name) for name in ("duie1", "duie2")}
    complete = (name for name, source in FILES.items() if source["held_out"] and not source.get("early"))
    return sets | {f"held out: {name}": read_labels(corpora, name)[1] for name in complete}


def report(name: str, judged: Judged, threshold: float) -> None:
    figures = triple_scores(judged, threshold).figures
    cells = (f"{figures[key]:.1f}" if key in figures else "" for key in _FIGURES)
    print("|", " | ".join([name, f"{sum(outcome.gold for outcome in chain(*judged)):,}", *cells]), "|")


def draw_calibration(groups: Mapping[str, Sequence[Outcome]], path: Path) -> None:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey")
    for name, outcomes in groups.items():
        shares, means = calibration_curve([o.gold for o in outcomes], [o.score for o in outcomes], n_bins=10)
        axes.plot(means, shares, "o-", label=name)
    axes.set(xlabel="score", ylabel="share of triples that are right")
    axes.legend()
    figure.savefig(path, dpi=110)


def print_errors(rows: Sequence[Labelled], judged: Judged, threshold: float) -> None:
    for row, outcomes in zip(rows, judged, strict=True):
        if errors := [outcome for outcome in outcomes if outcome.gold != (outcome.score >= threshold)]:
            print(f"\n{row.text}")
            for error in errors:
                print("   missed" if error.gold else "   wrong", "-".join(error.triple), error.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--ltp", type=Path)
    parser.add_argument("--sets", default="", help="only those whose names start so")
    parser.add_argument("--plot", type=Path, help="where to draw the calibration")
    parser.add_argument("--errors", action="store_true")
    options = parser.parse_args()
    pipeline = load_pipeline(options.model, ltp=options.ltp)
    sets = {name: rows for name, rows in read_sets(options.corpora).items() if name.startswith(options.sets)}
    judged = {name: judge(pipeline, rows, _LEAST_SCORE) for name, rows in sets.items()}
    for name in sets if options.errors else ():
        print_errors(sets[name], judged[name], pipeline.threshold)
    print(f"At {pipeline.threshold}:\n| Set | Facts | Precision | Recall | F1 | Qualifiers right |")
    for name, results in judged.items():
        report(name, results, pipeline.threshold)

    def pooled(prefix: str) -> Judged:
        return [row for name in judged if name.startswith(prefix) and "written" not in name for row in judged[name]]

    print("By relation, on held-out corpus text:")
    for relation in pipeline.schema.by_name:
        own = [[outcome for outcome in row if outcome.triple[1] == relation] for row in pooled("held out")]
        if sum(outcome.gold for outcome in chain(*own)) >= _LEAST_FACTS:
            report(relation, own, pipeline.threshold)
    kinds = filter(pooled, ("documents", "duie", "held out"))
    groups = {kind: [outcome for outcome in chain(*pooled(kind)) if outcome.found] for kind in kinds}
    for name, outcomes in groups.items():
        near = [outcome.gold for outcome in outcomes if 0.85 <= outcome.score <= 0.95]
        print(f"{name}: of {len(near)} triples scored 0.85 to 0.95, {sum(near) / max(len(near), 1):.1%} are right")
    if options.plot:
        draw_calibration(groups, options.plot)


if __name__ == "__main__":
    main()
