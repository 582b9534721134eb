"""Rebuilds the bundled LTP model from a corpus folder. Run it again after an interruption, and it resumes."""

import argparse
import gc
import logging
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from zhrel.training.steps import Plan

from scripts.recipes.bert import CharacterBert, frequent_characters
from scripts.recipes.ltp import corpora
from scripts.recipes.ltp.corpora import Annotated
from scripts.recipes.ltp.scores import score
from scripts.recipes.ltp.student import CHARACTER_WIDTH, train_student
from scripts.recipes.ltp.teacher import Teacher
from zhrel.analysis.analyser import Analyser
from zhrel.analysis.network import Stages
from zhrel.analysis.package import load_ltp
from zhrel.analysis.words import cut_words
from zhrel.runtime.export import export_stages
from zhrel.text.sentences import split_sentences


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--out", type=Path, default=Path("zhrel/pretrained/ltp"))
    parser.add_argument("--cache", type=Path, default=Path(".cache/ltp"))
    parser.add_argument("--bert", default="google-bert/bert-base-chinese")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--start", type=Path, help="go on from a model that this script built on the same corpora")
    parser.add_argument("--teacher", action="store_true", help="let BERT label more text first, which wants a GPU")
    parser.add_argument("--steps", type=int, nargs=2, default=(440, 6800), metavar=("FIRST", "FINAL"))
    parser.add_argument("--seconds", type=float, nargs=2, default=(1e9, 1e9), help="shorten the two runs to fit")
    return parser.parse_args()


def build(
    sentences: list[Annotated], characters: list[str], plan: Plan, options: argparse.Namespace, out: Path
) -> None:
    if options.start:
        start = torch.load(options.start / "pytorch_model.bin", weights_only=True)
    else:
        embeddings = CharacterBert(options.bert, characters).reduced_embeddings(CHARACTER_WIDTH)
        start = {"backbone.characters.weight": embeddings}
    train_student(sentences, characters, start, plan, options.device, out)
    stages = Stages(load_ltp(out).model)
    export_stages(stages, stages.examples(), out)


def taught(sentences: list[Annotated], characters: list[str], options: argparse.Namespace) -> list[Annotated]:
    """Every sentence with every layer: BERT supplies those that its corpus lacks."""
    teacher = Teacher(options.bert, characters).to(options.device)
    plan = Plan(options.steps[0], 8e-5, options.cache / "teacher.pt", options.seconds[0])
    teacher.learn([s for s in sentences if s.source != "raw"], plan, options.device)
    for name, rows in corpora.dev_sentences(options.corpora).items():
        logging.info("teacher, %s: %s", name, score(rows, lambda s: teacher.complete(s, options.device)))
    return teacher.complete(sentences, options.device)


def untaught(sentences: list[Annotated], characters: list[str], options: argparse.Namespace) -> list[Annotated]:
    """The labelled sentences. LTP tags entities on words, so a quick first model cuts those that come with none."""
    cut = [sentence for sentence in sentences if sentence.spans]
    first = options.start or options.cache / "first"
    if not options.start:
        plan = Plan(options.steps[0], 4e-3, options.cache / "first.pt", options.seconds[0])
        build(cut, characters, plan, options, first)
    uncut = [sentence for sentence in sentences if not sentence.spans]
    for sentence, found in zip(uncut, Analyser(first).analyse([s.text for s in uncut]), strict=True):
        starts = np.zeros(len(sentence.text) + 1, bool)
        starts[[start for start, _ in found.spans]] = True
        starts[[edge for entity in sentence.entities or () for edge in entity[:2]]] = True
        cut.append(replace(sentence, spans=cut_words(sentence.text, starts[:-1])))
    return cut


def main() -> None:
    options = read_options()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.cache.mkdir(parents=True, exist_ok=True)
    random.seed(0)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    gc.disable()  # Millions of small tuples, none in a cycle.

    held_out = {s.text for sentences in corpora.dev_sentences(options.corpora).values() for s in sentences}
    sentences = corpora.training_sentences(options.corpora)
    if options.teacher:
        texts = dict.fromkeys(
            [*corpora.unlabelled_texts(options.corpora), *(s.text for s in sentences if s.source == "ud")]
        )
        raw = dict.fromkeys(sentence.text for text in texts for sentence in split_sentences(text))
        sentences += [Annotated("raw", text) for text in raw]
    sentences = [s for s in sentences if s.text.strip() and len(s.text) <= 200 and s.text not in held_out]
    characters = frequent_characters(sentence.text for sentence in sentences)
    logging.info("%d sentences, %d characters", len(sentences), sum(len(s.text) for s in sentences))
    completed = (taught if options.teacher else untaught)(sentences, characters, options)
    rate = 3e-3 if options.start else 4e-3
    plan = Plan(options.steps[1], rate, options.cache / "student.pt", options.seconds[1], weight_decay=0.03)
    build(completed, characters, plan, options, options.out)


if __name__ == "__main__":
    main()
