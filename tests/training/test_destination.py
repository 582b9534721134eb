"""`train`, `evaluate` and `vectors` lose no file of the user's, and show none to more readers."""

import json
import os
import shutil
from pathlib import Path

import pytest

from zhrel.errors import InputError
from zhrel.folder import DEFAULT_MODEL, model_files
from zhrel.training.destination import Destination

pytestmark = pytest.mark.usefixtures("folder")

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = EXAMPLES / "relations.csv"
SVM = ("train", "--model", "svm", "--train", TABLE, "--out", "model")
ROW = '{"sentence": "乐平片可能引起鼻炎。", "head": "乐平片", "tail": "鼻炎", "relation": "引起"}\n'


def lay(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def everything():
    return {str(file): file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def access(path):
    status = os.stat(path)
    return status.st_mode & 0o777, status.st_uid, status.st_gid


@pytest.mark.parametrize(
    "files",
    [
        {"model/training.json": ROW, "model/notes.txt": "mine"},
        {"model/config.json": '{"format_version": 1, "model": "mine"}'},
        {"model/config.json": '["format_version", "model"]'},
        {"model.partial/plan": "mine"},
        {"model.partial/lock": "", "model.partial/seed-1/model/notes.txt": "mine"},
    ],
)
def test_a_users_folder_is_not_taken_for_ours(zhrel, files):
    lay(files)
    before = everything()
    assert "--out" in zhrel(*SVM, fails=True)
    assert everything() == before


def test_retraining_a_released_extractor_removes_only_what_zhrel_wrote(zhrel):
    record = {"kept_seed": 0, "seeds": {}, "files": ["config.json", "encoder", "mentions", "model.safetensors"]}
    ours = ["model.safetensors", "encoder/config.json", "encoder/tokenizer.json", "encoder/tokenizer_config.json"]
    ours += [f"mentions/{name}" for name in ("config.json", "model.safetensors", "vocabulary.json", "resolver.json")]
    mine = ["model/mentions/notes.txt", "model/encoder/more/config.json", "model/encoder/vocab.txt", "model/a/b.txt"]
    mine += ["model.partial/notes.txt", "model.partial/seed-0/notes.txt", "model.partial/seed-list/model"]
    lay({f"model/{name}": "old" for name in ours} | dict.fromkeys(mine, "mine"))
    lay({"model/config.json": '{"format_version": 1, "model": "cnn", "per": "pair"}'})
    lay({"model/training.json": json.dumps(record), "model.partial/plan": "f" * 64})
    lay({"model.partial/seed-0/pairs.pt": "old"})
    for _ in range(2):
        assert "for zhrel classify and evaluate" in zhrel(*SVM).err
        assert {name for name, data in everything().items() if data == b"mine"} == set(mine)
        assert b"old" not in everything().values()


def test_a_users_file_is_never_replaced_by_the_new_models(zhrel):
    zhrel(*SVM)
    lay({"model/mentions/config.json": "mine", "new/mentions/config.json": "new"})
    before = everything()
    with pytest.raises(InputError, match="did not write"):
        Destination(Path("model")).publish(Path("new"))
    assert "overwrite the input" in zhrel(*SVM, "--vectors", "model/vocabulary.json", fails=True)
    assert everything() == before
    lay({"model/training.json": ROW})
    assert "did not write" in zhrel(*SVM, fails=True)


def test_a_copy_of_the_bundled_model_leaves_no_stale_graph_behind():
    assert set(DEFAULT_MODEL.glob("*.onnx")) < model_files(DEFAULT_MODEL)


def test_a_run_that_cannot_start_keeps_the_stopped_runs_checkpoint(zhrel):
    lay({"model.partial/plan": "f" * 64, "model.partial/seed-0/pairs.pt": "an epoch"})
    zhrel(*SVM, "--vectors", "mistyped.vec", fails=True)
    assert Path("model.partial/plan").read_text() == "f" * 64 and Path("model.partial/seed-0/pairs.pt").exists()


def test_a_replaced_model_or_vectors_file_is_as_private_as_it_was(zhrel):
    lay({"a.txt": "叶莉是姚明的妻子。" * 3, "words.vec": ""})
    zhrel(*SVM)
    modes = {"model": 0o750, "model/vocabulary.json": 0o600, "model/config.json": 0o640, "words.vec": 0o600}
    for name, mode in modes.items():
        os.chmod(name, mode)
        if os.geteuid() == 0:
            os.chown(name, 12, 34)
    before = list(map(access, modes))
    zhrel(*SVM)
    zhrel("vectors", "a.txt", "-o", "words.vec")
    assert list(map(access, modes)) == before and Path("words.vec").stat().st_size
    with Destination(Path("model")).claimed("a plan"):
        assert access("model.partial")[0] == 0o700


def test_evaluate_and_vectors_replace_only_their_own_outputs(zhrel):
    zhrel(*SVM)
    lay({"a.txt": "叶莉是姚明的妻子。" * 3, "b.txt": "我的笔记\n", "terms.txt": "叶莉 nr\n", "report/scores.json": ROW})
    shutil.copy(EXAMPLES / "entity_bag.py", "bag.py")
    before, evaluate = everything(), ("evaluate", "model", "report/scores.json", "--plugin", "bag.py")
    for command in (
        (*evaluate, "--report", "report"),
        (*evaluate, "--answers", "bag.py"),
        (*evaluate, "--answers", "model/model.safetensors"),
        ("vectors", "a.txt", "--dictionary", "terms.txt", "-o", "terms.txt"),
        ("vectors", ".", "-o", "bag.py"),
    ):
        assert "would overwrite" in zhrel(*command, "--force", fails=True)
    assert "--force" in zhrel("vectors", "-o", "b.txt", "a.txt", fails=True)
    assert "--force" in zhrel(*evaluate, "--answers", "b.txt", fails=True)
    assert everything() == before
    for _ in range(2):
        zhrel("vectors", "a.txt", "-o", "words.txt")
        zhrel("evaluate", "model", TABLE, "--answers", "answers.txt", "--report", "model")
