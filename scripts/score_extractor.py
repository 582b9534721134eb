"""Prints the figures of the relation model's card, and draws its calibration."""

import argparse
from collections import Counter
from pathlib import Path

from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from zhrel.training.extractor import judging
from zhrel.training.extractor.default_schema import ADDED
from zhrel.training.extractor.labelled import read_labelled

from zhrel import Extractor

Outcomes = list[tuple[float, bool]]


def report(name: str, outcomes: Outcomes, threshold: float) -> None:
    precision, recall, f1 = judging.precision_recall_f1(outcomes, threshold)
    print(f"| {name} | {sum(true for _, true in outcomes)} | {precision:.1f} | {recall:.1f} | {f1:.1f} |")


def draw_calibration(sets: dict[str, Outcomes], path: Path) -> None:
    figure = Figure(figsize=(5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey")
    for name, outcomes in sets.items():
        scores, truths = zip(*(outcome for outcome in outcomes if outcome[0] >= 0.1), strict=True)
        shares, means = calibration_curve(truths, scores, n_bins=10)
        axes.plot(means, shares, "o-", label=name)
    axes.set(xlabel="score", ylabel="share of triples that are right")
    axes.legend()
    figure.savefig(path, dpi=110)


def print_errors(judged: list[judging.Judged], threshold: float) -> None:
    for one in judged:
        missed = [f"{'-'.join(min(f))} {s}" for f, s in zip(one.case.expected, one.found, strict=True) if s < threshold]
        wrong = [f"{'-'.join(fact)} {score}" for fact, score in one.surplus.items() if score >= threshold]
        if missed or wrong:
            print(one.case.text[:200], "\n   missed:", *missed, "\n   wrong:", *wrong)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--labels", type=Path, default=Path("corpora/labels"))
    parser.add_argument("--model", type=Path)
    parser.add_argument("--ltp", type=Path)
    parser.add_argument("--plot", type=Path, help="where to draw the calibration")
    parser.add_argument("--errors", metavar="SET", help="also print the errors on one set")
    options = parser.parse_args()
    extractor = Extractor(options.model, ltp=options.ltp)
    threshold = extractor.threshold
    held = [item for item in read_labelled(options.corpora, options.labels) if item.held_out]
    sets = {
        "duie1": judging.duie_cases(options.corpora / "duie1"),
        "duie2": judging.duie_cases(options.corpora / "duie2"),
        "prose_facts": judging.paragraph_cases(options.corpora / "prose_facts/dev.jsonl"),
        "encyclopedia": judging.labelled_cases(item for item in held if item.source.startswith("wiki")),
        "news": judging.labelled_cases(item for item in held if not item.source.startswith(("wiki", "written"))),
        "written": judging.labelled_cases(item for item in held if item.source.startswith("written")),
    }
    judged = {name: judging.judge(extractor, cases) for name, cases in sets.items()}
    if options.errors:
        print_errors(judged[options.errors], threshold)
    print(f"threshold {threshold}\n| Set | Facts | P | R | F1 |")
    for name, results in judged.items():
        report(name, judging.outcomes(results, extractor.relations), threshold)
    for title, names in (
        ("corpus text", ["encyclopedia", "news"]),
        ("all held-out text", ["encyclopedia", "news", "written"]),
    ):
        print(f"added relations, {title}")
        for relation in (name for name in ADDED if name in extractor.relations):
            report(relation, judging.outcomes((one for name in names for one in judged[name]), [relation]), threshold)
    cases = Counter(one.case.kind for one in judged["written"])
    right = Counter(one.case.kind for one in judged["written"] if one.is_right(threshold))
    print(
        f"written cases wholly right: {right.total()}/{cases.total()};",
        *(f"{k} {right[k]}/{n}" for k, n in cases.items()),
    )
    groups = {"DuIE dev": ["duie1", "duie2"], "prose": ["prose_facts", "encyclopedia", "news"], "all": list(sets)}
    pooled = {title: judging.outcomes(one for name in names for one in judged[name]) for title, names in groups.items()}
    for title, outcomes in pooled.items():
        near = [true for score, true in outcomes if 0.85 <= score <= 0.95]
        print(
            f"{title}: of {len(near)} triples scored 0.85 to 0.95, {100 * sum(near) / max(len(near), 1):.1f}% are right"
        )
    if options.plot:
        draw_calibration(pooled, options.plot)


if __name__ == "__main__":
    main()
