"""JSON lines, and a JSON array of the same records."""

import json
from collections.abc import Iterator
from itertools import chain, dropwhile
from typing import Any, BinaryIO

from zhrel.reading import limits
from zhrel.reading.decoding import read_lines
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.reading.saved import SPREAD_OUT, is_triple
from zhrel.records import Document
from zhrel.text.tables import subject_name


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    lines = dropwhile(lambda item: not item[1].strip(), enumerate(read_lines(file, source, options.encoding), 1))
    first = next(lines, None)
    if first is None:
        return
    if SPREAD_OUT.match(first[1]):
        value = _parse(limits.joined((line for _, line in chain([first], lines)), source), source, first[0])
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            yield _document(record, source, number, f"record {number}", options)
        return
    for number, line in chain([first], lines):
        if line.strip():
            try:
                yield _document(_parse(line.rstrip(), source, number), source, number, f"line {number}", options)
            except ReadError as error:
                if error.kind == "unsupported":
                    raise
                yield error


def _parse(text: str, source: str, line: int) -> Any:
    if len(text) > limits.JSON_VALUES:
        limits.at_most(sum(map(text.count, "{[,")), limits.JSON_VALUES, source, "values in one piece of JSON")
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        problem = f"not valid JSON ({error.msg}: column {error.colno})"
    except RecursionError:
        problem = "the JSON is nested too deeply"
    except ValueError:
        problem = "a number is too long"
    message = f'{source}, line {line}: {problem}; each record should be like {{"text": "…"}}'
    raise ReadError(message, "record", place=f"line {line}")


def _document(record: Any, source: str, number: int, place: str, options: ReadOptions) -> Item:
    where = f"{source}, {place}"
    if not isinstance(record, dict):
        return ReadError(f'{where}: expected an object such as {{"text": "…"}}', "record", place=place)
    field = options.text_column or "text"
    if field not in record and is_triple(record):
        message = f"{source}: these are saved triples, not documents; run `zhrel export {source} -o graph.graphml`"
        raise ReadError(message, "unsupported", reason="triples")
    chosen = {"--text-column": field, "--id-column": options.id_column, "--subject-column": options.subject_column}
    for flag, name in chosen.items():
        if name and name not in record:
            fields = list(record)[:20]
            message = f'{where}: no "{name}" field; choose one with {flag} (there are: {", ".join(fields) or "none"})'
            return ReadError(message, "column", fields, place=place, option=flag, missing=name, choices=fields)
    text, given = record[field], record.get(options.id_column or "id")
    if not isinstance(text, str | None):
        return ReadError(f'{where}: "{field}" must be a string', "record", place=place)
    subject = subject_name(str(record[options.subject_column] or "")) if options.subject_column else ""
    return Document(text or "", source, str(number if given in (None, "") else given), subject=subject)
