"""Each recipe at a tiny size."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from zhrel import Extractor
from zhrel.schema import Relation, Schema
from zhrel.training.joint.start import load_start

ROOT = Path(__file__).parents[2]


def start(recipe, config, corpora, out, work, number="1"):
    command = [sys.executable, "-m", f"scripts.recipes.{recipe}", config, corpora, out, "--work", work]
    command += ["--workers", number]
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, env=os.environ | {"PYTHONHASHSEED": number})


def outcome(process):
    return process.communicate()[1].decode(), process.returncode


@pytest.mark.parametrize(("recipe", "option"), [("extractor", "model"), ("ltp", "ltp"), ("start", None)])
def test_a_recipe_repeats_itself_and_refuses_another_runs_checkpoint(recipe, option, corpora, tmp_path):
    config = ROOT / "scripts" / "recipes" / recipe / "tiny.toml"
    runs = [start(recipe, config, corpora, tmp_path / name, tmp_path / f"work-{name}", name) for name in "12"]
    for printed, status in map(outcome, runs):
        assert status == 0, printed
    first, second = ({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in "12")
    assert [name for name in first if first[name] != second[name] and name != "recipe.json"] == []
    assert first["recipe.toml"] == config.read_bytes() and json.loads(first["recipe.json"])["corpora"]
    if option:
        assert Extractor(**{option: tmp_path / "1"}).pipeline.read(["周明在青云公司工作"])[0].analysis.words
    else:
        network, _ = load_start(tmp_path / "1", Schema(("药",), (Relation("治", ("药",), ("药",)),)), [])
        assert network.output.table.any()

    (other := tmp_path / "other.toml").write_text(config.read_text("utf-8").replace("seed = 0", "seed = 1"), "utf-8")
    printed, status = outcome(start(recipe, other, corpora, tmp_path / "3", tmp_path / "work-1"))
    assert status and "another config" in printed and not (tmp_path / "3").exists()
