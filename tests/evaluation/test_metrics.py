import re

import pytest
import toy

from zhrel.evaluation.metrics import Tally, macro_f1, score, semeval_tallies
from zhrel.models.task import Example, Task

A, B, C = (toy.pair_of([word, "乙"], [0, 1], (0, 1), (1, 2)) for word in "甲丙丁")


@pytest.mark.parametrize("case", [1, 2, 3, 5])
def test_the_semeval_scorer_agrees_with_the_official_one(corpora, case):
    cases = corpora / "semeval" / "scorer_cases"
    key, proposed = (
        dict(line.split() for line in (cases / f"{name}{case}.txt").read_text().splitlines())
        for name in ("answer_key", "proposed_answer")
    )
    printed = (cases / f"result_scores{case}.txt").read_text()
    _, undirected, official = re.findall(r"MACRO-averaged.*\n.*F1 = +([\d.]+)%", printed)
    gold, answers = list(key.values()), [proposed.get(row) for row in key]
    assert f"{macro_f1(semeval_tallies(gold, answers)):.2f}" == official
    assert f"{macro_f1(semeval_tallies(gold, answers, direction=False)):.2f}" == undirected
    relations = re.findall(r"(\S+) :  .* F1 = +([\d.]+)%", printed.split("-- OFFICIAL")[1])
    assert {n: f"{t.f1:.2f}" for n, t in semeval_tallies(gold, answers).items()} == dict(
        r for r in relations if r[0] != "_Other"
    )


def test_a_flipped_answer_is_wrong_officially_and_right_among_ten_classes():
    examples = [Example(A, ("Hire(e1,e2)",)), Example(B, ("Sue(e1,e2)",)), Example(C, ("Other",))]
    scores = score(toy.TASK, examples, [("Hire(e2,e1)",), ("Sue(e1,e2)",), ("Other",)])
    assert "official" in scores.metric and list(scores.figures.values())[:2] == [50, 100]


def test_rows_of_one_pair_are_one_item_and_any_of_their_labels_is_right():
    task = Task(("unknown", "合作", "持股"), negative="unknown")
    examples = [Example(A, ("合作",)), Example(A, ("持股",)), Example(B, ("unknown",)), Example(C, ("合作",))]
    scores = score(task, examples, [("持股",), ("持股",), ("合作",), ("unknown",)])
    assert (scores.metric, scores.main) == ("micro-F1 without unknown", 50)
    assert scores.relations == {"合作": Tally(0, 1, 1), "持股": Tally(1, 1, 1)}


def test_a_multi_label_task_counts_every_label():
    examples = [Example(A, ("Hire", "Act")), Example(B, ())]
    assert score(toy.MULTI_LABEL, examples, [("Hire",), ()]).main == pytest.approx(200 / 3)
