"""What a name's own shape says, where it stands alone in a cell, a field or a heading."""

import re

from zhrel.records import Span
from zhrel.schema import Role
from zhrel.text.labels import OWN_COMPANY
from zhrel.text.marks import bare_label, header_text, is_label
from zhrel.text.tables import subject_name

_THE_COMPANY = "(?:股份|上市)?公司"
OWN_WORD = re.compile(rf"{OWN_COMPANY.pattern}|(?:^|(?<=[ ,、)日后前时在与占现系为]))" + _THE_COMPANY)
"""With the words that mostly mean the issuer, where they begin a word."""
OWN_HEADER = re.compile(rf"{OWN_COMPANY.pattern}|^[在与占]?公司(?!名|全称|类型|$)")
"""In a column's header: 在公司任职."""
ORGANISATION = re.compile(
    r"(?:公司|集团|企业|银行|[分支总]行|大学|学[院校]|[中小]学|[医法]院|研究[院所]|设计院|事务所|交易所|中心|委员会|[协学工]会"
    r"|基金会?|政府|国资委|[省市县区]委|合伙\)|.[厂局厅社]|组合|计划|账户|(?i:\b(?:ltd|limited|inc|llc|corp\w*|gmbh|co|l\.?p))\.?)$"
)
_FIRM_WORD = re.compile("投资|控股|实业|科技|有限|股份|资本|创投|证券|保险|信托|集团|公司|基金")
_PERSON = re.compile(r"[一-鿿]{2,4}|[一-鿿A-Za-z.]{1,10}(?:·[一-鿿A-Za-z.]{1,10})+|[A-Za-z][A-Za-z .,'-]{2,30}")
_NAME_FIELD = re.compile(
    "(?!.*(?:[英外]文|曾用|原|配偶|[父母]亲|人姓名|师姓名|媒体|产品|项目)).*(?:姓名|名称|全称)|名字|中文名|[片书剧歌]名"
)
_NO_NAME = re.compile(
    r"""
      [合小总共]计 | ^其[他它余中] | \d+\ ?[名位家个人] | 等$ | ^本人 | ^[一二三四五]、  # totals and groups
    | 公众|流通股|限售|股本|本次|股东|控制人|关联方|人员$|^国[有家]$  # kinds of holder
    | [法然]人股?$ | [a-z资有通]股$ | ^[一-鿿]{0,1}股份$ | 条件的?股份
    | ^自然人. | ^(?:员工|董事|监事|发起人|客户|供应商) | ^(?:其他|一人)?(?:股份)?有限(?:责任)?公司(?:分公司)?$
    | ^[\d\W]+$ | ^注[:\d] | [详参]见|如下|持有|持股\d|[:;。?%]|的  # remarks
    | .{2}之[妻夫子女父母兄弟姐妹] | \d[年月] | 招股|年度报告|盖章
    | 更名|转让|收购|增资|以下|数据[(]|(?:项目|[报润债量动览]表|代码?)$
    | .{4}有$ | 有限[公责]$  # cut short by the end of a line
    """,
    re.I | re.VERBOSE,
)
_PREPOSITION = re.compile("(?:[在与向给由经从于]|通过|根据)$")
_GAP = re.compile(r"(?<=[^ -~]) | (?=[^ -~])")


def is_own_company(word: str) -> bool:
    return bool(OWN_COMPANY.fullmatch(word) or re.fullmatch(_THE_COMPANY, word))


def written_name(cell: str) -> str:
    """Without the breaks and spaces that only lay it out."""
    name = _GAP.sub("", subject_name(cell))
    return name if " " in name else header_text(name)


def evident_role(name: str) -> Role | None:
    """Of a normalised name."""
    return Role.ORGANISATION if ORGANISATION.search(name) or _FIRM_WORD.search(name) else None


def is_name(text: str) -> bool:
    """Whether a normalised text may be one, rather than a total, a kind of holder, a label or a remark."""
    return bool(text) and not _NO_NAME.search(text) and not (is_label(text) and not ORGANISATION.search(text))


def may_be(name: str, role: Role) -> bool:
    if role is Role.PERSON:
        return bool(_PERSON.fullmatch(name)) and not evident_role(name)
    return len(name) > 1 or role is not Role.ORGANISATION


def names_the_subject(label: str) -> bool:
    """Whether a field of this name says whom the fields after it are about."""
    return bool(_NAME_FIELD.fullmatch(bare_label(label)))


def follows_preposition(text: str, span: Span) -> bool:
    """Whether a name is only mentioned on the way, as in 通过某公司持股. 在某公司任职 is about it all the same."""
    return bool(_PREPOSITION.search(text, max(0, span[0] - 2), span[0])) and "任" not in text[span[1] : span[1] + 4]
