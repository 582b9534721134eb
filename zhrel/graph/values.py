"""Dates and quantities as values. What is not exact, or not of the Gregorian calendar, gets none."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import lru_cache

from zhrel.graph.keys import name_key
from zhrel.triples import Argument, Evidence

_DIGITS = "〇○零一二三四五六七八九"
_DATES = tuple(
    re.compile(f"(?:公元|西元|公历|阳历)?{form}")
    for form in (
        r"(\d{3,4})年(?:度|(\d\d?)月份?(?:(\d\d?)[日号])?)?",
        rf"([{_DIGITS}]{{4}})年(?:([{_DIGITS}十]{{1,2}})月(?:([{_DIGITS}十]{{1,3}})[日号])?)?",
        r"(\d{4})(?:[-./](\d\d?)(?:[-./](\d\d?))?)?",
        r"((?:19|20)\d\d)(\d\d)(\d\d)",
    )
)
_FIRST_YEAR = 200
"""A lower one is likelier a year of the Republic (108年) or has lost its century."""
_OTHER_CALENDAR = re.compile(r"(?:[农阴旧夏藏回佛]历|公元前|西元前|民国)[:(]?$")

_NUMERALS = "零〇一二两三四五六七八九十百千万亿壹贰叁肆伍陆柒捌玖拾佰仟点"
_KILO = "(?<=千)(?:米|克|瓦|卡|伏|焦|帕)"
_QUANTITY = re.compile(
    rf"(?P<before>百分之|人民币|新台币|港币|[¥$€£])?(?P<number>-?\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|-?\d{{1,30}}(?:\.\d+)?|"
    rf"负?[{_NUMERALS}]{{1,30}})(?P<scale>[十百千仟万亿]{{0,4}})(?!{_KILO})(?P<unit>[^\d{_NUMERALS}]*|千\D+|[km]*m[23]|平方千米)"
)
_INEXACT = re.compile("[多余几半约上下内外左近至到成~+.,-]")
_UNITS = {
    "百分之": "%",
    "人民币": "元",
    "¥": "元",
    "$": "美元",
    "€": "欧元",
    "£": "英镑",
    "港币": "港元",
    "新台币": "新台币",
}


@dataclass(frozen=True, slots=True)
class Date:
    parts: tuple[int, ...]
    """The year and, as far as they are given, the month and the day."""

    def __str__(self) -> str:
        return "-".join(f"{part:0{width}}" for part, width in zip(self.parts, (4, 2, 2), strict=False))

    @property
    def first_day(self) -> date:
        return date(*(*self.parts, 1, 1)[:3])

    def to_dict(self) -> dict[str, str | float]:
        return {"value": str(self)}


@dataclass(frozen=True, slots=True)
class Quantity:
    number: Decimal
    unit: str

    def to_dict(self) -> dict[str, str | float]:
        return {"number": float(self.number), "unit": self.unit}


Value = Date | Quantity


def _number(numeral: str, mode: str = "normal") -> Decimal:
    if numeral.isascii():
        return Decimal(numeral.replace(",", ""))
    import cn2an

    return Decimal(str(cn2an.cn2an(numeral.replace("○", "零"), mode)))


@lru_cache(maxsize=2**16)
def date_of(written: str) -> Date | None:
    text = name_key(written).replace(" ", "")
    if match := next(filter(None, (form.fullmatch(text) for form in _DATES)), None):
        with suppress(ValueError):
            found = Date(tuple(int(_number(part)) for part in match.groups() if part))
            return found if found.first_day.year >= _FIRST_YEAR else None
    return None


@lru_cache(maxsize=2**16)
def quantity_of(written: str) -> Quantity | None:
    match = _QUANTITY.fullmatch(name_key(written).replace(" ", ""))
    if not match or _INEXACT.search(unit := match["unit"]):
        return None
    numeral, scale = match["number"], match["scale"]
    # 两三 is "two or three", and 080901 is a code.
    if re.search(r"[一二两三四五六七八九]{2}|^0\d", numeral.partition("点")[0]):
        return None
    if "点" in numeral:
        numeral, scale = (digits := numeral.rstrip("十百千万亿")), numeral[len(digits) :] + scale
    if match["before"] and unit in ("", "元"):
        unit = _UNITS[match["before"]]
    with suppress(ValueError):
        number = _number(numeral) * (_number(f"一{scale}") if scale else 1)
        return Quantity(number, re.sub(r"^元?\(?人民币\)?元?$|^元整$", "元", unit))
    return None


def value_of(end: Argument, evidence: Evidence) -> Value | None:
    """For a type whose role is that of a value. Its name decides whether 2000年 is a date or a length of time."""
    if re.search("数量|数值|金额|number|quantity|money|percent", end.type, re.IGNORECASE):
        return quantity_of(end.name)
    at = end.start - evidence.start
    if _OTHER_CALENDAR.search(name_key(evidence.text[max(at - 5, 0) : max(at, 0)])):
        return None
    is_date = re.search("日期|时间|date|time", end.type, re.IGNORECASE)
    return date_of(end.name) or (None if is_date else quantity_of(end.name))


def _percentage(written: str) -> Quantity | None:
    """A holding may be given in shares or in yuan, which must not sort among percentages."""
    return quantity if (quantity := quantity_of(written)) and quantity.unit == "%" else None


VALUED_QUALIFIERS: dict[str, Callable[[str], Value | None]] = {
    **dict.fromkeys(("from", "until", "onDate"), date_of),
    "share": _percentage,
}
