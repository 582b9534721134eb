"""Joins the model-labelled files of `corpora/labels` to their texts. `corpora/labels/GUIDE.md` gives the format."""

import json
import re
import tomllib
import zlib
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scripts.recipes.extractor.both import with_halves
from zhrel.datasets.labelled import NOWHERE, Fact, Labelled, Names
from zhrel.datasets.mentions import places_of
from zhrel.records import Mention, Span
from zhrel.schema import read_schema
from zhrel.text.normalise import normalise
from zhrel.text.sentences import split_sentences

SCHEMA = read_schema(Path(__file__).with_name("schema.toml"))
LABELS = Path(__file__).resolve().parents[3] / "corpora" / "labels"
_SOURCES = tomllib.loads((LABELS / "sources.toml").read_text("utf-8"))
FILES: Mapping[str, Mapping[str, Any]] = _SOURCES["files"]
_DESCRIPTION = re.compile(
    "[该本此这那我其他她它两二双].*|.*(?:先生|女士|[前后]者|股东|控制人|[氏总老])|"
    "(?:股份|有限|集团|上市|标的|目标|合资|[母子分])*(?:公司|集团|企业)|发行人|..?"
)


def _refers(word: str, name: str, kind: str) -> bool:
    """True for a pronoun, a surname or a description, such as 公司, and false for a short name, such as 泰达."""
    remaining = iter(name)
    abbreviates = len(word) > 1 and all(character in remaining for character in word)
    generic = (name.endswith(word) and len(word) < 4) or (word.endswith("公司") and len(word) < 5)
    distinct = kind == "人物" or not generic
    return not (abbreviates and distinct) and bool(_DESCRIPTION.fullmatch(word) or name.endswith(word))


def _labelled(text: str, record: Mapping[str, Any]) -> Labelled:
    plain = normalise(text)
    record = with_halves(plain, record)
    types = {plain[start:end]: kind for start, end, kind in record["mentions"]}
    meant = {(start, end): plain[first:last] for start, end, first, last in record["references"] if start < end}
    places = places_of(plain, types, meant)
    mentions = {span: Mention(*span, kind) for name, kind in types.items() for span in places[name] if len(name) > 1}
    short: dict[str, dict[str, None]] = {}
    for span, name in meant.items():
        kind, word = types.get(name, "机构"), plain[slice(*span)]
        mentions[span] = Mention(*span, kind, refers=_refers(word, name, kind))
        if not mentions[span].refers:
            short.setdefault(name, {})[word] = None
    facts = []
    for fact in record["facts"]:
        relation, ends = SCHEMA.by_name[fact["relation"]], [tuple(fact[end]) for end in ("subject", "object")]
        names = [meant.get(end) or plain[slice(*end)] or plain[slice(*fact["dropped"])] for end in ends]
        for end, name, usual in zip(ends, names, (relation.subjects, relation.objects), strict=True):
            if end[0] < end[1]:
                mentions.setdefault(end, Mention(end[0], end[1], types.get(name, usual[0])))
        accepted: list[Names] = [(name, *short.get(name, ())) for name in names]
        if relation.alias and ends[1][0] < ends[1][1]:
            accepted[1] = (plain[slice(*ends[1])],)
        qualifiers = {k: v if isinstance(v, str) else (v[0], v[1]) for k, v in fact.get("qualifiers", {}).items()}
        first, second = (NOWHERE, NOWHERE) if fact.get("unplaced") else ends
        facts.append(Fact(first, relation.name, second, qualifiers, "optional" in fact, (accepted[0], accepted[1])))
    row = Labelled(text, tuple(mentions.values()), tuple(facts), references=meant)
    starts = [sentence.start for sentence in split_sentences(text)]
    return replace(row, facts=tuple(_in_one_sentence(row, plain, fact, starts) for fact in facts))


def _in_one_sentence(row: Labelled, plain: str, fact: Fact, starts: Sequence[int]) -> Fact:
    """Which end is dropped depends on where sentences part, and that may have changed since the labelling."""
    if fact.subject == NOWHERE:
        return fact
    stated = bisect_right(starts, max(start for start, end in (fact.subject, fact.object) if start < end))

    def placed(span: Span, name: str) -> Span:
        if span[0] < span[1] and bisect_right(starts, span[0]) == stated:
            return span
        near = (m.span for m in row.mentions if bisect_right(starts, m.start) == stated)
        named = (
            s for s in near if row.references.get(s, plain[slice(*s)]) == name and s not in (fact.subject, fact.object)
        )
        return next(named, (starts[stated - 1], starts[stated - 1]))

    return replace(fact, subject=placed(fact.subject, fact.names[0][0]), object=placed(fact.object, fact.names[1][0]))


def read_texts(path: Path) -> dict[str, str]:
    lines = [(number, line) for number, line in enumerate(path.read_text("utf-8").split("\n")) if line.strip()]
    if path.suffix == ".txt":
        # FinRE writes every number as <N>, which no user does.
        return {str(number): line.split("\t")[3].replace("<N>", "2.5") for number, line in lines}
    records = ((number, json.loads(line)) for number, line in lines)
    return {str(record.get("id", number)): record["text"] for number, record in records}


def is_held_out(name: str, id: str, text: str) -> bool:
    source = FILES[Path(name).name]
    document = re.findall(source["by"], id)[0] if "by" in source else text
    return zlib.crc32(document.encode()) % 10 < int(source["held_out"])


def read_labels(corpora: Path, name: str, most: int | None = None) -> tuple[list[Labelled], list[Labelled]]:
    """The training rows and the held-out ones of a file, or of its first `most` lines."""
    source = FILES[Path(name).name]
    texts = read_texts(corpora / source["texts"]) if "texts" in source else {}
    early = frozenset(SCHEMA.by_name) - set(_SOURCES["later_relations"])
    sides: tuple[list[Labelled], list[Labelled]] = [], []
    for record in map(json.loads, (LABELS / f"{name}.jsonl").read_bytes().splitlines()[:most]):
        text = record.get("text") or texts[str(record["id"])]
        text = "".join(text[start:end] for start, end in record.get("passage", [(0, len(text))]))
        row = replace(_labelled(text, record), relations=early if source.get("early") else None)
        sides[is_held_out(name, record.get("id", ""), text)].append(row)
    return sides
