"""A user's table of known facts, in CSV or Excel."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from zhrel.datasets.corpus import ANY_TYPE, NO_RELATION
from zhrel.datasets.tables import column_of
from zhrel.errors import InputError
from zhrel.reading import delimited, excel
from zhrel.reading.columns import HEADER_WITHIN
from zhrel.reading.kinds import format_of
from zhrel.reading.tables import LOST_FORMULA, Row
from zhrel.text.noise import as_seen

_NEEDED = {"head": "subject", "relation": "relation", "tail": "object"}
_TYPES = ("head_type", "tail_type")
_MOST_FACTS = 2_000_000
_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Known:
    subject: str
    relation: str
    object: str
    subject_type: str = ANY_TYPE
    object_type: str = ANY_TYPE


def read_known(path: Path, encoding: str | None, note: Callable[[str], None], skip: bool = False) -> list[Known]:
    """Each fact once. `note` hears of whatever is left out, which is a bad row only with `skip`."""
    facts: dict[Known, None] = {}
    faults: list[str] = []
    headless: list[str] = []
    for where, rows in _sheets(path, encoding, note):
        head = list(islice(rows := iter(rows), HEADER_WITHIN))
        at = max(range(len(head)), key=lambda at: _named(head[at][1]), default=0)
        columns = [column_of(cell) for cell in head[at][1]] if head else []
        if missing := [name for column, name in _NEEDED.items() if column not in columns]:
            headless.append(f"{where}: no column is headed {' or '.join(missing)}")
            continue
        if repeated := [column for column in (*_NEEDED, *_TYPES) if columns.count(column) > 1]:
            raise InputError(f"{where}: two columns could be the {_NEEDED.get(repeated[0], 'type')}. Rename one.")
        for part in (head[at + 1 :], rows):
            for number, cells in part:
                if isinstance(fact := _fact(columns, cells), str):
                    faults.append(f"{where}, row {number}: {fact}.")
                elif fact:
                    facts[fact] = None
                if len(facts) + len(faults) > _MOST_FACTS:
                    raise InputError(f"{path}: over {_MOST_FACTS:,} rows. Give a sample of them.")
    if faults and not (skip and facts):
        more = [f"… and {len(faults) - _SHOWN} more."] * (len(faults) > _SHOWN)
        raise InputError("\n".join([*faults[:_SHOWN], *more, "Correct the table, or give --skip-bad-rows."]))
    if not facts:
        advice = "The first row names the columns: subject, relation and object, or 主体, 关系 and 客体."
        raise InputError(f"{headless[0]}. {advice}" if headless else f"{path}: the table has no facts.")
    for fault in (*headless, *faults):
        note(f"skipped {fault}")
    return list(facts)


def _named(cells: Sequence[str]) -> int:
    return len(_NEEDED.keys() & set(map(column_of, cells)))


def _sheets(path: Path, encoding: str | None, note: Callable[[str], None]) -> Iterator[tuple[str, Iterable[Row]]]:
    if not path.is_file():
        raise InputError(f"{path}: {'a folder, where a table is needed' if path.is_dir() else 'no such file'}.")
    with path.open("rb") as file:
        if not (start := file.read(1024)).strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
            raise InputError(f"{path}: the file is empty.")
        file.seek(0)
        if format_of(str(path), start, None) in ("xlsx", "xlsm"):
            with excel.sheets(file, str(path)) as (visible, hidden):
                for sheet in visible:
                    yield f"{path}, sheet {sheet.title}", sheet
                    if sheet.hidden_rows:
                        note(f"skipped {sheet.hidden_rows:,} hidden rows of {path}, sheet {sheet.title}")
                if hidden:
                    note(f"skipped the hidden sheets of {path}: {', '.join(hidden)}")
        else:
            yield str(path), delimited.rows(file, str(path), encoding, lambda cells: _named(cells) > 1, "，")


def _fact(columns: Sequence[str], cells: Sequence[str]) -> Known | str | None:
    """The row's fact, or its fault, or None for a blank row, a repeated header or a pair with no relation."""
    if LOST_FORMULA in cells:
        return "a formula has no saved value; open the workbook in Excel and save it"
    # The quote is what keeps a spreadsheet from running a cell.
    cells = [re.sub("^'(?=[=+@＝＋－＠-])", "", " ".join(as_seen(cell).split())) for cell in cells]
    row = dict(zip(columns, cells, strict=False))
    if not any(cells) or _named(cells) == len(_NEEDED) or row.get("relation", "").casefold() in NO_RELATION:
        return None
    if any(cells[len(columns) :]):
        return f"it has {len(cells)} cells for {len(columns)} columns; put a cell with a comma in quotes"
    if empty := [name for column, name in _NEEDED.items() if not row.get(column)]:
        return f"the {empty[0]} is empty"
    return Known(row["head"], row["relation"], row["tail"], *(row.get(column) or ANY_TYPE for column in _TYPES))
