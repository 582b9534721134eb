"""The highlights and the offline file, which need no model."""

import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import pytest
from browsing import MARKUP, fact, network, rows, stated
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from zhrel.drawing import export
from zhrel.drawing.highlights import cut, sections
from zhrel.drawing.wording import QUALIFIERS, place_label
from zhrel.errors import InputError
from zhrel.folder import bundled_schema
from zhrel.graph.identity import Identity
from zhrel.records import Document
from zhrel.triples import Argument, Context


@pytest.fixture
def offline(visit, tmp_path):
    def open_export(*results):
        path = tmp_path / "图 谱.html"
        path.write_bytes(export.render_html(results, Identity()).encode())
        return visit(path.as_uri())

    return open_export


@given(st.text(min_size=1), st.data())
def test_pieces_lose_nothing_and_every_mention_is_a_run_of_coloured_pieces(text, data):
    edge = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(edge, edge).map(sorted), max_size=6))
    pieces = cut(text, [Argument("", "人物", text[start:end], start, end) for start, end in spans])
    assert "".join(piece.text for piece in pieces) == text
    for start, end in spans:
        assert "".join(piece.text for piece in pieces if start <= piece.start < end) == text[start:end]
    for piece in pieces:
        assert (piece.type is not None) == any(start <= piece.start < end for start, end in spans)


@given(st.text("甲乙1\t\n：。", max_size=40))
def test_sections_lose_nothing_but_the_space_between_cells(text):
    shown = {}
    for section in sections(Document(text), []):
        pieces = [*section.pieces, *(piece for row in section.rows for cell in row for piece in cell.pieces)]
        shown |= {piece.start: piece.text for piece in pieces}
    assert "".join("".join(shown.values()).split()) == "".join(text.split())


def test_a_name_inside_another_keeps_its_colour():
    mentions = [Argument("浙江", "地点", "浙江", 0, 2), Argument("浙江大学", "机构", "浙江大学", 0, 4)]
    assert [(p.text, p.type) for p in cut("浙江大学。", mentions)] == [
        ("浙江", "地点"),
        ("大学", "机构"),
        ("。", None),
    ]


def test_a_long_text_comes_in_blocks_that_end_with_a_line_or_a_sentence():
    text = "字字。\n" * 1000 + "字字。" * 3000 + "字" * 9000
    pieces = [piece for section in sections(Document(text), []) for piece in section.pieces]
    assert "".join(piece.text for piece in pieces) == text
    assert [piece.text[-1] for piece in pieces[:4]] == ["\n", "。", "。", "。"]
    assert all(len(piece.text) <= 4001 for piece in pieces)


def test_places_and_qualifiers_are_worded_in_chinese():
    places = ["page 1", "row 2, 3", "一, 二, row 4"]
    assert list(map(place_label, places)) == ["第 1 页", "第 2、3 行", "一, 二 第 4 行"]
    used = {name.partition("=")[0] for relation in bundled_schema().relations for name in relation.qualifiers}
    assert used | {"preposition"} <= QUALIFIERS.keys()


def test_too_much_text_is_refused_without_reading_on():
    def endless():
        while True:
            yield Document("字" * 100_000), []

    with pytest.raises(InputError, match="GraphML"):
        export.render_html(endless(), Identity())


def test_choosing_a_triple_lights_its_own_document_whatever_comes_before(offline, graph):
    first = stated([("林雨", "配偶", "陈山")], source="a.txt")
    second = stated([("𠮷田", "父亲", "周远"), ("陳山", "配偶", "林雨")], preface="\r\n😀👨‍👩‍👧\0é\r\n", source="b.txt")
    page = offline(first, second)
    assert graph(page, "[cy.nodes().length, cy.edges().length]") == [4, 2]
    page.get_by_label("𠮷田-父亲-周远").check()
    assert page.locator(".argument").all_text_contents() == ["𠮷田", "周远"]
    assert "".join(page.locator(".evidence").all_text_contents()) == "𠮷田的父亲是周远。"
    assert graph(page, "cy.edges('.lit').map(edge => edge.data('relation'))") == ["父亲"]


def test_markup_stays_text(offline, graph):
    page = offline(stated([(MARKUP, MARKUP, "林雨")], source=MARKUP))
    page.get_by_role("radio").check()
    page.get_by_label("筛选关系").select_option(index=1)
    page.get_by_label("筛选实体").select_option(index=1)
    assert page.locator("img").count() == 0
    assert page.locator(".source h4").text_content() == page.locator(".rows .entity").first.text_content() == MARKUP
    assert graph(page, "cy.nodes().map(node => node.data('name'))") == [MARKUP, "林雨"]


def test_the_graph_can_be_clicked_dragged_zoomed_and_filtered(offline, graph):
    page = offline(stated([("林雨", "配偶", "陈山"), ("林雨", "父亲", "林海"), ("林海", "师从", "林海")]))
    page.locator(".canvas").scroll_into_view_if_needed()
    frame = page.locator(".canvas").bounding_box()

    def point(expression):
        at = graph(page, expression)
        return frame["x"] + at["x"], frame["y"] + at["y"]

    page.mouse.click(*point("cy.edges()[1].renderedMidpoint()"))
    assert page.get_by_label("林雨-父亲-林海").is_checked()

    x, y = point("cy.nodes()[0].renderedPosition()")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 50, y + 70, steps=4)
    page.mouse.up()
    assert point("cy.nodes()[0].renderedPosition()") == pytest.approx((x + 50, y + 70), abs=2)

    zoom = graph(page, "cy.zoom()")
    page.keyboard.press("+")
    page.get_by_label("放大", exact=True).click()
    assert graph(page, "cy.zoom()") == pytest.approx(zoom * 1.3**2)
    page.locator(".canvas").click(position={"x": 5, "y": 5})
    page.mouse.wheel(0, 200)
    page.wait_for_function("zoom => document.querySelector('.canvas')._cyreg.cy.zoom() < zoom", arg=zoom * 1.68)

    page.get_by_label("筛选关系").select_option("配偶")
    assert graph(page, "cy.nodes().map(node => node.data('name'))") == ["林雨", "陈山"]
    assert rows(page) == ["林雨-配偶-陈山"]

    page.get_by_text("取消筛选").click()
    page.set_viewport_size({"width": 380, "height": 700})
    page.wait_for_function(
        """() => { const { cy } = document.querySelector('.canvas')._cyreg, box = cy.nodes().renderedBoundingBox();
        return cy.width() < 380 && box.x1 >= 0 && box.x2 <= cy.width(); }"""
    )


def test_no_name_covers_another_among_200_nodes(offline, graph):
    page = offline(stated(network(205, 0.9)))
    while page.get_by_text("多画一些").is_visible():
        page.get_by_text("多画一些").click()
    boxes = graph(page, "cy.nodes().map(node => node.boundingBox())")
    assert len(boxes) >= 200
    apart = lambda a, b: a["x2"] <= b["x1"] or b["x2"] <= a["x1"] or a["y2"] <= b["y1"] or b["y2"] <= a["y1"]  # noqa: E731
    assert all(apart(a, b) for a, b in combinations(boxes, 2))
    page.get_by_role("radio").last.check()
    assert graph(page, "cy.zoom()") >= 0.6


def test_a_large_graph_opens_readable_grows_from_a_node_and_shows_any_chosen_triple(offline, graph):
    page = offline(stated([*network(700, 0.9), ("林雨", "师从", "陈山")]))
    expect(page.locator(".graph .partial")).to_be_visible()
    opened = graph(page, "cy.nodes().length")
    assert opened <= 30 and graph(page, "cy.zoom()") >= 0.6
    at = graph(page, "cy.nodes('[label *= \"+\"]')[0].renderedPosition()")
    page.locator(".canvas").click(position=at)
    expect(page.locator(".about")).to_be_visible()
    assert graph(page, "cy.nodes().length") > opened

    page.get_by_text("回到全部").click()
    page.get_by_role("radio").first.check()
    page.keyboard.press("ArrowUp")
    assert graph(page, "cy.nodes('.lit').map(node => node.data('name'))") == ["林雨", "陈山"]
    for part in (".argument >> nth=-1", ".chosen", ".canvas"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_the_chosen_evidence_comes_into_view_in_a_long_text(offline):
    page = offline(stated([("林雨", "父亲", "林海")], preface="一行。\n\n" * 5000))
    page.get_by_role("radio").check()
    expect(page.locator(".argument").last).to_be_in_viewport(ratio=0.99)


def test_the_search_and_the_filters_narrow_the_table(offline):
    document, triples = stated([("林雨", "配偶", "陳山"), ("林雨", "父亲", "林海"), ("周远", "出生地", "杭州")])
    triples[2] = replace(triples[2], object=replace(triples[2].object, type="地点"), score=0.6)
    page, every = offline((document, triples)), list(map(str, triples))
    for name, value, kept in [
        ("搜索名称", "林", every[:2]),
        ("搜索名称", "陈山 林", every[:1]),
        ("搜索名称", "无", []),
        ("最低得分", "0.7", every[:2]),
    ]:
        page.get_by_label(name).fill(value)
        assert rows(page) == kept
        page.get_by_text("取消筛选").click()
    for name, label, kept in [("筛选类型", "地点（1）", every[2:]), ("筛选实体", "林海（1）", every[1:2])]:
        page.get_by_label(name).select_option(label=label)
        assert rows(page) == kept
        page.get_by_text("取消筛选").click()
    assert rows(page) == every


def test_choosing_an_entity_anywhere_gives_its_triples_under_all_its_names(offline, graph):
    document, triples = stated(
        [("云河科技有限公司", "创始人", "林雨"), ("周远", "父亲", "周海"), ("云河科技", "董事长", "陈山")]
    )
    triples[::2] = [replace(triple, subject=replace(triple.subject, type="机构")) for triple in triples[::2]]
    page = offline((document, triples))
    page.get_by_label("搜索名称").fill("陈山")
    node = "cy.nodes('[name = \"云河科技有限公司\"]').renderedPosition()"
    for choose in (
        page.locator(".rows .entity").first.click,
        page.locator(".mention").get_by_text("云河科技", exact=True).click,
        lambda: page.locator(".canvas").click(position=graph(page, node)),
    ):
        choose()
        expect(page.locator(".quote:visible")).to_have_text([triple.evidence.text for triple in triples[::2]])
        page.get_by_text("回到全部").click()


def test_a_table_is_shown_as_a_table_with_the_header_that_was_used(offline):
    text = "一、股东\n股东名称\t持股比例\n林雨\t30%\n陈山\t20%\n完。"
    _, (triple,) = stated([("林雨", "持股", "30%")])

    def at(word):
        return {"text": word, "start": text.index(word), "end": text.index(word) + len(word)}

    evidence = replace(triple.evidence, **at("林雨\t30%"), context=(Context("header", **at("股东名称\t持股比例")),))
    ends = {"subject": replace(triple.subject, **at("林雨")), "object": replace(triple.object, **at("30%"))}
    page = offline((Document(text), [replace(triple, **ends, evidence=evidence)]))
    fact(page, "林雨-持股-30%").check()
    assert page.locator(".passage th").all_text_contents() == ["股东名称", "持股比例"]
    assert page.locator(".passage :is(th, td) .evidence").all_text_contents() == ["股东名称", "持股比例", "林雨", "30%"]
    expect(page.locator(".chosen .quote")).to_contain_text("表头：股东名称")


def test_the_command_line_writes_a_file_that_works_offline(visit, graph, tmp_path):
    (tmp_path / "a.txt").write_text("叶莉是姚明的妻子。", encoding="utf-8")
    subprocess.run([sys.executable, "-m", "zhrel", "extract", "a.txt", "-o", "a.html"], cwd=tmp_path, check=True)
    page = visit((tmp_path / "a.html").as_uri(), offline=True)
    page.get_by_label("叶莉-配偶-姚明").check()
    assert page.locator(".argument").all_text_contents() == ["叶莉", "姚明"]
    assert graph(page, "cy.edges('.lit').length") == 1


def test_what_has_ended_is_drawn_apart_from_what_goes_on(offline, graph):
    facts = [("王强", "任职于", "华为")] * 2 + [("华为", "董事长", "周明"), ("王强", "配偶", "李娜")]
    ended = {"former": "true"}
    sets = [{"title": "工程师", "from": "2001年", "until": "2005年", **ended}, {"title": "总裁"}, ended, ended]
    document, triples = stated(facts)
    page = offline((document, [replace(triple, qualifiers=said) for triple, said in zip(triples, sets, strict=True)]))
    labels = graph(page, "cy.edges().map(edge => edge.data('label'))")
    assert labels == ["曾任职于（工程师）", "任职于（总裁）", "曾任董事长", "前配偶"]
    notes = page.locator(".rows small").all_text_contents()
    assert notes == ["职务：工程师", "始于：2001年", "止于：2005年", "曾任", "职务：总裁", "曾任", "关系已结束"]
