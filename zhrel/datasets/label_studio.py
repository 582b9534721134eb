"""Label Studio's JSON export: tasks, each with its data and what people marked in it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from zhrel.datasets.corpus import BadRow, Entry, label
from zhrel.datasets.json_lines import Record, checked, id_of, records, utf_16_places
from zhrel.datasets.labelled import Fact, Labelled
from zhrel.datasets.mentions import mention_at
from zhrel.records import Mention, Span

FLATTENED = "annotation_id"
"""A field of the exports that leave the relations out."""
NO_RELATIONS = "Label Studio leaves the relations out of JSON-MIN, CSV and TSV. Export the project again, as JSON"
ANY_RELATION = "相关"
_LINK = re.compile(r"([\w-]+://|/data/)[!-~]+")
# A region's copy of its text has a backslash and an n for a line break.
_BLANKS = re.compile(r"\s|\\n")


@dataclass(frozen=True, slots=True)
class _Project:
    """What its labelling config would say, which the export lacks."""

    fields: Counter[str]
    """For each field of the data, how many tasks have regions that fit it."""
    names_relations: bool


def read_tasks(content: str) -> Iterator[Entry]:
    tasks = list(records(content))
    if any(task and FLATTENED in task and "annotations" not in task for _, task in tasks):
        raise BadRow(NO_RELATIONS)
    fields, names_relations, unannotated = Counter[str](), False, 0
    for _, task in tasks:
        # A bad task is reported when its turn comes.
        with suppress(BadRow):
            fitting, named = checked(_survey, task)
            fields.update(fitting)
            names_relations |= named
            unannotated += not checked(_submitted, task)
    if 0 < unannotated == len(tasks):
        raise BadRow("no task has an annotation. Predictions and drafts are not labels: submit each task, then export")
    for line, task in tasks:
        remarks: set[str] = set()
        parse = partial(_labelled, _Project(fields, names_relations), remarks)
        yield Entry(line, partial(checked, parse, task), id_of(task), remarks)


def _submitted(task: Record) -> list[list[Record]]:
    """The result of each annotation that was not skipped: the ground truth first, and else the latest."""
    kept = [annotation for annotation in task.get("annotations") or () if not annotation.get("was_cancelled")]
    kept.sort(key=lambda one: (bool(one.get("ground_truth")), one.get("updated_at") or one.get("created_at") or ""))
    return [annotation["result"] for annotation in reversed(kept)]


def _regions(result: Sequence[Record]) -> list[Record]:
    """A region has an item for each tag that says something about it, all with one id."""
    return [item for item in result if "start" in item.get("value", ())]


def _survey(task: Record) -> tuple[list[str], bool]:
    """The fields that the task's regions fit, and whether a relation has a label."""
    result = next(iter(_submitted(task)), [])
    copies = [region["value"] for region in _regions(result) if region["value"].get("text")]
    fitting = [name for name, text in _fields(task["data"]) if copies and _spans(text, copies)]
    return fitting, any(item.get("labels") for item in result if item["type"] == "relation")


def _labelled(project: _Project, remarks: set[str], task: Record) -> Labelled:
    fields = dict(_fields(task["data"]))
    if not (results := _submitted(task)):
        remarks.add("left out, as skipped or not yet annotated")
        return Labelled("")
    regions = _regions(results[0])
    text, spans = _text(project, fields, regions)
    mentions = _mentions(text, regions, spans, remarks)
    facts = [
        fact for item in results[0] if item["type"] == "relation" for fact in _facts(project, item, mentions, remarks)
    ]
    if len(results) > 1:
        remarks.add("of several annotations, the ground truth is read, or else the latest")
    return Labelled(text, tuple(dict.fromkeys(mentions.values())), tuple(dict.fromkeys(facts)))


def _fields(data: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in data.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, str):
            yield prefix + name, value


def _text(project: _Project, fields: dict[str, str], regions: Sequence[Record]) -> tuple[str, list[Span]]:
    """A region names its tag, and not the field that the tag shows. So its copy of the text has to find the field."""
    tags, values = {region.get("to_name") for region in regions}, [region["value"] for region in regions]
    if len(tags) > 1 or not all(isinstance(value["start"], int) for value in values):
        raise BadRow("its regions need whole numbers as offsets into one text, as a single <Text> tag gives")
    if not fields:
        raise BadRow("its data holds no text")
    ranks = {name: (project.fields[name], name in tags, name == "text") for name in fields}
    names = sorted(fields, key=lambda name: (ranks[name], len(fields[name])), reverse=True)
    if not any(value.get("text") for value in values):
        if len(names) > 1 and not any(ranks[names[0]]):
            raise BadRow(f'nothing says which of {", ".join(fields)} is the text: call that field "text"')
        names = names[:1]
    for text in (fields[name] for name in names):
        if text.strip() and not _LINK.fullmatch(text) and (spans := _spans(text, values)) is not None:
            return text, spans
    if _LINK.fullmatch(text := fields[names[0]]):
        raise BadRow("its data holds a link, and not the text: import the texts themselves")
    if not text.strip():
        raise BadRow("the text is empty")
    stray = next((value for value in values if not _spans(text, [value])), values[0])
    raise BadRow(f"the region “{str(stray['text'])[:40]}” is not at {stray['start']} to {stray['end']} of the text")


def _spans(text: str, values: Sequence[Record]) -> list[Span] | None:
    """Where the regions lie, if their copies agree. Offsets count code points; early versions counted UTF-16 units."""

    def agree(spans: Sequence[Span]) -> bool:
        return all(
            not isinstance(copy := value.get("text"), str) or _BLANKS.sub("", copy) == _BLANKS.sub("", text[start:end])
            for value, (start, end) in zip(values, spans, strict=True)
        )

    spans = [(value["start"], value["end"]) for value in values]
    if agree(spans):
        return spans
    places = utf_16_places(text)
    spans = [(places.get(start, 0), places.get(end, 0)) for start, end in spans]
    return spans if agree(spans) else None


def _mentions(text: str, regions: Sequence[Record], spans: Sequence[Span], remarks: set[str]) -> dict[Any, Mention]:
    types: dict[Span, list[str]] = {}
    for region, span in zip(regions, spans, strict=True):
        types.setdefault(span, []).extend(label(name, "type") for name in region["value"].get("labels") or ())
    for (start, end), names in types.items():
        if not names:
            raise BadRow(f"the region “{text[start:end][:40]}” has no type: give it one from a <Labels> tag")
        if len(set(names)) > 1:
            remarks.add("of an entity's several types, the first is read")
    ids = [region.get("id", number) for number, region in enumerate(regions)]
    if len(set(zip(ids, spans, strict=True))) > len(set(ids)):
        raise BadRow("two regions have one id")
    return {name: mention_at(text, *span, types[span][0]) for name, span in zip(ids, spans, strict=True)}


def _facts(project: _Project, arrow: Record, mentions: dict[Any, Mention], remarks: set[str]) -> list[Fact]:
    if missing := [arrow[end] for end in ("from_id", "to_id") if arrow[end] not in mentions]:
        raise BadRow(f"a relation points to region {missing[0]}, which the annotation lacks")
    first, second = mentions[arrow["from_id"]].span, mentions[arrow["to_id"]].span
    directions = {"right": [(first, second)], "left": [(second, first)], "bi": [(first, second), (second, first)]}
    if (direction := arrow.get("direction") or "right") not in directions:
        raise BadRow(f"a relation's direction is right, left or bi, not {direction!r}")
    if not (names := arrow.get("labels")):
        if project.names_relations:
            raise BadRow("a relation has no label: choose one in the Relations panel, or delete it")
        remarks.add(f"no relation in the file has a label, so each is read as {ANY_RELATION}")
        names = [ANY_RELATION]
    return [Fact(subject, label(name), obj) for name in names for subject, obj in directions[direction]]
