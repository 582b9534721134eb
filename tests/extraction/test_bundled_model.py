import json
import shutil
from pathlib import Path

import pytest

from zhrel import Extractor, ZhrelError
from zhrel.datasets.layouts import read_corpus
from zhrel.evaluation.triples import judge, triple_scores
from zhrel.folder import DEFAULT_MODEL, PRETRAINED, read_config, write_config
from zhrel.records import Mention, Pair
from zhrel.text.normalise import normalise

LABELS = Path(__file__).resolve().parents[2] / "corpora" / "labels"


@pytest.fixture(scope="module")
def texts():
    lines = (LABELS / "written_cases.jsonl").read_bytes().splitlines()
    return [json.loads(line)["text"] for line in lines[::7]]


def facts(triples):
    return {(triple.doc, str(triple)) for triple in triples}


def test_a_text_gets_the_same_answer_alone_or_in_a_batch(extractor, texts):
    together = [(t.doc, str(t), t.score) for t in extractor.extract(texts)]
    alone = [(str(index), str(t), t.score) for index, text in enumerate(texts) for t in extractor.extract(text)]
    assert len(together) > 100
    assert together == alone


def test_the_fast_path_agrees_with_ltp_and_torch(extractor, texts, monkeypatch):
    monkeypatch.setenv("ZHREL_PLAIN", "1")
    plain = Extractor()
    assert type(plain.pipeline.analyser._parser) is not type(extractor.pipeline.analyser._parser)
    ours, theirs = facts(extractor.extract(texts)), facts(plain.extract(texts))
    assert len(ours & theirs) >= 0.97 * len(ours | theirs) > 100


def test_a_final_stop_changes_nothing(extractor, texts):
    stopped = [text for text in texts if text.endswith("。")]
    assert facts(extractor.extract(stopped)) == facts(extractor.extract(text[:-1] for text in stopped)) != set()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("邱望舒的父亲是邱承业。", {"邱望舒-父亲-邱承业"}),
        ("邱望舒是邱承业的父亲。", {"邱承业-父亲-邱望舒"}),
        ("叶莉不是姚明的妻子。", set()),
        ("叶莉是姚明的妻子吗？", set()),
        ("姚明和叶莉出席了发布会。", set()),
        ("电影《渡口》由孟清和、罗一舟和齐岚主演。", {"渡口-主演-孟清和", "渡口-主演-罗一舟", "渡口-主演-齐岚"}),
        ("柏川集团投资了星桥软件。", {"柏川集团-投资-星桥软件"}),
        ("齐岚和孟川是同学。两人于2011年结婚。", {"齐岚-配偶-孟川"}),
        ("柏川集团已完成对星桥软件的收购。", {"柏川集团-收购-星桥软件"}),
        ("柏川集团拟收购星桥软件。", set()),
        ("夏知秋是一位画家。她毕业于南京艺术学院。", {"夏知秋-毕业院校-南京艺术学院"}),
    ],
)
def test_the_wording_decides(extractor, text, expected):
    assert set(map(str, extractor.extract(text))) == expected


@pytest.mark.parametrize(
    ("text", "relation", "qualifiers"),
    [
        ("孟清和的妻子是齐岚。", "配偶", {"objectRole": "妻子"}),
        ("齐岚在电视剧《渡口》中饰演沈月。", "饰演", {"inWork": "渡口"}),
        ("孟清和曾任柏川集团总经理。", "任职于", {"title": "总经理", "former": "true"}),
        (
            "孟清和2003年至2010年任柏川集团总经理。",
            "任职于",
            {"title": "总经理", "from": "2003年", "until": "2010年", "former": "true"},
        ),
        ("孟清和的前妻是齐岚。", "配偶", {"objectRole": "妻子", "former": "true"}),
        ("柏川集团持有星桥软件35%的股份。", "持股", {"share": "35%"}),
    ],
)
def test_qualifiers(extractor, text, relation, qualifiers):
    assert [triple.qualifiers for triple in extractor.extract(text, relations=[relation])] == [qualifiers]


@pytest.mark.parametrize(("version", "least"), [("duie1", 75), ("duie2", 68)])
def test_f1_on_duie(extractor, corpora, version, least):
    rows = [row.content for row in read_corpus(corpora / version / "dev.jsonl").whole_rows()]
    assert triple_scores(judge(extractor.pipeline, rows)).main >= least


def test_f1_on_whole_documents(extractor, corpora):
    rows = [row.content for row in read_corpus(corpora / "documents" / "dev.jsonl").whole_rows()]
    figures = triple_scores(judge(extractor.pipeline, rows)).figures
    assert figures["triple micro-F1"] >= 84 and figures["triple precision"] >= 90 and figures["qualifiers right"] >= 90


def configured(tmp_path, **changes):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    write_config(folder, read_config(folder) | changes)
    return Extractor(folder)


def test_a_relation_that_is_left_out_is_neither_listed_nor_given(tmp_path):
    without = configured(tmp_path, left_out=["父亲"])
    text = "邱望舒的父亲是邱承业，妻子是齐岚。"
    found = {triple.relation: triple.qualifiers for triple in without.extract(text, threshold=0)}
    assert "父亲" not in found.keys() | without.relations
    assert found["配偶"] == {"objectRole": "妻子"}
    model = without.pipeline.classifier
    (analysis,) = without.pipeline.analyser.analyse([normalise(text)])
    (prediction,) = model.predict([Pair(analysis, Mention(0, 3), Mention(14, 16))])
    assert tuple(prediction.scores) == without.relations
    assert max(prediction.scores, key=prediction.scores.get) == "配偶"


def test_a_discount_lowers_its_own_relation_alone(extractor, tmp_path):
    text = "邱望舒的父亲是邱承业，妻子是齐岚。"
    before, after = (
        {triple.relation: triple.score for triple in one.extract(text, threshold=0.1)}
        for one in (extractor, configured(tmp_path, discounts={"父亲": 2}))
    )
    assert after["父亲"] < before["父亲"]
    assert after["配偶"] == before["配偶"]


@pytest.mark.parametrize("name", ["config.json", "vocabulary.json", "resolver.json", "pairs.onnx"])
def test_a_damaged_folder_gets_a_message(tmp_path, name):
    folder = shutil.copytree(DEFAULT_MODEL, tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:50])
    with pytest.raises(ZhrelError, match="damaged"):
        Extractor(folder)


def test_the_bundled_models_stay_under_80_mb():
    assert 1e6 < sum(file.stat().st_size for file in PRETRAINED.rglob("*")) < 80e6
