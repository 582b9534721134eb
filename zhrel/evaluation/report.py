"""An evaluation as text, as JSON and as files."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from rich.cells import cell_len

from zhrel.datasets.corpus import Corpus
from zhrel.display import say
from zhrel.evaluation.evaluate import Evaluation, Mistake
from zhrel.evaluation.metrics import Scores
from zhrel.writing.lines import one_line
from zhrel.writing.saving import write_whole
from zhrel.writing.spreadsheets import _inert

CONFUSION, MISTAKES, SCORES = "confusion.png", "wrong.csv", "scores.json"
_SHOWN = 5


def _table(scores: Scores) -> Iterator[str]:
    width = max(map(cell_len, ["relation", *scores.relations]))
    yield f"{'relation':<{width}}  precision  recall     F1   gold"
    for name, tally in scores.relations.items():
        figures = f"{tally.precision:9.1f}  {tally.recall:6.1f}  {tally.f1:5.1f}  {tally.gold:5}"
        yield f"{one_line(name)}{' ' * (width - cell_len(name))}  {figures}"
    yield ""
    yield from (f"{name}: {figure:.2f}" for name, figure in scores.figures.items())


def as_text(evaluation: Evaluation) -> str:
    lines = []
    if mistakes := evaluation.mistakes:
        lines.append(f"Wrong rows ({min(_SHOWN, len(mistakes))} of {len(mistakes)})")
        for mistake in mistakes[:_SHOWN]:
            verdict = f"gold {mistake.gold or '-'}, predicted {mistake.predicted or '-'}"
            lines += [one_line(f"line {mistake.line}: {verdict}"), f"  {one_line(mistake.text)[:200]}"]
        lines.append("")
    for heading, scores in evaluation.scores.items():
        lines += [heading.capitalize(), *_table(scores), ""]
    if difference := evaluation.difference:
        verdict = "The difference is significant." if difference.real else "The difference may be chance."
        lines += [
            f"Against the other answers: {difference.first:.2f} here, {difference.second:.2f} there",
            f"Difference, with its 95% interval by paired bootstrap: {difference}. {verdict}",
            "",
        ]
    return "\n".join(lines)


def as_json(evaluation: Evaluation) -> str:
    sections: list[dict[str, object]] = [
        {
            "scored": heading,
            "metric": scores.metric,
            "figures": scores.figures,
            "relations": {
                name: {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1, "gold": tally.gold}
                for name, tally in scores.relations.items()
            },
        }
        for heading, scores in evaluation.scores.items()
    ]
    if found := evaluation.difference:
        sections[0]["against"] = {
            "figure": found.second,
            "difference": found.first - found.second,
            "interval": [found.low, found.high],
            "significant": found.real,
        }
    return json.dumps(sections, ensure_ascii=False, indent=1) + "\n"


def answer_lines(evaluation: Evaluation, corpus: Corpus) -> str:
    return "".join(f"{row.id}\t{answer}\n" for row, answer in zip(corpus.rows, evaluation.answers, strict=True))


def _sheet(mistakes: list[Mistake]) -> str:
    writer = csv.writer(sheet := io.StringIO())
    writer.writerow(["id", "line", "gold", "predicted", "score", "text"])
    for m in mistakes:
        score = "" if m.score is None else f"{m.score:.3f}"
        writer.writerow([*map(_inert, (m.id, str(m.line), m.gold, m.predicted)), score, _inert(m.text)])
    return sheet.getvalue()


def write_report(evaluation: Evaluation, folder: Path) -> None:
    from zhrel.evaluation.plots import confusion_matrix

    folder.mkdir(parents=True, exist_ok=True)
    picture, key = confusion_matrix(evaluation.confusions)
    write_whole(folder / CONFUSION, picture)
    # With a byte order mark, or Excel misreads Chinese.
    write_whole(folder / MISTAKES, _sheet(evaluation.mistakes).encode("utf-8-sig", "replace"))
    write_whole(folder / SCORES, as_json(evaluation).encode(errors="replace"))
    say(f"wrote {CONFUSION}, {MISTAKES} and {SCORES} in {folder}")
    if key:
        numbered = ", ".join(f"{number} {name}" for number, name in enumerate(key, 1))
        say(f"No installed font has the labels' characters (try Noto Sans CJK), so the picture has numbers: {numbered}")
