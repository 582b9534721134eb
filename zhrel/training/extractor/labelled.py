"""Joins the model-labelled files of `corpora/labels` to their texts. `corpora/labels/GUIDE.md` gives the format."""

import json
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zhrel.records import Mention, Span
from zhrel.text.normalise import normalise
from zhrel.training.extractor.candidates import occurrences
from zhrel.training.extractor.default_schema import RELATIONS
from zhrel.training.extractor.rows import Fact, Row

_TEXTS = {
    "wiki_hans": "prose/wiki_hans.jsonl",
    "wiki_hant": "prose/wiki_hant.jsonl",
    "news_hans": "prose/news_hans.jsonl",
    "open_news": "open_news/train.jsonl",
    "people": "people/train.jsonl",
    "finre": "finre/train.txt",
}
_UNMARKED = frozenset({"Ns", "number", "pronoun"})


@dataclass(frozen=True, slots=True)
class Labelled:
    source: str
    held_out: bool
    """A fifth of the corpora's rows and half of the written cases, by a hash of the text."""
    kind: str
    row: Row
    named: tuple[tuple[str, str, str, bool], ...]
    """Each fact by the full, normalised names of its ends, and whether it is optional."""


def source_texts(corpora: Path, source: str) -> dict[str, str]:
    lines = (corpora / _TEXTS[source]).read_text("utf-8").split("\n")
    if source == "finre":
        return {str(number): line.split("\t")[3] for number, line in enumerate(lines) if line.strip()}
    records = ((number, json.loads(line)) for number, line in enumerate(lines) if line.strip())
    return {str(record.get("id", number)): record["text"] for number, record in records}


def _stands_alone(short: str, name: str, kind: str) -> bool:
    """Whether a reference is a short name, such as 泰达, and not a surname or a description, such as 公司."""
    remaining = iter(name)
    abbreviates = len(short) > 1 and all(character in remaining for character in short)
    return abbreviates and (kind == "人物" or len(short) > 3 or not name.endswith(short))


def _labelled(source: str, text: str, record: Mapping[str, Any]) -> Labelled:
    plain = normalise(text)
    types = {plain[start:end]: kind for start, end, kind in record["mentions"]}
    meant = {(start, end): plain[first:last] for start, end, first, last in record["references"] if start < end}
    places = occurrences(plain, types, list(meant))
    mentions = {span: Mention(*span, kind) for name, kind in types.items() for span in places[name] if len(name) > 1}
    for (start, end), name in meant.items():
        mentions[start, end] = Mention(
            start, end, types[name], refers=not _stands_alone(plain[start:end], name, types[name])
        )
    facts, named = [], []
    for fact in record["facts"]:
        ends: list[Span] = [(start, end) for start, end in (fact["subject"], fact["object"])]
        names = [meant.get(end) or plain[slice(*end)] or plain[slice(*fact["dropped"])] for end in ends]
        relation = RELATIONS[fact["relation"]]
        mentions |= {
            end: Mention(*end, types.get(n, usual[0]))
            for end, n, usual in zip(ends, names, (relation.subjects, relation.objects), strict=True)
            if end[0] < end[1] and end not in mentions
        }
        qualifiers = {k: v if isinstance(v, str) else (v[0], v[1]) for k, v in fact.get("qualifiers", {}).items()}
        facts.append(Fact(ends[0], fact["relation"], ends[1], qualifiers, fact.get("optional", False)))
        named.append((names[0], fact["relation"], names[1], facts[-1].optional))
    shares = {"written_texts": 0, "written_cases": 5}.get(source, 2)
    row = Row(text, tuple(mentions.values()), tuple(facts), unmarked=_UNMARKED, meant=meant)
    return Labelled(source, zlib.crc32(text.encode()) % 10 < shares, record.get("kind", ""), row, tuple(named))


def read_labelled(corpora: Path, labels: Path) -> Iterator[Labelled]:
    for path in sorted(labels.glob("*.jsonl")):
        texts = source_texts(corpora, path.stem) if path.stem in _TEXTS else {}
        for record in map(json.loads, path.read_bytes().splitlines()):
            # FinRE writes every number as <N>, which no user does.
            text = record.get("text") or texts[str(record["id"])].replace("<N>", "2.5")
            yield _labelled(path.stem, text, record)
