"""`format_1/` holds tiny folders that commit 9d6a9c2 trained on examples/relations.csv, and its answers with them."""

import json
import shutil
from pathlib import Path

import pytest

from zhrel import Extractor, ZhrelError
from zhrel.folder import BUNDLED_LTP, FORMAT_VERSION, Kind, read_config, update_config

OLD = Path(__file__).parent / "format_1"
ANSWERS = json.loads((OLD / "answers.json").read_bytes())
TABLE = Path(__file__).parents[1] / "examples" / "relations.csv"


@pytest.mark.parametrize("name", ANSWERS["classified"])
def test_a_format_1_folder_classifies_as_it_did(zhrel, name):
    given, expected = (
        zhrel("classify", "--model", OLD / name, *ANSWERS["marked"]).out.split(),
        ANSWERS["classified"][name],
    )
    assert given[::2] == expected[::2]
    assert list(map(float, given[1::2])) == pytest.approx(list(map(float, expected[1::2])), abs=0.01)


@pytest.mark.parametrize("name", ANSWERS["triples"])
def test_a_format_1_folder_extracts_as_it_did(name):
    triples, expected = Extractor(OLD / name).extract(ANSWERS["text"]), ANSWERS["triples"][name]
    assert [[str(t), t.subject.type, t.object.type] for t in triples] == [triple[:3] for triple in expected] != []
    assert [t.score for t in triples] == pytest.approx([triple[3] for triple in expected], abs=0.01)


def test_the_config_alone_says_what_a_folder_is(tmp_path):
    folder = shutil.copytree(OLD / "svm", tmp_path / "model")
    update_config(folder)
    (folder / "mentions").mkdir()
    assert read_config(folder)["kind"] == Kind.CLASSIFIER
    assert json.loads((folder / "config.json").read_bytes())["format_version"] == FORMAT_VERSION


def test_a_folder_asks_for_the_ltp_model_that_it_was_trained_with(zhrel, folder):
    (folder / "other-ltp").mkdir()
    for file in BUNDLED_LTP.iterdir():
        (folder / "other-ltp" / file.name).symlink_to(file)
    zhrel("train", "--model", "svm", "--train", TABLE, "--ltp", "other-ltp", "--out", "model")
    for command in (("classify", "--model", "model", ANSWERS["marked"][0]), ("evaluate", "model", TABLE)):
        assert "--ltp other-ltp" in zhrel(*command, fails=True)
        assert "治疗" in zhrel(*command, "--ltp", BUNDLED_LTP).out
    update_config(shutil.copytree(OLD / "joint", folder / "joint"), analyser="other-ltp")
    with pytest.raises(ZhrelError, match="--ltp other-ltp"):
        Extractor("joint")
