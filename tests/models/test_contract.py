"""What every model in the registry must do, the example plugin too."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
import pytest
import torch
import toy

from zhrel.errors import ModelError
from zhrel.features import fit_words
from zhrel.models.encoder import PretrainedEncoder
from zhrel.models.registry import BUILT_IN, load_model, load_plugin
from zhrel.models.word_vectors import WordVectors
from zhrel.records import Mention
from zhrel.training.pairs import answer, fit, target_rows

load_plugin(Path(__file__).parents[2] / "examples" / "entity_bag.py")
MODELS = [*BUILT_IN, "entity-bag"]
NETWORKS = [name for name in MODELS if name != "svm"]
UNSEEN = toy.examples(40, seed=1)
AWKWARD = [
    toy.pair_of(["甲"], [0], (0, 1), (0, 1)),
    toy.pair_of(["甲", "乙", "丙"], [3, 3, 0], (0, 3), (1, 2)),
    toy.pair_of(["甲", "乙", "丙", "丁"], [0, 1, 0, 3], (1, 2), (3, 4)),
    toy.pair_of(["雇用"] * 120, range(120), (119, 120), (0, 1)),
    replace(UNSEEN[0].pair, subject=Mention(0, 1, "a type never seen")),
]
PAIRS = [*(example.pair for example in UNSEEN[:8]), *AWKWARD]


def vectors():
    words = [*toy.NAMES, *toy.VERBS]
    table = np.vstack([np.zeros(6), np.random.default_rng(0).normal(0, 0.4, (len(words), 6))]).astype(np.float16)
    return WordVectors({word: row for row, word in enumerate(words, 1)}, table)


@cache
def trained(name):
    return fit(toy.recipe(name, vectors=vectors()), toy.TASK, toy.examples(400)).model


def scores(predictions):
    return np.array([list(prediction.scores.values()) for prediction in predictions])


def accuracy(model, examples):
    return np.mean([set(said) == set(e.labels) for said, e in zip(answer(model, examples), examples, strict=True)])


@pytest.mark.parametrize("name", MODELS)
def test_it_learns(name):
    assert accuracy(trained(name), UNSEEN) >= 0.9


@pytest.mark.parametrize("name", MODELS)
def test_it_learns_several_labels_for_a_pair_or_none(name):
    model = fit(
        toy.recipe(name, **({} if name == "svm" else {"epochs": 10})),
        toy.MULTI_LABEL,
        toy.examples(600, task=toy.MULTI_LABEL),
    ).model
    assert accuracy(model, toy.examples(40, 1, toy.MULTI_LABEL)) >= 0.9


@pytest.mark.parametrize("name", MODELS)
def test_a_moved_folder_gives_the_same_answers(name, tmp_path):
    (tmp_path / "a").mkdir()
    trained(name).save(tmp_path / "a")
    moved = (tmp_path / "a").rename(tmp_path / "b")
    assert {file.suffix for file in moved.iterdir()} == {".json", ".safetensors"}
    loaded = load_model(moved)
    assert (loaded.labels, loaded.language, loaded.settings) == (toy.TASK.labels, "zh", trained(name).settings)
    np.testing.assert_allclose(scores(loaded.predict(PAIRS)), scores(trained(name).predict(PAIRS)), atol=1e-6)


@pytest.mark.parametrize("name", MODELS)
def test_a_pair_gets_the_same_answer_alone_or_in_a_batch(name):
    model = trained(name)
    together = model.predict(PAIRS)
    np.testing.assert_allclose(scores(model.predict([pair])[0] for pair in PAIRS), scores(together), atol=1e-4)
    np.testing.assert_allclose(scores(together).sum(1), 1, atol=1e-4)
    assert model.predict([]) == []
    for pair, prediction in zip(PAIRS, together, strict=True):
        for head in prediction.attention:
            assert len(head) == len(fit_words(pair).spans) and sum(head) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_weight_gets_a_gradient(name):
    examples = toy.examples(20)
    typed = [replace(example.pair, subject=replace(example.pair.subject, type="人物")) for example in examples]
    network, batch = toy.untrained(name, typed)
    network.train().loss(batch, target_rows(toy.TASK, examples)).backward()
    assert [key for key, w in network.named_parameters() if w.grad is None or w.grad.abs().max() < 1e-8] == []


@pytest.mark.parametrize("name", MODELS)
def test_the_gold_label_plays_no_part_in_an_answer(name, zhrel, folder):
    trained(name).save(folder)

    def answers(labels):
        rows = (f"{e.pair.analysis.text},{e.pair.analysis.words[0]},{e.pair.analysis.words[-1]}" for e in UNSEEN)
        lines = (f'{row},"{label}"\n' for row, label in zip(rows, cycle(labels)))
        Path("gold.csv").write_text("sentence,head,tail,relation\n" + "".join(lines), encoding="utf-8")
        zhrel("evaluate", folder, "gold.csv", "--answers", "answers.txt")
        return [line.split()[-1] for line in Path("answers.txt").read_text("utf-8").splitlines()]

    given = answers(toy.TASK.labels)
    assert len(set(given)) > 1 and given == answers(toy.TASK.labels[::-1])


@pytest.mark.parametrize("name", ["multihead", "svm"])
@pytest.mark.parametrize("file", ["model.safetensors", "vocabulary.json", "config.json"])
def test_a_damaged_folder_is_reported(name, file, tmp_path):
    trained(name).save(tmp_path)
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:40])
    with pytest.raises(ModelError, match="damaged"):
        load_model(tmp_path)


def test_a_config_cannot_name_code_to_run(tmp_path):
    trained("svm").save(tmp_path)
    (tmp_path / "mine.py").write_text("raise SystemExit")
    config = json.loads((tmp_path / "config.json").read_bytes())
    (tmp_path / "config.json").write_text(json.dumps({**config, "model": str(tmp_path / "mine.py")}))
    with pytest.raises(ModelError, match="No model is named"):
        load_model(tmp_path)


def test_listing_the_models_loads_no_torch():
    code = (
        "import sys; from zhrel.cli import app; app(['models'], standalone_mode=False); print('torch' in sys.modules)"
    )
    *listed, torch_loaded = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    assert [line.split()[0] for line in listed] == list(BUILT_IN) and torch_loaded == "False"


@pytest.fixture(scope="module")
def tiny_bert(tmp_path_factory):
    return toy.save_bert(tmp_path_factory.mktemp("bert"), layers=1)


def test_an_encoder_takes_the_place_of_word_vectors(tiny_bert, tmp_path):
    recipe = toy.recipe("multihead", encoder=str(tiny_bert), encoder_learning_rate=0.005, adversarial=0.01, epochs=4)
    model = fit(recipe, toy.TASK, toy.examples(180)).model
    assert accuracy(model, UNSEEN) >= 0.9
    assert all(weight.grad is not None for weight in model.parameters())
    model.save(tmp_path)
    alone = [load.predict([pair])[0] for load in [load_model(tmp_path)] for pair in PAIRS]
    np.testing.assert_allclose(scores(alone), scores(model.predict(PAIRS)), atol=1e-4)


def test_frozen_layers_stay_as_they_are(tmp_path):
    toy.save_bert(tmp_path, layers=2)

    def changed(frozen):
        recipe = toy.recipe("multihead", encoder=str(tmp_path), frozen_layers=frozen, epochs=1)
        before = PretrainedEncoder.pretrained(recipe.encoder).transformer.state_dict()
        after = fit(recipe, toy.TASK, toy.examples(20)).model.lexicon.encoder.transformer.state_dict()
        return {".".join(name.split(".")[:3]) for name in before if not torch.equal(before[name], after[name])}

    assert changed(1) == {"encoder.layer.1"}
    with pytest.raises(Exception, match="at most 2"):
        changed(3)


def test_an_encoder_sees_the_marks_and_never_cuts_a_sentence_short(tiny_bert):
    pair = toy.pair_of(["小雨", "雇用", "阿明"], [2, 0, 2], (2, 3), (0, 1))
    network, batch = toy.untrained("cnn", [pair], encoder=str(tiny_bert))
    _, ids, words = batch.pieces[:, 0].tolist()
    assert "".join(network.lexicon.encoder.tokenizer.convert_ids_to_tokens(ids)) == "[CLS]#小雨#雇用$阿明$[SEP]"
    assert words == [0, 1, 1, 1, 1, 2, 2, 3, 3, 3, 3, 0]
    with pytest.raises(Exception, match="the encoder reads 256"):
        network.predict([toy.pair_of(["雇用"] * 130, range(130), (0, 1), (1, 2))])
