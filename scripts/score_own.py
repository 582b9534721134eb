"""Prints the learning curve of docs/own-extractor.md, by running `zhrel train` and `zhrel evaluate`."""

import argparse
import csv
import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

_SCORED = 200


def zhrel(*arguments: object) -> str:
    return subprocess.check_output([sys.executable, "-m", "zhrel", *map(str, arguments)], text=True)


def half_the_facts(lines: list[bytes], table: Path) -> None:
    columns = "subject", "relation", "object", "subject_type", "object_type"
    triples = (triple | {"relation": triple["predicate"]} for line in lines for triple in json.loads(line)["spo_list"])
    facts = list(dict.fromkeys(tuple(triple[column] for column in columns) for triple in triples))
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([columns, *random.Random(0).sample(facts, len(facts) // 2)])


def timed(*arguments: object) -> float:
    started = time.monotonic()
    zhrel(*arguments)
    return time.monotonic() - started


def speeds(model: Path, texts: Path, work: Path) -> Iterator[str]:
    (line := work / "line.jsonl").write_bytes(texts.read_bytes().splitlines()[0])
    for name, file in (("one text", line), ("all the training texts", texts)):
        own, bundled = (min(timed("extract", file, "--model", one) for _ in range(3)) for one in (model, "multihead"))
        yield f"{name}: {own:.1f} s, and {bundled:.1f} s with the bundled model"


def measure(folder: Path, schema: str, size: str, start: str, work: Path) -> str:
    lines = (folder / f"{schema}_train.jsonl").read_bytes().splitlines(keepends=True)
    (train := work / "train.jsonl").write_bytes(b"".join(lines[: int(size) if size.isdecimal() else None]))
    scored = (folder / f"{schema}_test.jsonl").read_bytes().splitlines(keepends=True)[:_SCORED]
    (test := work / "test.jsonl").write_bytes(b"".join(scored))
    given = ["--train", train]
    if size == "table":
        half_the_facts(lines, work / "known.csv")
        given = ["--facts", work / "known.csv", "--texts", train]
    seconds = timed("train", *given, "--start", start, "--out", work / "model")
    figures = json.loads(zhrel("evaluate", work / "model", test, "--json"))[0]["figures"]
    scores = " | ".join(f"{figures[f'triple {name}']:.1f}" for name in ("precision", "recall", "micro-F1"))
    return f"| {schema} | {start} | {size} | {scores} | {seconds:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--schemas", nargs="+", default=["medicine", "faults"])
    parser.add_argument("--starts", nargs="+", default=["default", "accurate"])
    parser.add_argument("--sizes", nargs="+", default=["20", "100", "500", "all"], help="or table: half the facts")
    parser.add_argument("--speed", action="store_true", help="also time zhrel extract")
    options = parser.parse_args()
    print("| Schema | Start | Texts | Precision | Recall | F1 | Seconds |")
    for start in options.starts:
        for size in options.sizes:
            for schema in options.schemas:
                with TemporaryDirectory() as scratch:
                    folder, work = options.corpora / "own_relations", Path(scratch)
                    print(measure(folder, schema, size, start, work), flush=True)
                    if options.speed:
                        print(*speeds(work / "model", folder / f"{schema}_train.jsonl", work), sep="\n")


if __name__ == "__main__":
    main()
