import pytest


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
    ],
)
def test_each_construction(extractor, text, expected):
    assert set(map(str, extractor.extract(text, open=True))) == expected


def test_text_is_the_whole_phrase_and_name_its_heart(extractor):
    (triple,) = extractor.extract("周明访问了美丽的苏州。", open=True)
    assert (triple.open, triple.object.text, triple.object.name) == (True, "美丽的苏州", "苏州")
