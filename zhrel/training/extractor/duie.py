"""DuIE's training files as rows: names are placed in the text, and each row is negative only for its own relations."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from zhrel.records import Mention, Span
from zhrel.text.normalise import normalise, without_stop
from zhrel.training.extractor.candidates import KINDS, TITLE, occurrences
from zhrel.training.extractor.default_schema import RELATIONS
from zhrel.training.extractor.rows import Fact, Row

_ROLES = ("妻子", "丈夫")
_ROLE_IS_WORDED = re.compile("妻|丈夫|[前其之]夫|老[婆公]|夫人|太太|嫁|娶")
_QUALIFIER_TYPES = {"inWork": "作品", "onDate": "日期", "inArea": "地点"}


def _records(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _relation(predicate: str) -> str:
    return "配偶" if predicate in _ROLES else predicate


def _row(record: Mapping[str, Any], relations: frozenset[str]) -> Row:
    text = without_stop(normalise(record["text"]).strip())
    types: dict[str, str] = {}
    stated = []
    for triple in record["spo_list"]:
        values = triple["object"] if isinstance(triple["object"], dict) else {"@value": triple["object"]}
        values = {key: normalise(value).strip(" 《》") for key, value in {**values, "": triple["subject"]}.items()}
        relation = RELATIONS[_relation(triple["predicate"])]
        kinds = {"": relation.subjects[0], "@value": relation.objects[0], **_QUALIFIER_TYPES}
        types |= {value: kinds[key] for key, value in values.items() if key in kinds and value not in types}
        stated.append((triple, relation.name, values))
    places = occurrences(text, types, [title.span(1) for title in TITLE.finditer(text)])
    facts = []
    for triple, name, values in stated:
        ends = [(s, o) for s in places[values[""]] for o in places[values["@value"]] if s[1] <= o[0] or o[1] <= s[0]]
        if not ends:
            continue
        subject, obj = min(ends, key=lambda pair: abs(pair[0][0] - pair[1][0]))
        qualifiers: dict[str, str | Span] = {}
        for key in values.keys() - {"", "@value"}:
            if found := occurrences(text, [values[key]])[values[key]]:
                qualifiers[key] = min(found, key=lambda span: abs(span[0] - obj[0]))
        if name == "配偶" and _ROLE_IS_WORDED.search(text):
            qualifiers["objectRole"] = triple["predicate"]
        # DuIE 1.0 has no qualifiers, and neither version marks a post that has ended.
        known = name == "配偶" or (isinstance(triple["object"], dict) and name not in ("董事长", "校长"))
        facts.append(Fact(subject, name, obj, qualifiers if known else None))
    mentions = {span: Mention(*span, kind) for name, kind in types.items() for span in places[name]}
    return Row(text, tuple(mentions.values()), tuple(facts), relations, placed=False, unmarked=KINDS)


def read_duie(corpora: Path) -> Iterator[Row]:
    """Every training row whose text is in neither dev file. A text in several files is one row with all its labels."""

    def key(record: Mapping[str, Any]) -> str:
        return without_stop(normalise(record["text"]).strip()).lower()

    def relations(records: list[dict[str, Any]]) -> frozenset[str]:
        return frozenset(_relation(record["predicate"]) for record in records)

    seventeen = _records(corpora / "duie1/train_17_relations.jsonl")
    files = [
        (_records(corpora / "duie2/train.jsonl"), relations(_records(corpora / "duie2/schema.jsonl"))),
        (_records(corpora / "duie1/train.jsonl"), relations(_records(corpora / "duie1/schema.jsonl"))),
        (seventeen, relations([triple for record in seventeen for triple in record["spo_list"]])),
        (_records(corpora / "duie1/train_positives_only.jsonl"), frozenset()),
    ]
    merged: dict[str, tuple[dict[str, Any], frozenset[str]]] = {}
    for records, labelled in files:
        for record in records:
            earlier, known = merged.get(key(record), ({**record, "spo_list": []}, frozenset()))
            merged[key(record)] = {**earlier, "spo_list": earlier["spo_list"] + record["spo_list"]}, known | labelled
    held_out = {key(record) for version in "12" for record in _records(corpora / f"duie{version}/dev.jsonl")}
    return (_row(*entry) for text, entry in merged.items() if text not in held_out)
