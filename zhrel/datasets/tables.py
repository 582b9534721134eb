"""Tables with a pair in each row: a user's own, DeepKE's CSV, and FinRE and SanWen."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations, islice

from zhrel.datasets.corpus import BadRow, Entry, label, one_pair
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.mentions import locate, nearest_pair
from zhrel.records import Mention

_HEADINGS = {
    "sentence": "sentence text sent 句子 文本 语句 原文",
    "head": "head subject e1 entity1 headentity 头实体 主体 主语 实体1 实体一",
    "tail": "tail object e2 entity2 tailentity 尾实体 客体 宾语 实体2 实体二",
    "relation": "relation label predicate 关系 关系类型 关系名称 谓语 谓词 标签",
    "head_type": "headtype subjecttype 头实体类型 主体类型 主语类型 实体1类型",
    "tail_type": "tailtype objecttype 尾实体类型 客体类型 宾语类型 实体2类型",
    "head_offset": "headoffset",
    "tail_offset": "tailoffset",
    "id": "id 编号 序号",
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
NEEDED = {"sentence", "head", "tail"}
FINRE = ("head", "tail", "relation", "sentence")
_SAMPLE = 50

Cells = tuple[int, list[str] | None]
"""A row's line and its cells, or None if its quotes don't close."""


def column_of(heading: str) -> str:
    return _COLUMNS.get(re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold()), "")


def _rows(content: str, delimiter: str) -> Iterator[Cells]:
    rows = _tabbed(content) if delimiter == "\t" else _quoted(content, delimiter)
    return ((line, cells) for line, cells in rows if cells is None or "".join(cells).strip())


def _tabbed(content: str) -> Iterator[Cells]:
    for number, line in enumerate(content.split("\n"), 1):
        try:
            yield number, next(csv.reader([line], delimiter="\t", strict=True))
        except csv.Error:
            # Only spreadsheets quote cells between tabs. Here the quotation mark is the sentence's own.
            yield number, line.split("\t")


def _quoted(content: str, delimiter: str) -> Iterator[Cells]:
    reader = csv.reader(io.StringIO(content), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield line, None


def _inferred(sample: Sequence[list[str]]) -> list[str] | None:
    """The columns of a table with no header: the sentence is the one that holds two others, head before tail."""
    rows = [[cell.strip() for cell in cells] for cells in sample if len(cells) >= 4 and not "".join(cells[4:]).strip()]
    hits, sentence, head, tail = max(
        (sum(row[h] in row[s] and row[t] in row[s] for row in rows), s, -h, -t)
        for s in range(4)
        for h, t in combinations((index for index in range(4) if index != s), 2)
    )
    if 2 * hits < max(len(sample), 1):
        return None
    return [{sentence: "sentence", -head: "head", -tail: "tail"}.get(index, "relation") for index in range(4)]


def find_table(content: str) -> tuple[str, Sequence[str], int] | None:
    """The delimiter, what each column holds, and the header's line (0 for none). A title may precede the header."""
    samples = {mark: [row for row in islice(_rows(content, mark), _SAMPLE) if row[1]] for mark in "\t,;|，"}
    for delimiter, sample in samples.items():
        for line, cells in sample:
            if set(columns := [column_of(cell) for cell in cells or ()]) >= NEEDED:
                return delimiter, columns, line
    for delimiter, sample in samples.items():
        if inferred := _inferred([cells for _, cells in sample if cells]):
            return delimiter, inferred, 0
    return None


def read_table(content: str) -> Iterator[Entry]:
    if not (table := find_table(content)):
        raise BadRow("no header names the columns sentence, head, tail and relation")
    return _entries(content, *table)


def read_finre(content: str) -> Iterator[Entry]:
    return _entries(content, "\t", FINRE, 0)


def _entries(content: str, delimiter: str, columns: Sequence[str], header: int) -> Iterator[Entry]:
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise BadRow(f"two columns of the header on line {header} could be the {repeated[0]}: rename one")
    for line, cells in _rows(content, delimiter):
        if line > header and [column_of(cell) for cell in cells or ()] != columns:
            fields = dict(zip(columns, cells or (), strict=False))
            yield Entry(line, partial(_row, cells, columns), fields.get("id", "").strip())


def _row(cells: list[str] | None, columns: Sequence[str]) -> Labelled:
    if cells is None:
        raise BadRow('a quotation mark does not close its cell: write "" for one inside a cell')
    if "".join(cells[len(columns) :]).strip():
        raise BadRow(f"it has {len(cells)} cells for {len(columns)} columns: put a cell with a delimiter in quotes")
    return pair_from(dict(zip(columns, [*cells, *[""] * len(columns)], strict=False)))


def pair_from(fields: Mapping[str, str]) -> Labelled:
    """A row from its values by column."""
    text = fields["sentence"]
    if not text.strip():
        raise BadRow("the sentence is empty")
    roles = ("head", "tail")
    spans = nearest_pair(*(locate(text, fields[role], role, _offset(fields, role)) for role in roles))
    subject, obj = (
        Mention(*span, fields.get(f"{role}_type", "").strip()) for role, span in zip(roles, spans, strict=True)
    )
    return one_pair(text, subject, label(fields["relation"]) if "relation" in fields else "", obj, placed=False)


def _offset(fields: Mapping[str, str], role: str) -> int | None:
    value = fields.get(f"{role}_offset", "").strip()
    try:
        return int(value.removesuffix(".0")) if value else None
    except ValueError:
        raise BadRow(f"the {role}'s offset is “{value[:20]}”, not a whole number") from None
