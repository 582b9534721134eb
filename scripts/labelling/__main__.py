"""Hands out batches of passages, takes their shorthand, and writes `corpora/labels`.

Some batches are handed out twice, to measure agreement.
"""

import json
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from scripts.labelling.passages import SOURCES, choose
from scripts.labelling.shorthand import Passage
from scripts.recipes.extractor.labels import SCHEMA, read_labels
from zhrel.evaluation.triples import Found, TripleScorer, triple_scores
from zhrel.text.sentences import split_sentences

WORK = Path(".cache/labelling")
LABELS = Path("corpora/labels")
_BATCH = 9000
_SECOND = "-second"
_SECOND_EVERY = 6
_WRITTEN = ("written_wording", "written_articles")
_NUMBERED = re.compile(r"^\[\d+\] *(.*\S)", re.MULTILINE)
app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)


def _sentences(text: str) -> list[tuple[int, int]]:
    return [(sentence.start, sentence.end) for sentence in split_sentences(text)]


def _key(record: Mapping[str, Any]) -> str:
    return json.dumps([record["id"], record.get("passage")])


def _collected(path: Path) -> dict[str, dict[str, Any]]:
    records = map(json.loads, path.read_bytes().splitlines() if path.exists() else ())
    return {_key(record): record for record in records}


@app.command()
def prepare(corpora: Path) -> None:
    """Writes batches of what has no labels yet. Their order spreads each genre over the whole job."""
    WORK.mkdir(parents=True)
    for source in SOURCES:
        batches: list[list[dict[str, Any]]] = [[]]
        done = _collected(LABELS / f"{source}.jsonl")
        for one in choose(corpora, source):
            if _key({"id": one.id, "passage": one.stretches}) in done:
                continue
            if sum(len(item["text"]) for item in batches[-1]) > _BATCH // (2 if source == "raw_resumes" else 1):
                batches.append([])
            batches[-1].append({**asdict(one), "sentences": _sentences(one.text)})
        for number, batch in enumerate(batches):
            turn = (900 if source.startswith("raw") else 999) * number // len(batches)
            names = [f"{turn:03}-{source}"]
            if source.startswith("raw") and number % _SECOND_EVERY == 1:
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
        passage = Passage(item["text"], [(start, end) for start, end in item["sentences"]], SCHEMA.by_name)
        yield item, passage, [(line, problem) for line in lines[str(number)] for problem in passage.add(line)]


@app.command()
def put(batch: str) -> None:
    """Adds the shorthand on standard input to a batch's, and lists what could not be placed."""
    _put(batch, sys.stdin.read())


@app.command()
def write(number: int, source: str = _WRITTEN[0]) -> None:
    """As `put`, for texts written for zhrel: their numbered sentences stand above their shorthand."""
    if source not in _WRITTEN:
        raise typer.BadParameter(f"--source is {' or '.join(_WRITTEN)}")
    given, batch, items = sys.stdin.read(), f"{number:03}-{source}", []
    for index, block in enumerate(re.split(r"^#.*", given, flags=re.MULTILINE)[1:]):
        text, sentences = "", []
        for sentence in _NUMBERED.findall(block):
            text += "\n" if text and text[-1] not in "。！？”" else ""
            sentences.append((len(text), len(text := text + sentence)))
        items.append({"id": f"{number}-{index}", "text": text, "sentences": sentences})
    if (taken := WORK / f"{batch}.taken").exists():
        raise typer.BadParameter(f"{batch} is saved already. Give another number.")
    taken.touch()
    (WORK / f"{batch}.json").write_text(json.dumps(items, ensure_ascii=False), "utf-8")
    _put(batch, _NUMBERED.sub("", given))


def _put(batch: str, new: str) -> None:
    path = WORK / f"{batch}.txt"
    shorthand = (path.read_text("utf-8") if path.exists() else "") + new + "\n"
    for number, (_, passage, problems) in enumerate(_placed(WORK / f"{batch}.json", shorthand), 1):
        if passage is None:
            print(f"# {number}: missing")
        for line, problem in problems:
            if line in new:
                print(f"# {number}, line {line[:14]}…: {problem}")
    path.write_text(shorthand, "utf-8")
    print("saved", batch)


def _records(shorthand: Path) -> Iterator[dict[str, Any]]:
    for item, passage, _ in _placed(shorthand.with_suffix(".json"), shorthand.read_text("utf-8")):
        if passage:
            where = {"passage": item["stretches"]} if "stretches" in item else {"text": item["text"]}
            yield {"id": item["id"], **where, **passage.record()}


@app.command()
def collect(out: Path = LABELS) -> None:
    """Adds the batches that are done to the file of each source."""
    names = {source: f"???-{source}.txt" for source in (*SOURCES, *_WRITTEN)}
    names |= {f"second/{source}": f"???-???-{source}{_SECOND}.txt" for source in SOURCES if source.startswith("raw")}
    for source, pattern in names.items():
        file = out / f"{source}.jsonl"
        found = _collected(file)
        found |= {_key(record): record for path in sorted(WORK.glob(pattern)) for record in _records(path)}
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in found.values())
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(lines), "utf-8")
        size = sum(end - start for record in found.values() for start, end in record.get("passage", ()))
        facts = sum(len(record["facts"]) for record in found.values())
        print(f"{source}: {len(found)} passages, {size} characters of corpus text, {facts} facts")


@app.command()
def agreement(corpora: Path) -> None:
    """Scores each second reading against the first. A fact that either marks optional counts neither way."""
    scorer = TripleScorer(SCHEMA.by_name)
    for file in sorted((LABELS / "second").glob("*.jsonl")):
        first = {row.text: row for side in read_labels(corpora, file.stem) for row in side}
        pairs = [(first[row.text], row) for side in read_labels(corpora, f"second/{file.stem}") for row in side]
        judged = []
        for one, other in pairs:
            found = [
                Found(other.triple(fact), 1, {name: other.value(v) for name, v in (fact.qualifiers or {}).items()})
                for fact in other.facts
            ]
            firm = {scorer.key(*other.triple(fact)) for fact in other.facts if not fact.optional}
            outcomes = scorer.judge(one, found)
            judged.append([outcome for outcome in outcomes if outcome.gold or scorer.key(*outcome.triple) in firm])
        scores = triple_scores(judged)
        low = {name: round(tally.f1) for name, tally in scores.relations.items() if tally.gold >= 20 and tally.f1 < 85}
        share = sum(len(row.text) for row, _ in pairs) / sum(map(len, first))
        print(f"{file.stem}: {share:.1%} read twice, F1 {scores.main:.1f},", end=" ")
        print(f"qualifiers {scores.figures['qualifiers right']:.1f}; under 85: {low}")


if __name__ == "__main__":
    app()
