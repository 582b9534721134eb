"""How the user wants files read."""

import io
from collections.abc import Callable
from dataclasses import dataclass

from zhrel.errors import InputError
from zhrel.reading import limits

RELATION_COLUMNS = (
    *("籍贯", "祖籍", "出生", "国籍", "民族", "毕业", "配偶", "父亲", "母亲", "职务", "任职", "工作单位"),
    *("股东", "持股", "出资比例", "法定代表人", "实际控制人", "董事长", "创始人", "成立", "注册资本", "注册地", "总部"),
    *("简称", "子公司", "母公司", "导演", "编剧", "主演", "上映", "作者", "出版社", "作词", "作曲", "歌手"),
)


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    format: str | None = None
    """An extension without its dot, which overrules the file's own."""
    in_parts: bool = False
    """Whether a long text file comes as several `Part`s, so that memory does not grow with it."""
    subject_column: str | None = None
    relation_columns: tuple[str, ...] = RELATION_COLUMNS
    """A sheet with no text column is read as a table if a header holds one of these words."""
    most_scans: int = limits.SCANS
    """The pages of one PDF that may need OCR."""
    progress: Callable[[str], None] | None = None
    """Is told of each page before OCR, which takes seconds."""

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, gb18030, big5 or utf-16") from None
