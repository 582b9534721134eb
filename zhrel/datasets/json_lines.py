"""Corpora with a JSON object for each row: doccano, DuIE, CasRel, OpenNRE, named facts, corrections, a plain pair."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

from zhrel.datasets.corpus import BadRow, Entry, label, one_pair
from zhrel.datasets.labelled import NOWHERE, Fact, Labelled
from zhrel.datasets.mentions import TITLE, locate, mention_at, nearest_pair, occurrences, places_of
from zhrel.datasets.tables import NEEDED, column_of, pair_from
from zhrel.records import Mention, Span

Record = dict[str, Any]
_Parsed = TypeVar("_Parsed")
CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef\U00020000-\U0003ffff]")
_VALUE = "@value"
_TRIPLE = ("subject", "predicate", "object", "subject_type", "object_type")
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,\[\]]*")


def records(content: str) -> Iterator[tuple[int, Record | None]]:
    """Each object with its line, or None for a line that holds none. Objects may be indented, or in an array."""
    line, counted, place, start, end, rest = 1, 0, 0, 0, 0, ""
    while (gap := _GAP.match(content, place)) and (place := gap.end()) < len(content):
        line, counted = line + content.count("\n", counted, place), place
        # An array may be all on one line, which is then cut out once.
        if place >= end:
            start, end = place, len(content) if (newline := content.find("\n", place)) < 0 else newline
            rest = content[start:end]
        try:
            record, place = _decoded(content, rest, start, place)
        except (ValueError, RecursionError):
            record, place = _python_literal(content[place:end]), end
        yield line, record if isinstance(record, dict) else None


def _decoded(content: str, line: str, start: int, place: int) -> tuple[Any, int]:
    """The line, which begins at `start`, is tried alone first: an error costs the length of all the text before it."""
    try:
        record, length = _DECODER.raw_decode(line, place - start)
    except json.JSONDecodeError as error:
        if error.pos < len(line):
            raise
        return _DECODER.raw_decode(content, place)
    return record, start + length


def _python_literal(line: str) -> Any:
    """OpenNRE reads its files with `eval`, so many have Python's single quotes."""
    try:
        return ast.literal_eval(line)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def layout_of(record: Record) -> str | None:
    if "triple_list" in record:
        return "casrel"
    if "spo_list" in record:
        triples = record["spo_list"]
        return "casrel" if isinstance(triples, list) and triples and not isinstance(triples[0], dict) else "duie"
    if isinstance(record.get("data"), dict) and ("annotations" in record or "predictions" in record):
        return "label-studio"
    if "expect" in record:
        return "facts"
    if "checked" in record and "mentions" in record:
        return "corrections"
    # Label Studio's JSON-MIN has a field for each of the project's tags, and one may be called "entities".
    if "entities" in record and ("relations" in record or "annotation_id" not in record):
        return "doccano"
    if "h" in record and "t" in record:
        return "opennre"
    return "jsonl" if set(map(column_of, map(str, record))) >= NEEDED else None


def read_records(parse: Callable[[Record], Labelled], content: str) -> Iterator[Entry]:
    for line, record in records(content):
        yield Entry(line, partial(checked, parse, record), id_of(record))


def id_of(record: Record | None) -> str:
    return "" if not record or record.get("id") is None else str(record["id"])


def checked(parse: Callable[[Record], _Parsed], record: Record | None) -> _Parsed:
    if record is None:
        raise BadRow("not a JSON object")
    try:
        return parse(record)
    except KeyError as error:
        raise BadRow(f"the field {error} is missing") from None
    except (TypeError, AttributeError, ValueError, IndexError) as error:
        raise BadRow(f"a field holds the wrong kind of value ({error})") from None


def _text(record: Record) -> str:
    if not isinstance(text := record["text"], str) or not text.strip():
        raise BadRow("the text is empty")
    return text


def plain_pair(record: Record) -> Labelled:
    return pair_from({column_of(key): "" if value is None else str(value) for key, value in record.items()})


def opennre(record: Record) -> Labelled:
    if "token" in record:
        text, places = "", []
        for token in record["token"]:
            text += " " if text and not CHINESE.search(text[-1] + token[:1]) else ""
            places.append((len(text), len(text) + len(token)))
            text += token
    else:
        text = _text(record)
        places = [(index, index + 1) for index in range(len(text))]

    def entity(key: str) -> Mention:
        (first, end), name = record[key]["pos"], record[key].get("name", "")
        if not 0 <= first < end <= len(places):
            raise BadRow(f"{key}'s pos [{first}, {end}] lies outside the sentence")
        mention = mention_at(text, places[first][0], places[end - 1][1], record[key].get("type") or "")
        # Some converters count the end in, or count bytes. The name settles it, where it is in the text at all.
        if "token" not in record and name != text[mention.start : mention.end] and occurrences(text, name):
            return Mention(*locate(text, name, key, mention.start)[0], mention.type)
        return mention

    return one_pair(text, entity("h"), label(record["relation"]) if "relation" in record else "", entity("t"))


def utf_16_places(text: str) -> dict[int, int]:
    """The offset in code points for each one in UTF-16 units."""
    return {unit: place for place, unit in enumerate(accumulate((1 + (c > "\uffff") for c in text), initial=0))}


def doccano(record: Record) -> Labelled:
    text = _text(record)
    if not all(isinstance(entity, dict) for entity in record["entities"]):
        raise BadRow("its entities have no ids: export from a doccano project with relation labelling switched on")
    # Its editor counts UTF-16 units, so an emoji or a rare character takes two.
    places = utf_16_places(text)

    def mention(entity: Record) -> Mention:
        start, end = entity["start_offset"], entity["end_offset"]
        if start not in places or end not in places:
            raise BadRow(f"an entity runs from {start} to {end}, which is no stretch of the text in UTF-16 units")
        return mention_at(text, places[start], places[end], label(entity["label"], "type"))

    mentions = {entity["id"]: mention(entity) for entity in record["entities"]}
    if len(mentions) < len(record["entities"]):
        raise BadRow("two entities have one id")
    facts = []
    for relation in record.get("relations") or ():
        if missing := [relation[end] for end in ("from_id", "to_id") if relation[end] not in mentions]:
            raise BadRow(f"a relation points to entity {missing[0]}, which the row lacks")
        facts.append(
            Fact(mentions[relation["from_id"]].span, label(relation["type"]), mentions[relation["to_id"]].span)
        )
    return Labelled(text, tuple(dict.fromkeys(mentions.values())), tuple(dict.fromkeys(facts)))


def casrel(record: Record) -> Labelled:
    """Some of its Chinese forks keep DuIE's name for the list."""
    return _by_name(_text(record), record["spo_list" if "spo_list" in record else "triple_list"])


def duie(record: Record) -> Labelled:
    return _by_name(_text(record), record["spo_list"])


def _with_keys(triple: Any) -> Record:
    if isinstance(triple, dict):
        return {"predicate": triple["relation"], **triple} if "relation" in triple else triple
    if not isinstance(triple, list | tuple) or len(triple) not in (3, 5):
        raise BadRow(f"a triple is [subject, relation, object], not {str(triple)[:60]}")
    # A year or an amount may have been saved as a number.
    return {key: str(part) if type(part) in (int, float) else part for key, part in zip(_TRIPLE, triple, strict=False)}


def _by_name(text: str, given: list[Any]) -> Labelled:
    triples = list(map(_with_keys, given))
    names = [
        name.strip(" 《》") for triple in triples for name in (triple["subject"], *_slots(triple["object"]).values())
    ]
    places = places_of(text, names, (title.span(1) for title in TITLE.finditer(text)))
    facts, mentions = [], []
    for triple in triples:
        relation, types = label(triple["predicate"]), _slots(triple.get("object_type", ""))
        values = {slot: value.strip(" 《》") for slot, value in _slots(triple["object"]).items()}
        subject, obj = triple["subject"].strip(" 《》"), values.pop(_VALUE)
        if not places[subject] or not places[obj]:
            facts.append(Fact(NOWHERE, relation, NOWHERE, names=((subject,), (obj,))))
            continue
        first, second = nearest_pair(places[subject], places[obj])
        mentions += [Mention(*first, triple.get("subject_type", "")), Mention(*second, types[_VALUE])]
        qualifiers: dict[str, str | Span] = {
            slot: nearest_pair([second], places[value])[1] if places[value] else value for slot, value in values.items()
        }
        facts.append(Fact(first, relation, second, qualifiers if isinstance(triple["object"], dict) else None))
    return Labelled(text, tuple(dict.fromkeys(mentions)), tuple(dict.fromkeys(facts)), placed=False)


def _slots(value: Any) -> dict[str, str]:
    """DuIE 2.0 wraps an object with its qualifiers."""
    return value if isinstance(value, dict) else {_VALUE: value}


def named_facts(record: Record) -> Labelled:
    """For scoring: the facts to `expect` and those to `allow`, by name alone. `a|b` accepts either name."""

    def fact(optional: bool, subjects: str, relation: str, objects: str, qualifiers: Record | None = None) -> Fact:
        values = {name: str(value).lower() for name, value in (qualifiers or {}).items()}
        names = tuple(subjects.split("|")), tuple(objects.split("|"))
        return Fact(NOWHERE, label(relation), NOWHERE, values, optional, names)

    facts = [*(fact(False, *one) for one in record["expect"]), *(fact(True, *one) for one in record.get("allow", ()))]
    return Labelled(_text(record), (), tuple(facts), placed=False)


def corrections(record: Record) -> Labelled:
    """The web page's labels. Unless a passage is `checked`, it says nothing beyond its `facts` and its `wrong` ones."""
    text, checked = _text(record), record["checked"]
    if not isinstance(checked, bool):
        raise BadRow('"checked" must be true or false')
    mentions: dict[Span, Mention] = {}
    references = {}
    for given in record["mentions"]:
        mention = mention_at(text, given["start"], given["end"], label(given["type"], "type"))
        mentions[given["start"], given["end"]] = replace(mention, refers=bool(given.get("refers")))
        if given.get("name"):
            references[mention.span] = label(given["name"], "name")

    def end(start: int, stop: int) -> Span:
        if start != stop and (start, stop) not in mentions:
            raise BadRow(f"a fact has an end from {start} to {stop}, which is none of the mentions")
        return (start, stop) if start == stop else mentions[start, stop].span

    def fact(given: Record) -> Fact:
        qualifiers = {
            name: value if isinstance(value, str) else mention_at(text, value[0], value[1]).span
            for name, value in given.get("qualifiers", {}).items()
        }
        ends = end(*given["subject"]), end(*given["object"])
        names = [(label(name, "name"),) for name in given["names"]]
        return Fact(ends[0], label(given["relation"]), ends[1], qualifiers, names=(names[0], names[1]))

    return Labelled(
        text,
        tuple(mentions.values()),
        tuple(map(fact, record["facts"])),
        None if checked else frozenset(),
        all_mentions=checked,
        references=references,
        denied=tuple(map(fact, record.get("wrong", ()))),
    )
