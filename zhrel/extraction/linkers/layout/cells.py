"""Reads the names, quantities and dates out of a cell."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from zhrel.extraction.linkers import Name
from zhrel.extraction.names import evident_role, is_name, is_own_company, may_be, written_name
from zhrel.records import Mention, Span
from zhrel.schema import Role, Schema, usual_role
from zhrel.text.labels import OWN_COMPANY
from zhrel.text.lines import trimmed
from zhrel.text.marks import bare_label
from zhrel.text.normalise import normalise

_LONGEST = 400
_NOTHING = re.compile(
    r"[\W_]*|无|暂无|没有|[是否]|不详|未知|待定|同上|不适用|n/?a|none|null|[无未不][^,]{0,8}[职用有任股]", re.I
)
_NO_TITLE = re.compile(r"[详参]见|如下|[;。]")
_PART = re.compile(r"(?:[^、，,；;/／|（(《]|[（(][^）)]*[）)]?|《[^》]*》?|,(?= ?[A-Za-z]))+")
_NOTE = re.compile(
    r"(?:[（(\[【](?:S?L?S|CS|注[^）)\]】]*|\d+|筹|[^）)]*(?:简称|股东|原名|曾用|注销|更名|代表|盖章|%|％)[^）)]*|原[^）)]*)[）)\]】]?"
    r"|注\d*|[*＊①-⑳。]|先生|女士|等|\s)+\Z"
)
_HOLDING = re.compile(
    r"\s*[：:（(]?(?:直接)?(?:持[股有]|[认实]缴|出资|占|股权|股份(?=比))?(?:比例|额)?为?[其：:]?\s*([\d.,]+\s*(?:[%％]|万?[美港]?[元股])).*"
)
_POST = re.compile(
    r"[一-鿿]{0,8}(?:[董理监]事长?|经理|[院所校会处]长|主[任席]|总[裁监]|教授|研究员|顾问|合伙人|律师|秘书长?)"
)
_UNIT_OF = re.compile("(?:[分支](?:公司|行)|学院|工会|委员会|[厂部处系])$")
_ASIDE = re.compile(r"\s*[（(\[【](?![^）)]*[）)].*(?:公司|企业|中心)).*", re.DOTALL)
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_DATE = re.compile(r"(?:1\d|20)\d\d(?:年(?:\d\d?月?(?:\d\d?日)?)?|(?:[./-]\d\d?(?!\d)){0,2})(?!\d)")
_QUANTITY = re.compile(rf"[约近]?(?:[一-鿿]{{1,2}}[币元]|[A-Z$¥]{{1,3}})?{_NUMBER.pattern}[^\d,;。]{{0,8}}")
_NUMERALS = re.compile("[〇零一二三四五六七八九十壹贰叁肆伍陆柒捌玖拾百佰千仟万亿年月日元整圆人民币]{3,}")
_UNIT = re.compile(r"\((?:单位:)?(?:人民币)?([万亿千百]*[美港欧日]?元|[万亿]?[人股亩]|%|[厘千]?米|c?m|平方\w+|公顷)\)?")
_TABLE_UNIT = re.compile(r"单位 ?: ?(?:人民币)?([万亿千百]*[美港欧日]?元)(?![/、,])")


@dataclass(frozen=True, slots=True)
class Cell:
    span: Span
    label: str
    """Its normalised header, or the name of its field."""


class CellReader:
    """For one block."""

    def __init__(self, schema: Schema, text: str, mentions: Sequence[Mention], lead_in: str) -> None:
        self._schema, self._text, self._mentions = schema, text, mentions
        self._unit = found[1] if (found := _TABLE_UNIT.search(normalise(lead_in))) else ""

    def written(self, cell: Cell) -> str:
        """Empty for a dash, 无 and the like."""
        text = written_name(self._text[cell.span[0] : min(cell.span[1], cell.span[0] + _LONGEST)])
        return "" if _NOTHING.fullmatch(normalise(text)) else text

    def may_hold(self, cell: Cell, types: Sequence[str]) -> bool:
        """False where its header calls for something else, as 单位 does for a work."""
        role = usual_role(bare_label(cell.label))
        return role is Role.OTHER or any(self._schema.role(kind) is role for kind in types)

    def names(self, cell: Cell, types: Sequence[str]) -> list[Name]:
        """Each thing that the cell lists, if it may have one of these types."""
        start, end = cell.span
        if not types or end - start > _LONGEST or _NOTHING.fullmatch(normalise(self._text[start:end])):
            return []
        role = self._schema.role(types[0])
        if role is Role.VALUE:
            span = self._less(_ASIDE, cell.span)
            value = self._value(Cell(span, cell.label))
            return [Name(span, value, types[0])] if value else []
        found = [self._name(span, types) for part in self._parts(cell.span, role) for span in self._split(part)]
        # One piece that is no name, after a comma, shows the cell to be prose.
        prose = None in found and re.search("[，,。；]", self._text[start:end])
        return [] if prose else list(filter(None, found))

    def qualifier(self, cell: Cell) -> str:
        text = self.written(cell)
        plain = normalise(text)
        if re.fullmatch(r"[\d.,% ]+", plain):
            return text if _DATE.fullmatch(plain) and "比" not in cell.label else self._value(cell)
        # What follows a comma is mostly a post somewhere else, and so is one that names an organisation.
        first = re.split("[，；;]", text)[0].rstrip("、")
        named = (m for m in self._within(cell.span) if m.start < cell.span[0] + len(first) and not m.refers)
        words = (self._text[m.start : m.end] for m in named if self._schema.role(m.type) is Role.ORGANISATION)
        elsewhere = any(not is_own_company(word) and word[-1] not in "部会室科处" for word in words)
        return "" if elsewhere or re.search("之[妻夫子女父母兄弟姐妹配]|配偶", first) else first

    def dates(self, cell: Cell) -> list[str]:
        text = self.written(cell)
        return [text[found.start() : found.end()] for found in _DATE.finditer(normalise(text))]

    def _value(self, cell: Cell) -> str:
        text = self.written(cell).rstrip("。；;，,")
        text = text.replace(" ", "") if re.fullmatch(r"[\d,. ]+", text) else text
        plain = normalise(text)
        if _NUMBER.fullmatch(plain.removesuffix("%")):
            number = float(plain.removesuffix("%").replace(",", ""))
            unit = found[1] if (found := _UNIT.search(cell.label)) else ""
            if plain.endswith("%") or unit == "%" or "比" in cell.label:
                return (
                    ""
                    if not 0 < number <= 100
                    else text
                    if plain.endswith("%") or (number <= 1 and not unit)
                    else f"{text}%"
                )
            return text + (unit or (self._unit if re.search("资|金|票房", cell.label) else "")) if number else ""
        whole = _DATE.fullmatch(plain) or _QUANTITY.fullmatch(plain) or _NUMERALS.fullmatch(plain)
        return text if whole else ""

    def _less(self, ending: re.Pattern[str], span: Span) -> Span:
        found = ending.search(self._text[span[0] : span[1]], 1)
        return trimmed(self._text, span[0], span[0] + found.start() if found else span[1])

    def _parts(self, span: Span, role: Role) -> Iterator[Span]:
        if role is Role.PLACE and len(self._text[slice(*span)]) > 12:
            yield span  # An address may list its floors.
            return
        for part in _PART.finditer(self._text, *span):
            titles = [title.span(1) for title in re.compile("《([^《》]+)》").finditer(self._text, *part.span())]
            words = [word.span() for word in re.compile(r"\S+").finditer(self._text, *part.span())]
            spaced = role is Role.PERSON and all(re.fullmatch("[一-鿿]{2,3}", self._text[a:b]) for a, b in words)
            yield from titles or (words if spaced else [trimmed(self._text, *part.span())])

    def _within(self, span: Span) -> list[Mention]:
        return [mention for mention in self._mentions if span[0] <= mention.start and mention.end <= span[1]]

    def _split(self, span: Span) -> list[Span]:
        """Text copied from a PDF may run a column's names together, and a cell may give a post with its company."""
        inside = [mention for mention in self._within(span) if not mention.refers]
        gaps = zip([span[0], *(m.end for m in inside)], [*(m.start for m in inside), span[1]], strict=True)
        rest = [gap for start, end in gaps if (gap := self._text[start:end].strip())]
        several = len(re.findall("有限(?:责任)?公司[^－—-]", self._text[slice(*span)])) > 1
        whole = self._text[slice(*span)].count("公司") == 1 and self._text.endswith("公司", *span)
        tiled = len(inside) > 1 and (several or not (rest or whole)) and not _UNIT_OF.search(self._text[slice(*span)])
        return [m.span for m in inside] if tiled or (inside and rest and all(map(_POST.fullmatch, rest))) else [span]

    def _name(self, span: Span, types: Sequence[str]) -> Name | None:
        roles = {self._schema.role(kind): kind for kind in reversed(types)}
        if holding := Role.ORGANISATION in roles and _HOLDING.search(self._text, span[0] + 2, span[1]):
            name = self._name((span[0], holding.start()), types)
            return replace(name, percentage=holding[1]) if name and holding[1][-1] in "%％" else name
        span = self._less(_NOTE, span)
        bare = self._less(_ASIDE, span)
        if Role.ORGANISATION not in roles or (Role.PERSON in roles and self._seen_as(bare) is Role.PERSON):
            span = bare
        text = written_name(self._text[slice(*span)])
        plain = normalise(text)
        if is_own_company(plain):
            return Name(span, text, roles[Role.ORGANISATION]) if Role.ORGANISATION in roles else None
        if _NOTHING.fullmatch(plain) or OWN_COMPANY.match(plain):
            return None
        if roles.keys() <= {Role.WORK, Role.OTHER, Role.PLACE}:
            return None if _NO_TITLE.search(plain) else Name(span, text, types[0])
        role = self._role(plain, self._seen_as(span), roles) if is_name(plain) else None
        return Name(span, text, roles[role]) if role else None

    def _role(self, name: str, seen: Role | None, allowed: Collection[Role]) -> Role | None:
        """The span finder doubts a name that stands alone, so its shape counts first."""
        short = len(name) < 4 or "·" in name
        if short and seen is Role.PERSON and Role.PERSON not in allowed:
            return None
        likely = evident_role(name) or (Role.PERSON if short and Role.PERSON in allowed else seen)
        if (likely is Role.ORGANISATION or name[-1] == "部") and Role.ORGANISATION not in allowed:
            return None
        order = (likely, Role.ORGANISATION, Role.PERSON, *allowed)
        return next((role for role in order if role and role in allowed and may_be(name, role)), None)

    def _seen_as(self, span: Span) -> Role | None:
        return next((self._schema.role(mention.type) for mention in self._mentions if mention.span == span), None)
