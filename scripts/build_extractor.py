"""Rebuilds the bundled relation model's network from a corpus folder. Run it again, and it resumes."""

import argparse
import gc
import json
import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch.utils.data import DataLoader

from zhrel.analysis.analyser import Analyser
from zhrel.folder import WEIGHTS
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.network import Encoder, SentenceNetwork, Sizes
from zhrel.joint.reader import VOCABULARY
from zhrel.joint.storage import save_network
from zhrel.runtime.export import export_stages
from zhrel.training.bert import CharacterBert, frequent_characters
from zhrel.training.extractor.batches import Batch
from zhrel.training.extractor.default_schema import SCHEMA
from zhrel.training.extractor.duie import read_duie
from zhrel.training.extractor.labelled import read_labelled, source_texts
from zhrel.training.extractor.losses import label_loss, run, teacher_loss, with_unknown_words
from zhrel.training.extractor.rows import Row, sentence_rows, unlabelled
from zhrel.training.extractor.stream import Stream, frequent_words
from zhrel.training.extractor.teacher import new_teacher
from zhrel.training.extractor.variants import Variants
from zhrel.training.steps import Plan, optimise, start_from


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--labels", type=Path, default=Path("corpora/labels"))
    parser.add_argument("--out", type=Path, default=Path("zhrel/pretrained/multihead"))
    parser.add_argument("--cache", type=Path, default=Path(".cache/extractor"))
    parser.add_argument("--ltp", type=Path)
    parser.add_argument("--start", type=Path, help="go on from a model that this script built")
    parser.add_argument("--rate", type=float, default=2e-3)
    parser.add_argument("--bert", default="google-bert/bert-base-chinese")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=0, help="processes that make and parse the variants")
    parser.add_argument("--batch", type=int, nargs=2, default=(5000, 1500), metavar=("TEACHER", "STUDENT"))
    parser.add_argument("--steps", type=int, nargs=2, default=(0, 18000), help="a BERT teacher wants a GPU")
    parser.add_argument("--seconds", type=float, nargs=2, default=(1e9, 1e9), help="shorten the two runs to fit")
    parser.add_argument("--layers", type=int, default=2)
    parser.add_argument("--no-dependencies", action="store_true", help="leave out DP_NAME, DP_PAR and DEP")
    return parser.parse_args()


def training_rows(options: argparse.Namespace) -> tuple[list[Row], list[Row]]:
    """Labelled sentences, with ours repeated so that DuIE does not drown them, and the prose that nobody labelled."""
    rows = list(read_duie(options.corpora))
    labelled = list(read_labelled(options.corpora, options.labels))
    for item in labelled:
        for row in () if item.held_out else sentence_rows(item.row):
            rows += [row] * (4 if item.source.startswith("written") else 3 if row.facts else 1)
    seen = {item.row.text for item in labelled}
    texts = (
        text for name in ("wiki_hant", "people", "open_news") for text in source_texts(options.corpora, name).values()
    )
    unseen = (Row(text, (), ()) for text in dict.fromkeys(texts) if text not in seen)
    return rows, [unlabelled(sentence) for row in unseen for sentence in sentence_rows(row)]


def main() -> None:
    options = read_options()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.cache.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    gc.disable()  # Millions of small tuples, none in a cycle.
    device, labels = options.device, Labels(SCHEMA)
    rows, prose = training_rows(options)
    logging.info("%d sentences, %d characters", len(rows), sum(len(row.text) for row in rows))
    vocabulary_file = (options.start or options.cache) / VOCABULARY
    if not options.start and not vocabulary_file.exists():
        words = frequent_words(Analyser(options.ltp).analyse([row.text for row in rows[::4]]), 16_000)
        characters = frequent_characters(row.text for row in rows + prose)
        vocabulary_file.write_text(json.dumps({"characters": characters, "words": words}), encoding="utf-8")
    tokens = json.loads(vocabulary_file.read_bytes())
    variants = Variants(rows)

    def batches(chosen: list[Row], budget: int, taught: bool) -> Iterable[Batch]:
        vary = partial(variants.vary, taught=taught)
        # A resumed run must not start on the same rows again.
        seed = sum(path.stat().st_mtime_ns for path in options.cache.glob("*.pt"))
        stream = Stream(chosen, partial(Analyser, options.ltp), Vocabulary(**tokens), labels, budget, vary, seed)
        ahead = {"prefetch_factor": 24, "multiprocessing_context": "fork"} if options.workers else {}
        for batch in DataLoader(stream, batch_size=None, num_workers=options.workers, **ahead):  # type: ignore[arg-type]
            yield batch.to(device)

    teacher = None
    if options.steps[0]:
        teacher = new_teacher(options.bert, tokens["characters"], labels).to(device)
        plan = Plan(options.steps[0], 6e-5, options.cache / "teacher.pt", options.seconds[0])
        optimise(teacher, batches(rows, options.batch[0], False), lambda b: label_loss(run(teacher, b), b) / 100, plan)

    def loss(batch: Batch) -> torch.Tensor:
        outputs = run(student, with_unknown_words(batch))
        if teacher is None:
            return label_loss(outputs, batch) / 100
        with torch.no_grad():
            taught = run(teacher, batch)
        return (0.5 * label_loss(outputs, batch) + teacher_loss(outputs, taught, len(labels.relations))) / 100

    sizes = Sizes(layers=options.layers, dependencies=not options.no_dependencies, dropout=0.15)
    encoder = Encoder(len(tokens["characters"]), len(tokens["words"]), sizes)
    student = SentenceNetwork(encoder, encoder.width, labels, sizes)
    if options.start:
        start_from(student, load_file(options.start / WEIGHTS))
    else:
        embeddings = CharacterBert(options.bert, tokens["characters"]).reduced_embeddings(sizes.character)
        start_from(encoder, {"characters.weight": embeddings})
    student.to(device)
    plan = Plan(options.steps[1], options.rate, options.cache / f"{options.out.name}.pt", options.seconds[1], 0.05)
    optimise(student, batches(rows + prose if teacher else rows, options.batch[1], teacher is not None), loss, plan)
    save_network(student, SCHEMA, tokens, options.out)
    export_stages(student, student.cpu().examples(), options.out)


if __name__ == "__main__":
    main()
