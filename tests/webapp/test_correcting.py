"""Corrections in Chromium: making them, taking them away, and not losing them."""

import csv
import json
from dataclasses import replace

import pytest
from browsing import MARKUP, download, downloaded, fact, paste, rows, saved, settle, stated, upload
from playwright.sync_api import expect

import zhrel as api
from zhrel.datasets.layouts import read_corpus

FACTS = [("林雨", "父亲", "林海"), ("𠮷田", "任职于", "云河"), ("小雨", "配偶", "陈山")]
TITLES = ["-".join(one) for one in FACTS]
SENTENCE, FACT = "叶莉是姚明的妻子。", "叶莉-配偶-姚明"
EDGES = "cy.edges().map(edge => [edge.source(), edge, edge.target()].map(part => part.data('name')).join('-')).sort()"


@pytest.fixture
def opened(site, visit):
    """A page with saved triples, so that nothing depends on what the model finds."""

    def open_saved(triples=None, threshold=""):
        page = visit(site)
        page.get_by_label("阈值", exact=True).fill(threshold)
        upload(page, {"saved.jsonl": saved(triples or stated(FACTS, source="a.txt")[1])})
        expect(page.get_by_role("radio").first).to_be_visible()
        return page

    return open_saved


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def jsonl(page, label="JSON Lines"):
    return list(map(json.loads, downloaded(page, label).splitlines()))


def select(page, word):
    """As a drag over the word's first occurrence would."""
    page.locator(".passage").evaluate(
        """(passage, word) => {
          const texts = [...passage.querySelectorAll("span")].map((span) => span.firstChild);
          const point = (at, [text, ...rest] = texts) => at <= text.length ? [text, at] : point(at - text.length, rest);
          const start = passage.textContent.indexOf(word);
          getSelection().setBaseAndExtent(...point(start), ...point(start + word.length));
        }""",
        word,
    )
    expect(page.locator(".selecting q")).to_have_text(word)


def test_remove_turn_and_change_by_keyboard_with_undo(opened, graph):
    page = opened()
    fact(page, TITLES[0]).check()
    press(page, "Delete", "r")
    assert rows(page) == ["云河-任职于-𠮷田", TITLES[2]]
    assert graph(page, EDGES) == sorted(rows(page))
    press(page, "Control+z", "e")
    page.get_by_label("职务").fill(MARKUP)
    page.get_by_label("已结束").select_option("是")
    page.get_by_label("客体", exact=True).fill("陈山")
    press(page, "Enter", "ArrowDown", "e")
    page.keyboard.insert_text(MARKUP)
    press(page, "Enter")
    assert rows(page) == ["𠮷田-任职于-陈山", f"小雨-{MARKUP}-陈山"]
    expect(page.locator(".badge")).to_have_text(["已修正", "已修正"])
    post, renamed = jsonl(page)
    assert (post["qualifiers"], post["corrected"]) == ({"title": MARKUP, "former": "true"}, True)
    assert post["object"] == renamed["object"] and not renamed["symmetric"]
    assert page.locator("img").count() == 0

    press(page, *["Control+z"] * 3)
    assert rows(page) == TITLES and graph(page, EDGES) == sorted(TITLES)
    page.get_by_text("重做", exact=True).click()
    page.get_by_label("显示已删除的").check()
    fact(page, TITLES[0]).check()
    page.get_by_role("button", name="恢复").click()
    assert [triple.get("corrected") for triple in jsonl(page)] == [None] * 3


def test_a_triple_is_added_by_selecting_text_or_by_typing(site, visit, graph):
    page, text = visit(site), "😀\r\n𠮷田很喜欢吃西湖醋鱼。"
    upload(page, {"a.txt": text})
    for word, side in (("𠮷田", "作为主体"), ("湖醋鱼", "作为客体")):
        select(page, word)
        page.get_by_role("button", name=side).click()
    page.keyboard.insert_text("爱吃")
    press(page, "Enter", "n")
    for typed in ("西湖", "特产", "东坡肉"):
        page.keyboard.insert_text(typed)
        press(page, *(["Enter"] if typed == "东坡肉" else ["Tab", "Tab"]))
    expect(page.locator(".editor")).to_contain_text("找不到")
    page.get_by_label("客体", exact=True).fill("醋鱼")
    press(page, "Enter")
    assert graph(page, EDGES) == ["西湖-特产-醋鱼", "𠮷田-爱吃-湖醋鱼"]
    for triple in jsonl(page):
        parts = [triple[part] for part in ("subject", "object", "evidence")]
        assert all(text[part["start"] : part["end"]] == part["text"] for part in parts)
        assert (triple["source"], parts[2]["text"][-11:]) == ("a.txt", text[-11:])


def test_a_candidate_counts_only_once_it_is_accepted(opened, graph):
    first, second, _ = stated(FACTS)[1]
    page = opened([first, replace(second, score=0.45)], threshold="0.5")
    page.get_by_label("显示略低于阈值的候选（1）").check()
    assert (rows(page), graph(page, EDGES), len(jsonl(page))) == (TITLES[:2], TITLES[:1], 1)
    fact(page, TITLES[1]).check()
    press(page, "a")
    assert len(graph(page, EDGES)) == 2
    assert downloaded(page, "纯文本").splitlines() == [TITLES[0], f"{TITLES[1]}\tcorrected"]


def test_the_models_candidates_are_what_a_lower_threshold_would_add(site, visit, extractor):
    page = visit(site)
    page.get_by_label("阈值", exact=True).fill("1")
    paste(page, SENTENCE)
    page.get_by_label("显示略低于阈值的候选").check()
    assert rows(page) == list(map(str, extractor.extract(SENTENCE, threshold=0.5))) == [FACT]


def test_merging_and_parting_give_an_alias_file_that_makes_the_same_graph(opened, graph, tmp_path):
    triples = [*stated(FACTS, source="a.txt")[1], *stated([("陈山", "父亲", "陈海")], source="b.txt")[1]]
    page = opened(triples)

    def names():
        at_once = graph(page, "cy.nodes().map(node => node.data('name')).sort()")
        settle(page)
        assert graph(page, "cy.nodes().map(node => node.data('name')).sort()") == at_once
        return at_once

    before = names()
    for title, target in ((TITLES[2], "林雨"), (TITLES[0], "𠮷田")):
        fact(page, title).check()
        press(page, "m")
        page.keyboard.insert_text(target)
        press(page, "Enter", "Escape")
    assert set(before) - set(names()) == {"小雨", "林雨"}
    for key, part in (("ArrowRight", "b.txt 里的是另一个"), ("ArrowLeft", "“小雨”是另一个")):
        fact(page, TITLES[2]).check()
        press(page, key)
        page.get_by_label("要分开的名字或文档").select_option(part)
        page.get_by_role("button", name="分开").click()
        page.get_by_text("回到全部").click()
    after = names()
    assert sorted(after) == sorted([*set(before) - {"林雨"}, "陈山"])

    download(page, "别名表").save_as(tmp_path / "aliases.csv")
    network = api.to_networkx(triples, aliases=tmp_path / "aliases.csv")
    assert sorted(name for _, name in network.nodes(data="name")) == sorted(after)
    press(page, *["Control+z"] * 4)
    assert names() == before


def test_a_download_is_what_is_on_the_screen(opened):
    _, triples = stated([("云河科技", "董事长", "陈山"), ("林雨", "任职于", "云河科技有限公司"), *FACTS[:1]])
    triples[0] = replace(triples[0], subject=replace(triples[0].subject, type="机构"))
    triples[1] = replace(triples[1], object=replace(triples[1].object, type="机构"))
    page = opened(triples)
    page.get_by_label("筛选关系").select_option("董事长")
    page.get_by_role("radio").check()
    press(page, "r")
    expect(page.locator(".downloads summary")).to_have_text("下载 1 条")
    (row,) = csv.DictReader(downloaded(page, "CSV").splitlines())
    assert (row["subject"], row["object"], row["corrected"]) == ("陈山", "云河科技有限公司", "true")
    for label in ("GraphML", "Cypher", "RDF Turtle", "离线网页"):
        content = downloaded(page, label)
        assert "corrected" in content and ("林海" in content) == (label == "离线网页")


def test_only_a_checked_paragraph_counts_as_fully_labelled(site, visit, tmp_path):
    page = visit(site)
    paste(page, f"{SENTENCE}\n鲁迅出生于绍兴。\n老舍出生于北京。")
    fact(page, FACT).check()
    press(page, "c")
    fact(page, "鲁迅-出生地-绍兴").check()
    press(page, "Delete")
    download(page, "训练标注").save_as(tmp_path / "labels.jsonl")
    checked, touched = (row.content for row in read_corpus(tmp_path / "labels.jsonl").whole_rows())
    assert (checked.relations, checked.all_mentions, list(map(checked.triple, checked.facts))) == (
        None,
        True,
        [("叶莉", "配偶", "姚明")],
    )
    assert (touched.relations, touched.all_mentions, touched.facts) == (frozenset(), False, ())
    assert list(map(touched.triple, touched.denied)) == [("鲁迅", "出生地", "绍兴")]


def test_a_model_trained_on_the_labels_makes_the_corrections(site, visit, zhrel, folder):
    page, text = visit(site), f"{SENTENCE}\n鲁迅出生于绍兴，毕业于北京大学。\n老舍出生于北京。"
    paste(page, text)
    fact(page, FACT).check()
    press(page, "e")
    page.keyboard.insert_text("丈夫")
    press(page, "Enter", "c")
    fact(page, "鲁迅-出生地-绍兴").check()
    press(page, "c")
    fact(page, "老舍-出生地-北京").check()
    press(page, "Delete")
    download(page, "训练标注").save_as("labels.jsonl")
    zhrel("train", "--train", "labels.jsonl", "--epochs", "2", "--out", "mine")
    assert list(map(str, api.Extractor("mine").extract(text))) == rows(page)
    assert rows(page)[0] == "叶莉-丈夫-姚明" and len(rows(page)) == 3


@pytest.mark.parametrize("cached", [True, False], ids=["from the cache", "loaded anew"])
def test_work_survives_back_and_the_form_then_reads_the_text_that_it_shows(site, visit, cached):
    page = visit(site)
    page.get_by_label("中文文本").fill(SENTENCE)
    page.get_by_label("阈值", exact=True).fill("0.3")
    upload(page, {"saved.jsonl": saved(stated(FACTS)[1])})
    fact(page, TITLES[0]).check()
    press(page, "Delete")
    settle(page)
    page.evaluate("window.same = true; window.channel = new BroadcastChannel('leave'); channel.onmessage = () => {}")
    page.goto(f"{site}/api/health")
    if not cached:
        # A message for a page in the back/forward cache throws it out.
        page.evaluate("new BroadcastChannel('leave').postMessage(0); new Promise(done => setTimeout(done, 300))")
    page.go_back(wait_until="commit")
    page.wait_for_function("() => document.querySelector('.rows input') && !document.querySelector('#stale').hidden")
    assert page.evaluate("[Boolean(window.same), input.text.value, input.threshold.value]") == [cached, SENTENCE, "0.3"]
    titles = "[...document.querySelectorAll('.rows input')].map(input => input.ariaLabel)"
    assert page.evaluate(titles) == TITLES[1:]
    page.evaluate("input.requestSubmit()")
    page.wait_for_function(f"() => {titles}[0] === '{FACT}'")


def test_work_survives_a_reload_and_other_texts_until_it_is_cleared(site, visit):
    page, turned = visit(site), "姚明-配偶-叶莉"
    paste(page, SENTENCE)
    fact(page, FACT).check()
    press(page, "r")
    page.reload()
    expect(fact(page, turned)).to_be_visible()
    expect(page.get_by_role("button", name="撤销")).to_be_enabled()

    paste(page, "鲁迅出生于绍兴。")
    expect(fact(page, "鲁迅-出生地-绍兴")).to_be_visible()
    page.go_back()
    expect(fact(page, turned)).to_be_visible()
    expect(page.get_by_label("中文文本")).to_have_value(SENTENCE)
    page.get_by_label("阈值", exact=True).fill("0.4")
    page.get_by_role("button", name="抽取关系").click()
    expect(page.locator("#toast")).to_contain_text("沿用了之前的 1 处修正")

    other = page.context.new_page()
    other.goto(site)
    other.locator(".earlier").get_by_text(SENTENCE).click()
    expect(fact(other, turned)).to_be_visible()
    page.get_by_text("全部清除").click()
    expect(other.get_by_role("radio")).to_have_count(0)
    page.get_by_text("撤销清除").click()
    expect(fact(page, turned)).to_be_visible()
    page.get_by_text("全部清除").click()
    expect(page.get_by_label("中文文本")).to_be_empty()
    page.reload()
    assert page.evaluate("import('./static/store.js').then(store => store.list())") == []
    expect(page.get_by_label("中文文本")).to_be_empty()
