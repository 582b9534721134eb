"""Scores a saved model on a labelled file."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, permutations
from pathlib import Path

from zhrel.errors import InputError
from zhrel.folder import CONFIG, MENTIONS, read_config
from zhrel.models.base import PairModel, RelationModel
from zhrel.models.registry import load_model
from zhrel.models.task import THRESHOLD, Task
from zhrel.records import Pair, Prediction
from zhrel.training.corpora.mentions import write_marks
from zhrel.training.corpora.rows import Corpus
from zhrel.training.display import say, tracked
from zhrel.training.metrics import Scores, accepted_labels, score
from zhrel.training.pairs import analyse_all, analyser_for, negative_label, pair_examples
from zhrel.training.sentences import NONE, sentences_of, whole_rows
from zhrel.training.triple_scores import Named, TripleScorer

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


def is_extractor(folder: Path) -> bool:
    return read_config(folder).get("per") == "sentence" or (folder / MENTIONS / CONFIG).is_file()


def task_of(model: RelationModel) -> Task:
    return model.task if isinstance(model, PairModel) else Task(tuple(model.labels), model.language, NONE, True)


def evaluate(folder: Path, corpus: Corpus, ltp: str | None = None, device: str = "cpu") -> Evaluation:
    model, evaluation = load_model(folder, device), Evaluation()
    if model.language != corpus.language:
        raise InputError(
            f"{corpus.path}: its language is {corpus.language}, and the model's is {model.language}. "
            f"If the file's was misjudged, give --language {model.language}."
        )
    extractor, task = is_extractor(folder), task_of(model)
    negative = task.negative if task.negative in corpus.relations else negative_label(corpus) or task.negative
    scorer = TripleScorer(model.labels)
    if unknown := [name for name in corpus.relations if name != negative and scorer.relation(name) not in model.labels]:
        say(f"{corpus.path}: the model does not know {', '.join(unknown)}; these count as missed.")
    if not corpus.whole:
        _classify(evaluation, model, corpus, negative, extractor, ltp)
    if corpus.whole or (extractor and corpus.relations):
        rows = whole_rows(corpus, negative)
        texts = [row.content for row in rows]
        if extractor:
            heading, found = "whole triples from raw text", _extracted(folder, [t.text for t in texts], ltp, device)
        else:
            heading, found = "triples between the labelled mentions", _judged(model, corpus, negative, ltp)
        if corpus.layout == "duie":
            # DuIE's two versions label different relations, and a file says nothing about the other's.
            labelled = set(map(scorer.relation, corpus.relations))
            found = [[triple for triple in triples if scorer.relation(triple[1]) in labelled] for triples in found]
        differences = [scorer.add(text, triples) for text, triples in zip(texts, found, strict=True)]
        if corpus.relations:
            evaluation.scores[heading] = scorer.scores()
        if corpus.whole:
            answers = (json.dumps(triples, ensure_ascii=False) for triples in found)
            evaluation.answers = [next(answers) if row.content.text else "" for row in corpus.rows]
            evaluation.confusions = scorer.confusions
            evaluation.mistakes = [
                Mistake(row.id, row.line, _listed(missed), _listed(invented), None, row.content.text)
                for row, (missed, invented) in zip(rows, differences, strict=True)
                if missed or invented
            ]
    return evaluation


def _listed(triples: Sequence[Named]) -> str:
    return " | ".join(map("-".join, triples))


def _predictions(model: RelationModel, pairs: Sequence[Pair]) -> Iterator[Prediction]:
    pending = tracked("predicting", pairs)
    while chunk := list(islice(pending, _CHUNK)):
        yield from model.predict(chunk)


def _classify(
    evaluation: Evaluation, model: RelationModel, corpus: Corpus, negative: str | None, extractor: bool, ltp: str | None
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
    rows = (row for row in corpus.rows if row.content.text)
    for row, accepted, label, confidence in zip(rows, accepted_labels(examples), answers, confidences, strict=True):
        fact = row.content.facts[0]
        evaluation.confusions[label if label in accepted else fact.relation, label] += 1
        if label not in accepted:
            marked = write_marks(row.content.text, fact.subject, fact.object)
            evaluation.mistakes.append(Mistake(row.id, row.line, " | ".join(accepted), label, confidence, marked))


def _extracted(folder: Path, texts: Sequence[str], ltp: str | None, device: str) -> list[list[Named]]:
    from zhrel.extraction.extractor import Extractor
    from zhrel.records import Document

    documents = (Document(text, id=str(index)) for index, text in enumerate(tracked("extracting", texts)))
    found: list[dict[Named, None]] = [{} for _ in texts]
    for triple in Extractor(folder, ltp=ltp, device=device).stream(documents):
        found[int(triple.doc)][triple.subject.name, triple.relation, triple.object.name] = None
    return [list(triples) for triples in found]


def _judged(model: RelationModel, corpus: Corpus, negative: str | None, ltp: str | None) -> list[list[Named]]:
    """The triples that a classifier finds among each row's own mentions."""
    task, analyser, found = task_of(model), analyser_for(corpus.language, ltp), []
    for row in tracked("predicting", whole_rows(corpus, negative)):
        sentences = list(sentences_of(row.content, corpus.language, lambda fault: None))
        analyses = analyse_all((sentence.text for sentence in sentences), analyser)
        pairs = [Pair(analyses[s.text], *ends) for s in sentences for ends in permutations(s.mentions, 2)]
        triples = (
            (pair.analysis.text[slice(*pair.subject.span)], label, pair.analysis.text[slice(*pair.object.span)])
            for pair, prediction in zip(pairs, model.predict(pairs), strict=True)
            for label in task.decide(prediction.scores)
            if label != task.negative
        )
        found.append(list(dict.fromkeys(triples)))
    return found
