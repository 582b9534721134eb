"""What a dictionary and an alias file share: a line for each entry, typed or saved from a spreadsheet."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.decoding import decode
from zhrel.text.noise import as_seen
from zhrel.text.normalise import normalise

Line = tuple[int, str]

_SEPARATORS = "\t,;， "
_TITLE_LINES = 10
_LONGEST_LINE = 100_000


@dataclass(frozen=True, slots=True)
class Header:
    separator: str
    names: list[str]
    """Normalised, and without spaces."""

    def columns(self, name: re.Pattern[str]) -> list[int]:
        return [at for at, cell in enumerate(self.names) if name.fullmatch(cell)]

    def cells(self, line: str) -> list[str]:
        """At least one for each column."""
        cells = split(line, self.separator)
        return cells + [""] * (len(self.names) - len(cells))


def split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def read_entries(path: str | Path, what: str, *required: re.Pattern[str]) -> tuple[Header | None, list[Line]]:
    """The header, if one of the first lines names the `required` columns, and the numbered lines below it."""
    lines = list(_lines(path, what))
    for at, (_, line) in enumerate(lines[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            header = Header(separator, ["".join(normalise(cell).lower().split()) for cell in split(line, separator)])
            if all(map(header.columns, required)):
                return header, lines[at + 1 :]
    return None, lines


def _lines(path: str | Path, what: str) -> Iterator[Line]:
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read {what}: {error.strerror}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: an Excel or Word file; save {what} as CSV or as text")
    for number, line in enumerate(as_seen(decode(data, str(path))).splitlines(), 1):
        if len(line) > _LONGEST_LINE:
            raise InputError(f"{path}, line {number}: over {_LONGEST_LINE:,} characters; give each entry a line")
        if line.strip() and not re.match(r"\s*#|```|sep=.$", line):
            yield number, line
