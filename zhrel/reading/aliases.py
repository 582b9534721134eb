"""What the user says about names: main names with their aliases, or the edited table of `zhrel entities`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.name_lists import Header, Line, read_entries, split

_MAIN = re.compile(
    r"(?:主|主要|标准|规范|正式|实体|公司|企业|机构)?名称?|全称|姓名|实体|(?:main|canonical)?_?name|main"
)
_ALIAS = re.compile(r"(?:[别又]名|[别简]称|曾用名|[英外]文名称?|同义词|alias(?:es)?)_?\d*")
_NO_NAMES = re.compile(r"[序编]号|id|(?:实体)?类[型别]|备注|说明|来源|type|notes?|remarks?")
_LISTED_NAME = re.compile("(?:《[^《》]*》|[^、，；;])+")
_UNEQUAL = re.compile(r"\s*(?:≠|=\u0338|[!！][=＝])\s*")

COLUMNS = ("decision", "name", "other", "type", "other_type", "document", "reason")
_DECISIONS = {
    **dict.fromkeys(("same", "yes", "同", "相同", "是"), True),
    **dict.fromkeys(("different", "not same", "no", "不同", "否"), False),
    **dict.fromkeys(("completed", "parted", "likely", "conflict", ""), None),
}


@dataclass(frozen=True, slots=True)
class Ruling:
    """That `other` is, or is not, the entity whose main name is `name`."""

    where: str
    name: str
    other: str
    same: bool = True
    type: str = ""
    other_type: str = ""
    """Where it is not `type`."""
    document: str = ""
    """Where `other` is meant. Like `type`, it is empty for all."""


def read_aliases(path: str | Path) -> Iterator[Ruling]:
    header, lines = read_entries(path, "the aliases", re.compile("decision"), re.compile("name|other"))
    if header:
        if missing := set(COLUMNS[:3]) - set(header.names):
            raise InputError(f"{path}: a table of decisions needs the column {missing.pop()}")
        yield from _decisions(path, header, lines)
        return
    header, lines = read_entries(path, "the aliases", _MAIN, _ALIAS)
    for number, line in lines:
        where = f"{path}, line {number}"
        if len(names := _UNEQUAL.split(line.strip(' \t,;"'))) > 1:
            if not all(names) or any(re.search("[\t,;]", name) for name in names):
                raise InputError(f"{where}: expected one name on each side of ≠, and nothing else")
            yield from (Ruling(where, first, second, same=False) for first, second in combinations(names, 2))
            continue
        main, *others = _under(header, line, where) if header else _in_order(line, where)
        for cell in others:
            for alias in filter(str.strip, (cell, *_LISTED_NAME.findall(cell))):
                yield Ruling(where, main, alias)


def _decisions(path: str | Path, header: Header, lines: list[Line]) -> Iterator[Ruling]:
    for number, line in lines:
        where = f"{path}, line {number}"
        # The quote is what keeps a spreadsheet from running a cell.
        row = dict(zip(header.names, (re.sub("^'(?=[=+@＝＋－＠-])", "", c) for c in header.cells(line)), strict=False))
        decision = row["decision"].lower()
        if decision not in _DECISIONS or (not decision and (row["name"] or row["other"])):
            raise InputError(f"{where}: the decision must be same or different, not {row['decision']!r}")
        if (same := _DECISIONS[decision]) is not None:
            if not (row["name"] and row["other"]):
                raise InputError(f"{where}: a decision needs both a name and the other name")
            yield Ruling(where, row["name"], row["other"], same, *(row.get(name, "") for name in COLUMNS[3:6]))


def _under(header: Header, line: str, where: str) -> list[str]:
    cells = header.cells(line)
    at = header.columns(_MAIN)[0]
    passed_over = {at, *header.columns(_NO_NAMES)}
    main, others = cells[at], [cell for column, cell in enumerate(cells) if column not in passed_over]
    if not main and any(others):
        raise InputError(f"{where}: these aliases have no main name")
    return [main, *others]


def _in_order(line: str, where: str) -> list[str]:
    separator = next((mark for mark in "\t,;，；、" if mark in line), ",")
    cells = list(filter(None, split(line, separator)))
    if len(cells) == 1:
        raise InputError(f"{where}: expected the main name and its aliases, with commas between")
    if cells and separator != "\t" and not line.startswith('"') and len(_LISTED_NAME.findall(cells[0])) > 1:
        raise InputError(f'{where}: if {cells[0]} is one name, put it in "quotes"; if not, part it with {separator}')
    return cells or [""]
