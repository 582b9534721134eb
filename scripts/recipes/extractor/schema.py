"""The default model's types and relations: DuIE's, with 妻子 and 丈夫 as one 配偶, and eight for news and business."""

from zhrel.schema import Relation, Schema

ADDED = ("任职于", "收购", "投资", "持股", "隶属于", "位于", "师从", "兄弟姐妹")
_ENDS = {
    ("人物", "人物"): "父亲 母亲 配偶 兄弟姐妹 师从 饰演 配音",
    ("人物", "日期"): "出生日期 逝世日期",
    ("人物", "地点"): "出生地 逝世地 祖籍 国籍",
    ("人物", "其他"): "民族 朝代 字 号",
    ("人物 作品 机构", "其他"): "获奖",
    ("人物", "数量"): "身高",
    ("人物", "机构"): "毕业院校",
    ("人物", "机构 地点"): "任职于",
    ("作品", "人物"): "导演 编剧 制片人 主演 主角 主持人 作词 作曲",
    ("作品", "人物 机构"): "作者 歌手 嘉宾",
    ("作品", "机构"): "出品公司 出版社 连载网站",
    ("作品", "日期"): "上映时间",
    ("作品", "数量"): "票房",
    ("作品", "作品"): "改编自 主题曲 所属专辑",
    ("机构", "日期"): "成立日期",
    ("机构", "人物"): "创始人 董事长 校长 代言人 法定代表人",
    ("机构", "人物 机构"): "实际控制人",
    ("人物 机构 地点 作品 其他",) * 2: "别名",
    ("机构", "地点"): "总部地点",
    ("机构", "数量"): "注册资本",
    ("机构 地点", "数量"): "占地面积",
    ("机构", "机构"): "隶属于",
    ("机构 地点 作品 其他",) * 2: "简称",
    ("机构 人物", "机构"): "收购 投资 持股",
    ("地点", "地点"): "首都",
    ("地点 机构", "地点"): "位于 所在城市",
    ("地点", "其他"): "官方语言 气候",
    ("地点", "数量"): "面积 人口数量 海拔 邮政编码",
    ("其他", "其他"): "目",
    ("其他", "数量"): "专业代码 修业年限",
}
_QUALIFIERS = {
    "配偶": ("objectRole=妻子", "objectRole=丈夫", "former=true"),
    "饰演": ("inWork",),
    "配音": ("inWork",),
    "获奖": ("inWork", "onDate", "period"),
    "上映时间": ("inArea",),
    "票房": ("inArea",),
    "任职于": ("title", "from", "until", "former=true"),
    "董事长": ("from", "until", "former=true"),
    "校长": ("from", "until", "former=true"),
    "持股": ("share",),
}

SCHEMA = Schema(
    ("人物", "机构", "地点", "作品", "日期", "数量", "其他"),
    tuple(
        Relation(
            name, tuple(first.split()), tuple(second.split()), name in ("配偶", "兄弟姐妹"), _QUALIFIERS.get(name, ())
        )
        for (first, second), names in _ENDS.items()
        for name in names.split()
    ),
)
RELATIONS = {relation.name: relation for relation in SCHEMA.relations}
