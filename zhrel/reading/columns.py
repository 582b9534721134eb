"""Finds a sheet's header, and the columns that hold its text, its ids and its names."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from zhrel.folder import bundled_schema
from zhrel.reading import limits
from zhrel.reading.errors import ReadError
from zhrel.reading.options import ReadOptions
from zhrel.text.labels import Labels
from zhrel.text.marks import header_text, is_label, name_column
from zhrel.text.normalise import normalise

T = TypeVar("T")
Cells = Sequence[str]

TEXT_NAMES = (
    ("text",),
    ("正文", "文本", "内容", "句子", "原文", "content", "body", "sentence"),
    ("简介", "描述", "摘要"),
)
HEADER_WITHIN = 50
_ID_NAMES = (("id",), ("编号",), ("序号",))
_COLUMN_NUMBER = re.compile(r"[1-9][0-9]{0,3}")
_DATA = re.compile(r"(?!(?:19|20)\d\d$)[\d.]+$|.*[。！？]|.{41}", re.DOTALL)
_WORD = re.compile(r"[ -~]+|.{0,6}")


class Merged(str):
    """The text of a merged cell: one object, at every place that it covers."""


@dataclass(frozen=True, slots=True)
class Columns:
    header: int | None
    """Its place among the first rows."""
    text: int | None
    """None where the sheet is to be read as a table."""
    id: int | None = None
    subject: int | None = None


def first_of(items: Iterator[T], most: int, size: Callable[[T], int]) -> list[T]:
    """Fewer than `most` if they are large."""
    head, total = [], 0
    for item in items:
        head.append(item)
        if len(head) == most or (total := total + size(item)) > limits.ROW:
            break
    return head


def _key(name: str) -> str:
    return normalise(header_text(name[:100])).strip().casefold()


def named(row: Cells, chosen: str | None, usual: Sequence[Sequence[str]] = ()) -> list[int]:
    """The cells that bear the chosen name or, if none was chosen, the likeliest of the usual ones."""
    keys = {index: _key(row[index]) for index in filled(row)}
    for names in [(_key(chosen),)] if chosen else usual:
        if found := [index for index, key in keys.items() if key in names]:
            return found
    return []


def filled(row: Cells) -> list[int]:
    """A cell merged across several columns counts once."""
    again = {at for at, cell in enumerate(row) if at and isinstance(cell, Merged) and cell is row[at - 1]}
    return [at for at, cell in enumerate(row) if cell.strip() and at not in again]


def _could_head(head: list[Cells], at: int) -> bool:
    """A header holds no number and no sentence, and only a title or another tier stands above it."""
    cells = [head[at][index].strip() for index in filled(head[at])]
    if any(_DATA.match(cell) for cell in cells):
        return False
    rivals = (row for row in head[:at] if 1 < len(cells) <= len(filled(row)) and not re.search("[:：]", "".join(row)))
    return not any(rivals) or sum(map(_is_usual_name, cells)) > 1


def _is_usual_name(cell: str) -> bool:
    return is_label(cell) or bool(named([cell], None, TEXT_NAMES + _ID_NAMES))


def _first_wide(head: list[Cells]) -> int:
    width = max(len(filled(row)) for row in head)
    return next(at for at, row in enumerate(head) if 2 * len(filled(row)) > width and len(filled(row)) >= min(2, width))


def _choose(
    where: str, problem: str, flag: str, head: list[Cells], header: int | None, missing: str | None = None
) -> ReadError:
    at = _first_wide(head) if header is None else header
    row = head[at]
    if _could_head(head, at):
        names = [row[index].strip()[:30] for index in filled(row)][:30]
        choices, advice = [row[index].strip() for index in filled(row)][:30], "a name or a number"
    else:
        names = [f"{index + 1} ({row[index].strip()[:10]})" for index in filled(row)][:30]
        choices, advice = [str(index + 1) for index in filled(row)][:30], "a number, as there is no header"
    message = f"{where}: {problem}; give {flag} {advice} (the columns: {', '.join(names)})"
    return ReadError(message, "column", names, option=flag, missing=missing, choices=choices)


def find_columns(head: list[Cells], where: str, options: ReadOptions) -> Columns:
    chosen = options.text_column
    used = {index for row in head for index in filled(row)}
    wide = _first_wide(head)
    labelled = wide if _could_head(head, wide) and any(map(is_label, head[wide])) else None
    naming = [at for at, row in enumerate(head) if named(row, chosen, TEXT_NAMES)]
    header: int | None = None
    text: int | None = None
    if headers := [at for at in naming if _could_head(head, at)]:
        # A title above the header may be the very word 内容.
        header = next((at for at in headers if len(filled(head[at])) > 1), headers[0])
        text, *others = named(head[header], chosen, TEXT_NAMES)
        if others:
            raise _choose(where, "several columns could be the text", "--text-column", head, header)
    elif _COLUMN_NUMBER.fullmatch(chosen or "") and int(chosen or 0) - 1 in used:
        header, text = labelled, int(chosen or 0) - 1
    elif naming and chosen:
        text = named(head[naming[0]], chosen)[0]
    elif naming and naming[0] == wide:
        header, text = wide, named(head[wide], None, TEXT_NAMES)[0]
    elif len(used) == 1 and not chosen:
        text = min(used)
    elif not chosen and _could_head(head, wide) and _names_a_relation(head[wide : wide + 2], options):
        header = wide
    else:
        problem = f'no column is named "{chosen}"' if chosen else "no column is plainly the text"
        raise _choose(where, problem, "--text-column", head, None, chosen)

    def column(name: str, flag: str) -> int:
        if found := named(head[wide if header is None else header], name):
            return found[0]
        if not _COLUMN_NUMBER.fullmatch(name) or int(name) > max(used) + 1:
            raise _choose(where, f'no column is named "{name}"', flag, head, header, name)
        return int(name) - 1

    names = () if header is None else head[header]
    key = (
        column(options.id_column, "--id-column")
        if options.id_column
        else next(iter(named(names, None, _ID_NAMES)), None)
    )
    subject = column(options.subject_column, "--subject-column") if options.subject_column else None
    if subject is None and text is not None:
        # A profile is about the one in a column such as 企业名称, which another text need not be.
        subject = name_column(names, plain=not (names and _key(names[text]) == "简介"))
    return Columns(header, text, key, None if subject == text else subject)


def is_text(cell: str) -> bool:
    """Whether a cell of the text's column, in the header or above it, may be a record rather than a title."""
    return bool(re.search("[。！？]", cell)) or not (_WORD.fullmatch(cell.strip()) or is_label(cell) or "表" in cell)


def may_be_record(header: Cells, text: int) -> bool:
    """On a sheet with no header, a user may name a column by its first cell."""
    cell = header[text].strip()
    return is_text(cell) or (len(cell) > 3 and not cell.isascii() and not any(map(_is_usual_name, header)))


def _names_a_relation(tiers: list[Cells], options: ReadOptions) -> bool:
    names = [*tiers[0], *(cell for row in tiers[1:] for cell in row if is_label(cell))]
    labels = Labels(options.schema or bundled_schema())
    return any(use.part != "unless" and not use.needs for name in names for use in labels.uses(name))
