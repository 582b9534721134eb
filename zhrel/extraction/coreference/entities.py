"""What a document has named so far, and the other names that it goes by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zhrel.schema import Role
from zhrel.triples import Argument

_DECLARATION = re.compile(
    r"(?:简称|下称|以下称|统称)[为:]?((?:[“\"'][^“”\"']{1,24}[”\"'][或、,和/]{0,2})+|[^“”\"'(),;。]{1,24}(?=\)))"
)
_ALIAS = re.compile(r"[^“”\"'或、,/]+")
_LEGAL_FORM = re.compile(r"\(.*?\)|(?:集团)?(?:股份|控股)?(?:有限)?(?:责任)?公司$|集团$|(?:足球|篮球)?俱乐部$")
_UNIT = re.compile("[分子]公司|[分支]行|[院部处系厂]$|中心$|研究所$")
_MALE = "丈夫|父亲?|爸爸?|儿子|[长次幼三四之其独养]子|[兄弟哥]|老公|先生|男[友子,性]|爷|叔|舅|伯父|[女夫]婿|国王|皇帝"
_FEMALE = "妻子?|母亲?|妈妈?|女儿|[长次幼之其独养]女|[姐妹姊]|老婆|太太|夫人|女士|小姐|"
_FEMALE += "奶奶|婆|姨|嫂|媳|[皇王]后|公主|女[一-鿿]{0,3}"
_SEX_BEFORE = re.compile(f"(?:(?P<他>{_MALE})|(?P<她>{_FEMALE}))(?:是|叫|为|名叫|:)?$")
_SEX_AFTER = re.compile(r"(?P<他>先生|[,(]男[,)]|迎?娶)|(?P<她>女士|小姐|[,(]女[,)]|嫁)")


@dataclass(eq=False, slots=True)
class Entity:
    key: str
    """Its name, normalised."""
    named: Argument
    """Its latest mention by name. A name that stood alone may have no type until a fact needs one."""
    named_in: int
    """Where the sentence of that mention starts."""
    role: Role
    sex: str = ""
    """他 or 她, where the text has said."""
    mentions: int = 0
    referred_to: int = 0
    # The rest describes its latest mention, by name or not.
    sentence: int = 0
    met_at: int = 0
    """Where that sentence starts."""
    rank: int = 0
    """How many mentions of its type came before it in that sentence."""
    deprel: str = ""
    before: str = ""
    after: str = ""
    by_pronoun: bool = False

    @property
    def is_organisation(self) -> bool:
        return self.role is Role.ORGANISATION


def stated_sex(text: str, start: int, end: int) -> str:
    """From the words beside a name: 妻子叶莉, 姚明先生."""
    found = _SEX_AFTER.match(text, end) or _SEX_BEFORE.search(text, max(0, start - 6), start)
    return found.lastgroup or "" if found else ""


def declared_aliases(text: str) -> Iterator[tuple[int, str]]:
    """Each short name that 以下简称 declares, with where the declaration starts."""
    for declaration in _DECLARATION.finditer(text):
        yield from ((declaration.start(), alias.strip()) for alias in _ALIAS.findall(declaration[1]))


def abbreviates(short: str, name: str, role: Role) -> bool:
    """Whether a name can be short for a longer one: 乔丹, 小雨, 欧阳, 青云科技, 浙大. A branch is not its parent."""
    if not 1 < len(short) < len(name):
        return False
    if role is Role.PERSON:
        parts = {3: [name[1:]], 4: [name[:2], name[2:]]}.get(len(name), [])
        return short in parts or short in re.split("[· ]", name)
    if role is not Role.ORGANISATION or _UNIT.search(name):
        return False
    if name.endswith("大学"):
        letters = iter(name)
        return name.startswith(short) or (
            short[0] == name[0] and short[-1] == "大" and all(c in letters for c in short)
        )
    # 青云集团 and 青云有限公司 are mostly the parent and the forerunner of 青云科技股份有限公司.
    if any(word in short and word not in name for word in ("集团", "控股")) or re.search(
        "(?<!股份)有限(责任)?公司$", short
    ):
        return name.endswith(short)
    core = _LEGAL_FORM.sub("", name)
    return core != name and len(bare := _LEGAL_FORM.sub("", short)) > 1 and bare in core
