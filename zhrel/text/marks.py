"""What shows a line or a cell for what it is: its number, its date, or a word that names a field or a column."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache

from zhrel.text.normalise import normalise

_NUMERAL = "[一二三四五六七八九十]{1,3}"
NUMBERED = re.compile(
    rf"""
      (第[\d一二三四五六七八九十百]{{1,5}}(?:[章篇]|部分)(?=\s|[^，。；“”"]{{1,20}}$))
    | (第[\d一二三四五六七八九十百]{{1,5}}(?:[节節条條]\s|[节節](?=[^，。；“”"]{{1,25}}$)))
    | ({_NUMERAL}\ ?[、．.](?!{_NUMERAL}[、届屆]))
    | ([（(]{_NUMERAL}[)）])
    | (\d{{1,2}}(?:、|[.．](?!\d)))
    | (\d{{1,2}}\.\d{{1,2}}\ (?![万亿元%米倍个]))
    | (\d{{1,2}}(?:\.\d{{1,2}}){{2,3}}\ ?(?=[一-鿿]))
    | ([（(]\d{{1,3}}[)）]|[⑴-⒇])
    | (\d{{1,2}}[)）](?![，。、；]))
    | ([①-⑳❶-❿])
    | ([A-H][、．.](?=\ ?[一-鿿]{{4}})|[（(][a-hA-H][)）])
    | ([•●■◆▪►➢]|[-–*·]\s)
    """,
    re.VERBOSE,
)
"""The marks that number headings and items, a group for each, from the outermost to a bullet."""
_FORMAT_LEVELS = 10
"""A format's own headings come before every kind of number."""
BULLET = _FORMAT_LEVELS + NUMBERED.groups
"""The level of a list's items. Those of a list within it have the next."""
DATED = re.compile(
    r"[（(]?(?:[其期]间[：:，]?)?(?:19|20)\d\d"
    r"(?:[.．/]\d\d?(?![\d%万亿元])|(?: ?年(?: ?\d\d? ?月?)?)? ?(?:[-—–－―~～至]|(?<=[年月])\s+[^\d\s]))"
)
"""How a line of a career begins."""

_NAME = r"(?:[一-鿿][ \u3000]{1,6}){1,5}[一-鿿]|[一-鿿A-Za-z][一-鿿A-Za-z/、（）()]{1,19}"
FIELD = re.compile(rf"(?:\*\*|【)?({_NAME})(?:\*\*|】)?[ \u3000]?[：:](?!//)(?:\*\*)?")
_SPACED_FIELD = re.compile(r"([一-鿿][ \u3000]{1,6}[一-鿿]|[一-鿿]{2,8})[ \u3000]+(?=\S+\Z)")
_RUN_ON_FIELD = re.compile(
    "((?:企业|公司|[中英]文)名称|(?:企业|公司)类型|法定代表人|执行事务合伙人|实际控制人|控股股东|(?:注册|实收)资本"
    "|[成设]立(?:时间|日期)|(?:注册|办公)地[址点]?|住所[地]?|经营范围|主营业务)(?![的及和与或为是、（(地址点])"
)
_TOPIC = re.compile("情况|变[更化动]|[简介][介绍]|[认确][定认]|承诺|概[况述]|控制|持[有股]|变迁|沿革|分析")
_INTRODUCES = re.compile(
    "(?:[说說道问問答是为為有]|表示|指出|认为|認為|承诺|强调|如下|包括|其中|[其期]间|[^名简簡全]称|消息|提示)$"
)
_LABEL = re.compile(
    r"""
      (?:名称|姓名|[中英外]文名|[全简]称|[序编账证代册文]号|代码|编码|比例|比率|占比|比重|[金资总余股]额
      |数[量额]|股数|总数|人数
      |(?:^|注册|实[收缴]|认缴|总|净|流动|固定|无形|其他|持有|所持|认购|发行|限售)的?(?:资本|资产|股份)
      |股份数|股本|资金|利润|收入|薪酬|报酬|价格|面值|职[务位称责业]|任职|任期|期[间限]|时间|日期|年月|年[份龄薪]
      |类[型别]|种类|性质|方式|形式|关系|情况|状态|原因|内容|范围|业务|用途|备注|说明|简[介历]|经历|学[历位]|院校|面貌
      |地[址点区]|住[所址]|(?:注册|经营|出生|所在|居住)地|场所|网[址站]|邮[箱编]|信箱|电话|传真|结构|构成|成就|作品|面积
      |(?:代表|负责|控制|联系|创始|发起|提名|出资|合伙|保荐|推荐)人|法人代表
      |(?:兼职|任职|投资|工作|股东)(?:单位|企业)|(?:转让|受让|关联|提名)方|毕业学校|上市地|国籍|籍贯|性别|所属\w\w)$
    | ^(?:项目|年度|股东|控股股东|[子母]公司|公司|企业|单位|机构|部门|名字|人物|[片书剧歌原本别又笔艺]名
      |民族|祖籍|生日|身高
      |体重|星座|血型|配偶|[父母]亲|子女|专业|学校|行业|总部|人口|导演|编剧|主演|作者|译者|作[词曲]|歌手|出版社|出品公司
      |直接|间接|出生|逝世|国家|语言|出资|持股|name)$
    | ^是否|^[在与].*[司人]
    """,
    re.VERBOSE,
)
_ASIDE = re.compile(r"\s|\([^()]*\)?|[:*)]")
_OVERPRINTED = re.compile(r"([一-鿿])\1\1")
_NAME_COLUMNS = (
    re.compile("姓名|名称|名字|中文名|人物|name|姓名[/或]名称|名称[/或]姓名"),
    re.compile("(?!.*(?:曾用|英文|配偶|父|母(?!公司)|人姓名)).*(?:姓名|名称)|[片书剧歌]名|股东|关联方|子公司"),
)


def number_level(text: str, start: int = 0, end: int = sys.maxsize) -> int:
    """How far in the kind of number that begins a line stands, or 0."""
    number = NUMBERED.match(text, start, end)
    return _FORMAT_LEVELS + (number.lastindex or 0) if number else 0


def header_text(cell: str) -> str:
    """Without its spaces, and with bold that a PDF printed several times over (股股股股东东东东) read once."""
    text = "".join(cell.split())
    return re.sub(r"(.)\1{1,3}", r"\1", text) if _OVERPRINTED.match(text) else text


@lru_cache(4096)
def bare_label(cell: str) -> str:
    return _ASIDE.sub("", normalise(header_text(cell))).lower()


def is_label(cell: str) -> bool:
    """Whether a text is the usual kind of name for a column or a field, rather than a value."""
    bare = bare_label(cell[:80])
    return len(bare) <= 20 and bool(_LABEL.search(bare)) and not re.search("[,。;]", bare)


def name_column(columns: Sequence[str], *, plain: bool = False) -> int | None:
    """The column that says whom a row is about: 姓名 or 名称, or else, unless `plain`, one like 子公司名称."""
    names = [bare_label(column[:80]) for column in columns]
    patterns = _NAME_COLUMNS[:1] if plain else _NAME_COLUMNS
    return next((at for pattern in patterns for at, name in enumerate(names) if pattern.fullmatch(name)), None)


def field_name(line: str) -> re.Match[str] | None:
    """The start of a `名称：值` line. An unusual name counts only before a short value that is no sentence."""
    if "：" not in line and ":" not in line:
        return None
    number = NUMBERED.match(line)
    found = FIELD.match(line, len(line) - len(line[number.end() :].lstrip()) if number else 0)
    if not found or not (value := line[found.end() :].strip()) or _INTRODUCES.search(found[1]):
        return None
    brief = len(header_text(found[1])) <= 8 and len(value) <= 40 and not re.search("[，。！？“]", value)
    return found if brief or is_label(found[1]) else None


def bare_field_name(line: str) -> re.Match[str] | None:
    """The start of a short line such as `籍贯 杭州` or, as a table copied from a PDF leaves it, `注册资本500万元`."""
    spaced = _SPACED_FIELD.match(line)
    found = spaced if spaced and is_label(spaced[1]) else _RUN_ON_FIELD.match(line)
    value = line[found.end() :].strip() if found else ""
    return found if len(value) > 1 and not is_label(value) and not _TOPIC.search(value) else None
