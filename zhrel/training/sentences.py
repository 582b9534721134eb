"""From a corpus's rows to whole labelled sentences, and from those to every pair that a model must judge."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import permutations

from zhrel.errors import InputError
from zhrel.models.task import Example, Task
from zhrel.records import Mention, Pair, Sentence
from zhrel.schema import Schema
from zhrel.text.sentences import split_sentences
from zhrel.training.corpora.rows import Corpus, CorpusRow, Fact, Labelled
from zhrel.training.pairs import Analyses, Track, analyse_all, model_text

NONE = "none"
"""The label of a pair that a sentence does not relate."""
ANY_TYPE = "实体"


def whole_rows(corpus: Corpus, negative: str | None) -> list[CorpusRow]:
    """A row for each text, with all its facts. In a corpus of pairs, that joins the rows of one sentence."""
    groups: dict[object, list[CorpusRow]] = {}
    for number, row in enumerate(corpus.rows):
        if row.content.text:
            groups.setdefault(number if corpus.whole else row.content.text, []).append(row)
    return [_joined(rows, negative) for rows in groups.values()]


def _joined(rows: Sequence[CorpusRow], negative: str | None) -> CorpusRow:
    mentions: dict[tuple[int, int], Mention] = {}
    # One type for each stretch: the first that is given.
    for mention in sorted((m for row in rows for m in row.content.mentions), key=lambda m: not m.type):
        mentions.setdefault(mention.span, replace(mention, type=mention.type or ANY_TYPE))
    facts = dict.fromkeys(
        Fact(mentions[fact.subject.span], fact.relation, mentions[fact.object.span])
        for row in rows
        for fact in row.content.facts
        if fact.relation != negative
    )
    return replace(rows[0], content=replace(rows[0].content, facts=tuple(facts), mentions=tuple(mentions.values())))


def sentences_of(row: Labelled, language: str, left_out: Callable[[str], None]) -> Iterator[Labelled]:
    """A row's sentences, each as the models read it. `left_out` hears of every fact that none of them holds."""
    sentences = list(split_sentences(row.text))
    starts = [sentence.start for sentence in sentences]
    placed: dict[Mention, tuple[int, Mention]] = {}
    mentions: list[list[Mention]] = [[] for _ in sentences]
    for mention in row.mentions:
        index = bisect_right(starts, mention.start) - 1
        if index >= 0 and (moved := _within(sentences[index], mention)):
            placed[mention] = index, moved
            mentions[index].append(moved)
    facts: list[list[Fact]] = [[] for _ in sentences]
    for fact in row.facts:
        ends = placed.get(fact.subject), placed.get(fact.object)
        triple = f"{row.name(fact.subject)}-{fact.relation}-{row.name(fact.object)}"
        if not ends[0] or not ends[1] or ends[0][0] != ends[1][0]:
            left_out(f"{triple} does not lie within one sentence")
        elif fact.subject == fact.object:
            left_out(f"{triple} relates a mention to itself")
        else:
            facts[ends[0][0]].append(Fact(ends[0][1], fact.relation, ends[1][1]))
    for subject, relation, obj in row.unplaced:
        left_out(f"{subject}-{relation}-{obj} has a name that is not in the text")
    for sentence, held, stated in zip(sentences, mentions, facts, strict=True):
        yield Labelled(model_text(sentence.text, held, language), tuple(stated), tuple(held), placed=row.placed)


def _within(sentence: Sentence, mention: Mention) -> Mention | None:
    if mention.end > sentence.end:
        return None
    start, end = (bisect_right(sentence.offsets, place - 1) for place in mention.span)
    return replace(mention, start=start, end=end) if start < end else None


def labelled_sentences(corpus: Corpus, negative: str | None, say: Callable[[str], None]) -> list[Labelled]:
    sentences: list[Labelled] = []
    for row in whole_rows(corpus, negative):
        faults: list[str] = []
        sentences += sentences_of(row.content, corpus.language, faults.append)
        for fault in faults:
            say(f"{corpus.path}, line {row.line}: {fault}, so it is not learned.")
    if not any(sentence.facts for sentence in sentences):
        raise InputError(f"{corpus.path}: no sentence has a relation to learn.")
    return sentences


def _labels_by_pair(sentence: Labelled, symmetric: frozenset[str]) -> dict[tuple[Mention, Mention], dict[str, None]]:
    labels: dict[tuple[Mention, Mention], dict[str, None]] = {}
    for fact in sentence.facts:
        labels.setdefault((fact.subject, fact.object), {})[fact.relation] = None
        if fact.relation in symmetric:
            labels.setdefault((fact.object, fact.subject), {})[fact.relation] = None
    return labels


def sentence_task(sentences: Sequence[Labelled], language: str) -> Task:
    """Multi-label if some pair holds several relations, and else one choice among the relations and `none`."""
    relations = sorted({fact.relation for sentence in sentences for fact in sentence.facts})
    several = any(len(held) > 1 for s in sentences for held in _labels_by_pair(s, frozenset()).values())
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
        for subject, obj in permutations(sentence.mentions, 2):
            typed = not schema or (subject.type, obj.type) in allowed
            if (subject, obj) in labels or (typed and (sentence.name(subject), sentence.name(obj)) not in unsafe):
                held = tuple(labels.get((subject, obj), ()))
                pair = Pair(analyses[sentence.text], subject, obj)
                examples.append(Example(pair, held if task.multi_label else held[:1] or (NONE,)))
    return examples
