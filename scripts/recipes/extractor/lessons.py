"""The teacher's answers on the sentences that the student is least sure of. They are slow to make, and kept on disk."""

import hashlib
import json
import logging
import random
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch

from scripts.recipes.extractor.start import bundled_at
from scripts.recipes.extractor.teaching import Lesson, Teacher
from scripts.recipes.extractor.unlabelled import read_unlabelled, spliced, unknown
from scripts.recipes.running import Run
from zhrel.analysis.analyser import Analyser
from zhrel.folder import WEIGHTS, locate
from zhrel.joint.reader import SentenceReader
from zhrel.records import Reading
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.losses import Outputs
from zhrel.training.joint.student import Student

_IN_A_SHARD = 1000
_AT_RANDOM = 0.1


def _doubt(reading: Reading) -> float:
    links, mentions = (sum(x.score * (1 - x.score) for x in found) for found in (reading.links, reading.mentions))
    return (links + 0.25 * mentions) / (len(reading.analysis.text) + 20)


def _first(texts: Sequence[str], characters: int) -> Sequence[str]:
    return texts[: bisect_right(list(accumulate(map(len, texts))), characters)]


def _chosen(run: Run, plan: Mapping[str, Any], first_rows: Mapping[str, int]) -> list[str]:
    reader, analyser = SentenceReader.load(bundled_at(run.config, run.work)), Analyser()
    chance, chosen = random.Random(run.config["seed"]), list[str]()
    for name, (read, kept) in plan["sources"].items():
        pool = read_unlabelled(run.corpora, name, first_rows.get(name))
        texts = _first(chance.sample(pool, len(pool)), read)
        shards = (texts[start : start + _IN_A_SHARD] for start in range(0, len(texts), _IN_A_SHARD))
        doubts = [_doubt(reading) for shard in shards for reading in reader.read(analyser.analyse(shard))]
        ranked = [text for _, text in sorted(zip(doubts, texts, strict=True), reverse=True)]
        own = _first(list(dict.fromkeys([*_first(texts, round(_AT_RANDOM * kept)), *ranked])), kept)
        logging.info("%s: %d of %d sentences for the teacher", name, len(own), len(texts))
        chosen += own
    pairs = (chance.choices(chosen, k=2) for _ in range(plan.get("spliced", 0)))
    chosen += [spliced(first, second, chance) for first, second in pairs]
    return chance.sample(chosen, len(chosen))


def read_lessons(run: Run, stage: Mapping[str, Any], student: Student) -> list[Lesson]:
    plan = {key: value for key, value in stage["lessons"].items() if key not in ("repeats", "sentences")}
    folder = locate(plan["teacher"])
    key = hashlib.sha256(repr((plan, student.tokens)).encode() + (folder / WEIGHTS).read_bytes())
    (kept := run.work / f"lessons-{key.hexdigest()[:8]}").mkdir(exist_ok=True)
    if not (listed := kept / "sentences.json").exists():
        (draft := kept / "draft").write_text(json.dumps(_chosen(run, plan, stage.get("first_rows", {}))))
        draft.replace(listed)
    texts = json.loads(listed.read_bytes())[: stage["lessons"].get("sentences")]
    teacher, analyser, lessons = Teacher(folder, student.tokens), Analyser(), list[Lesson]()
    for start in range(0, len(texts), _IN_A_SHARD):
        shard = texts[start : start + _IN_A_SHARD]
        if not (file := kept / f"{start}-{len(shard)}.pt").exists():
            torch.manual_seed(start)
            rows, analyses = list(map(unknown, shard)), analyser.analyse(shard)
            batches = student.batches(rows, analyses, plan["batch"], random.Random(start))
            _save([teacher.lesson(make().to("cpu")) for make in batches], file)
            logging.info("the teacher has read %d of %d sentences", start + len(shard), len(texts))
        with torch.serialization.safe_globals([Lesson, Batch, Outputs]):
            lessons += torch.load(file, mmap=True)
    return lessons


def _save(lessons: Sequence[Lesson], file: Path) -> None:
    torch.save(lessons, draft := file.with_name("draft"))
    draft.replace(file)


def of_an_epoch(lessons: Sequence[Lesson], stage: Mapping[str, Any], seed: str, epoch: int) -> list[Lesson]:
    """Over the stage, each lesson comes `repeats` times."""
    chance = random.Random(f"{seed} lessons")
    order = [lesson for _ in range(stage["lessons"]["repeats"]) for lesson in chance.sample(lessons, len(lessons))]
    count = len(order) // stage["epochs"]
    return order[epoch * count : (epoch + 1) * count]
