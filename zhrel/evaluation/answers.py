"""Another system's answers, as `zhrel evaluate --answers` writes them and as SemEval's scorer takes them."""

import json
import re
from collections import defaultdict, deque
from pathlib import Path

from zhrel.datasets.corpus import Corpus
from zhrel.datasets.layouts import file_content
from zhrel.errors import InputError
from zhrel.evaluation.triples import Found


def read_answers(path: Path, corpus: Corpus) -> list[str]:
    """One for each good row of the corpus, in its order."""
    given: dict[str, deque[str]] = defaultdict(deque)
    for number, line in enumerate(file_content(path, None).split("\n"), 1):
        if line.strip():
            name, *rest = re.split("\t" if "\t" in line else " +", line.strip(" "), maxsplit=1)
            answer = "".join(rest).strip()
            if answer and corpus.whole and triples_of(answer) is None:
                raise InputError(
                    f'{path}, line {number}: expected an id, a tab and [["subject", "relation", "object"], …].'
                )
            given[name.strip()].append(answer)
    answers = []
    for row in corpus.rows:
        answer = given[row.id].popleft() if given[row.id] else ""
        if row.content.text and not answer:
            raise InputError(
                f"{path}: has no answer for the row with id {row.id}. Each line is an id, a tab and an answer."
            )
        answers += [answer] * bool(row.content.text)
    if surplus := [name for name, left in given.items() if left]:
        raise InputError(f"{path}: answers the id {surplus[0][:40]} more often than {corpus.path} has it.")
    if not corpus.whole and not set(answers) & set(corpus.relations):
        raise InputError(f"{path}: none of its answers is a label of {corpus.path}, such as {corpus.relations[0]}.")
    return answers


def triples_of(answer: str) -> list[Found] | None:
    try:
        triples = json.loads(answer)
    except (ValueError, RecursionError):
        return None
    if type(triples) is not list or any(type(one) is not list or [*map(type, one)] != [str] * 3 for one in triples):
        return None
    return [Found(tuple(triple)) for triple in triples]
