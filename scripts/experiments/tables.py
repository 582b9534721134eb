"""The tables and plots of docs/results.md."""

import json
import re
import statistics
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from zhrel.evaluation.plots import png

from .data import load
from .jobs import CONFIGS
from .rows import Record, Row, answered, rows_of

Groups = Mapping[str, Mapping[str, Row]]
Table = Iterator[Sequence[object]]

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAPERS = {"cnn": "82.7", "att-blstm": "84.0", "brcnn": "86.3", "mla-cnn": "88.0"}
PAPERS |= {"multihead": "85.4 (10 classes)", "birnn": "81.5 (10 classes)", "aggcn": "85.7 (10 classes)"}
PAPER_COMPARISON = {"multihead": 85.4, "att-blstm": 83.4, "birnn": 81.5, "cnn": 80.3}
_COST = ("dev", "seeds", "epoch kept", "training", "size")


def _cost(row: Row) -> list[object]:
    run = row.best
    dev = "" if run["dev"] is None else statistics.mean(one["dev"] for one in row.runs)
    time = f"{run['seconds']} s ({run['device']})"
    return [dev, len(row.runs), f"{run['kept']} of {run['epochs']}", time, f"{run['bytes'] / 1e6:.0f} MB"]


def _models(groups: Groups, corpus: str) -> dict[str, Row]:
    on_bert = {name: row for name, row in groups["bert"].items() if row.best["job"]["corpus"] == corpus}
    return {**groups[corpus], **on_bert}


def _table(groups: Groups, group: str) -> Table:
    if group == "semeval":
        yield "model", "official F1", "10-class F1", "its paper", *_COST
        for name, row in _models(groups, group).items():
            yield f"`{name}`", row.cell(), row.cell(1), PAPERS.get(name, ""), *_cost(row)
    elif group == "comparison":
        yield "model", "10-class F1", "the paper's", *_COST
        for name, row in groups[group].items():
            yield f"`{name}`", row.cell(), PAPER_COMPARISON[name], *_cost(row)
    elif against := CONFIGS[group].get("against"):
        base = groups[against.partition(":")[0]].get(against.partition(":")[2])
        yield "k" if group == "sweep" else "network", "F1", "difference (95% interval)"
        rows = sorted(groups[group].items(), key=lambda item: int(item[0]) if group == "sweep" else 0)
        for name, row in rows if base is None or base in groups[group].values() else [("unchanged", base), *rows]:
            yield name, row.cell(), row.minus(base) if base and row is not base else ""
    else:
        yield "model", "F1", *_COST
        for name, row in _models(groups, group).items():
            yield name if " " in name else f"`{name}`", row.cell(), *_cost(row)


def _claims(groups: Groups) -> Table:
    yield "Claim", "The paper's figure", "Ours", "Holds?"
    for row in groups["paper"].values():
        reached = row.spread()[0] >= PAPER_COMPARISON["multihead"]
        yield "Its setting's 10-class F1", PAPER_COMPARISON["multihead"], row.cell(), "Yes" if reached else "No"
    compared, four = groups["comparison"], groups["sweep"].get("4")
    gains: list[tuple[str, str, Row | None, Row | None]] = [
        (
            f"It beats `{name}`",
            f"{PAPER_COMPARISON['multihead'] - figure:+.1f}",
            compared.get("multihead"),
            compared.get(name),
        )
        for name, figure in PAPER_COMPARISON.items()
        if name != "multihead"
    ]
    gains += [(f"4 heads beat {k}", "", four, groups["sweep"].get(k)) for k in ("1", "30")]
    gains += [(f"{name} helps", "", four, groups["ablation"].get(f"without {name}")) for name in ("DP", "DEP")]
    for claim, theirs, first, second in gains:
        if first and second:
            gain = first.minus(second)
            yield claim, theirs, gain, "Yes" if gain.low > 0 else "No" if gain.high < 0 else "Not shown"


def _markdown(table: Table) -> str:
    header, *rows = ([f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in table)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _plot(rows: Mapping[str, Row], group: str) -> bytes:
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes, names = figure.subplots(), sorted(rows, key=lambda name: int(name) if name.isdecimal() else 0)
    means, deviations = zip(*(rows[name].spread() for name in names), strict=True)
    axes.errorbar(names, means, deviations, fmt="o-" if group == "sweep" else "o", capsize=3, label="zhrel")
    if group == "comparison":
        axes.plot(names, [PAPER_COMPARISON[name] for name in names], "s", label="the paper")
        axes.legend()
    axes.set(xlabel="heads (k)" * (group == "sweep"), ylabel="F1: mean and standard deviation")
    return png(figure)


def write_tables(records: Sequence[Record], wanted: Sequence[str], out: Path) -> None:
    groups = rows_of(records)
    for group in (group for group in wanted if groups[group]):
        table = _markdown(_table(groups, "semeval" if group == "bert" else group))
        (out / f"{group}.md").write_text(table, encoding="utf-8")
        (out / f"{group}.png").write_bytes(_plot(groups[group], group))
        print(f"{group} (also in {out / group}.md, with a plot beside it)\n{table}")


def write_docs(records: Sequence[Record]) -> None:
    groups, page = rows_of(records), (DOCS / "results.md").read_text(encoding="utf-8")

    def section(marked: re.Match[str]) -> str:
        name = marked[1]
        if f"results/{name}.png" in page:
            (DOCS / "results" / f"{name}.png").write_bytes(_plot(groups[name], name))
        table = _claims(groups) if name == "claims" else _table(groups, name)
        return f"<!-- {name} -->\n\n{_markdown(table)}\n<!-- end -->"

    (DOCS / "results.md").write_text(re.sub(r"(?s)<!-- (\S+) -->.*?<!-- end -->", section, page), encoding="utf-8")
    for name, row in _models(groups, "semeval").items():
        lines = (f"{id}\t{label}\n" for id, label in zip(load("semeval").test_ids, answered(row.best)[2], strict=True))
        (DOCS / "semeval" / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
    runs = (run for rows in groups.values() for row in rows.values() for run in row.runs)
    (DOCS / "results" / "runs.jsonl").write_text("".join(json.dumps(run) + "\n" for run in runs))
