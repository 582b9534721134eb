"""Says what a header, a field's name or a lead-in stands for, by the schema's names for each relation."""

import fnmatch
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from zhrel.schema import Relation, Schema
from zhrel.text.marks import NUMBERED, bare_label
from zhrel.text.normalise import normalise

ENDS = ("subject", "object")
OWN_COMPANY = re.compile("本(?:公司|集团|企业|行)|我(?:公司|司|行)|发行人")
"""Words that mean a filing's issuer wherever they stand."""

_MODIFIERS = re.compile(
    rf"(?:{OWN_COMPANY.pattern}|公司|的|主要|重要|现任|本届|全体|各位?|前[\d一-十]{{1,2}}[名大]|[直间]接|全资|控股|[及和、•]"
    r"|[有无]限售条件|自然人|法人(?!代表)|境[内外]|[一二三]级|下属|第.大|合并(?:报表)?范围内)+"
)
_NAME_WORDS = re.compile("(?:[/或]?(?:姓名|名称|全称))+$")
_BOILERPLATE = re.compile(
    "(?:的|之|及其?|主要|基本|简要|具体|详细|持股|出资|情况|信息|名[单册]|列表|明细|构成|简[介历]|概况|介绍|分析|一览|表|成员"
    "|签[名字]|分别|包括|[为是有]|如下.*|见下.*|[:。])+$"
)
_AFTER_OWNER = re.compile(r"的|公司|发行人|有\w{1,3}[家名位个]")
_LONGEST = 40


@dataclass(frozen=True, slots=True)
class Use:
    """One thing that a label can be to a relation."""

    relation: Relation
    part: str
    """`subject`, `object`, a qualifier, or `unless`."""
    needs: str = ""
    """The qualifier without which it states nothing."""
    gives: str = ""
    """The qualifier whose value is the label itself, as 总经理 is a title."""


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(fnmatch.translate(normalise(name).lower()) for name in names) or "(?!)")


def _stated(relation: Relation) -> Mapping[str, tuple[str, ...]]:
    own = {name: (name,) for name in relation.qualifiers if "=" not in name}
    ends = {} if any(key.startswith(ENDS) for key in relation.columns) else {"object": (relation.name,)}
    return own | ends | dict(relation.columns)


class Labels:
    def __init__(self, schema: Schema) -> None:
        self._uses = []
        for relation in schema.relations:
            for key, names in _stated(relation).items():
                part, joint, qualifier = [*key.split(), "", ""][:3]
                use = Use(relation, part, qualifier if joint == "with" else "", qualifier if joint == "as" else "")
                barred = _pattern(name[1:] for name in names if name.startswith("!"))
                self._uses.append((use, _pattern(name for name in names if not name.startswith("!")), barred))
        self.uses = lru_cache(4096)(self._find)
        self.introduced = lru_cache(256)(self._introduced)

    def _find(self, label: str) -> tuple[Use, ...]:
        """公司的前十名股东名称 is also read as 股东, and 注册资本/实收资本 as 注册资本."""
        bare = bare_label(label[: 2 * _LONGEST])
        first = re.split("[/及和]", bare)[0] if len(bare) < 14 else bare
        forms = {bare, _NAME_WORDS.sub("", bare), first}
        forms |= {form[found.end() :] for form in forms if (found := _MODIFIERS.match(form))}
        return tuple(
            use
            for use, named, barred in self._uses
            if any(map(named.match, forms)) and not barred.match(normalise(label[: 2 * _LONGEST]))
        )

    def _introduced(self, sentence: str) -> str:
        """The label that a lead-in or a heading gives the names under it: 子公司, in 某公司的子公司如下."""
        number = NUMBERED.match(sentence)
        clauses = re.split(r"[,;]|\s+(?=单位|[√□])", normalise(sentence[number.end() if number else 0 :]))
        bare = (_BOILERPLATE.sub("", bare_label(clause)) for clause in reversed(clauses))
        clause = next((clause for clause in bare if clause and not re.match("单位|[√□]|其$", clause)), "")
        starts = [0, *(found.end() for found in _AFTER_OWNER.finditer(clause))]
        single = (
            clause[at:] for at in starts if not re.search("(?<!全资)[及和]", clause[at:]) or clause.endswith("人员")
        )
        return next((label for label in single if any(use.part in ENDS for use in self.uses(label))), "")
