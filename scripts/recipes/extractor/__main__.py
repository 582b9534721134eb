"""Builds a relation model like the bundled one. Run it again after an interruption, and it resumes."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from scripts.recipes.extractor.finishing import finish
from scripts.recipes.extractor.labels import SCHEMA
from scripts.recipes.extractor.mixture import mixture, sources
from scripts.recipes.extractor.start import first_network, with_encoder
from scripts.recipes.extractor.variants import Variants
from scripts.recipes.running import Run, optimiser
from zhrel.analysis.analyser import Analyser
from zhrel.datasets.labelled import Labelled
from zhrel.folder import update_config
from zhrel.joint.storage import save_network
from zhrel.runtime.export import export_stages
from zhrel.text.sentences import MAX_SENTENCE
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.student import Student
from zhrel.training.loop import Course

_SAMPLE = 24_000


def _train(
    run: Run, student: Student, stage: Mapping[str, Any], mixed: list[Labelled], dev: Sequence[Labelled]
) -> None:
    variants = cache(lambda: Variants(mixed))

    def batches(epoch: int, chance: random.Random) -> list[Callable[[], Batch]]:
        varied = [variants().vary(sentence, chance) for sentence in mixed[epoch :: stage["epochs"]]]
        varied += (variants().parallel_lists(None, chance) for _ in range(stage.get("lists", 0) // stage["epochs"]))
        sentences = [sentence for sentence in varied if sentence.text.strip() and len(sentence.text) <= MAX_SENTENCE]
        analyses = student.analyser.analyse([sentence.text for sentence in sentences])
        return student.batches(sentences, analyses, stage["batch"], chance)

    course = Course(student.network, optimiser(student.network, stage), batches, student.loss, lambda: student.f1(dev))
    run.train(course, ((sentence.text, sentence.mentions, sentence.facts) for sentence in mixed))


def main() -> None:
    run, analyser = Run(__doc__), Analyser()
    for number, stage in enumerate(run.config["stages"]):
        mixed, dev = mixture(run, stage, random.Random(f"{run.config['seed']} {number}"))
        if not number:
            sample = analyser.analyse(list(dict.fromkeys(sentence.text for sentence in mixed))[:_SAMPLE])
            network, tokens = first_network(run.config, sample, run.work)
        if "encoder" in stage:
            network = with_encoder(network, tokens, stage["encoder"])
        _train(run, Student(network, SCHEMA, tokens, analyser, run.device), stage, mixed, dev)
    save_network(network, SCHEMA, tokens, run.folder)
    if exported := not network.encoder.pretrained:
        export_stages(network, network.cpu().examples(), run.folder)
    update_config(run.folder, exported=exported, analyser="bundled")
    first_rows = stage.get("first_rows", {})
    finish(run.folder, run.corpora, {name: first_rows.get(name) for name in stage["passes"]})
    run.finish(sources(run.corpora))


if __name__ == "__main__":
    main()
