"""`zhrel train`, `evaluate`, `classify` and `models`, with the real analysers."""

import csv
import json
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from zhrel.datasets.layouts import read_corpus
from zhrel.datasets.pairs import analyser_for, pair_examples, pair_task
from zhrel.datasets.splits import split_dev
from zhrel.models.registry import BUILT_IN
from zhrel.models.svm import Svm
from zhrel.training.destination import Destination
from zhrel.training.pairs import Recipe, answer, fit

pytestmark = pytest.mark.usefixtures("folder")

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = EXAMPLES / "relations.csv"
SVM = ("train", "--model", "svm", "--train", TABLE, "--out", "model")
CNN = ("train", "--model", "cnn", "--train", TABLE, "--dev", TABLE, "--set", "filters=16", "--out", "model")
PNG = b"\x89PNG"


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_the_bundled_model_classifies_the_papers_example(zhrel):
    label, score = zhrel("classify", "<e1>叶莉</e1>是<e2>姚明</e2>的妻子").out.split()
    assert label == "配偶" and 0.5 < float(score) <= 1
    assert "exactly one <e2>" in zhrel("classify", "<e1>叶莉</e1>是姚明的妻子", fails=True)


def test_evaluation_gives_scores_answers_in_order_a_picture_and_the_wrong_rows(zhrel):
    zhrel(*SVM)
    Path("test.csv").write_text(
        "id,sentence,head,tail,relation\n"
        "b,泰和丸可用于治疗咳嗽。,泰和丸,咳嗽,治疗\n"
        "x,这一行没有实体。,甲,乙,治疗\n"
        "a,=安宁片可能引起咳嗽。,安宁片,咳嗽,治疗\n",
        encoding="utf-8",
    )
    assert "line 3" in zhrel("evaluate", "model", "test.csv", fails=True)
    printed = zhrel("evaluate", "model", "test.csv", "--skip-bad-rows", "--answers", "a.txt", "--report", "report")
    assert "micro-F1 without 无关系: 50.00" in printed.out and "line 3" in printed.err
    assert ["治疗", "100.0", "50.0", "66.7", "2"] in map(str.split, printed.out.splitlines())
    assert Path("a.txt").read_text(encoding="utf-8") == "b\t治疗\nx\t\na\t引起\n"
    (wrong,) = csv.DictReader(Path("report/wrong.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (wrong["line"], wrong["predicted"], wrong["text"]) == (
        "4",
        "引起",
        "'=<e1>安宁片</e1>可能引起<e2>咳嗽</e2>。",
    )
    assert Path("report/confusion.png").read_bytes().startswith(PNG)
    assert "overwrite" in zhrel("evaluate", "model", "test.csv", "--skip-bad-rows", "--answers", "test.csv", fails=True)


def test_several_seeds_give_a_mean_a_spread_and_a_curve(zhrel):
    printed = zhrel(*CNN, "--epochs", 1, "--seed", 4, "--seeds", 2)
    record = json.loads(Path("model/training.json").read_bytes())
    first, second = (record["seeds"][seed]["dev"] for seed in ("4", "5"))
    assert f"mean {(first + second) / 2:.1f} ± {abs(first - second) / 2**0.5:.1f}" in printed.out
    (scores,) = json.loads(zhrel("evaluate", "model", TABLE, "--json").out)
    assert scores["figures"][scores["metric"]] == max(first, second)
    assert Path("model/learning-curve.png").read_bytes().startswith(PNG)


def test_a_killed_run_leaves_the_old_model_and_then_resumes(zhrel):
    zhrel(*SVM)
    Path("model/notes.txt").write_text("mine")
    before, command = contents("model"), [*map(str, CNN), "--epochs", "8"]
    with subprocess.Popen([sys.executable, "-m", "zhrel", *command], stderr=subprocess.PIPE, encoding="utf-8") as run:
        next(line for line in run.stderr if line.startswith("epoch 2"))
        run.send_signal(signal.SIGSTOP)
        try:
            assert "another run" in zhrel(*command, fails=True)
        finally:
            run.kill()
    assert contents("model") == before
    printed = zhrel(*command)
    assert "going on" in printed.err and "epoch 1:" not in printed.err and "epoch 8:" in printed.err
    assert json.loads(Path("model/config.json").read_bytes())["model"] == "cnn"
    assert Path("model/notes.txt").read_text() == "mine" and not Path("model.partial").exists()


def test_a_failure_while_saving_or_swapping_loses_nothing(zhrel, monkeypatch):
    def fill_the_disk(model, folder):
        (folder / "config.json").write_text("{")
        raise OSError("No space left on device")

    zhrel(*SVM)
    before = contents("model")
    monkeypatch.setattr(Svm, "save", fill_the_disk)
    assert "No space" in zhrel(*SVM, fails=True)
    assert contents("model") == before
    Path("model").rename("model.partial/previous")
    with Destination(Path("model")).claimed("another plan") as resumed:
        assert contents("model") == before and not resumed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "papers"], "no zhrel model"),
        (["--out", "."], "in use"),
        (["--model", "lstm"], "multihead, cnn"),
        (["--train", "absent.csv"], "no such file"),
        (["--set", "c"], "NAME=VALUE"),
        (["--encoder", "bert"], "does not go with svm"),
        (["--vectors", "absent.txt"], "no such file"),
        (["--device", "abacus"], "cannot use the device"),
        (["--seeds", "2"], "--dev"),
        (["--per", "sentence"], "multihead extractor"),
        (["--plugin", "papers/broken.py"], "broken.py, line 2"),
    ],
)
def test_a_bad_option_gets_a_message_and_writes_nothing(zhrel, options, message):
    Path("papers").mkdir()
    Path("papers/broken.py").write_text("\n1 / 0")
    assert message in zhrel(*SVM, *options, fails=True)
    assert [path.name for path in Path().iterdir()] == ["papers"]


def test_a_ninth_model_trains_and_evaluates_from_its_own_file(zhrel):
    plugin = ("--plugin", EXAMPLES / "entity_bag.py")
    assert "entity-bag" in zhrel("models", *plugin).out
    assert "hidden_size=200" in zhrel("models", "entity-bag", *plugin).out
    zhrel("train", *plugin, "--model", "entity-bag", "--train", TABLE, "--epochs", 12, "--out", "bag")
    (scores,) = json.loads(zhrel("evaluate", *plugin, "bag", TABLE, "--json").out)
    assert scores["figures"]["accuracy"] > 80
    fresh = subprocess.run([sys.executable, "-m", "zhrel", "evaluate", "bag", TABLE], capture_output=True, text=True)
    assert fresh.returncode == 1 and "--plugin" in fresh.stderr


def test_english_in_semevals_layout(zhrel):
    pytest.importorskip("en_core_web_sm")
    forms = {"Cause-Effect(e1,e2)": "caused the", "Cause-Effect(e2,e1)": "came from the", "Other": "was near the"}
    nouns = [("fire", "smoke"), ("rain", "flood"), ("virus", "fever"), ("wind", "noise")]
    rows = [
        (f'"The <e1>{a}</e1>  {verb} <e2>{b}</e2>. Yes."', label) for label, verb in forms.items() for a, b in nouns
    ]
    Path("train.txt").write_text("".join(f"{n}\t{s}\n{label}\nComment:\n\n" for n, (s, label) in enumerate(rows, 1)))
    Path("bare.txt").write_text(f"8001\t{rows[0][0]}\n8002\t{rows[4][0]}\n")
    zhrel("train", "--model", "svm", "--train", "train.txt", "--out", "model")
    assert "SemEval official macro-F1 (with direction): 100.00" in zhrel("evaluate", "model", "train.txt").out
    zhrel("evaluate", "model", "bare.txt", "--answers", "answers.txt")
    assert Path("answers.txt").read_text() == "8001\tCause-Effect(e1,e2)\n8002\tCause-Effect(e2,e1)\n"
    assert "the model's is en" in zhrel("evaluate", "model", TABLE, fails=True)
    (analysis,) = analyser_for("en").analyse([" It rains.  It pours."])
    assert analysis.words == ["It", "rains", ".", "It", "pours", "."] and analysis.heads.count(0) == 1


@pytest.fixture(scope="module")
def sanwen(corpora, tmp_path_factory):
    file = tmp_path_factory.mktemp("sanwen") / "train.txt"
    file.write_bytes(b"".join((corpora / "sanwen" / "train.txt").read_bytes().splitlines(True)[:600]))
    corpus = read_corpus(file)
    return pair_task(corpus), pair_examples(corpus, analyser_for("zh"))


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_defaults_suit_600_rows_and_eight_epochs(sanwen, name):
    from zhrel.models.registry import model_class

    (task, examples), model = sanwen, model_class(name)
    settings = model.defaults if name == "svm" else model.defaults.changed({"epochs": 8})
    answers = answer(fit(Recipe(model, settings), task, *split_dev(examples)).model, examples)
    majority = max(Counter(example.labels for example in examples).values())
    right = sum(said == example.labels for said, example in zip(answers, examples, strict=True))
    print(name, right / 6, majority / 6)
    assert right > majority + 0.2 * len(examples)
