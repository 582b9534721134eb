import json
import random
from dataclasses import replace

import torch

from scripts.recipes.extractor.labels import SCHEMA, read_labels
from scripts.recipes.extractor.lessons import of_an_epoch
from scripts.recipes.extractor.rows import prose_sentences
from scripts.recipes.extractor.teaching import Teacher, lesson_loss
from scripts.recipes.extractor.unlabelled import read_unlabelled, unknown
from zhrel.analysis.analyser import Analyser
from zhrel.evaluation.triples import extracted
from zhrel.folder import DEFAULT_MODEL, VOCABULARY, read_config
from zhrel.joint.storage import load_network
from zhrel.training.joint.student import Student

TEXTS = ["周明2003年起任青云公司总经理", "林晓出生于绍兴", "今天下了一场雨"]


def test_a_student_learns_the_teachers_facts_and_qualifiers_from_bare_text():
    tokens = json.loads((DEFAULT_MODEL / VOCABULARY).read_bytes())
    network = load_network(DEFAULT_MODEL, read_config(DEFAULT_MODEL), tokens)
    # The student numbers its characters otherwise than the teacher.
    tokens["characters"][4:] = tokens["characters"][:3:-1]
    network.encoder.characters.weight.data[4:] = network.encoder.characters.weight.data[4:].flip(0)
    student = Student(network, SCHEMA, tokens, Analyser(), "cpu")

    def facts():
        return [[replace(one, score=1) for one in found] for found in extracted(student.pipeline(), TEXTS)]

    wanted = facts()
    assert wanted[0][0].qualifiers and wanted[1] and not wanted[2]
    forgotten = [network.output.weight, network.pointers.queries.weight]
    for weight in forgotten:
        torch.nn.init.zeros_(weight)
    assert facts() != wanted

    torch.manual_seed(0)
    (batch,) = student.batches(list(map(unknown, TEXTS)), student.analyser.analyse(TEXTS), 1000, random.Random(0))
    lesson, optimiser = Teacher(DEFAULT_MODEL, tokens).lesson(batch()), torch.optim.Adam(forgotten, 0.01)
    for _ in range(40):
        optimiser.zero_grad()
        lesson_loss(network, lesson, "cpu").backward(inputs=forgotten)
        optimiser.step()
    assert facts() == wanted


def test_each_lesson_comes_as_often_as_the_stage_says():
    stage = {"epochs": 5, "lessons": {"repeats": 3}}
    epochs = [of_an_epoch(range(10), stage, "seed", epoch) for epoch in range(5)]
    assert {len(epoch) for epoch in epochs} == {6}
    assert sorted(lesson for epoch in epochs for lesson in epoch) == sorted([*range(10)] * 3)


def test_the_teacher_reads_no_sentence_that_is_held_out(corpora):
    train, held = (
        {sentence.text for row in side for sentence in prose_sentences(row)}
        for side in read_labels(corpora, "wiki_hans", 20)
    )
    unlabelled = set(read_unlabelled(corpora, "wiki_hans", 20))
    assert held and unlabelled & train and not unlabelled & held
