"""Rebuilds the bundled LTP model from a corpus folder. Run it again after an interruption, and it resumes."""

import argparse
import gc
import logging
import random
from pathlib import Path

import torch

from zhrel.text.sentences import split_sentences
from zhrel.training.bert import frequent_characters
from zhrel.training.ltp import corpora
from zhrel.training.ltp.scores import score
from zhrel.training.ltp.student import CHARACTER_WIDTH, train_student
from zhrel.training.ltp.teacher import Teacher
from zhrel.training.steps import Plan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--out", type=Path, default=Path("zhrel/pretrained/ltp"))
    parser.add_argument("--cache", type=Path, default=Path(".cache/ltp"))
    parser.add_argument("--bert", default="google-bert/bert-base-chinese")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--steps", type=int, nargs=2, default=(2200, 10000), metavar=("TEACHER", "STUDENT"))
    parser.add_argument("--seconds", type=float, nargs=2, default=(1e9, 1e9), help="shorten the two runs to fit")
    parser.add_argument("--every", type=int, default=1, help="use every n-th sentence, for a trial")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    options.cache.mkdir(parents=True, exist_ok=True)
    random.seed(0)
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("high")
    gc.disable()  # Millions of small tuples, none in a cycle.

    dev = corpora.dev_sentences(options.corpora)
    held_out = {sentence.text for sentences in dev.values() for sentence in sentences}
    gold = corpora.training_sentences(options.corpora)
    texts = [*dict.fromkeys(corpora.unlabelled_texts(options.corpora)), *(s.text for s in gold if s.source == "ud")]
    raw = dict.fromkeys(sentence.text for text in texts[:: options.every] for sentence in split_sentences(text))
    sentences = [*gold[:: options.every], *(corpora.Annotated("raw", text) for text in raw)]
    sentences = [s for s in sentences if s.text.strip() and len(s.text) <= 200 and s.text not in held_out]
    characters = frequent_characters(sentence.text for sentence in sentences)
    logging.info("%d sentences, %d characters", len(sentences), sum(len(s.text) for s in sentences))

    teacher = Teacher(options.bert, characters).to(options.device)
    embeddings = teacher.bert.reduced_embeddings(CHARACTER_WIDTH)
    plan = Plan(options.steps[0], 8e-5, options.cache / "teacher.pt", options.seconds[0])
    teacher.learn([s for s in sentences if s.source != "raw"], plan, options.device)
    for name, rows in dev.items():
        logging.info(
            "teacher, %s: %s", name, score(rows[:: options.every], lambda s: teacher.complete(s, options.device))
        )
    completed = teacher.complete(sentences, options.device)
    logging.info("training the student")
    plan = Plan(options.steps[1], 4e-3, options.cache / "student.pt", options.seconds[1], weight_decay=0.03)
    train_student(completed, characters, embeddings, plan, options.device, options.out)


if __name__ == "__main__":
    main()
