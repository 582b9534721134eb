"""Scores a saved model on a labelled file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from pathlib import Path

from zhrel.datasets.candidates import NONE
from zhrel.datasets.corpus import Corpus, CorpusRow
from zhrel.datasets.labelled import sentences_of
from zhrel.datasets.mentions import write_marks
from zhrel.datasets.pairs import analyse_all, analyser_for, pair_examples
from zhrel.display import say, tracked
from zhrel.errors import InputError
from zhrel.evaluation.answers import triples_of
from zhrel.evaluation.metrics import Scores, accepted_labels, score
from zhrel.evaluation.significance import Difference, compare, pair_counts, triple_counts
from zhrel.evaluation.triples import Found, Named, TripleScorer, confusions, extracted, scorer_for, triple_scores
from zhrel.extraction.pipeline import load_pipeline
from zhrel.folder import Kind, check_analyser, read_config
from zhrel.models.base import PairModel, RelationModel
from zhrel.models.registry import load_model
from zhrel.models.task import THRESHOLD, Task
from zhrel.records import Pair, Prediction

_CHUNK = 512


@dataclass(frozen=True, slots=True)
class Mistake:
    id: str
    line: int
    gold: str
    predicted: str
    score: float | None
    text: str


@dataclass(slots=True)
class Evaluation:
    answers: list[str] = field(default_factory=list)
    """One for each row of the file, and empty for a bad row."""
    scores: dict[str, Scores] = field(default_factory=dict)
    """By what was scored. Empty for a file with no labels."""
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)
    mistakes: list[Mistake] = field(default_factory=list)
    difference: Difference | None = None
    """From another system, in the first of `scores`."""


def task_of(model: RelationModel) -> Task:
    return model.task if isinstance(model, PairModel) else Task(tuple(model.labels), model.language, NONE, True)


def evaluate(
    folder: Path, corpus: Corpus, ltp: str | None = None, device: str = "cpu", against: Sequence[str] = ()
) -> Evaluation:
    """`against` has another system's answer for each good row."""
    model, evaluation = load_model(folder, device), Evaluation()
    if model.language != corpus.language:
        raise InputError(
            f"{corpus.path}: its language is {corpus.language}, and the model's is {model.language}. "
            f"If the file's was misjudged, give --language {model.language}."
        )
    check_analyser(folder, ltp)
    pipeline = None if read_config(folder)["kind"] == Kind.CLASSIFIER else load_pipeline(folder, ltp=ltp, device=device)
    task, scorer = task_of(model), scorer_for(pipeline) if pipeline else TripleScorer(model.labels)
    negative = task.negative if task.negative in corpus.relations else corpus.negative() or task.negative
    if unknown := [name for name in corpus.relations if name != negative and scorer.relation(name) not in model.labels]:
        say(f"{corpus.path}: the model does not know {', '.join(unknown)}; these count as missed.")
    if not corpus.whole:
        _classify(evaluation, model, corpus, negative, ltp, against)
    if not corpus.whole and not (pipeline and corpus.relations):
        return evaluation
    rows = corpus.whole_rows(negative)
    if pipeline:
        texts = tracked("extracting", [row.content.text for row in rows])
        heading, found = "whole triples from raw text", list(extracted(pipeline, texts))
    else:
        heading, found = "triples between the labelled mentions", _between_mentions(model, rows, ltp)
    judged = [scorer.judge(row.content, triples) for row, triples in zip(rows, found, strict=True)]
    if corpus.relations:
        evaluation.scores[heading] = triple_scores(judged)
    if corpus.whole:
        answers = (json.dumps(list(dict.fromkeys(one.triple for one in row)), ensure_ascii=False) for row in found)
        evaluation.answers = [next(answers) if row.content.text else "" for row in corpus.rows]
        evaluation.confusions = confusions(judged)
        if against:
            theirs = [
                scorer.judge(row.content, triples_of(answer) or ()) for row, answer in zip(rows, against, strict=True)
            ]
            evaluation.difference = compare([triple_counts(judged)], [triple_counts(theirs)])
        for row, outcomes in zip(rows, judged, strict=True):
            missed, invented = [o.triple for o in outcomes if not o.found], [o.triple for o in outcomes if not o.gold]
            if missed or invented:
                mistake = Mistake(row.id, row.line, _listed(missed), _listed(invented), None, row.content.text)
                evaluation.mistakes.append(mistake)
    return evaluation


def _listed(triples: Sequence[Named]) -> str:
    return " | ".join(map("-".join, triples))


def _predictions(model: RelationModel, pairs: Sequence[Pair]) -> Iterator[Prediction]:
    pending = tracked("predicting", pairs)
    while chunk := list(islice(pending, _CHUNK)):
        yield from model.predict(chunk)


def _classify(
    evaluation: Evaluation,
    model: RelationModel,
    corpus: Corpus,
    negative: str | None,
    ltp: str | None,
    against: Sequence[str],
) -> None:
    task = task_of(model)
    examples = pair_examples(corpus, analyser_for(corpus.language, ltp), lambda texts: tracked("analysing", texts))
    answers, confidences = [], []
    for prediction in _predictions(model, [example.pair for example in examples]):
        label, confidence = prediction.label, prediction.scores[prediction.label]
        if label == task.negative or (task.multi_label and confidence < THRESHOLD):
            label = negative or NONE
        elif label not in corpus.relations and (role := prediction.qualifiers.get("objectRole")) in corpus.relations:
            label = role
        answers.append(label)
        confidences.append(confidence)
    remaining = iter(answers)
    evaluation.answers = [next(remaining) if row.content.text else "" for row in corpus.rows]
    if not corpus.relations:
        return
    single = Task(task.labels, task.language, negative)
    evaluation.scores["the relation of each given pair"] = score(single, examples, [(label,) for label in answers])
    if against:
        evaluation.difference = compare(*([pair_counts(single, examples, side)] for side in (answers, against)))
    rows = (row for row in corpus.rows if row.content.text)
    for row, accepted, label, confidence in zip(rows, accepted_labels(examples), answers, confidences, strict=True):
        fact = row.content.facts[0]
        evaluation.confusions[label if label in accepted else fact.relation, label] += 1
        if label not in accepted:
            marked = write_marks(row.content.text, *row.content.mentions)
            evaluation.mistakes.append(Mistake(row.id, row.line, " | ".join(accepted), label, confidence, marked))


def _between_mentions(model: RelationModel, rows: Sequence[CorpusRow], ltp: str | None) -> list[list[Found]]:
    """The triples that a classifier finds among each row's own mentions."""
    task, analyser, found = task_of(model), analyser_for(model.language, ltp), []
    for row in tracked("predicting", rows):
        sentences = list(sentences_of(row.content, model.language))
        analyses = analyse_all((sentence.text for sentence in sentences), analyser)
        pairs = [(s, Pair(analyses[s.text], *ends)) for s in sentences for ends in permutations(s.mentions, 2)]
        triples = [
            Found((sentence.name(pair.subject.span), label, sentence.name(pair.object.span)))
            for (sentence, pair), prediction in zip(pairs, model.predict([pair for _, pair in pairs]), strict=True)
            for label in task.decide(prediction.scores)
            if label != task.negative
        ]
        found.append(triples)
    return found
