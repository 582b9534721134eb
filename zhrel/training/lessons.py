"""What `zhrel train` makes of its options and files: a classifier of pairs, or an extractor in one of two forms."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from zhrel.analysis.analyser import Analyser
from zhrel.datasets.candidates import candidate_examples, sentence_task
from zhrel.datasets.corpus import MATCHED, Corpus
from zhrel.datasets.labelled import Labelled, reach_of, schema_of, sentences_of
from zhrel.datasets.pairs import analyser_for, pair_examples, pair_task
from zhrel.datasets.splits import split_dev, split_texts
from zhrel.display import say, tracked
from zhrel.errors import InputError
from zhrel.evaluation.metrics import is_semeval, score
from zhrel.folder import MENTIONS, Kind, update_config
from zhrel.models.network import Network
from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task, undirected
from zhrel.runtime.stages import torch_device
from zhrel.schema import Schema
from zhrel.training.joint.own import OwnExtractor
from zhrel.training.joint.tuning import Tuning, method_for
from zhrel.training.loop import Watcher
from zhrel.training.outcome import Learned
from zhrel.training.pairs import Recipe, answer, fit

_CROSS_VALIDATED = 40_000
"""With fewer characters, an extractor has no text to spare for a dev set."""
_FINE_TUNING = {"epochs": 5, "batch_size": 32, "learning_rate": 5e-4, "averaging": 0.5, "adversarial": 0.0}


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
    start: str | None = "default"
    """None for random weights."""
    ltp: str | None = None
    device: str = "cpu"


@dataclass(frozen=True, slots=True)
class Lesson:
    metric: str
    has_dev: bool
    learn: Callable[[int, Path, Path, Watcher], Learned]
    """Given a seed, the folder to write and one for checkpoints, it trains."""
    examples: Mapping[str, int]


def prepare(options: Options, corpus: Corpus, dev: Corpus | None) -> Lesson:
    recipe = _recipe(options)
    extractor = (corpus.whole and corpus.language == "zh") if options.extractor is None else options.extractor
    if extractor and corpus.language != "zh":
        raise InputError(f"{corpus.path}: extractors read Chinese only. Leave --extractor out to train a classifier.")
    if options.schema and not extractor:
        raise InputError("--schema describes an extractor. Give --extractor too, or leave --schema out.")
    if options.start not in (None, "default") and not extractor:
        raise InputError("--start is for an extractor. Give --extractor too or, for a classifier, --encoder.")
    per_sentence = _per_sentence(options, extractor)
    if not extractor and not corpus.whole:
        return _pair_lesson(options, recipe, corpus, dev)

    negative = corpus.negative(options.negative) if options.negative or not corpus.whole else None
    rows = [row.content for row in corpus.whole_rows(negative)]
    reach = max(reach_of(rows), options.schema.reach if options.schema else 0) if extractor else 0
    _note_unlearnable(corpus, negative, reach)
    rows, held = (
        (rows, [row.content for row in dev.whole_rows(negative)])
        if dev
        else split_texts(rows, corpus.language, _CROSS_VALIDATED * per_sentence)
    )
    train, held_sentences = (
        [sentence for row in part for sentence in sentences_of(row, corpus.language, reach=reach)]
        for part in (rows, held)
    )
    if not any(sentence.facts for sentence in train):
        raise InputError(f"{corpus.path}: no sentence has a relation to learn.")
    say(f"{len(rows)} texts to train on" + f" and {len(held)} for dev" * bool(held))
    if not extractor:
        return _candidate_lesson(options, recipe, train, held_sentences, corpus.language, None)
    schema, complete = _schema(options.schema, train), corpus.layout != MATCHED
    tuning = Tuning(
        schema, method_for(options.start, train, complete, options.epochs), Analyser(options.ltp), options.device
    )
    joint = OwnExtractor(tuning, rows, held, complete or bool(dev))
    if per_sentence:
        examples = Counter(fact.relation for row in rows for fact in row.facts if fact.relation in schema.by_name)
        metric = "triple micro-F1" + " against the table, which lacks some right triples" * (not joint.complete)
        return Lesson(metric, joint.measurable, joint.learn, examples)
    pairs = _candidate_lesson(options, recipe, train, held_sentences, corpus.language, schema)

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> Learned:
        learned = pairs.learn(seed, folder, work, watch)
        say("training the span finder")
        joint.find_mentions(seed, folder / MENTIONS, work, watch)
        update_config(folder, kind=Kind.PAIRWISE)
        return learned

    return replace(pairs, learn=learn)


def _note_unlearnable(corpus: Corpus, negative: str | None, reach: int) -> None:
    for row in corpus.whole_rows(negative):
        faults: list[str] = []
        list(sentences_of(row.content, corpus.language, faults.append, reach))
        place = f"line {row.line}" + f", id {row.id}" * (row.id != str(row.line))
        for fault in dict.fromkeys(faults):
            say(f"{corpus.path}, {place}: {fault}, so it is not learned.")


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
    fine_tuning = _FINE_TUNING if options.encoder else {}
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

    def learn(seed: int, folder: Path, work: Path, watch: Watcher) -> Learned:
        trained = fit(replace(recipe, seed=seed), task, train, dev, checkpoint=work / "pairs.pt", watch=watch)
        folder.mkdir()
        trained.model.save(folder)
        return Learned(trained.history, score(task, dev, answer(trained.model, dev)) if dev else None)

    plain = undirected if is_semeval(task) else str
    examples = Counter(plain(label) for example in train for label in example.labels if label != task.negative)
    return Lesson(score(task, [], []).metric, bool(dev), learn, examples)


def _candidate_lesson(
    options: Options, recipe: Recipe, train: list[Labelled], dev: list[Labelled], language: str, schema: Schema | None
) -> Lesson:
    task, analyser = sentence_task(train, language), analyser_for(language, options.ltp)
    examples = (
        candidate_examples(part, task, schema, analyser, partial(tracked, "analysing")) for part in (train, dev)
    )
    return _lesson(options, recipe, task, *examples)
