import pytest
from documents import FIRST, SECOND, outline, read, texts

from zhrel.text.blocks import blocks


def test_a_page_gives_what_a_reader_sees():
    page = f"""<html><head><meta charset="gbk"><title>某站</title><script>{"var a = 1;" * 150_000}</script></head>
    <body class="sidebar"><nav><a>首页</a></nav><div class="top-menu">登录</div><p hidden>藏</p><!-- 注 -->
    <h1>人物</h1><p><b>叶莉</b>是<a href="#">姚
      明</a><sup>[1]</sup>的妻子。<br>A&amp;B
      Ltd<p><ruby>姚<rt>yáo</rt></ruby><table><tr><td>甲<td>乙</table><footer>版权</footer></body></html>"""
    assert texts(page.encode("gbk"), "a.HTM") == [f"人物\n\n{FIRST}\nA&B Ltd\n\n姚\n\n甲\t乙"]


def test_markdown_loses_its_marks_and_its_code():
    content = (
        "---\ntitle: 某\n---\n# 人物\n**叶莉**是[姚明](a.html)的妻子。\n\n    **《围城》**是小说。\n\n"
        "```\nx = 1\n```\n\n| 甲 | 乙 |\n|--|--|\n\n- 丙\n- 丁\n"
    )
    assert texts(content, "a.md") == [f"人物\n\n{FIRST}\n\n《围城》是小说。\n\n甲\t乙\n\n丙\n\n丁"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "姚明出生于~~北京~~上海。"),
        ("a.md", "姚明出生于~~“北京”~~上海。<!-- 注 -->"),
        ("a.md", "姚明出生于<del>北京</del>上海。\n\n<script>\nvar a;\n\nvar b;\n</script>"),
        ("a.html", '<div style="font-size:0">姚明出生于<span style="font-size: 0px">北京</span>上海。'),
        ("a.html", "姚明出生于<s>北</s><del>京</del><strike>和</strike>上海。"),
        (
            "a.html",
            '姚明出生于<b style="text-decoration: line-through">北</b><b style="visibility:hidden">京</b>上海。',
        ),
        (
            "a.html",
            "<style>.a,.b{display:none} .c{text-decoration:line-through} @media print{.d{display:none}}"
            ".e{display:none} .open .e{display:block}</style>"
            '<i class="e">姚明</i>出生于<b class="b">北</b><b class="x c">京</b><b class="d">上海</b>。',
        ),
    ],
)
def test_struck_and_hidden_text_is_not_read(name, content):
    assert texts(content, name) == ["姚明出生于上海。"]


@pytest.mark.parametrize(
    "page",
    [
        f'<p>标题<div class="nav"><a>首页</a><main><article><p>{FIRST}</p></article></main></body>',
        f'<nav><a>首页</a><div class="menu"><p>{FIRST}',
        f"<p>{SECOND * 3}</p><aside><a>相关</a><p>{FIRST}</p>",
    ],
)
def test_an_unclosed_menu_does_not_swallow_the_article(page):
    assert texts(page, "a.html")[0].endswith(FIRST)


def test_a_closed_sidebar_stays_out_though_it_holds_a_sentence():
    assert texts(f"<p>{FIRST}</p><aside><article>{SECOND}</article></aside>", "a.html") == [FIRST]


@pytest.mark.parametrize(
    "line",
    [
        "网页的<title>标签很重要。",
        "不要用<script>或<button>。",
        "<script>是脚本标签。",
        "<title>是标题。",
        "<!-- 没写完",
        "~~~~~~~~",
        "~~~~~~~~\n\n甲。\n\n~~~~~~~~",
        "```python",
    ],
)
def test_nothing_in_markdown_drops_the_rest(line):
    (text,) = texts(f"{SECOND}\n\n{line}\n\n**{FIRST}**\n", "a.md")
    assert text.startswith(SECOND) and text.endswith(f"\n\n{FIRST}") and ("甲" in text) == ("甲" in line)


def test_a_link_may_be_defined_below():
    assert texts("叶莉是[姚明][1]的妻子。\n\n[1]: a.html", "a.md") == [FIRST]


def test_a_page_gives_its_structure():
    (page,) = read(
        """<h1>北辰</h1><table class="infobox"><tr><th colspan=2>概况<tr><th>吉祥物<td>白熊<br>企鹅</table>
        <dl><div><dt>口号</dt><dd>更冷</dd></div></dl><h2>股东</h2><ul><li>甲<li><p>乙</ul>
        <table><caption>前两名</caption><tr><td rowspan=2>名称<td colspan=2>持股<tr><td>数量<td>比例
        <tr><td rowspan=2>甲<td>1<td>2<tr><td>3<td>4</table><p>法定代表人：丙""",
        "a.html",
    )
    assert outline(page) == [
        ("heading", "北辰"),
        ("paragraph", "概况"),
        ("field", ["吉祥物", "白熊\n企鹅"]),
        ("field", ["口号", "更冷"]),
        ("heading", "股东"),
        ("item", "甲"),
        ("item", "乙"),
        ("paragraph", "前两名"),
        ("header", ["名称", "持股", "持股"]),
        ("header", ["名称", "数量", "比例"]),
        ("row", {"名称": "甲", "持股 数量": "1", "持股 比例": "2"}),
        ("row", {"名称": "甲", "持股 数量": "3", "持股 比例": "4"}),
        ("field", ["法定代表人", "丙"]),
    ]
    row = list(blocks(page))[-2]
    assert [page.text[start:end] for start, end in (*row.headings, row.lead_in)] == ["北辰", "股东", "前两名"]
    assert row.subject == "甲"


def test_a_table_that_lays_the_page_out_is_no_table():
    (page,) = read(f"<table><tr><td>目录<td><h1>人物</h1><p>{FIRST}</table>", "a.html")
    assert outline(page)[1:] == [("heading", "人物"), ("paragraph", FIRST)]


def test_markdown_gives_its_structure():
    (page,) = read("## 人物\n\n| 姓名 | 籍贯 |\n|-|-|\n| 甲 | |\n\n1. **配偶**：乙\n2. 丙来了。", "a.md")
    assert outline(page) == [
        ("heading", "人物"),
        ("header", ["姓名", "籍贯"]),
        ("row", {"姓名": "甲", "籍贯": ""}),
        ("field", ["配偶", "乙"]),
        ("item", "丙来了。"),
    ]


def test_links_and_pictures_may_nest():
    assert texts("[![图](a.png)](a.html)叶莉是[**[注]姚明**](b.html)的妻子。", "a.md") == ["叶莉是[注]姚明的妻子。"]


def test_footnotes_and_wiki_links_keep_their_words():
    content = f"[[叶莉]]是[[人物/姚|姚明]]的妻子[^1]。\n\n[^1]: {SECOND}"
    assert texts(content, "a.md") == [f"{FIRST}\n\n{SECOND}"]


def test_an_item_leads_in_to_the_list_within_it():
    (page,) = read("- 甲公司\n  - 法定代表人：乙\n  - 设在太原\n- 董事长：丙\n\n丁来了。", "a.md")
    assert [block.lead_in for block in blocks(page)] == [None, (0, 3), (0, 3), None, None]
