"""Each corpus, analysed once and cached, so that a machine with only torch can train on it."""

import lzma
import pickle
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from zhrel.datasets.splits import split_dev
from zhrel.errors import InputError
from zhrel.features import fit_words
from zhrel.models.task import Example, Task
from zhrel.models.word_vectors import WordVectors

from .wordnet import with_hypernyms

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "experiments"
FILES = {
    "semeval": ("TRAIN_FILE.TXT", None, "TEST_FILE_FULL.TXT"),
    "semeval-lg": ("TRAIN_FILE.TXT", None, "TEST_FILE_FULL.TXT"),
    "semeval-wordnet": ("TRAIN_FILE.TXT", None, "TEST_FILE_FULL.TXT"),
    "finre": ("train.txt", "valid.txt", "test.txt"),
    "sanwen": ("train.txt", "valid.txt", "test.txt"),
}
"""`semeval-lg` is SemEval as spaCy's large pipeline parses it, and `semeval-wordnet` has wider word vectors."""
VECTORS = {"en": "en_core_web_lg", "zh": "zh_core_web_md"}


@dataclass(frozen=True)
class Data:
    task: Task
    train: list[Example]
    dev: list[Example]
    test: list[Example]
    test_ids: list[str]
    vectors: WordVectors
    """Cut to the corpus's words. A word of the test set alone is never trained, so the cut changes no answer."""


def cached(corpus: str) -> Path:
    return CACHE / f"{corpus}.pickle.xz"


def prepare(corpus: str, corpora: Path | None) -> None:
    if corpus not in FILES or corpora is None:
        raise InputError(f"Give --corpora with the folder that holds {corpus}. The corpora: {', '.join(FILES)}.")
    from zhrel.analysis.english import EnglishAnalyser
    from zhrel.datasets.layouts import read_corpus
    from zhrel.datasets.pairs import analyser_for, pair_examples, pair_task
    from zhrel.training.vectors import load_vectors

    train_file, dev_file, test_file = FILES[corpus]
    folder, _, variant = corpus.partition("-")
    train_rows, test_rows = (read_corpus(corpora / folder / name) for name in (train_file, test_file))
    analyser = EnglishAnalyser(VECTORS["en"]) if variant == "lg" else analyser_for(train_rows.language)
    train, test = (pair_examples(rows, analyser) for rows in (train_rows, test_rows))
    if dev_file:
        dev = pair_examples(read_corpus(corpora / corpus / dev_file), analyser)
    else:
        train, dev = split_dev(train)
    words = {word for example in (*train, *dev, *test) for word in fit_words(example.pair).words}
    vectors = load_vectors(VECTORS[train_rows.language]).cut(words)
    if variant == "wordnet":
        vectors = with_hypernyms(vectors, words, {word for example in train for word in fit_words(example.pair).words})
    data = Data(pair_task(train_rows), train, dev, test, [row.id for row in test_rows.rows], vectors)
    CACHE.mkdir(parents=True, exist_ok=True)
    draft = cached(corpus).with_suffix(".draft")
    draft.write_bytes(lzma.compress(pickle.dumps(data)))
    draft.replace(cached(corpus))


@cache
def load(corpus: str) -> Data:
    if not cached(corpus).exists():
        raise InputError(f"{corpus} is not analysed yet. Give --corpora with the folder that holds it.")
    return pickle.loads(lzma.decompress(cached(corpus).read_bytes()))
