"""What `zhrel train` makes of its options and files: a classifier of pairs, or an extractor in one of two forms."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from zhrel.errors import InputError
from zhrel.folder import MENTIONS
from zhrel.models.network import Network, find_device
from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task
from zhrel.training.corpora.rows import Corpus, Labelled
from zhrel.training.display import say, tracked
from zhrel.training.metrics import score
from zhrel.training.pairs import analyser_for, negative_label, pair_examples, pair_task
from zhrel.training.sentences import candidate_examples, labelled_sentences, sentence_task
from zhrel.training.span_finder import as_rows
from zhrel.training.splits import dev_texts, split_dev
from zhrel.training.trainer import Epoch, Recipe, Watcher, fit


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
    from_bundled: bool = True
    ltp: str | None = None
    device: str = "cpu"


@dataclass(frozen=True, slots=True)
class Lesson:
    metric: str
    has_dev: bool
    learn: Callable[[int, Path, Path, Watcher], tuple[Sequence[Epoch], Epoch]]
    """Given a seed, the folder to write and one for checkpoints, it trains, and gives the epochs and the one kept."""


def prepare(options: Options, corpus: Corpus, dev: Corpus | None) -> Lesson:
    recipe = _recipe(options)
    extractor = (corpus.whole and corpus.language == "zh") if options.extractor is None else options.extractor
    if extractor and corpus.language != "zh":
        raise InputError(f"{corpus.path}: extractors read Chinese only. Leave --extractor out to train a classifier.")
    per_sentence = _per_sentence(options, extractor)
    if not extractor and not corpus.whole:
        return _pair_lesson(options, recipe, corpus, dev)

    negative = negative_label(corpus, options.negative) if options.negative or not corpus.whole else None
    train = labelled_sentences(corpus, negative, say)
    if dev:
        held = labelled_sentences(dev, negative, say)
    else:
        texts = dev_texts([sentence.text for sentence in train])
        train, held = [s for s in train if s.text not in texts], [s for s in train if s.text in texts]
    say(f"{len(train)} sentences to train on and {len(held)} for dev")
    if per_sentence:
        return Lesson("triple micro-F1", bool(held), partial(_learn_sentences, options, train, held))
    return _candidate_lesson(options, recipe, train, held, corpus.language, extractor)


def _recipe(options: Options) -> Recipe:
    model = model_class(options.model)
    neural = issubclass(model, Network)
    if options.encoder and (options.vectors or not neural):
        other = "--vectors" if options.vectors else options.model
        raise InputError(f"--encoder takes the place of a network's word vectors, so it does not go with {other}.")
    if options.epochs and not neural:
        say(f"{options.model} fits in one pass, so --epochs changes nothing in it")
    find_device(options.device)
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

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> tuple[Sequence[Epoch], Epoch]:
        trained = fit(replace(recipe, seed=seed), task, train, dev, checkpoint=work / "pairs.pt", watch=watch)
        folder.mkdir()
        trained.model.save(folder)
        return trained.history, trained.kept

    return Lesson(score(task, [], []).metric, bool(dev), learn)


def _candidate_lesson(
    options: Options, recipe: Recipe, train: list[Labelled], dev: list[Labelled], language: str, extractor: bool
) -> Lesson:
    from zhrel.training.extractor.custom import schema_of

    task, analyser = sentence_task(train, language), analyser_for(language, options.ltp)
    schema = schema_of(as_rows(train)) if extractor else None
    examples = (
        candidate_examples(part, task, schema, analyser, partial(tracked, "analysing")) for part in (train, dev)
    )
    pairs = _lesson(options, recipe, task, *examples)

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> tuple[Sequence[Epoch], Epoch]:
        result = pairs.learn(seed, folder, work, watch)
        say("training the span finder")
        _learn_sentences(options, train, dev, seed, folder / MENTIONS, work, watch)
        return result

    return replace(pairs, learn=learn) if extractor else pairs


def _learn_sentences(
    options: Options, train: list[Labelled], dev: list[Labelled], seed: int, folder: Path, work: Path, watch: Watcher
) -> tuple[Sequence[Epoch], Epoch]:
    from zhrel.training.extractor.custom import train_extractor

    folder.mkdir()
    history = train_extractor(
        as_rows(train),
        folder,
        dev=as_rows(dev) or None,
        epochs=options.epochs,
        seed=seed,
        ltp=options.ltp,
        device=options.device,
        from_bundled=options.from_bundled,
        checkpoint=work / "sentences.pt",
        watch=watch,
    )
    epochs = [Epoch(epoch.number, epoch.loss, epoch.dev, epoch.seconds) for epoch in history]
    return epochs, max(reversed(epochs), key=lambda epoch: epoch.dev or 0)
