"""Builds a relation model like the bundled one. Run it again after an interruption, and it resumes."""

import logging
import random
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from scripts.recipes.extractor.finishing import finish
from scripts.recipes.extractor.labels import FILES, LABELS, SCHEMA, read_labels
from scripts.recipes.extractor.rows import DUIE, DUIE_DEV, prose_sentences, read_duie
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
from zhrel.training.joint.course import Student
from zhrel.training.loop import Course

_DEV_TEXTS = 6
"""From each file, for the learning curve."""
_SAMPLE = 24_000


@cache
def _source(corpora: Path, name: str, most: int | None) -> tuple[list[Labelled], list[Labelled]]:
    """Sentences to train on, and texts that are held out."""
    if name == "duie":
        return read_duie(corpora, most), []
    train, held = read_labels(corpora, name, most)
    return [sentence for row in train for sentence in prose_sentences(row)], held


def _mixture(run: Run, stage: Mapping[str, Any], chance: random.Random) -> tuple[list[Labelled], list[Labelled]]:
    """Each source's sentences, `passes` times over. Those that state nothing come less often."""
    mixed, dev = [], []
    for name, passes in stage["passes"].items():
        sentences, held = _source(run.corpora, name, stage.get("first_rows", {}).get(name))
        dev += held[:_DEV_TEXTS]
        for sentence in sentences:
            times = passes * (1 if sentence.facts else stage["silent"][min(len(sentence.mentions), 2)])
            mixed += [sentence] * int(times + chance.random())
    chance.shuffle(mixed)
    logging.info("%d sentences, %d characters", len(mixed), sum(len(sentence.text) for sentence in mixed))
    return mixed, dev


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
        mixed, dev = _mixture(run, stage, random.Random(f"{run.config['seed']} {number}"))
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
    texts = {run.corpora / name for name in (*DUIE, *DUIE_DEV, *(f["texts"] for f in FILES.values() if "texts" in f))}
    run.finish([*texts, *LABELS.glob("*.*l")])


if __name__ == "__main__":
    main()
