"""Measures the precision of what fields, tables and lists give, from which the layout linker takes its scores."""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

from scripts.recipes.extractor.labels import read_labels
from zhrel.datasets.labelled import Labelled
from zhrel.evaluation.triples import Found, extracted, scorer_for
from zhrel.extraction.linkers.layout.linker import PRECISION, LayoutLinker
from zhrel.extraction.pipeline import Pipeline, load_pipeline

_PRIOR = 10
"""A kind with few triples is drawn towards the overall precision, as if by this many more."""
_UNITS = ("万元", "元")


def _as_labelled(found: Found, row: Labelled) -> Found:
    """Labels are stretches of the text, so they lack the unit that a header gives."""
    subject, relation, obj = found.triple
    bare = next((obj.removesuffix(unit) for unit in _UNITS if obj.endswith(unit) and obj not in row.text), obj)
    return replace(found, triple=(subject, relation, bare))


def counts(pipeline: Pipeline, rows: list[Labelled]) -> Counter[tuple[str, str, bool]]:
    """Of distinct triples, by the kind of block, what supplied the other end, and whether they are right."""
    kinds = list(product(PRECISION, PRECISION["row"]))
    # No network's score passes 1, so each kind is known by a score above it.
    marks = {kind: {ground: 2.0 + kinds.index((kind, ground)) for ground in PRECISION[kind]} for kind in PRECISION}
    marked = replace(pipeline, block_linkers=[LayoutLinker(pipeline.schema, marks)])
    scorer, counted = scorer_for(pipeline), Counter[tuple[str, str, bool]]()
    for row, found in zip(rows, extracted(marked, (row.text for row in rows), 1.0), strict=True):
        outcomes = scorer.judge(row, (_as_labelled(one, row) for one in found if one.score > 1))
        counted.update((*kinds[int(outcome.score) - 2], outcome.gold) for outcome in outcomes if outcome.found)
    return counted


def report(counted: Counter[tuple[str, str, bool]]) -> None:
    overall = sum(count for key, count in counted.items() if key[2]) / counted.total()
    print(f"{counted.total()} triples, {overall:.1%} right\n| Block | Other end | Triples | Right | Score |")
    for kind, ground in product(PRECISION, PRECISION["row"]):
        right, wrong = counted[kind, ground, True], counted[kind, ground, False]
        score = (right + _PRIOR * overall) / (right + wrong + _PRIOR)
        print(f"| {kind} | {ground} | {right + wrong} | {right} | {score:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    pipeline = load_pipeline()
    for side, rows in zip(
        ("Training", "Held out"), read_labels(parser.parse_args().corpora, "raw_filings"), strict=True
    ):
        print(f"{side}: ", end="")
        report(counts(pipeline, rows))


if __name__ == "__main__":
    main()
