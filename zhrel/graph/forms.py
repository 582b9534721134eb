"""The shorter ways to write a name, which need no declaration. A branch or a department has none of its parent's."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from zhrel.graph.uses import Name
from zhrel.schema import Role
from zhrel.text.names import PROVINCE, PROVINCES

LEGAL_FORM = "with and without its legal form"
OFFICIAL = "with and without 中共, or in its usual short form"
REGION = "with and without its province or city"
RETYPED = "a government, typed in two ways"
RANK = "with and without 省, 市 or 自治区"

_COMPANY = re.compile(r"(.{2,}?)(\(集团\)|集团)?(股份)?(有限责任|有限)?(公司|\((?:有限|特殊普通|普通)合伙\))")
_BRANCH = re.compile(".*(?:[分子支总]公司|公司.*公司)")
_DIVISION = re.compile("[^省市县区委部厅局]{2,7}?(?:市(?!场)|自治州|地区|盟)|[^省市县区委部厅局]{1,7}?[县旗]")
_DISTRICT = re.compile("[^省市县区委部厅局]{2,3}(?<![发新园社军分郊城])区")
_CITY = re.compile("([^省市县区]{2,4})市(?!场)")
_BODIES = (Role.ORGANISATION, Role.PLACE)
_GOVERNMENT = re.compile("(?:政府|国务院|行署|军分?区|管委会)$")
_MAY_BE_OFFICIAL = re.compile("中共|共产|政府|委|人民|政协")
_OFFICIAL = [
    (re.compile(long), short)
    for long, short in (
        ("^(?:中共|中国共产党)(.+[省市县区州])委员会", r"\1委"),
        ("^(?:中共|中国共产党)(?=.{2,}[^省市县]$)", ""),
        ("^(?:中国人民政治协商会议|政协)(.+[省市县区州]|全国)委员会", r"\1政协"),
        ("^(?:共青团|团(?=.+[省市县区]委))(.+[省市县区州])委(?:员会)?", r"共青团\1委"),
        ("^(.{2,}?)[省市县]?团([省市县])委", r"共青团\1\2委"),
        ("(?<=[省市县区州镇乡旗])人民政府", "政府"),
        ("人民代表大会", "人大"),
        ("(?<=人大)常务委员会", "常委会"),
        ("纪律检查委员会", "纪委"),
        ("发展和?改革委(?:员会)?", "发改委"),
        ("国有资产监督管理委员会", "国资委"),
        ("政法委员会", "政法委"),
        ("管理委员会", "管委会"),
        ("(?<=区)党委", "委"),
        (r"([省市县区州盟])\1委", r"\1委"),
    )
]
_DISTINCTIVE = 4
"""A company's name that is shorter than this without its place is only a trade, as in 江苏银行 and 上海汽车."""


def plain(key: str, role: Role) -> str:
    """A public body's name as it is usually written. Names with one plain form are one entity."""
    if role in _BODIES and _MAY_BE_OFFICIAL.search(key):
        for long, short in _OFFICIAL:
            key = long.sub(short, key)
    return key


def find_fuller_names(names: Iterable[Name]) -> None:
    """Tells each name which others it is a form of."""
    alike: dict[tuple[str, str], list[Name]] = defaultdict(list)
    for name in names:
        if name.role in _BODIES:
            # A model types a government now as a place and now as an organisation.
            alike["" if _GOVERNMENT.search(name.plain) else name.type, name.plain].append(name)
    fuller: dict[Name, list[tuple[Name, str]]] = defaultdict(list)
    for (kind, key), own in alike.items():
        for form, reason in ((key, OFFICIAL), *_shorter_forms(key, own[0].role if kind else Role.ORGANISATION).items()):
            for short, name in product(alike.get((kind, form), ()), own):
                if short.local == name.local and name.rank < short.rank:
                    fuller[short].append((name, RETYPED if name.key == short.key else reason))
    for short, found in fuller.items():
        short.fuller = tuple(found)


def _shorter_forms(key: str, role: Role) -> dict[str, str]:
    """Those of a plain form, each with what it leaves out."""
    forms = {key: ""}
    for reason, shorten in ((REGION, _without_region), (RANK, _without_rank), (LEGAL_FORM, _without_legal)):
        forms = {short: why or reason for form, why in forms.items() for short in shorten(form, role)} | forms
    return {form: why for form, why in forms.items() if why}


def stem(key: str) -> str:
    """What is left of a company's name without any of its legal form."""
    return company[1] if (company := _COMPANY.fullmatch(key)) else key


def _without_legal(key: str, role: Role) -> list[str]:
    if role is Role.PLACE or not (company := _COMPANY.fullmatch(key)) or _BRANCH.fullmatch(key):
        return []
    name, group, shares, limited, _ = company.groups("")
    group = group.strip("()")
    # X集团 is usually the parent of X股份有限公司, so 集团 is dropped only with all that follows it.
    forms = [name + group, name + group + shares, f"{name}{group}公司", f"{name}{group}{shares}公司"]
    forms += [name] if not group or shares else []
    forms += [f"{name}{group}有限", f"{name}{group}有限公司"] if limited and not shares else []
    # 杭州公司 is not the city, nor 石油公司 the trade.
    return forms if limited or len(name) >= _DISTINCTIVE else []


def _without_region(key: str, role: Role) -> list[str]:
    province = PROVINCE.match(key)
    rest = key[province.end() :] if province else key
    if division := _DIVISION.match(rest):
        county = rest[division.end() :]
        forms = [rest] if province else []
        if county.startswith(rest[:2]):
            # The 遵义市 within 遵义地区 is not the 遵义市 that took its place.
            return forms
        if _DIVISION.match(county) or _DISTRICT.match(county):
            forms += [county, key[: -len(rest)] + county]
        elif _CITY.match(rest) and _is_brand(county):
            forms.append(county)
        return forms
    if shares := re.fullmatch("(..股份)有限公司", rest if province else key.removeprefix("中国")):
        return [shares[1]]
    # A company of 浙江省 itself is named for its trade alone.
    return [rest] if province and province[2] in (None, "市") and _is_brand(rest) else []


def _is_brand(rest: str) -> bool:
    return bool(_COMPANY.fullmatch(rest)) and len(stem(rest)) >= _DISTINCTIVE


def _without_rank(key: str, role: Role) -> list[str]:
    province = PROVINCE.match(key)
    head, rest = (province[1], key[province.end() :]) if province else ("", key)
    if role is Role.PLACE:
        if province and not rest:
            # 吉林 is the province, and never the city of that name.
            return [head] if key == PROVINCES[head] else []
        bare = re.fullmatch("([^省市县区]{2,4})(?:市|县)" if province else "([^省市县区]{2,4})市", rest)
        return [head + rest, *([head + bare[1], key[:-1]] if bare else [])]
    if city := _CITY.match(rest):
        return [head + rest, *([head + city[1] + rest[city.end() :]] if _is_brand(rest[city.end() :]) else [])]
    # 北京市第一中学 keeps its 市, for 上海市大学 would not be 上海大学.
    return [head + rest] if province and (_DIVISION.match(rest) or _is_brand(rest) or "自治区" in province[0]) else []
