import numpy as np
import pytest
import torch
import toy

from zhrel.datasets.splits import split_dev
from zhrel.errors import InputError
from zhrel.evaluation.metrics import score
from zhrel.models.task import Example
from zhrel.models.word_vectors import WordVectors
from zhrel.training import pairs
from zhrel.training.pairs import answer, fit

TRAIN, DEV = toy.examples(60), toy.examples(30, seed=1)


def same_weights(one, other):
    return all(map(torch.equal, one.model.parameters(), other.model.parameters()))


def test_a_seed_repeats_and_a_stopped_run_goes_on_to_the_same_weights(tmp_path):
    def stop_in_the_second_epoch(share, history):
        if share > 0.5:
            raise KeyboardInterrupt

    recipe, shares = toy.recipe("cnn", epochs=3, adversarial=0.1), []
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, toy.TASK, TRAIN, DEV, checkpoint=tmp_path / "run.pt", watch=stop_in_the_second_epoch)
    resumed = fit(recipe, toy.TASK, TRAIN, DEV, checkpoint=tmp_path / "run.pt", watch=lambda s, _: shares.append(s))
    assert shares[0] > 1 / 3 and len(resumed.history.epochs) == 3
    assert same_weights(resumed, fit(recipe, toy.TASK, TRAIN, DEV))
    assert not same_weights(resumed, fit(toy.recipe("cnn", seed=1, epochs=3, adversarial=0.1), toy.TASK, TRAIN, DEV))


def test_training_stops_when_dev_does_not_improve_and_keeps_the_best_epoch(monkeypatch):
    monkeypatch.setattr(pairs, "SETTLING_STEPS", 1)
    swapped = [
        Example(e.pair, (e.labels[0].replace("Hire", "Sue"),)) for e in toy.examples(80, 2) if "Sue" not in e.labels[0]
    ]
    trained = fit(toy.recipe("cnn", epochs=40, patience=2, learning_rate=0.003), toy.TASK, TRAIN, swapped)
    epochs, kept = trained.history.epochs, trained.history.kept
    assert len(epochs) == kept.number + 2 < 40
    assert kept.dev == max(epoch.dev for epoch in epochs) > epochs[-1].dev
    assert score(toy.TASK, swapped, answer(trained.model, swapped)).main == kept.dev


def test_the_dev_split_shares_no_sentence_with_train():
    train, dev = split_dev(toy.examples(600))
    assert len(train) + len(dev) == 600 and 30 < len(dev) < 100
    assert not {e.pair.analysis.text for e in train} & {e.pair.analysis.text for e in dev}
    assert split_dev(TRAIN) == (TRAIN, [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"head": "2"}, "no setting head"),
        ({"heads": "7"}, "divisor"),
        ({"heads": "many"}, "a value like 4"),
        ({"dropout": "1"}, "under 1"),
        ({"learning_rate": "nan"}, "at least 0"),
        ({"features": "pf3"}, "among pf1"),
        ({"word_size": "0"}, "only with word vectors"),
    ],
)
def test_a_bad_setting_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        fit(toy.recipe("multihead", **changes), toy.TASK, TRAIN)


def test_tuning_vectors_spares_those_of_words_that_training_never_meets():
    vectors = WordVectors({"雇用": 1, "聘请": 2}, np.array([[0, 0], [1, -1], [1, -1]], np.float16))
    recipe = toy.recipe("cnn", vectors=vectors, tuned_vectors=True, epochs=2)
    _, seen, unseen = fit(recipe, toy.TASK, toy.examples(60)).model.embedding.words.vectors.tolist()
    assert unseen == [1, -1] != seen
