"""The contract of `test_contract.py`, for the joint network with and without a pretrained encoder."""

import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy

from zhrel.datasets.labelled import Fact, Labelled, schema_of
from zhrel.errors import ModelError
from zhrel.folder import read_config
from zhrel.joint.network import Sizes
from zhrel.joint.pretrained import FOLDER_VARIABLE, Pretrained
from zhrel.joint.reader import SentenceReader
from zhrel.joint.storage import load_network, new_network, save_network
from zhrel.records import Mention
from zhrel.runtime.characters import SPECIAL_TOKENS, Characters
from zhrel.training import loop
from zhrel.training.joint.student import Student

TRAIN, UNSEEN = toy.examples(300, task=toy.MULTI_LABEL), toy.examples(40, 1, toy.MULTI_LABEL)
TOKENS = {"characters": [*SPECIAL_TOKENS, *sorted({c for e in TRAIN for c in e.pair.analysis.text})], "words": []}
SIZES = Sizes(character=16, word=2, tag=2, place_in_list=2, units=16, layers=1, head=8, pair=24, dropout=0.05)


def labelled(example):
    """Its first word does something to its last."""
    analysis = example.pair.analysis
    ends, verb = (analysis.spans[0], analysis.spans[-1]), toy.VERBS[analysis.words[-2]]
    facts = () if verb == "Other" else (Fact(ends[0], verb, ends[1]),)
    return Labelled(analysis.text, tuple(Mention(*end, "人物") for end in ends), facts)


ROWS = list(map(labelled, TRAIN))
SCHEMA = schema_of(ROWS)


def learn(source, epochs=5, checkpoint=None, watch=loop.unwatched):
    torch.manual_seed(0)
    student = Student(new_network(SCHEMA, TOKENS, SIZES, source), SCHEMA, TOKENS, None, "cpu")
    analyses = [example.pair.analysis for example in TRAIN]
    optimiser = torch.optim.Adam([weight for weight in student.network.parameters() if weight.requires_grad], 0.01)
    course = loop.Course(student.network, optimiser, lambda _, c: student.batches(ROWS, analyses, 120, c), student.loss)
    loop.train(course, loop.Plan(epochs), checkpoint, watch)
    return student.network


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(FOLDER_VARIABLE, str(toy.save_bert(tmp_path_factory.mktemp("bert"), layers=3)))
        yield Pretrained("nobody/tiny", "0" * 40, layers=2, tuned=1)


@pytest.fixture(scope="module", params=["plain", "pretrained"])
def saved(request, tmp_path_factory, bert):
    network, first = learn(bert if request.param == "pretrained" else None), tmp_path_factory.mktemp("model")
    save_network(network, SCHEMA, TOKENS, first)
    return shutil.move(first, first.with_name(f"moved-{request.param}"))


def links(reading):
    return [(link.subject.span, link.relation, link.object.span) for link in reading.links if link.score > 0.5]


def test_it_learns_and_a_moved_folder_loads(saved):
    readings = SentenceReader.load(saved).read([example.pair.analysis for example in UNSEEN])
    expected = [[(f.subject, f.relation, f.object) for f in labelled(example).facts] for example in UNSEEN]
    assert np.mean([links(reading) == facts for reading, facts in zip(readings, expected, strict=True)]) >= 0.9
    assert {file.suffix for file in saved.iterdir()} == {".json", ".safetensors"}


def test_a_pair_gets_the_same_answer_alone_or_in_a_batch(saved):
    reader, pairs = SentenceReader.load(saved), [example.pair for example in UNSEEN]
    pairs.append(toy.pair_of(["雇用"] * 120, range(120), (119, 120), (0, 1)))
    alone, together = [reader.predict([pair])[0] for pair in pairs], reader.predict(pairs)
    np.testing.assert_allclose(*([list(p.scores.values()) for p in side] for side in (alone, together)), atol=1e-4)
    assert reader.predict([]) == []


def test_every_weight_gets_a_gradient(bert):
    share = replace(SCHEMA.relations[0], qualifiers=("when",))
    schema = replace(SCHEMA, relations=(share, *SCHEMA.relations[1:]))
    rows = [replace(row, facts=tuple(replace(f, qualifiers={"when": (2, 3)}) for f in row.facts)) for row in ROWS]
    network = new_network(schema, TOKENS, SIZES, bert)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.3)
    student = Student(network, schema, TOKENS, None, "cpu")
    (batch,) = student.batches(rows[:20], [e.pair.analysis for e in TRAIN[:20]], 1000, random.Random(0))
    student.loss(batch).backward()
    idle = [name for name, weight in network.named_parameters() if weight.grad is None or not weight.grad.any()]
    assert idle == [
        name for name, _ in network.named_parameters() if ".bert." in name and name.endswith(("weight", "bias"))
    ]


def test_the_8_bit_layers_follow_the_tuned_ones_and_no_batch_moves_them(bert, tmp_path):
    network = new_network(SCHEMA, TOKENS, SIZES, bert).eval()
    ids = torch.from_numpy(Characters(TOKENS["characters"]).encode([row.text for row in ROWS[:9]] + ["雇" * 40])[0])
    untuned = network.encoder.pretrained(ids)
    for weight in (weight for name, weight in network.named_parameters() if name.endswith(".up")):
        torch.nn.init.normal_(weight)
    save_network(network, SCHEMA, TOKENS, tmp_path)
    quick = load_network(tmp_path, read_config(tmp_path), TOKENS, quick=True).encoder.pretrained
    tuned, real = network.encoder.pretrained(ids), ids > 0
    assert (quick(ids) - tuned)[real].norm() < 0.05 * (untuned - tuned)[real].norm()
    assert torch.equal(quick(ids[:1, : real[0].sum()])[0], quick(ids)[0][real[0]])


def test_a_stopped_run_goes_on_to_the_same_weights(tmp_path):
    def stop(share, epochs):
        if share > 0.7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn(None, 2, tmp_path / "run.pt", stop)
    shares = []
    resumed = learn(None, 2, tmp_path / "run.pt", lambda share, _: shares.append(share))
    assert shares[0] > 0.5 and all(map(torch.equal, resumed.parameters(), learn(None, 2).parameters()))


def test_a_missing_encoder_says_how_to_bring_it(bert, monkeypatch, tmp_path):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(ModelError, match=r"no config\.json there"):
        bert.folder()
    monkeypatch.delenv(FOLDER_VARIABLE)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=f"hf download nobody/tiny .* {FOLDER_VARIABLE}=DIR"):
        bert.folder()
