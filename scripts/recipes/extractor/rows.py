"""The sentences that the bundled model learns from. Each is a negative only for what its labels cover."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scripts.recipes.extractor.labels import SCHEMA
from zhrel.datasets.labelled import NOWHERE, Fact, Labelled, model_text, moved, sentences_of
from zhrel.datasets.layouts import read_corpus
from zhrel.datasets.mentions import with_repeats
from zhrel.records import Mention, Span
from zhrel.text.sentences import split_sentences

DUIE = ("duie2/train.jsonl", "duie1/train.jsonl", "duie1/train_17_relations.jsonl", "duie1/train_positives_only.jsonl")
DUIE_DEV = ("duie1/dev.jsonl", "duie2/dev.jsonl")
_SPOUSES = ("妻子", "丈夫")
_ROLE_IS_WORDED = re.compile("妻|丈夫|[前其之]夫|老[婆公]|夫人|太太|嫁|娶")
_QUALIFIER_TYPES = {"inWork": "作品", "onDate": "日期", "inArea": "地点"}
_NO_BODY = "(?!共产|国民党|人民|民主|科学院|工程院|社会科学院|.{1,6}(?:大学|[协学]会))"
"""DuIE takes a nationality from the name of a party or a school."""
_DATED = re.compile(r"\d{4}|[元一二三四五六七八九十]年")
_ENDED = re.compile("前[妻夫]|离[婚异]")
_GOVERNS = re.compile("[省市县区镇乡州]长|太守|刺史|知[府县州]|巡抚|总督")
_UNMARKED_NAMES = re.compile(
    r"[又别原本笔艺俗旧亦也][名称叫]|[更改易]名|[逝去病][世逝]|[卒薨]于|\d[年日 ]*[-—~]+ ?\d{4}"
)
"""Words that bring in a name or a date which older labels had no reason to mark."""


def _relation(predicate: str) -> str:
    return "配偶" if predicate in _SPOUSES else predicate


def _in_our_schema(row: Labelled) -> Labelled:
    """DuIE's own types depend on the relation, so one person would have several."""
    mentions: dict[Span, Mention] = {}
    facts = []
    for fact in (fact for fact in row.facts if fact.subject != NOWHERE):
        relation, qualifiers = SCHEMA.by_name[_relation(fact.relation)], dict(fact.qualifiers or {})
        kinds = [(fact.subject, relation.subjects[0]), (fact.object, relation.objects[0])]
        kinds += [(v, _QUALIFIER_TYPES[k]) for k, v in qualifiers.items() if k in _QUALIFIER_TYPES and type(v) is tuple]
        mentions |= {span: Mention(*span, kind) for span, kind in kinds if span not in mentions}
        if fact.relation in _SPOUSES and _ROLE_IS_WORDED.search(row.text):
            qualifiers["objectRole"] = fact.relation
        # DuIE 1.0 has no qualifiers, and neither version marks a post that has ended.
        known = fact.relation in _SPOUSES or (fact.qualifiers is not None and "former=true" not in relation.qualifiers)
        inferred = relation.name == "国籍" and not re.search(re.escape(row.name(fact.object)) + _NO_BODY, row.text)
        if not inferred and (fact.subject[1] <= fact.object[0] or fact.object[1] <= fact.subject[0]):
            facts.append(Fact(fact.subject, relation.name, fact.object, qualifiers if known else None))
    return with_repeats(replace(row, mentions=tuple(mentions.values()), facts=tuple(facts)))


def duie_key(text: str) -> str:
    """The same for a text in any of DuIE's files."""
    return model_text(text.strip(), (), "zh").lower()


def duie_dev_keys(corpora: Path) -> set[str]:
    return {duie_key(row.content.text) for name in DUIE_DEV for row in read_corpus(corpora / name).rows}


def read_duie(corpora: Path, most: int | None = None) -> list[Labelled]:
    """Every training row whose text is in neither dev file. A text in several files is one row with all its labels."""
    held_out = duie_dev_keys(corpora)
    merged: dict[str, Labelled] = {}
    for name in DUIE[: 1 if most else None]:
        corpus = read_corpus(corpora / name)
        complete = frozenset(() if "positives_only" in name else map(_relation, corpus.relations))
        for row in (row.content for row in corpus.rows[:most] if duie_key(row.content.text) not in held_out):
            first = merged.get(key := duie_key(row.text), replace(row, facts=(), relations=frozenset()))
            if len(first.text) == len(row.text):
                facts = tuple(dict.fromkeys(first.facts + row.facts))
                merged[key] = replace(first, facts=facts, relations=complete.union(first.relations or ()))
    rows = map(_in_our_schema, merged.values())
    return [_humbled(moved(row, model_text(row.text, row.mentions, "zh"), lambda span: span)) for row in rows]


def _humbled(row: Labelled) -> Labelled:
    """A sentence whose labels are older than today's guide, less what it cannot vouch for."""
    if row.relations is None:
        return row
    doubted = {"任职于", "董事长", "校长"} if _DATED.search(row.text) else set()
    doubted |= {"配偶"} if _ENDED.search(row.text) else set()
    return replace(
        row,
        facts=tuple(replace(fact, qualifiers=None) if fact.relation in doubted else fact for fact in row.facts),
        relations=row.relations - {"任职于"} if _GOVERNS.search(row.text) else row.relations,
        all_mentions=not (_UNMARKED_NAMES.search(row.text) or ("任" in row.text and not row.placed)),
    )


def prose_sentences(row: Labelled) -> Iterator[Labelled]:
    """A table's row, or a cell on a line of its own, states nothing without its header."""
    for sentence, labelled in zip(split_sentences(row.text), sentences_of(row), strict=True):
        if sentence.block.kind not in ("header", "row") or "\t" not in sentence.written:
            bare = any(len(labelled.text) - (mention.end - mention.start) < 2 for mention in labelled.mentions)
            yield _humbled(replace(labelled, facts=()) if bare and len(labelled.mentions) == 1 else labelled)
