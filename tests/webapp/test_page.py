"""The page in Chromium, against the real server and the bundled models."""

import csv

import pytest
from browsing import download, downloaded, fact, paste, rows, upload
from playwright.sync_api import expect
from zhrel_webapp import limits

SENTENCE = "叶莉是姚明的妻子。"
FACT = "叶莉-配偶-姚明"
MARKUP = "<img src=x onerror=alert(1)>"


def test_paste_choose_ask_why_and_download(site, visit, graph, extractor):
    page, text = visit(site), f"\n😀👨‍👩‍👧𠮷，天气很好！\n\n{SENTENCE}明天见。"
    paste(page, text)
    page.get_by_label(FACT).check()
    assert page.locator(".passage").text_content() == text
    assert page.locator(".argument").all_text_contents() == ["叶莉", "姚明"]
    assert "".join(page.locator(".evidence").all_text_contents()) == SENTENCE
    assert graph(page, "cy.edges('.lit').map(edge => edge.data('relation'))") == ["配偶"]

    page.locator(".chosen").get_by_text("为什么？").click()
    why = page.get_by_role("dialog")
    expect(why).to_be_visible()
    explanation = extractor.pipeline.explain(SENTENCE, (0, 2), (3, 5))
    assert why.locator(".word text").all_text_contents() == explanation.analysis.words
    assert "".join(why.locator(".word.object text").all_text_contents()) == "姚明"
    assert why.locator(".arc").count() == why.locator(".tag").count() == len(explanation.analysis.words)
    assert why.locator(".head").count() == len(explanation.attention) > 1
    why.get_by_label("关闭").click()

    saved = download(page, "CSV 表格")
    assert saved.suggested_filename == "zhrel.csv"
    rows = csv.reader(saved.path().read_text(encoding="utf-8-sig").splitlines())
    assert any({"叶莉", "配偶", "姚明"} <= set(row) for row in rows)


def test_an_upload_with_markup_in_its_name_and_text(site, visit, tmp_path):
    page = visit(site)
    text = f"{MARKUP}{SENTENCE}\r\n\r\n我们在这里记下两个人的故事。\r\n\r\n{SENTENCE}"
    upload(page, {f"{MARKUP}.TXT": text.encode("gbk")})
    page.get_by_text("为什么？").first.click()
    expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    page.keyboard.press("Escape")
    download(page, "离线网页").save_as(tmp_path / "saved.html")
    for shown in (page, visit((tmp_path / "saved.html").as_uri())):
        assert shown.locator(".source h4").text_content() == f"{MARKUP}.TXT"
        assert shown.locator(".passage").text_content().startswith(MARKUP)
        assert shown.locator("img").count() == 0


def test_a_dropped_file_is_read_until_the_user_types_again(site, visit):
    page = visit(site)
    script = "text => { const d = new DataTransfer(); d.items.add(new File([text], '笔记.md')); return d; }"
    page.dispatch_event("textarea", "drop", {"dataTransfer": page.evaluate_handle(script, f"**{SENTENCE}**")})
    expect(page.get_by_label(FACT)).to_be_visible()
    paste(page, "今天下雨。")
    expect(page.locator(".passage")).to_have_text("今天下雨。")


def test_with_javascript_off(site, visit):
    page = visit(site, java_script_enabled=False)
    paste(page, SENTENCE)
    assert page.locator("tbody tr").first.inner_text().split()[:2] == ["叶莉", "配偶"]
    assert page.get_by_label("中文文本").input_value() == SENTENCE
    assert FACT in download(page, "纯文本").path().read_text(encoding="utf-8")
    page.get_by_text("下载", exact=True).click()
    page.get_by_text("为什么？").click()
    expect(page.locator(".word.subject").first).to_be_visible()
    kept = page.url
    page.go_back(wait_until="commit")
    page.get_by_text("全部清除").click()
    expect(page.get_by_label("中文文本")).to_be_empty()
    assert page.request.get(kept).status == 410


def test_from_the_keyboard_alone(site, visit):
    page = visit(site)
    expect(page.get_by_label("中文文本")).to_be_focused()
    page.keyboard.insert_text(f"林小雨出生于杭州。{SENTENCE}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".summary h2")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Enter", "Space", "ArrowDown"):
        page.keyboard.press(key)
    assert page.locator(".argument").all_text_contents() == ["叶莉", "姚明"]
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(SENTENCE)
    page.keyboard.press("Escape")
    expect(page.locator(".chosen a")).to_be_focused()


def test_nothing_found_lists_the_relations_and_offers_open_triples(site, visit, extractor):
    page = visit(site)
    paste(page, "小明喜欢苹果。")
    expect(page.locator(".summary h2")).to_have_text("没有找到三元组")
    assert tuple(page.locator(".known:visible li").all_text_contents()) == extractor.relations
    page.get_by_role("button", name="改用开放三元组").click()
    expect(page.get_by_label("小明-喜欢-苹果")).to_be_visible()


def test_errors_leave_the_text_in_the_form(site, visit, tmp_path):
    page = visit(site)
    paste(page, SENTENCE)
    expect(page.get_by_label(FACT)).to_be_visible()
    upload(page, {"照片.gif": b"GIF89a" + bytes(64)})
    expect(page.get_by_role("alert")).to_contain_text("图片")
    expect(page.locator("#stale")).to_contain_text(f"上一次的结果，来自“{SENTENCE}”")
    (tmp_path / "大.txt").write_bytes(bytes(limits.MAX_BODY + 1))
    page.locator("#file").set_input_files(tmp_path / "大.txt")
    expect(page.get_by_role("alert")).to_contain_text("文件太大")
    page.get_by_label("移除文件").click()
    expect(page.locator("#stale")).to_be_hidden()
    page.context.set_offline(True)
    page.get_by_role("button", name="抽取关系").click()
    expect(page.get_by_role("alert")).to_contain_text("连不上")
    assert page.get_by_label("中文文本").input_value() == SENTENCE


def test_a_slow_answer_shows_progress_and_can_be_cancelled(site, visit, gate):
    page = visit(site)
    paste(page, "鲁迅出生于绍兴。")
    expect(page.get_by_role("radio")).to_be_visible()
    paste(page, "慢慢来。")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "0")
    page.get_by_role("button", name="取消").click()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.locator("#stale")).to_be_visible()
    page.get_by_role("button", name="一句话").click()
    expect(page.get_by_label(FACT)).to_be_visible()


@pytest.mark.parametrize("width", [390, 1280])
def test_nothing_spills_sideways(site, visit, width):
    page = visit(site, width)
    page.get_by_role("button", name="人物小传").click()
    expect(page.locator("#threshold-hint")).to_be_visible()
    controls = {"下载": ".downloads a", "更多选项": ".options", "添加三元组": ".editor", "为什么？": ".answer"}
    for control, opened in controls.items():
        page.locator(":is(summary, button, a):visible", has_text=control).last.click()
        expect(page.locator(opened).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == width
        page.keyboard.press("Escape")


def test_undo_brings_back_the_text_that_a_sample_replaced(site, visit):
    page = visit(site)
    page.keyboard.insert_text("我写了很久的一段话。")
    page.get_by_role("button", name="一句话").click()
    expect(fact(page, FACT)).to_be_visible()
    page.keyboard.press("Control+z")
    expect(page.get_by_label("中文文本")).to_have_value("我写了很久的一段话。")
    expect(page.locator("#stale")).to_be_visible()


def test_a_file_chosen_again_is_read_again_and_old_results_say_so(site, visit, tmp_path):
    page, path = visit(site), tmp_path / "稿.txt"
    for text in (SENTENCE, "鲁迅出生于绍兴。"):
        path.write_text(text, encoding="utf-8")
        page.locator("#file").set_input_files(path)
        expect(page.locator(".passage")).to_have_text(text)
        expect(page.locator("#stale")).to_be_hidden()
    page.get_by_label("阈值", exact=True).fill("0.2")
    expect(page.locator("#stale")).to_contain_text("稿.txt")
    path.unlink()
    page.get_by_role("button", name="抽取关系").click()
    expect(page.get_by_role("alert")).to_contain_text("请重新选择")


def test_a_dropped_folder_is_told_for_what_it_is(site, visit, tmp_path):
    page = visit(site)
    devtools, data = (
        page.context.new_cdp_session(page),
        {"items": [], "files": [str(tmp_path)], "dragOperationsMask": 1},
    )
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 100, "data": data})
    expect(page.get_by_role("alert")).to_contain_text(f"“{tmp_path.name}”是文件夹")


def test_a_column_is_picked_from_the_message_and_named_when_another_file_lacks_it(site, visit):
    page = visit(site)
    upload(page, {"甲.csv": f"标题,{MARKUP}\n新闻,{SENTENCE}\n"})
    page.get_by_role("alert").get_by_role("button", name=MARKUP).click()
    expect(fact(page, FACT)).to_be_visible()
    expect(page.get_by_role("button", name="更多选项")).to_contain_text(f"正文列 {MARKUP}")
    upload(page, {"乙.csv": "编号,正文\n7,鲁迅出生于绍兴。\n"})
    expect(page.get_by_role("alert")).to_contain_text(f"“更多选项”里现在指定了正文列“{MARKUP}”")
    page.get_by_text("不指定，再试一次").click()
    fact(page, "鲁迅-出生地-绍兴").check()
    expect(page.locator(".chosen .quote")).to_contain_text("（第 2 行）")


def test_several_files_make_one_graph_and_a_bad_one_is_named(site, visit, graph):
    page = visit(site)
    upload(page, {"甲.txt": SENTENCE, "歌.mp3": b"ID3\x03", "乙.md": "姚明出生于上海。"})
    expect(page.locator(".notice:visible")).to_contain_text("歌.mp3：这是音频")
    assert rows(page) == [FACT, "姚明-出生地-上海"]
    assert graph(page, "cy.nodes().length") == 3


def test_a_name_with_no_triple_says_so_and_keeps_the_choice(site, visit):
    page = visit(site)
    paste(page, f"{SENTENCE}\n王小刚笑了。")
    fact(page, FACT).check()
    page.locator(".mention", has_text="王小刚").click()
    expect(page.locator("#toast")).to_contain_text("“王小刚”不在任何三元组里")
    expect(fact(page, FACT)).to_be_checked()


def test_why_opens_on_a_plain_sentence_and_the_words_that_mattered(site, visit):
    page = visit(site)
    paste(page, f"鲁迅出生于绍兴，{'那里的河水很清，街上也很热闹，' * 12}风景很美。")
    page.locator("tbody", has=fact(page, "鲁迅-出生地-绍兴")).get_by_text("为什么？").click()
    for part in ("#why-title", ".answer", "blockquote"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.locator("blockquote :is(.subject, .object)").all_text_contents() == ["鲁迅", "绍兴"]
    assert page.locator("blockquote .telling").count() > 0 and len(page.locator("blockquote").inner_text()) < 160
    expect(page.locator(".diagram")).to_be_hidden()


def test_a_triple_that_the_graph_leaves_out_is_marked(site, visit):
    page = visit(site)
    page.get_by_label("开放三元组").check()
    paste(page, "鲁迅出生于绍兴。我们喜欢他。")
    expect(page.locator("tbody", has_text="我们")).to_contain_text("不进图谱")
    expect(page.locator(".nameless")).to_be_visible()
    assert len(downloaded(page, "CSV").splitlines()) == len(rows(page)) == 2
    expect(page.locator("#toast")).to_contain_text("已下载 1 条三元组；另有 1 条")
