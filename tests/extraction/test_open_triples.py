import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("青云科技总裁林小雨访问了苏州。", {"青云科技-总裁-林小雨", "林小雨-访问-苏州"}),
        ("周明把房子卖给了陈志远。", {"周明-把房子卖给-陈志远"}),
        ("远帆资本被北辰集团收购。", {"北辰集团-收购-远帆资本"}),
        ("周明在北京工作。", {"周明-工作-北京"}),
        ("周明出生于杭州，毕业于浙江大学。", {"周明-出生于-杭州", "周明-毕业于-浙江大学"}),
        ("周明和林小雨创办了青云科技。", {"周明-创办-青云科技", "林小雨-创办-青云科技"}),
        ("青云科技没有收购星桥软件。", {"青云科技-没有收购-星桥软件"}),
        ("周明创办了青云科技吗？", set()),
        ("运费由买方承担。", {"买方-承担-运费"}),
        ("稻瘟病是由真菌引起的。", {"真菌-引起-稻瘟病"}),
        ("该故障不是由软件引起的。", {"软件-不是引起-该故障"}),
        ("这条隧道由岭川路桥设计，由北岳工程局施工。", {"岭川路桥-设计-这条隧道", "北岳工程局-施工-这条隧道"}),
        ("该剧由林小雨编剧、周明导演。", {"林小雨-编剧-该剧", "周明-导演-该剧"}),
        ("新型电池由曜石能源研发并生产。", {"曜石能源-研发-新型电池", "曜石能源-生产-新型电池"}),
        ("《远山谣》是由周明执导的电影。", {"周明-执导-远山谣", "远山谣-是-电影"}),
        ("减速器由齿轮、轴承和箱体组成。", {"齿轮-组成-减速器", "轴承-组成-减速器", "箱体-组成-减速器"}),
        ("票价由十元涨至二十元。", set()),
        ("技术员校准压力表。", {"技术员-校准-压力表"}),
        ("电工检修配电柜。", {"电工-检修-配电柜"}),
        ("抗生素不能治疗病毒感染。", {"抗生素-不能治疗-病毒感染"}),
        ("暴雨造成农田积水和道路塌方。", {"暴雨-造成-农田积水", "暴雨-造成-道路塌方"}),
        ("油温过高，导致密封件失效。", {"油温过高-导致-密封件失效"}),
        ("如果温度过高，会导致轴承损坏。", set()),
        ("传感器安装方法", set()),
    ],
)
def test_each_construction(extractor, text, expected):
    assert set(map(str, extractor.extract(text, open=True))) == expected


def test_text_is_the_whole_phrase_and_name_its_heart(extractor):
    (triple,) = extractor.extract("周明访问了美丽的苏州。", open=True)
    assert (triple.open, triple.object.text, triple.object.name) == (True, "美丽的苏州", "苏州")


PIECES = "由 被 是 的 、 和 并 等 ， 《 》 （ ） 不 会 了 导致 用于 主办 担任 生产 而成 电工 轴承 周明 该 目前 2020年"


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), min_size=1, max_size=9).map("".join))
def test_any_order_of_words_gives_ends_that_stand_in_the_text(extractor, text):
    for triple in extractor.extract(text + "轴承。", open=True):
        for end in (triple.subject, triple.object):
            assert end.name.strip()
            assert end.text == f"{text}轴承"[end.start : end.end]
