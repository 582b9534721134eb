"""A spreadsheet's value as its number format shows it, where that changes what the cell says."""

import re
from datetime import datetime, time
from functools import lru_cache
from typing import Any

CHINESE_DATES = (
    dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月")
    | dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日")
    | {30: "m-d-yy", 31: "yyyy年m月d日"}
)
"""Formats that Chinese Excel and WPS build in, by id. A file does not spell them out, and openpyxl knows none."""

_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.')


@lru_cache(256)
def _codes(number_format: str) -> str:
    return _LITERAL.sub("", number_format).partition(";")[0].lower()


def cell_text(value: Any, number_format: str) -> str:
    if number_format == ";;;":
        return ""
    if isinstance(value, datetime):
        return _date(value, _codes(number_format))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, _codes(number_format))
    return str(value)


def _date(value: datetime, codes: str) -> str:
    """Excel stores 1980年9月 as the first of that month, and 9月12日 in the year that it was typed."""
    if value.time() != time():
        return str(value)
    if "y" in codes and "d" not in codes:
        return f"{value.year}年{value.month}月" if "m" in codes else f"{value.year}年"
    return f"{value.month}月{value.day}日" if "d" in codes and not re.search("[ye]", codes) else str(value.date())


def _number(value: float, codes: str) -> str:
    """No digit is rounded away, and the zero of a month such as 1980.10 stays."""
    if "%" in codes:
        return f"{100 * value:.10g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    padded = f"{value:.2f}" if codes.endswith(("0.00", "0.00_ ", "0.00_)")) else ""
    return padded if padded.startswith(text) else text
