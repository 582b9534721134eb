import json
import subprocess
import sys

import pytest

from zhrel.datasets.labelled import NOWHERE, Fact, Labelled
from zhrel.evaluation.triples import Found, TripleScorer, confusions, triple_scores


def named(subject, relation, obj, **rest):
    return Fact(NOWHERE, relation, NOWHERE, names=(tuple(subject.split("|")), tuple(obj.split("|"))), **rest)


def test_triples_match_by_name_and_spouses_in_either_order():
    wife, husband, work = (0, 2), (3, 5), (8, 11)
    facts = (
        Fact(husband, "妻子", wife),
        Fact(wife, "丈夫", husband),
        Fact(work, "主演", wife),
        named("姚明", "国籍", "中国"),
    )
    found = [Found(("叶莉", "配偶", "姚明")), Found(("《go!》", "导演", "叶莉"))]
    outcomes = TripleScorer(["配偶", "主演", "导演"]).judge(Labelled("葉莉和姚明演了《Ｇｏ!》", (), facts), found)
    assert triple_scores([outcomes]).main == 40
    assert confusions([outcomes]) == {("配偶", "配偶"): 1, ("主演", "导演"): 1, ("国籍", "none"): 1}


def test_optional_facts_and_unlabelled_relations_count_neither_way_and_an_unknown_relation_is_missed():
    facts = (
        named("周明", "任职于", "青云科技公司|青云"),
        named("周明", "出生地", "绍兴", optional=True),
        named("青云", "收购", "南岸"),
    )
    row = Labelled("…", (), facts, frozenset({"任职于", "出生地", "收购"}))
    found = [Found(("周明", "任职于", "青云")), Found(("周明", "出生地", "绍兴")), Found(("周明", "国籍", "中国"))]
    figures = triple_scores([TripleScorer(["任职于", "出生地", "国籍"]).judge(row, found)]).figures
    assert (figures["triple precision"], figures["triple recall"]) == (100, 50)


@pytest.mark.parametrize(
    ("tool", "gold", "genre"),
    [("score_triples", "duie1", ""), ("score_triples", "duie2", ""), ("score_documents", "documents", "filing")],
)
def test_evaluate_agrees_with_the_independent_scorers(zhrel, folder, corpora, tool, gold, genre):
    if not (script := corpora.parent / "tools" / f"{tool}.py").exists():
        pytest.skip("needs the scorers that lie beside the corpora")
    lines = (corpora / gold / "dev.jsonl").read_bytes().splitlines(keepends=True)
    chosen = [line for line in lines if json.loads(line).get("genre", "") == genre]
    (folder / "gold.jsonl").write_bytes(b"".join(chosen[: 20 if genre else 900]))
    zhrel("extract", "gold.jsonl", "-o", "found.jsonl")
    printed = subprocess.check_output([sys.executable, script, "gold.jsonl", "found.jsonl"], text=True).split()
    (section,) = json.loads(zhrel("evaluate", "default", "gold.jsonl", "--json").out)
    # Theirs tell traditional script from simplified, and know the relations that a DuIE file happens to lack.
    assert section["figures"]["triple micro-F1"] == pytest.approx(float(printed[printed.index("F1") + 1]), abs=0.3)
