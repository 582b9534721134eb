"""Scores `zhrel extract --open` on BenchIE's Chinese sentences.

    python scripts/score_open_triples.py CORPORA/benchie/dev.jsonl

A triple is right if its two phrases and its relation spell one of a fact's wordings, white space aside.
A fact that is found twice counts once.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path


def spelled(*slots: str) -> str:
    return "\t".join("".join(slot.split()) for slot in slots)


def accepted(wordings: list[list[str]]) -> re.Pattern[str]:
    """In a wording, what stands in square brackets may be left out."""
    patterns = []
    for wording in wordings:
        pieces = re.split(r"\[([^\]\t]*)\]", spelled(*wording))
        patterns.append("".join(f"({re.escape(p)})?" if n % 2 else re.escape(p) for n, p in enumerate(pieces)))
    return re.compile("|".join(patterns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gold", type=Path)
    gold = parser.parse_args().gold
    with gold.open(encoding="utf-8") as file:
        facts = {row["id"]: [accepted(cluster) for cluster in row["clusters"]] for row in map(json.loads, file)}
    command = [sys.executable, "-m", "zhrel", "extract", str(gold), "--open", "--format", "jsonl"]
    triples = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    found, wrong = set(), 0
    for doc, said in {(t["doc"], spelled(t["subject"]["text"], t["relation"], t["object"]["text"])) for t in triples}:
        matches = [(doc, number) for number, fact in enumerate(facts[doc]) if fact.fullmatch(said)]
        found.update(matches[:1])
        wrong += not matches
    right, total = len(found), sum(map(len, facts.values()))
    precision, recall, f1 = right / max(right + wrong, 1), right / total, 2 * right / (right + wrong + total)
    print(f"{len(facts)} sentences, {total} facts: P {100 * precision:.1f}  R {100 * recall:.1f}  F1 {100 * f1:.1f}")


if __name__ == "__main__":
    main()
