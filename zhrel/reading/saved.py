"""Triples that were saved as JSON lines, and perhaps edited since."""

import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from itertools import chain
from sys import intern
from typing import Any, BinaryIO

import msgspec

from zhrel.errors import InputError
from zhrel.folder import bundled_schema
from zhrel.reading import limits
from zhrel.reading.decoding import read_lines
from zhrel.reading.errors import ReadError
from zhrel.schema import Role
from zhrel.triples import Triple

_FIELDS = frozenset(field.name for field in fields(Triple))
_TYPED_BY_HAND = frozenset(("name", "type", "relation"))
_OFFSETS = tuple(range(2**16))
_ROLES = {"", *Role}
SPREAD_OUT = re.compile(r"\s*(\[|\{\s*\Z)")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,\[\]\ufeff]|(?:#|//|```).*)*+")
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
    """The reverse of `Triple.to_dict`, or a ValueError. Equal evidence is shared with the `last`, to save memory."""
    if not is_triple(record):
        hint = "; this looks like a document, which `zhrel extract` reads"
        hint *= type(record) is dict and "text" in record
        raise ValueError(f'expected a triple, with "subject", "relation" and "object"{hint}')
    given = _tidied(record, {"source": "", "score": 1.0, "evidence": {}}, ("source", "doc", "relation", "digest"))
    given.setdefault("doc", given["source"])
    for side in ("subject", "object"):
        if type(end := given.get(side)) is not dict:
            raise ValueError(f'"{side}" must be like {{"name": "姚明", "type": "人物"}}')
        given[side] = _tidied(end, {"text": end.get("name"), "start": 0, "end": 0}, ("name", "type", "text"))
    if type(evidence := given["evidence"]) is dict:
        given["evidence"] = evidence = _tidied(evidence, {"text": "", "start": 0, "end": 0}, ())
        if last and evidence.get("start") == last.evidence.start and evidence == last.evidence.to_dict():
            given["evidence"] = last.evidence
    if type(qualifiers := given.get("qualifiers")) is dict:
        given["qualifiers"] = {intern(k): _worded(v) for k, v in qualifiers.items() if v is not None and v is not False}
    triple = msgspec.convert(given, Triple, strict=False)
    _check(triple)
    if "symmetric" not in given and not triple.open and (stated := bundled_schema().by_name.get(triple.relation)):
        return replace(triple, symmetric=stated.symmetric)
    return triple


def _tidied(record: dict[str, Any], defaults: dict[str, Any], labels: tuple[str, ...]) -> dict[str, Any]:
    """A null is a field left out. Labels and offsets repeat, so each is kept once. pandas makes an id a number."""
    given = defaults | ({k: v for k, v in record.items() if v is not None} if None in record.values() else record)
    for name in labels:
        if type(value := given.get(name)) in (str, int):
            given[name] = intern(str(value).strip() if name in _TYPED_BY_HAND else str(value))
    for name in ("start", "end"):
        if type(value := given.get(name)) is int and 0 <= value < len(_OFFSETS):
            given[name] = _OFFSETS[value]
    return given


def _worded(value: Any) -> Any:
    """`true` and 2005 mean what "true" and "2005" do."""
    return intern(value) if type(value) is str else json.dumps(value) if isinstance(value, int | float) else value


def _check(triple: Triple) -> None:
    if not 0 <= triple.score <= 1:
        raise ValueError('"score" must be a number from 0 to 1')
    if not (triple.subject.name and triple.relation and triple.object.name):
        raise ValueError('the "relation" or a "name" is empty')
    if not {triple.subject.role, triple.object.role} <= _ROLES:
        raise ValueError(f'"role" must be one of {", ".join(Role)}')
