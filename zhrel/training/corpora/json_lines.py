"""Corpora with a JSON object for each row: doccano's export, DuIE, OpenNRE, and a plain pair."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from zhrel.records import Mention
from zhrel.training.corpora.mentions import locate, mention_at, nearest_pair, occurrences
from zhrel.training.corpora.rows import BadRow, Entry, Fact, Labelled, label, one_pair
from zhrel.training.corpora.tables import NEEDED, column_of, pair_from
from zhrel.training.extractor.default_schema import RELATIONS

Record = dict[str, Any]
CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef\U00020000-\U0003ffff]")
_GAP = re.compile(r"[\s,\[\]]*")


def records(content: str) -> Iterator[tuple[int, Record | None]]:
    """Each object with its line, or None for a line that holds none. Objects may be indented, or in an array."""
    decoder, line, counted, place = json.JSONDecoder(strict=False), 1, 0, 0
    while (gap := _GAP.match(content, place)) and (place := gap.end()) < len(content):
        line, counted = line + content.count("\n", counted, place), place
        end = len(content) if (newline := content.find("\n", place)) < 0 else newline
        first_line = content[place:end]
        try:
            record, place = _decoded(decoder, content, place, first_line)
        except (ValueError, RecursionError):
            record, place = _python_literal(first_line), end
        yield line, record if isinstance(record, dict) else None


def _decoded(decoder: json.JSONDecoder, content: str, place: int, first_line: str) -> tuple[Any, int]:
    if first_line.strip() == "{":
        return decoder.raw_decode(content, place)
    # A broken line must not swallow the next.
    record, length = decoder.raw_decode(first_line)
    return record, place + length


def _python_literal(line: str) -> Any:
    """OpenNRE reads its files with `eval`, so many have Python's single quotes."""
    try:
        return ast.literal_eval(line)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def layout_of(record: Record) -> str | None:
    if "spo_list" in record:
        return "duie"
    if "entities" in record:
        return "doccano"
    if "h" in record and "t" in record:
        return "opennre"
    return "jsonl" if set(map(column_of, map(str, record))) >= NEEDED else None


def read_records(parse: Callable[[Record], Labelled], content: str) -> Iterator[Entry]:
    for line, record in records(content):
        identifier = record.get("id") if record else None
        yield Entry(line, partial(_checked, parse, record), "" if identifier is None else str(identifier))


def _checked(parse: Callable[[Record], Labelled], record: Record | None) -> Labelled:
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


def doccano(record: Record) -> Labelled:
    text = _text(record)
    if not all(isinstance(entity, dict) for entity in record["entities"]):
        raise BadRow("its entities have no ids: export from a doccano project with relation labelling switched on")
    mentions = {
        entity["id"]: mention_at(text, entity["start_offset"], entity["end_offset"], label(entity["label"], "type"))
        for entity in record["entities"]
    }
    if len(mentions) < len(record["entities"]):
        raise BadRow("two entities have one id")
    facts = []
    for relation in record.get("relations") or ():
        if missing := [relation[end] for end in ("from_id", "to_id") if relation[end] not in mentions]:
            raise BadRow(f"a relation points to entity {missing[0]}, which the row lacks")
        facts.append(Fact(mentions[relation["from_id"]], label(relation["type"]), mentions[relation["to_id"]]))
    return Labelled(text, tuple(dict.fromkeys(facts)), tuple(dict.fromkeys(mentions.values())))


def duie(record: Record) -> Labelled:
    text = _text(record)
    facts, unplaced = [], []
    mentions: dict[Mention, None] = {}
    for triple in record["spo_list"]:
        subject, relation, obj = triple["subject"], label(triple["predicate"]), _main(triple["object"])
        subjects, objects = occurrences(text, subject), occurrences(text, obj)
        if not subjects or not objects:
            unplaced.append((subject, relation, obj))
            continue
        subject_type, object_type = triple.get("subject_type", ""), _main(triple.get("object_type", ""))
        if known := RELATIONS.get(relation) or (relation in ("妻子", "丈夫") and RELATIONS["配偶"]):
            # DuIE's own types depend on the relation, so one person would have several.
            subject_type, object_type = known.subjects[0], known.objects[0]
        first, second = nearest_pair(subjects, objects)
        facts.append(Fact(Mention(*first, subject_type), relation, Mention(*second, object_type)))
        mentions |= dict.fromkeys((facts[-1].subject, facts[-1].object))
    return Labelled(text, tuple(dict.fromkeys(facts)), tuple(mentions), tuple(unplaced), placed=False)


def _main(value: Any) -> str:
    """DuIE 2.0 wraps an object with its qualifiers."""
    return value["@value"] if isinstance(value, dict) else value
