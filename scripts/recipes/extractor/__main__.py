"""Builds a relation model like the bundled ones. Run it again after an interruption, and it resumes."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from torch import Tensor

from scripts.recipes.extractor.feed import Feed
from scripts.recipes.extractor.finishing import finish
from scripts.recipes.extractor.labels import SCHEMA
from scripts.recipes.extractor.lessons import of_an_epoch, read_lessons
from scripts.recipes.extractor.mixture import mixture, sources
from scripts.recipes.extractor.start import first_network
from scripts.recipes.extractor.teaching import lesson_loss
from scripts.recipes.running import Run, optimiser
from zhrel.analysis.analyser import Analyser
from zhrel.folder import update_config
from zhrel.joint.storage import save_network
from zhrel.records import Analysis
from zhrel.runtime.export import export_stages
from zhrel.training.joint.student import Student
from zhrel.training.loop import Course


class _Remembering(Analyser):
    """For the dev texts, which every epoch reads."""

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[str, Analysis] = {}

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        new = [text for text in texts if text not in self._seen]
        self._seen.update(zip(new, super().analyse(new), strict=True))
        return [self._seen[text] for text in texts]


def _stage(run: Run, number: int, stage: Mapping[str, Any], student: Student | None) -> Student:
    seed = f"{run.config['seed']} {number}"
    mixed, dev = mixture(run, stage, random.Random(seed))
    if not student:
        network, tokens = first_network(run.config, (sentence.text for sentence in mixed), run.work)
        student = Student(network, SCHEMA, tokens, _Remembering(), run.device)
    network, feed = student.network, Feed(student.tokens, stage, mixed, seed)
    lessons = read_lessons(run, stage, student) if "lessons" in stage else []

    def steps(epoch: int, chance: random.Random) -> list[Callable[[], Tensor]]:
        labelled = [partial(student.loss, make) for make in feed.batches(run.workers, run.device, epoch)]
        taught = of_an_epoch(lessons, stage, seed, epoch) if lessons else []
        both = [*labelled, *(partial(lesson_loss, network, lesson, run.device) for lesson in taught)]
        return list(chance.sample(both, len(both)))

    course = Course(network, optimiser(network, stage), steps, lambda step: step(), partial(student.f1, dev))
    run.train(course, ((row.text, row.mentions, row.facts) for row in {id(row): row for row in mixed}.values()))
    return student


def train(run: Run) -> None:
    student = None
    for number, stage in enumerate(run.config["stages"]):
        student = _stage(run, number, stage, student)
    assert student
    save_network(student.network, SCHEMA, student.tokens, run.folder)
    if exported := not student.network.encoder.pretrained:
        export_stages(student.network, student.network.cpu().examples(), run.folder)
    update_config(run.folder, exported=exported, analyser="bundled")


def main() -> None:
    train(run := Run(__doc__))
    stage = run.config["stages"][-1]
    finish(run.folder, run.corpora, {name: stage.get("first_rows", {}).get(name) for name in stage["passes"]})
    run.finish(sources(run.corpora))


if __name__ == "__main__":
    main()
