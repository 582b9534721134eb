"""What `zhrel train` makes of its options and files: a classifier of pairs, or an extractor in one of two forms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from zhrel.analysis.analyser import Analyser
from zhrel.datasets.candidates import candidate_examples, sentence_task
from zhrel.datasets.corpus import Corpus
from zhrel.datasets.labelled import Labelled, schema_of, sentences_of
from zhrel.datasets.pairs import analyser_for, pair_examples, pair_task
from zhrel.datasets.splits import split_dev, split_texts
from zhrel.display import say, tracked
from zhrel.errors import InputError
from zhrel.evaluation.metrics import score
from zhrel.folder import MENTIONS, Kind, update_config
from zhrel.models.network import Network
from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task
from zhrel.runtime.stages import torch_device
from zhrel.schema import Schema
from zhrel.training.joint.course import OwnExtractor
from zhrel.training.loop import History, Watcher
from zhrel.training.pairs import Recipe, fit


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    model: str
    settings: Mapping[str, str] = field(default_factory=dict)
    epochs: int | None = None
    vectors: str | None = None
    keep_vectors: int = 100_000
    encoder: str | None = None
    negative: str | None = None
    extractor: bool | None = None
    """None gives an extractor for Chinese that is labelled sentence by sentence."""
    per: str | None = None
    schema: Schema | None = None
    from_bundled: bool = True
    ltp: str | None = None
    device: str = "cpu"


@dataclass(frozen=True, slots=True)
class Lesson:
    metric: str
    has_dev: bool
    learn: Callable[[int, Path, Path, Watcher], History]
    """Given a seed, the folder to write and one for checkpoints, it trains."""


def prepare(options: Options, corpus: Corpus, dev: Corpus | None) -> Lesson:
    recipe = _recipe(options)
    extractor = (corpus.whole and corpus.language == "zh") if options.extractor is None else options.extractor
    if extractor and corpus.language != "zh":
        raise InputError(f"{corpus.path}: extractors read Chinese only. Leave --extractor out to train a classifier.")
    if options.schema and not extractor:
        raise InputError("--schema describes an extractor. Give --extractor too, or leave --schema out.")
    per_sentence = _per_sentence(options, extractor)
    if not extractor and not corpus.whole:
        return _pair_lesson(options, recipe, corpus, dev)

    negative = corpus.negative(options.negative) if options.negative or not corpus.whole else None
    rows = _learnable(corpus, negative)
    rows, held = (
        (rows, [row.content for row in dev.whole_rows(negative)]) if dev else split_texts(rows, corpus.language)
    )
    train, held_sentences = ([s for row in part for s in sentences_of(row, corpus.language)] for part in (rows, held))
    if not any(sentence.facts for sentence in train):
        raise InputError(f"{corpus.path}: no sentence has a relation to learn.")
    say(f"{len(train)} sentences to train on and {len(held_sentences)} for dev")
    if not extractor:
        return _candidate_lesson(options, recipe, train, held_sentences, corpus.language, None)
    schema = _schema(options.schema, train)
    joint = OwnExtractor(
        schema, train, held, Analyser(options.ltp), options.epochs, options.from_bundled, options.device
    )
    if per_sentence:
        return Lesson("triple micro-F1", bool(held), joint.learn)
    pairs = _candidate_lesson(options, recipe, train, held_sentences, corpus.language, schema)

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> History:
        history = pairs.learn(seed, folder, work, watch)
        say("training the span finder")
        joint.learn(seed, folder / MENTIONS, work, watch)
        update_config(folder, kind=Kind.PAIRWISE)
        return history

    return replace(pairs, learn=learn)


def _learnable(corpus: Corpus, negative: str | None) -> list[Labelled]:
    """The corpus's texts, with a note on each fact that no sentence holds."""
    rows = corpus.whole_rows(negative)
    for row in rows:
        faults: list[str] = []
        list(sentences_of(row.content, corpus.language, faults.append))
        for fault in faults:
            say(f"{corpus.path}, line {row.line}: {fault}, so it is not learned.")
    return [row.content for row in rows]


def _schema(stated: Schema | None, sentences: Sequence[Labelled]) -> Schema:
    learned = schema_of(sentences)
    if stated is None:
        return learned
    if unknown := sorted({*stated.types, *stated.by_name} - {*learned.types, *learned.by_name}):
        known = ", ".join((*learned.types, *learned.by_name))
        raise InputError(f"--schema names {', '.join(unknown)}, which no training sentence has. They have: {known}.")
    given = {(fact.relation, name) for s in sentences for fact in s.facts for name in fact.qualifiers or ()}
    for relation in stated.relations:
        if absent := [name for name in relation.qualifiers if (relation.name, name.partition("=")[0]) not in given]:
            raise InputError(
                f"--schema gives {relation.name} the qualifier {absent[0]}, which none of its facts has. "
                "Only the web page's labels hold qualifiers, and DuIE 2.0's layout beside an object's @value."
            )
    return stated.completed(learned)


def _recipe(options: Options) -> Recipe:
    model = model_class(options.model)
    neural = issubclass(model, Network)
    if options.encoder and (options.vectors or not neural):
        other = "--vectors" if options.vectors else options.model
        raise InputError(f"--encoder takes the place of a network's word vectors, so it does not go with {other}.")
    if options.epochs and not neural:
        say(f"{options.model} fits in one pass, so --epochs changes nothing in it")
    torch_device(options.device)
    fine_tuning = {"epochs": 5, "batch_size": 32, "learning_rate": 5e-4, "averaging": 0.5} if options.encoder else {}
    epochs = {"epochs": options.epochs} if options.epochs and neural else {}
    settings = model.defaults.changed({**fine_tuning, **options.settings, **epochs})
    return Recipe(model, settings, encoder=options.encoder, device=options.device)


def _per_sentence(options: Options, extractor: bool) -> bool:
    if options.per not in (None, "sentence", "pair"):
        raise InputError(f"--per is sentence or pair, not {options.per!r}.")
    possible = (
        extractor and options.model == "multihead" and not (options.vectors or options.encoder or options.settings)
    )
    if options.per == "sentence" and not possible:
        raise InputError("--per sentence is for a multihead extractor, with no --vectors, --encoder or --set.")
    return possible and options.per != "pair"


def _pair_lesson(options: Options, recipe: Recipe, corpus: Corpus, dev: Corpus | None) -> Lesson:
    if dev and dev.whole:
        raise InputError(f"{dev.path}: labels whole sentences, and the training file labels pairs. Use one layout.")
    task, analyser = pair_task(corpus, options.negative), analyser_for(corpus.language, options.ltp)
    if dev and (unknown := [label for label in dev.relations if label not in task.labels]):
        say(f"{dev.path}: no training row has {', '.join(unknown)}; these count as missed.")
    train = pair_examples(corpus, analyser, partial(tracked, "analysing"))
    train, held = (train, pair_examples(dev, analyser, partial(tracked, "analysing"))) if dev else split_dev(train)
    return _lesson(options, recipe, task, train, held)


def _lesson(options: Options, recipe: Recipe, task: Task, train: list[Example], dev: list[Example]) -> Lesson:
    negative = f"; {task.negative} means no relation" if task.negative in task.labels else ""
    say(f"{len(train)} pairs to train on and {len(dev)} for dev, with {len(task.labels)} labels{negative}")
    if options.vectors:
        from zhrel.training.vectors import load_vectors

        words = {word for example in (*train, *dev) for word in example.pair.analysis.words}
        vectors = load_vectors(options.vectors).cut(words, options.keep_vectors)
        if not (known := sum(bool(vectors.row(word)) for word in words)):
            raise InputError(f"{options.vectors}: has a vector for none of the corpus's words. Is the language right?")
        say(f"{known} of the corpus's {len(words)} words have a vector")
        recipe = replace(recipe, vectors=vectors)

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> History:
        trained = fit(replace(recipe, seed=seed), task, train, dev, checkpoint=work / "pairs.pt", watch=watch)
        folder.mkdir()
        trained.model.save(folder)
        return trained.history

    return Lesson(score(task, [], []).metric, bool(dev), learn)


def _candidate_lesson(
    options: Options, recipe: Recipe, train: list[Labelled], dev: list[Labelled], language: str, schema: Schema | None
) -> Lesson:
    task, analyser = sentence_task(train, language), analyser_for(language, options.ltp)
    examples = (
        candidate_examples(part, task, schema, analyser, partial(tracked, "analysing")) for part in (train, dev)
    )
    return _lesson(options, recipe, task, *examples)
