"""Qualifiers and places, as the page words them. `wording.js` does the same for what changes in the browser."""

import re

from zhrel.triples import Triple

QUALIFIERS = {
    "inWork": "作品",
    "onDate": "时间",
    "period": "届次",
    "inArea": "地区",
    "title": "职务",
    "from": "始于",
    "until": "止于",
    "former": "已结束",
    "share": "比例",
    "objectRole": "身份",
    "subjectRole": "主体身份",
    "preposition": "介词",
}
CONTEXTS = {"heading": "标题", "lead_in": "引语", "header": "表头", "field": "字段", "subject": "主体的出处"}
_UNITS = {"page": "页", "row": "行", "line": "行", "record": "条记录"}
_PLACE = re.compile(rf"(?:(.*), )?({'|'.join(_UNITS)}) ([\d, ]+)", re.DOTALL)


def relation_label(triple: Triple) -> str:
    """曾任职于, 曾任董事长 or 前配偶 for what has ended."""
    if triple.qualifiers.get("former") != "true":
        return triple.relation
    return f"前{triple.relation}" if triple.symmetric else f"曾任{triple.relation.removeprefix('任')}"


def notes(triple: Triple) -> list[str]:
    ended = "关系已结束" if triple.symmetric else "曾任"
    return [
        ended if (name, value) == ("former", "true") else f"{QUALIFIERS.get(name, name)}：{value}"
        for name, value in triple.qualifiers.items()
    ]


def place_label(place: str) -> str:
    """第 3 页 for `page 3`. Anything else is a sheet's name, and stays."""
    if not (parts := _PLACE.fullmatch(place)):
        return place
    sheet, unit, numbers = parts.groups()
    return f"{sheet or ''} 第 {numbers.replace(', ', '、')} {_UNITS[unit]}".lstrip()
