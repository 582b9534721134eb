import json
import random
from pathlib import Path

import pytest
import toy

from zhrel.evaluation.metrics import score
from zhrel.evaluation.significance import compare, pair_counts
from zhrel.models.task import Example, Task

TABLE = Path(__file__).parents[2] / "examples" / "relations.csv"
PLAIN = Task(("Hire", "Other", "Sue"), "zh", "Other")


def answering(task, examples, right, seed):
    chance = random.Random(seed)
    return [e.labels[0] if chance.random() < right else chance.choice(task.labels) for e in examples]


@pytest.mark.parametrize("task", [toy.TASK, PLAIN])
def test_the_bootstrap_tells_a_real_difference_from_chance(task):
    examples = toy.examples(400)
    if task is PLAIN:
        examples = [Example(e.pair, (e.labels[0].partition("(")[0],)) for e in examples]
    good, alike, poor = (answering(task, examples, right, seed) for seed, right in enumerate((0.8, 0.8, 0.5)))
    near, far = (compare(*([pair_counts(task, examples, side)] for side in (good, other))) for other in (alike, poor))
    expected = [score(task, examples, [(label,) for label in side]).main for side in (good, poor)]
    assert [far.first, far.second] == pytest.approx(expected, abs=1e-3)
    assert far.real and far.low < far.first - far.second < far.high and not near.real


def test_evaluate_against_other_answers(zhrel, folder):
    zhrel("train", "--model", "svm", "--train", TABLE, "--out", "model")
    zhrel("evaluate", "model", TABLE, "--answers", "own.txt")
    lines = Path("own.txt").read_text("utf-8").splitlines()
    Path("shuffled.txt").write_bytes("\r\n".join(reversed(lines)).encode("utf-8-sig"))
    assert "+0.0 (+0.0 to +0.0)" in zhrel("evaluate", "model", TABLE, "--against", "shuffled.txt").out
    Path("constant.txt").write_text("".join(f"{line.split()[0]}\t治疗\n" for line in lines), encoding="utf-8")
    (section,) = json.loads(zhrel("evaluate", "model", TABLE, "--against", "constant.txt", "--json").out)
    assert section["against"]["significant"] and section["against"]["interval"][0] > 20
    Path("short.txt").write_text("\n".join(lines[1:]), encoding="utf-8")
    assert "no answer for the row with id 1" in zhrel("evaluate", "model", TABLE, "--against", "short.txt", fails=True)


def test_whole_triples_are_compared_too(zhrel, folder):
    rows = [
        {"text": f"{name}出生于上海。", "triple_list": [[name, "出生地", "上海"]]} for name in ("周明", "林芳", "何静")
    ]
    Path("rows.json").write_text(json.dumps(rows))
    Path("none.txt").write_text("1\t[]\n2\t[]\n3\t[]\n")
    assert "100.00 here, 0.00 there" in zhrel("evaluate", "multihead", "rows.json", "--against", "none.txt").out
