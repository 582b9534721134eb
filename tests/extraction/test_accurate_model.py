import json
import os
from pathlib import Path

import pytest
from distributed import LocalCluster
from zhrel_webapp import create_app

from zhrel import Extractor, ZhrelError

CASES = Path(__file__).parents[2] / "corpora" / "labels" / "written_cases.jsonl"
TEXT = "叶莉是姚明的妻子。姚明1980年9月12日出生于上海。"
FACTS = ["叶莉-配偶-姚明", "姚明-出生日期-1980年9月12日", "姚明-出生地-上海"]


@pytest.fixture(scope="module")
def accurate():
    try:
        return Extractor("accurate")
    except ZhrelError as error:
        if os.environ.get("CI") or "could not be downloaded" not in str(error):
            raise
        pytest.skip("needs BERT, from the Hugging Face hub or ZHREL_ENCODER")


def test_once_it_has_its_encoder_it_needs_no_network(accurate, monkeypatch):
    attempts = []
    monkeypatch.setattr("socket.getaddrinfo", lambda *address, **_: attempts.append(address))
    monkeypatch.setattr("socket.socket.connect", lambda _, address: attempts.append(address))
    assert list(map(str, Extractor("accurate").extract(TEXT))) == FACTS
    assert attempts == []


def test_a_text_gets_the_same_answer_alone_or_in_a_batch(accurate):
    texts = [json.loads(line)["text"] for line in CASES.read_bytes().splitlines()[::40]]
    together, alone = accurate.extract(texts), [triple for text in texts for triple in accurate.extract(text)]
    assert len(together) > 20 and list(map(str, together)) == list(map(str, alone))
    assert [triple.score for triple in together] == pytest.approx([triple.score for triple in alone], abs=0.0011)


def test_workers_run_it(accurate, zhrel, folder):
    Path("news.txt").write_text(TEXT, encoding="utf-8")
    assert zhrel("extract", "news.txt", "--model", "accurate", "--workers", "2").out.split() == FACTS


def test_a_cluster_runs_it(accurate, zhrel, folder):
    Path("news.txt").write_text(TEXT, encoding="utf-8")
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        printed = zhrel("extract", "news.txt", "--model", "accurate", "--scheduler", cluster.scheduler_address)
    assert printed.out.split() == FACTS


def test_the_server_runs_it(accurate):
    triples = create_app(accurate).test_client().post("/api/extract", json={"text": TEXT}).json["triples"]
    assert [triple["score"] for triple in triples] == [triple.score for triple in accurate.extract(TEXT)] != []


def test_an_own_extractor_may_start_from_it_and_names_its_encoder(accurate, zhrel, folder):
    pairs = [("青禾片", "胃炎"), ("泰和丸", "腹泻"), ("宁和散", "头痛"), ("松风胶囊", "咳嗽")]
    rows = [{"text": f"{drug}能治{ill}。", "triple_list": [[drug, "治疗", ill]]} for drug, ill in pairs]
    Path("rows.json").write_text(json.dumps(rows))
    assert (
        "no dev score" in zhrel("train", "--train", "rows.json", "--start", "accurate", "--epochs", 2, "-o", "own").out
    )
    assert json.loads(Path("own/config.json").read_bytes())["encoder"]["name"] == "google-bert/bert-base-chinese"
    assert list(map(str, Extractor("own").extract("云岫颗粒能治咽炎。"))) == ["云岫颗粒-治疗-咽炎"]
