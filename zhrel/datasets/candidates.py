"""From whole labelled sentences to every pair that a model of pairs must judge."""

from collections.abc import Collection, Sequence
from itertools import permutations

from zhrel.datasets.labelled import Labelled
from zhrel.datasets.pairs import Analyses, Track, analyse_all
from zhrel.joint.inputs import sentences_apart
from zhrel.models.task import Example, Task
from zhrel.records import Pair, Span
from zhrel.schema import Schema

NONE = "none"
"""The label of a pair that a sentence does not relate."""


def _labels_by_pair(sentence: Labelled, symmetric: Collection[str] = ()) -> dict[tuple[Span, Span], dict[str, None]]:
    labels: dict[tuple[Span, Span], dict[str, None]] = {}
    for fact in sentence.facts:
        labels.setdefault((fact.subject, fact.object), {})[fact.relation] = None
        if fact.relation in symmetric:
            labels.setdefault((fact.object, fact.subject), {})[fact.relation] = None
    return labels


def sentence_task(sentences: Sequence[Labelled], language: str) -> Task:
    """Multi-label if some pair holds several relations, and else one choice among the relations and `none`."""
    relations = sorted({fact.relation for sentence in sentences for fact in sentence.facts})
    several = any(len(held) > 1 for s in sentences for held in _labels_by_pair(s).values())
    return Task(tuple(relations if several else dict.fromkeys([*relations, NONE])), language, NONE, several)


def candidate_examples(
    sentences: Sequence[Labelled], task: Task, schema: Schema | None, analyser: Analyses, track: Track = iter
) -> list[Example]:
    """Each ordered pair of a sentence's mentions or, with a schema, those whose types some relation allows."""
    relations = schema.relations if schema else ()
    allowed = {(subject, obj) for r in relations for subject in r.subjects for obj in r.objects}
    symmetric = frozenset(relation.name for relation in relations if relation.symmetric)
    analyses = analyse_all((sentence.text for sentence in sentences if len(sentence.mentions) > 1), analyser, track)
    examples = []
    for sentence in sentences:
        labels = _labels_by_pair(sentence, symmetric)
        # Another occurrence of two related names is no safe negative, if the file did not say which it meant.
        unsafe = set() if sentence.placed else {(sentence.name(s), sentence.name(o)) for s, o in labels}
        denied = {(fact.subject, fact.object) for fact in sentence.denied}
        for subject, obj in permutations(sentence.mentions, 2):
            near = sentences_apart(sentence.text, subject, obj) <= (schema.reach if schema else 0)
            typed = near and (not schema or (subject.type, obj.type) in allowed)
            held = tuple(labels.get((subject.span, obj.span), ()))
            known = sentence.relations != frozenset() or (subject.span, obj.span) in denied
            if held or (typed and known and (sentence.name(subject.span), sentence.name(obj.span)) not in unsafe):
                pair = Pair(analyses[sentence.text], subject, obj)
                examples.append(Example(pair, held if task.multi_label else held[:1] or (NONE,)))
    return examples
