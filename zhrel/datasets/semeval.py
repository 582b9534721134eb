"""SemEval-2010 Task 8: an id and a marked sentence, then a line with the label, then a comment."""

import re
from collections.abc import Iterator
from functools import partial

from zhrel.datasets.corpus import BadRow, Entry, label, one_pair
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.mentions import read_marks

SENTENCE = re.compile(r'\s*(\d+)\s+"?(.*?)"?\s*')


def read_semeval(content: str) -> Iterator[Entry]:
    blocks: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(content.split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("Comment"):
            continue
        if SENTENCE.fullmatch(line) or "<e1>" in line or not blocks:
            blocks.append((number, line, []))
        else:
            blocks[-1][2].append(line)
    labelled = any(labels for _, _, labels in blocks)
    for number, line, labels in blocks:
        match = SENTENCE.fullmatch(line)
        yield Entry(number, partial(_row, match, labels, labelled), match[1] if match else "")


def _row(match: re.Match[str] | None, labels: list[str], labelled: bool) -> Labelled:
    if not match:
        raise BadRow("expected a number, a tab and a sentence in quotes")
    if labelled and len(labels) != 1:
        raise BadRow(f"the sentence needs one line with its label after it, and has {len(labels)}")
    text, subject, obj = read_marks(match[2])
    return one_pair(text, subject, label(labels[0]) if labelled else "", obj)
