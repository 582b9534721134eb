"""The words that the open rules know."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

NEGATION = re.compile(
    "[并从绝决毫尚还也都就却仍永暂]?(?:不[再曾会能可得是必用肯愿应太]?|没有?|未[曾能必有]?|非)|无法|无需|难以|不可能|不应该|不可以|勿|别"
)
MOOD = re.compile("将[要会]?|即将|可能|也许|或许|可以|能够?|会|要|想|应[该当]?|必须|有望|拟|欲|曾经?|几乎|差点")
SAYING = re.compile(
    "说|称|表示|认为|指出|宣布|声称|相信|发现|估计|预计|透露|强调|证明|显示|表明|希望|否认|承认|报道|担心"
)
CONDITION = {"如果", "假如", "若", "倘若", "要是", "假设", "一旦", "除非", "是否"}
TIMELESS = {"据", "根据", "按照", "按", "随着", "除了", "除", "对于", "关于", "至于", "比如", "如"}

GRAMMAR = re.compile("[是有了着在从对向于把将被由为以给比据因按]|对于|由于|因为|为了|根据|按照|通过|随着")
JOINER = re.compile("、|以及|或者|[和与及或并]")
LEAD = re.compile("但是?|而且?|并且?|且|从而|进而|因此|所以|同时|此外|其中|目前")
MARK = re.compile(f"(?:{NEGATION.pattern}|{MOOD.pattern}|可|易|容易|须|需)+")
BEFORE_VERB = re.compile(
    f"{MARK.pattern}|主要|通常|一般|常常?|往往|直接|共同|联合|独家|自主|独立|统一|自行|定期|持续|具体|分别|负责"
    "|有效|显著|大多|已经?|[多均都也还则所是]"
)

CAUSING = re.compile("导致|引起|引发|造成|诱发|致使|使得?")
_PURPOSE = "治疗|缓解|预防|防治|防止|检测|测量|生产|制造|制备|控制|存储|连接|保护"
RELATING = re.compile(
    f"{CAUSING.pattern}|[适应可]?用于(?:(?:{_PURPOSE})(?![的设装系工]))?|(?:取决|依赖|来源|作用)于"
    "|主治(?!医)|含有|富含|包括|包含|抑制(?!剂)|促进(?![剂会])|防止|缓解"
)
"""Verbs that are hardly ever part of a noun, so they need no parser to vouch for them."""
GOVERNING = re.compile(
    f"{SAYING.pattern}|开始|继续|计划|准备|决定|打算|要求|需要|拒绝|同意|建议|呼吁|允许|禁止|进行|得到|受到|成为|作为|就是|还是"
)
"""What follows one of these is often a verb or a clause, which the tree reads better."""
BECOMING = re.compile("[为至到向]$|[变转改换]成")
"""Before one of these, 由 means "from": 由十元涨至二十元."""
FINISHING = ("而成", "而来", "完成")
CREDITED = re.compile("(?:[主承协]办|指导|执导|导演|编剧|主演|监制|出品|作词|作曲|编曲|演唱|主编|翻译)、")
SERVING = re.compile("(?:担任|出任|兼任|提供)(?=..)")
"""After 由, these keep an object of their own: 由周明担任董事长."""
ACTOR = re.compile("[员师工者方商人户生士长器机泵阀剂素菌虫仪药酶酸]$")
TOPIC = re.compile("(?:方法|方式|原理|说明|要求|指南|手册|流程|步骤|规范|规程|制度|办法|情况|技术|工作|须知|事项)$")
"""The end of a noun phrase that looks like a clause: 传感器安装方法."""
_LISTED_AS_NOUNS = "主演 主编 主唱 主讲 作曲 作词 编剧 编曲 出品 代理 校准 备份 监控 存储 缓存 加密 授权 赞助 编译"


@cache
def verbs() -> frozenset[str]:
    """Those of two characters in jieba's word list, which is read as a file since jieba is slow to start."""
    listed = Path(str(distribution("jieba").locate_file("jieba/dict.txt"))).read_text(encoding="utf-8")
    return frozenset([*re.findall(r"\n(\w\w) \d+ vn?\b", listed), *_LISTED_AS_NOUNS.split()])
