"""Triples that were saved as JSON lines, and perhaps edited since."""

import json
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from itertools import chain
from typing import Any, BinaryIO

from zhrel.errors import InputError
from zhrel.folder import bundled_schema
from zhrel.reading import limits
from zhrel.reading.decoding import read_lines
from zhrel.reading.errors import ReadError
from zhrel.schema import Role
from zhrel.triples import Argument, Context, Evidence, Triple

_FIELDS = frozenset(field.name for field in fields(Triple))
_KINDS = {str: "text in quotes", int: "a whole number", bool: "true or false", dict: "an object", list: "a list"}
SPREAD_OUT = re.compile(r"\s*(\[|\{\s*\Z)")
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def is_triple(record: Any) -> bool:
    return isinstance(record, dict) and record.keys() >= {"subject", "relation", "object"}


def load_triples(paths: Iterable[str], say: Callable[[str], None] = warnings.warn) -> Iterator[Triple]:
    """`-` is standard input."""
    for path in paths:
        try:
            with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
                yield from read_triples(file, path, say)
        except OSError as error:
            raise InputError(f"{path[:200]}: cannot read saved triples: {error.strerror}") from None


def read_triples(file: BinaryIO, source: str, say: Callable[[str], None] = warnings.warn) -> Iterator[Triple]:
    """Raises at the first line that is no triple."""
    known, last = set(_FIELDS), None
    for number, record in _records(file, source):
        try:
            last = triple_from(record, last)
        except ValueError as error:
            raise ReadError(
                f"{source}, line {number}: {error}", "record", reason="triple", place=f"line {number}"
            ) from None
        if unknown := record.keys() - known:
            say(f"{source}, line {number}: a triple has no field {', '.join(sorted(unknown))}, so that is left out")
            known |= unknown
        yield last


def _records(file: BinaryIO, source: str) -> Iterator[tuple[int, Any]]:
    """A record a line or, as an editor or `jq` may leave them, spread over lines or in an array."""
    lines = read_lines(file, source, None)
    for number, text in enumerate(lines, 1):
        if SPREAD_OUT.match(text):
            text = limits.joined(chain([text], lines), source)
        at = counted = 0
        while (at := _BETWEEN_RECORDS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            number, counted = number + text.count("\n", counted, at), at
            try:
                record, at = _DECODER.raw_decode(text, at)
            except (ValueError, RecursionError) as error:
                stop = min(getattr(error, "pos", at), len(text.rstrip()))
                number += text.count("\n", at, stop)
                why = getattr(error, "msg", "too deep or too long")
                message = (
                    f"{source}, line {number}: not valid JSON ({why}); expected what `zhrel extract -f jsonl` writes"
                )
                raise ReadError(message, "record", reason="triple", place=f"line {number}") from None
            yield number, record


def triple_from(record: Any, last: Triple | None = None) -> Triple:
    """The reverse of `Triple.to_dict`. A fact's evidence is shared with the `last` where equal, to save memory."""
    if not is_triple(record):
        hint = (
            "; this looks like a document, which `zhrel extract` reads"
            if type(record) is dict and "text" in record
            else ""
        )
        raise ValueError(f'expected a triple, with "subject", "relation" and "object"{hint}')
    relation, score, is_open = _name(record, "relation"), record.get("score", 1.0), _field(record, "open", False)
    if type(score) not in (int, float) or not 0 <= score <= 1:
        raise ValueError('"score" must be a number from 0 to 1')
    stated = None if is_open else bundled_schema().by_name.get(relation)
    source, evidence = _label(record, "source", ""), _evidence(_field(record, "evidence", {}))
    return Triple(
        source=source,
        doc=_label(record, "doc", source),
        subject=_argument(record, "subject"),
        relation=relation,
        object=_argument(record, "object"),
        qualifiers=_qualifiers(_field(record, "qualifiers", {})),
        symmetric=_field(record, "symmetric", bool(stated and stated.symmetric)),
        open=is_open,
        score=float(score),
        evidence=last.evidence if last and last.evidence == evidence else evidence,
        alias=_field(record, "alias", False),
        single=_field(record, "single", False),
        corrected=_field(record, "corrected", False),
        digest=_label(record, "digest", ""),
    )


def _field(record: dict[str, Any], name: str, default: Any) -> Any:
    """It must be of the default's type."""
    if type(value := record.get(name)) is type(default):
        return value
    if value is None:
        return default
    raise ValueError(f'"{name}" must be {_KINDS[type(default)]}, not {json.dumps(value, ensure_ascii=False)[:40]}')


def _label(record: dict[str, Any], name: str, default: str) -> str:
    """Such as a record's id, which pandas turns into a number."""
    return sys.intern(str(record[name]) if type(record.get(name)) is int else _field(record, name, default))


def _name(record: dict[str, Any], name: str) -> str:
    if not (value := _label(record, name, "").strip()):
        raise ValueError(f'"{name}" is missing or empty')
    return value


def _argument(record: dict[str, Any], side: str) -> Argument:
    if type(end := record[side]) is not dict:
        raise ValueError(f'"{side}" must be like {{"name": "姚明", "type": "人物"}}')
    try:
        name, role = _name(end, "name"), _field(end, "role", "")
        if role and role not in list(Role):
            raise ValueError(f'"role" must be one of {", ".join(Role)}')
        if "type" not in end:
            raise ValueError('"type" is missing')
        offsets = _field(end, "start", 0), _field(end, "end", 0)
        return Argument(
            name, _label(end, "type", ""), _label(end, "text", name), *offsets, _field(end, "full_name", ""), role
        )
    except ValueError as error:
        raise ValueError(f"in the {side}, {error}") from None


def _qualifiers(given: dict[str, Any]) -> dict[str, str]:
    """`true` and 2005 mean what "true" and "2005" do."""
    if any(isinstance(value, list | dict) for value in given.values()):
        raise ValueError('each of the "qualifiers" must be text in quotes')
    stated = {name: value for name, value in given.items() if value is not None and value is not False}
    return {sys.intern(k): sys.intern(v if isinstance(v, str) else json.dumps(v)) for k, v in stated.items()}


def _stretch(record: dict[str, Any]) -> tuple[str, int, int]:
    return _field(record, "text", ""), _field(record, "start", 0), _field(record, "end", 0)


def _evidence(record: dict[str, Any]) -> Evidence:
    parts = _field(record, "context", [])
    if parts and not all(type(part) is dict for part in parts):
        raise ValueError('"context" must be a list of objects')
    context = tuple([Context(_field(part, "kind", ""), *_stretch(part)) for part in parts])
    return Evidence(*_stretch(record), _label(record, "place", ""), context)
