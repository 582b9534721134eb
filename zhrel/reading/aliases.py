"""The user's main names, each with its aliases."""

import re
from collections.abc import Iterator
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.name_lists import Header, read_entries, split

_MAIN = re.compile(
    r"(?:主|主要|标准|规范|正式|实体|公司|企业|机构)?名称?|全称|姓名|实体|(?:main|canonical)?_?name|main"
)
_ALIAS = re.compile(r"(?:[别又]名|[别简]称|曾用名|[英外]文名称?|同义词|alias(?:es)?)_?\d*")
_NO_NAMES = re.compile(r"[序编]号|id|(?:实体)?类[型别]|备注|说明|来源|type|notes?|remarks?")
_LISTED_NAME = re.compile("(?:《[^《》]*》|[^、，；;])+")


def read_aliases(path: str | Path) -> Iterator[tuple[str, str, str]]:
    """Each alias's place in the file, the alias, and its main name."""
    header, lines = read_entries(path, "the aliases", _MAIN, _ALIAS)
    for number, line in lines:
        where = f"{path}, line {number}"
        main, *others = _under(header, line, where) if header else _in_order(line, where)
        for cell in others:
            for alias in filter(str.strip, (cell, *_LISTED_NAME.findall(cell))):
                yield where, alias, main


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
