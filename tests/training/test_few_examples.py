"""An own extractor from a few texts whose facts cross sentences, and from a table of facts."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from zhrel import Extractor

pytestmark = pytest.mark.usefixtures("folder")

TABLE = Path(__file__).parents[2] / "examples" / "relations.csv"
PARTS = ["水泵", "风机", "减速器", "压缩机", "液压缸", "变压器", "离合器", "传送带", "冷却塔", "发电机"]
CAUSES = ["轴承磨损", "密封圈老化", "螺栓松动", "滤网堵塞", "线圈短路", "皮带断裂", "油路泄漏"]
FRAMES = ["{}昨天停机。经查，原因是{}。", "值班员报告{}异常。\n拆检后发现{}。", "{}无法启动。最终确认为{}。"]


def test_facts_across_sentences_are_learned_found_and_explained(zhrel):
    rows = [
        {"text": FRAMES[number % 3].format(part, cause), "triple_list": [[part, "故障原因", cause]]}
        for number in range(20)
        for part, cause in [(PARTS[number % 10], CAUSES[number % 7])]
    ]
    rows.append({"text": "主轴属于机床。", "triple_list": [["主轴", "属于", "机床"]]})
    Path("faults.json").write_text(json.dumps(rows))
    printed = zhrel("train", "--train", "faults.json", "--epochs", 4, "--out", "faults")
    assert "not learned" not in printed.err and "故障原因: 20 examples; F1" in printed.err
    assert "属于: 1 example; could not be measured" in printed.err and "the rarest first: 属于" in printed.err

    text = "搅拌机昨天停机。经查，原因是齿轮断裂。提升机无法启动。\n最终确认为链条卡滞。"
    extractor = Extractor("faults")
    found = extractor.extract(text)
    assert list(map(str, found)) == ["搅拌机-故障原因-齿轮断裂", "提升机-故障原因-链条卡滞"]
    assert [triple.evidence.text for triple in found] == [text[:19], text[19:]]
    assert all(text[end.start : end.end] == end.name for triple in found for end in (triple.subject, triple.object))
    why = extractor.pipeline.explain(text, *((end.start, end.end) for end in (found[0].subject, found[0].object)))
    assert "".join(why.analysis.words[slice(*why.subject)]) == "搅拌机" and why.attention
    # Wherever a window ends, no fact is lost or given twice.
    assert len(extractor.extract((text + "\n") * 40)) == 80

    code = "import sys, zhrel; print(*zhrel.Extractor('faults').extract(sys.argv[1]), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, text[:19]], text=True) == f"{found[0]} False\n"


@pytest.fixture
def known():
    """Two thirds of the example's facts, and all its sentences in two files."""
    rows = list(csv.DictReader(TABLE.read_text("utf-8").splitlines()))
    facts = (f"{row['head']},{row['relation']},{row['tail']}\n" for number, row in enumerate(rows) if number % 3)
    Path("known.csv").write_text("主体,关系,客体\n" + "".join(facts) + "青禾片,产地,月球\n", encoding="utf-8")
    for name, part in (("a.jsonl", rows[:30]), ("b.jsonl", rows[30:])):
        Path(name).write_text("\n".join(json.dumps({"text": row["sentence"]}) for row in part))
    return "train", "--facts", "known.csv", "--texts", "a.jsonl", "b.jsonl"


def test_a_table_of_facts_takes_the_place_of_labels(zhrel, known):
    printed = zhrel(*known, "--out", "model")
    assert "facts were found in the texts" in printed.err and "产地: 0 of 1; it cannot be learned" in printed.err
    found = Extractor("model").extract("云岫颗粒可用于治疗咽炎。长期服用南浦胶囊会导致失眠。")
    assert list(map(str, found)) == ["云岫颗粒-治疗-咽炎", "南浦胶囊-引起-失眠"]


@pytest.mark.parametrize("name", ["drafts.jsonl", "drafts.json"])
def test_the_matches_are_written_as_labels_to_correct(zhrel, known, name):
    zhrel(*known, "--drafts", name)
    assert "治疗" in Path(name).read_text("utf-8") and (
        "predictions" in Path(name).read_text("utf-8")
    ) == name.endswith("n")
    assert "would overwrite" in zhrel(*known, "--drafts", "a.jsonl", "--force", fails=True)


def test_what_cannot_be_trained_is_refused_at_once(zhrel, known):
    Path("other.txt").write_text("今天天气很好。", encoding="utf-8")
    for arguments, message in (
        ((*known[:4], "other.txt"), "facts is in the texts"),
        (known[:3], "--texts PATH"),
        (("train", "--train", TABLE, "--start", "best"), "default or accurate"),
        (("train", "--train", TABLE, "--start", "accurate"), "--start is for an extractor"),
    ):
        assert message in zhrel(*arguments, "--out", "model", fails=True)
    assert not Path("model").exists()
