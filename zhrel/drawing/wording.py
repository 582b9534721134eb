"""A triple's relation and qualifiers, as the page words them."""

from zhrel.triples import Triple

_QUALIFIERS = {
    "inWork": "作品",
    "onDate": "时间",
    "period": "届次",
    "inArea": "地区",
    "title": "职务",
    "from": "始于",
    "until": "止于",
    "share": "比例",
    "objectRole": "身份",
    "preposition": "介词",
}


def relation_label(triple: Triple) -> str:
    """曾任职于, 曾任董事长 or 前配偶 for what has ended."""
    if triple.qualifiers.get("former") != "true":
        return triple.relation
    return f"前{triple.relation}" if triple.symmetric else f"曾任{triple.relation.removeprefix('任')}"


def notes(triple: Triple) -> list[str]:
    ended = "关系已结束" if triple.symmetric else "曾任"
    return [
        ended if (name, value) == ("former", "true") else f"{_QUALIFIERS.get(name, name)}：{value}"
        for name, value in triple.qualifiers.items()
    ]
