"""What the shape of a normalised Chinese name tells about it."""

import re
from collections.abc import Iterator

from zhrel.schema import Role

# fmt: off
PROVINCES = {
    **{name: f"{name}市" for name in ("北京", "天津", "上海", "重庆")},
    **{name: f"{name}省" for name in (
        "河北", "山西", "辽宁", "吉林", "黑龙江", "江苏", "浙江", "安徽", "福建", "江西", "山东", "河南",
        "湖北", "湖南", "广东", "海南", "四川", "贵州", "云南", "陕西", "甘肃", "青海", "台湾",
    )},
    "内蒙古": "内蒙古自治区", "广西": "广西壮族自治区", "西藏": "西藏自治区", "宁夏": "宁夏回族自治区",
    "新疆": "新疆维吾尔自治区", "香港": "香港特别行政区", "澳门": "澳门特别行政区",
}
# fmt: on
"""Each one's usual name, and its full one."""

PROVINCE = re.compile(f"({'|'.join(PROVINCES)})(省|市|(?:壮族|回族|维吾尔)?自治区|特别行政区)?")
LEVEL = re.compile(
    "(中共|共青团|政协|团?)[全本我该]?(自治[区州县]|地区|省(?!广)|市(?![场值]|[北南中]区|北高新)|县|区(?![块域])|州|盟|街道|"
    "镇(?![江海雄远安平原宁巴沅康坪赉])|乡(?![村镇宁]))"
)
"""The start of a name that leaves out which province, city or county it is of: 省水利厅, but not 市场监管总局."""

_SPONSOR = re.compile("^(?:中共|共青团|政协)")
_DIVISION = re.compile(
    r"市?[^\W\d省市县区委厅局]{1,9}?(自治[区州县]|地[区委]|市(?!场)|[县区盟]|州(?=委|政|人民)|[镇乡](?![市县区]))"
)
_NO_DIVISION = re.compile("公司|大学|集团|[超团]市|[发新园社军分]区|^[^市][市区镇乡盟州]$")
_SURNAME = "(?:.|欧阳|司马|上官|诸葛)"
_NO_FULL_NAME = re.compile(
    f".|.*[某*×].*|[一-鿿]x+|[小老阿].|"
    f"{_SURNAME}(?:先生|女士|小姐|老师|师傅|医生|教授|同学|警官|经理|阿姨|大[爷妈姐哥]|总|氏)"
)
_FUNCTION = (
    "(?:人民|[高中]级|基层|第.|办公|组织|宣传|统战|政治|政法|政策|纪律|检查|财务|销售|采购|市场|研发|技术|研究|生产|人力|"
    "资源|规划|发展|改革|经济|计划|建设|管理|监督|监管|行政|综合|信息|服务|执法|应急|保障|社会|城乡|住房|[和与])"
)
_ANY_BODY = re.compile(
    "(?:[本该我贵母子分总]|上市|股份|有限|责任|集团|控股|参股|全资|标的|目标|合资|项目)*(?:公司|集团|企业|银行|[行司校院厂所局])|"
    "发行人|[甲乙丙买卖]方|交易对方|控股股东|实际控制人|保荐(?:人|机构)|主承销商|会计师|律师|[董监理]事会|股东大?会|"
    "人大(?:常委会)?|政协|行署|军分区|大学|学[校院]|[党团纪地工]委.*|党[组校]|管委会|协会|基金会?|工会|"
    f"{_FUNCTION}*(?:政府|法院|检察院|医院|[中小]学|委员会|[委厅局处科室院所]|中心)|(?!建设部|应急|.*和){_FUNCTION}+部|"
    "(?!中[央国情]|国家|招商).{2,3}[厅局处室]|(?!.*银行).{2,4}[分支](?:行|公司)"
)


def is_local(name: str, role: Role) -> bool:
    """Whether a name means something only in its document: 省水利厅, 发行人, 王某."""
    if role is Role.PERSON:
        return bool(_NO_FULL_NAME.fullmatch(name))
    return role in (Role.ORGANISATION, Role.PLACE) and bool(
        "某" in name or LEVEL.match(name) or _ANY_BODY.fullmatch(name)
    )


def level_of(word: str) -> str:
    """自治州 and 州 are one level, and a 地委 is that of a 地区."""
    return {"自治州": "州", "自治县": "县", "地委": "地区"}.get(word, word)


def divisions(name: str) -> Iterator[tuple[str, int, int, int]]:
    """Those that a name opens with: each one's word, and where the whole address starts, it starts, and it ends."""
    if LEVEL.match(name):
        return
    start = at = len(name) - len(_SPONSOR.sub("", name))
    if (province := PROVINCE.match(name, at)) and not name.startswith("吉林市", at):
        if province[2] == "市":
            yield "市", start, at, province.end()
        at = province.end()
    while (division := _DIVISION.match(name, at)) and not _NO_DIVISION.search(division[0]):
        yield division[1], start, at, (at := division.end())
