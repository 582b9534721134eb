"""The names that hold through a whole document: its issuer's, and those that it declares or defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from zhrel.extraction.names import ORGANISATION, is_own_company, written_name
from zhrel.records import Document, Span
from zhrel.text.blocks import blocks
from zhrel.text.lines import trimmed
from zhrel.text.normalise import normalise, normalise_lines

_FRONT = 3000
_TITLE_WITHIN = 300
_COMPANY = (
    r"(?!关于|对|向|与|为|终止|撤回|同意|核准|收购|转让|设立)"
    r"[一-鿿A-Za-z][一-鿿A-Za-z\d()]{2,28}?(?:有限公司|有限责任公司|股份公司|集团公司|总公司)"
)
_FILING = r"招股|募集说明|年[度报]|季度|报告|公告|决议|章程|说明书|意见|通知|声明|预案|发行|上市|财务报表"
# A sponsor or a law firm writes 关于 the issuer, and the issuer 关于 anything else.
_TITLE = re.compile(
    rf"^[ #]*(?:原标题:)?(?:(?:\S{{2,20}}[司所]\s*)?关于(?={_COMPANY}\s*(?:首次|非?公开|向|发行|\d{{4}})))?"
    rf"(?P<name>{_COMPANY})(?=[^,。;:]{{0,80}}?(?:{_FILING})[^,。;:]{{0,30}}(?:$|本公司))",
    re.MULTILINE,
)
_NAME_FIELD = re.compile(rf"(?:公司的中文名称|发行人(?:中文)?名称)[:\s]+(?P<name>{_COMPANY})")
# A report repeats the pledges of its own flotation, and so the name that it had then.
_FLOATED_AS = re.compile(rf"《(?P<name>{_COMPANY})首次公开发行[^《》]{{0,24}}招股说明书》[^,。;]{{0,8}}存在虚假记载")
_SPIN_OFF = re.compile("子公司|分拆|参股")
_MEANS = re.compile(r"[\s：:]指[\s：:]|[：:]系?指")
_DEFINITION = re.compile(r"([^。；;\t]{1,80}?)[\s：:]+系?指[\s：:]*([^，,。；;\t]+)")
_TERM = re.compile(r"[^、，,/或“”\"「」]+")
_FORMERLY = re.compile(r"[（(](?:原|曾|前身|现|以下|股票|证券).*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Declared:
    """Each span is where a full name stands."""

    issuer: Span | None
    terms: dict[str, Span]
    """From a table of definitions, by their normalised short names."""
    former: frozenset[str]
    """The issuer's earlier names, normalised."""


def declared_names(document: Document) -> Declared:
    terms = dict(_definitions(document))
    front = normalise_lines(document.text[:_FRONT])
    defined = next((span for term, span in terms.items() if is_own_company(term)), None)
    named = _TITLE.search(front, 0, _TITLE_WITHIN) or _NAME_FIELD.search(front)
    return Declared(defined or (named.span("name") if named else None), terms, _former_names(document.text))


def _former_names(text: str) -> frozenset[str]:
    """A company is floated once, so pledges that give two names give none for sure."""
    names = set()
    for title in re.finditer("《[^《》]{20,90}》", text):
        before = text[max(title.start() - 80, 0) : title.start()].rpartition("。")[2]
        found = _FLOATED_AS.match(normalise("".join(text[title.start() : title.end() + 30].split())))
        if found and not _SPIN_OFF.search(before):
            names.add(found["name"])
    return frozenset(names if len(names) == 1 else ())


def _definitions(document: Document) -> Iterator[tuple[str, Span]]:
    """Rows and lines such as `青云、公司 指 青云科技股份有限公司，…`, where they define an organisation."""
    text = document.text
    last = max((found.start() for found in _MEANS.finditer(text)), default=-1)
    for block in takewhile(lambda block: block.start < last, blocks(document)):
        found = _DEFINITION.match(text, block.start, min(block.end, block.start + 300))
        if found:
            span = trimmed(text, found.start(2), found.start(2) + len(_FORMERLY.sub("", found[2])))
            name = normalise(written_name(text[slice(*span)]))
            if ORGANISATION.search(name) and not re.search(
                "^本?公司|^发行人|[、和及或].*公司.*公司|公司[、和及或的]", name
            ):
                terms = (normalise(written_name(term)) for term in _TERM.findall(found[1]))
                yield from ((term, span) for term in terms if len(term) > 1)
