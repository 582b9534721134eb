"""The names that hold through a whole document: its issuer's, and those that it declares or defines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from zhrel.extraction.names import ORGANISATION, is_own_company, written_name
from zhrel.records import Document, Span
from zhrel.text.blocks import blocks
from zhrel.text.lines import trimmed
from zhrel.text.normalise import normalise

_FRONT = 3000
_COMPANY = r"(?!关于)[一-鿿A-Za-z][一-鿿A-Za-z\d()]{2,28}?(?:有限公司|有限责任公司|股份公司|集团公司|总公司)"
_FILING = r"招股|募集说明|年[度报]|季度|报告|公告|决议|章程|说明书|意见|通知|声明|预案|发行|上市|财务报表"
_TITLE = re.compile(
    rf"(?:^|(?<=[ :])|(?<=^关于)|(?<=[ 司所]关于))(?P<name>{_COMPANY})"
    rf"(?!关于{_COMPANY}(?:首次|非?公开|向|发行|\d{{4}}))"
    rf"(?=[^,。;:\t]{{0,80}}?(?:{_FILING})[^,。;:]{{0,30}}(?: |$|本公司))"
)
_NAME_FIELD = re.compile(rf"(?:公司的?中文名称|发行人(?:中文)?名称)[: ]+(?P<name>{_COMPANY})")
_DECLARED = re.compile(
    rf"(?:^|(?<=[ ,。;:、)]))(?P<name>{_COMPANY}) ?\([^()]{{0,6}}[简下]称[^()]{{0,30}}?"
    r"[“\"、或称:](?:本?公司|发行人|本行)[”\"、或)]"
)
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


def declared_names(document: Document) -> Declared:
    terms = dict(_definitions(document))
    front = normalise(document.text[:_FRONT])
    defined = next((span for term, span in terms.items() if is_own_company(term)), None)
    titled = _TITLE.search(front, 0, 300)
    named = titled or _DECLARED.search(front) or _NAME_FIELD.search(front)
    return Declared(defined or (named.span("name") if named else None), terms)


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
