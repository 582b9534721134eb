"""Hands out batches of passages, takes their shorthand, and writes `corpora/labels`.

A tenth of the batches is handed out twice, for `agreement`.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from scripts.labelling.passages import SOURCES, choose
from scripts.labelling.shorthand import Passage
from scripts.recipes.extractor.schema import RELATIONS
from zhrel.text.sentences import split_sentences

WORK = Path(".cache/labelling")
LABELS = Path("corpora/labels")
_BATCH = 9000
_SECOND = "-second"
app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


def _sentences(text: str) -> list[tuple[int, int]]:
    return [(sentence.start, sentence.end) for sentence in split_sentences(text)]


@app.command()
def prepare(corpora: Path) -> None:
    """Writes the batches. Their order spreads each genre over the whole job, with the raw corpora first."""
    WORK.mkdir(parents=True)
    for source in SOURCES:
        batches: list[list[dict[str, Any]]] = [[]]
        for one in choose(corpora, source):
            if sum(len(item["text"]) for item in batches[-1]) > _BATCH // (2 if source == "raw_resumes" else 1):
                batches.append([])
            batches[-1].append({**asdict(one), "sentences": _sentences(one.text)})
        for number, batch in enumerate(batches):
            turn = (900 if source.startswith("raw") else 999) * number // len(batches)
            names = [f"{turn:03}-{source}"]
            if source.startswith("raw") and number % 10 == 1:
                names.append(f"{min(turn + 60, 999):03}-{names[0]}{_SECOND}")
            for name in names:
                (WORK / f"{name}.json").write_text(json.dumps(batch, ensure_ascii=False), "utf-8")


@app.command()
def take(labeller: str) -> None:
    """Claims the next batch and shows it. Nobody gets the same passages twice."""
    for path in sorted(WORK.glob("*.json")):
        first = WORK / f"{path.stem[4:].removesuffix(_SECOND)}.taken"
        if path.stem.endswith(_SECOND) and first.exists() and first.read_text() == labeller:
            continue
        try:
            with path.with_suffix(".taken").open("x") as claim:
                claim.write(labeller)
        except FileExistsError:
            continue
        show(path.stem)
        return
    print("No batch is left.")


@app.command()
def show(batch: str) -> None:
    print("BATCH", batch)
    for number, item in enumerate(json.loads((WORK / f"{batch}.json").read_bytes()), 1):
        print(f"\n# {number}")
        for index, (start, end) in enumerate(item["sentences"], 1):
            print(f"[{index}]", item["text"][start:end].replace("\n", ""))


def _placed(batch: Path, shorthand: str) -> Iterator[tuple[dict[str, Any], Passage | None, list[tuple[str, str]]]]:
    """Each item with its labels, if it has any, and each line's problems."""
    lines: dict[str, list[str]] = {}
    for line in filter(None, map(str.strip, shorthand.splitlines())):
        if line.startswith("#"):
            current = lines.setdefault(line[1:].strip(), [])
        elif lines:
            current.append(line)
    for number, item in enumerate(json.loads(batch.read_bytes()), 1):
        if str(number) not in lines:
            yield item, None, []
            continue
        passage = Passage(item["text"], [(start, end) for start, end in item["sentences"]], RELATIONS)
        yield item, passage, [(line, problem) for line in lines[str(number)] for problem in passage.add(line)]


@app.command()
def put(batch: str) -> None:
    """Adds the shorthand on standard input to a batch's, and lists what could not be placed."""
    path, new = WORK / f"{batch}.txt", sys.stdin.read()
    shorthand = (path.read_text("utf-8") if path.exists() else "") + new + "\n"
    for number, (_, passage, problems) in enumerate(_placed(WORK / f"{batch}.json", shorthand), 1):
        if passage is None:
            print(f"# {number}: missing")
        for line, problem in problems:
            if line in new:
                print(f"# {number}, line {line[:14]}…: {problem}")
    path.write_text(shorthand, "utf-8")
    print("saved", batch)


def _records(shorthand: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    for item, passage, _ in _placed(shorthand.with_suffix(".json"), shorthand.read_text("utf-8")):
        if passage:
            yield item, {"id": item["id"], "passage": item["stretches"], **passage.record()}


@app.command()
def collect(out: Path = LABELS) -> None:
    """Writes a file of labels for each source."""
    for source in SOURCES:
        found = [pair for path in sorted(WORK.glob(f"???-{source}.txt")) for pair in _records(path)]
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for _, record in found)
        (out / f"{source}.jsonl").write_text("".join(lines), "utf-8")
        size, facts = sum(len(item["text"]) for item, _ in found), sum(len(record["facts"]) for _, record in found)
        print(f"{source}: {len(found)} passages, {size} characters, {facts} facts")


if __name__ == "__main__":
    app()
