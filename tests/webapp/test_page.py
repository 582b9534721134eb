"""The page in Chromium, against the real server and the bundled models."""

import csv

import pytest
from playwright.sync_api import expect
from zhrel_webapp import limits

SENTENCE = "叶莉是姚明的妻子。"
FACT = "叶莉-配偶-姚明"
MARKUP = "<img src=x onerror=alert(1)>"


def paste(page, text):
    page.get_by_label("中文文本").fill(text)
    page.get_by_role("button", name="抽取关系").click()


def upload(page, name, content):
    page.locator("#file").set_input_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def download(page, label):
    page.get_by_text("下载", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value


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
    upload(
        page, f"{MARKUP}.TXT", f"{MARKUP}{SENTENCE}\r\n\r\n我们在这里记下两个人的故事。\r\n\r\n{SENTENCE}".encode("gbk")
    )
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


def test_from_the_keyboard_alone(site, visit):
    page = visit(site)
    expect(page.get_by_label("中文文本")).to_be_focused()
    page.keyboard.insert_text(f"林小雨出生于杭州。{SENTENCE}")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".summary h2")).to_be_focused()
    for key in ("Tab", "Tab", "Tab", "Tab", "Space", "ArrowDown"):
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
    assert tuple(page.locator(".known li").all_text_contents()) == extractor.relations
    page.get_by_role("button", name="改用开放三元组").click()
    expect(page.get_by_label("小明-喜欢-苹果")).to_be_visible()


def test_errors_leave_the_text_in_the_form(site, visit, tmp_path):
    page = visit(site)
    paste(page, SENTENCE)
    expect(page.get_by_label(FACT)).to_be_visible()
    upload(page, "照片.gif", b"GIF89a" + bytes(64))
    expect(page.get_by_role("alert")).to_contain_text("图片")
    expect(page.get_by_label(FACT)).to_have_count(0)
    (tmp_path / "大.txt").write_bytes(bytes(limits.MAX_BODY + 1))
    page.locator("#file").set_input_files(tmp_path / "大.txt")
    expect(page.get_by_role("alert")).to_contain_text("文件太大")
    page.get_by_label("移除文件").click()
    page.context.set_offline(True)
    page.get_by_role("button", name="抽取关系").click()
    expect(page.get_by_role("alert")).to_contain_text("连不上")
    assert page.get_by_label("中文文本").input_value() == SENTENCE


def test_a_slow_answer_shows_progress_and_can_be_cancelled(site, visit, gate):
    page = visit(site)
    paste(page, "慢慢来。")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="取消").click()
    expect(page.get_by_role("progressbar")).to_be_hidden()
    page.get_by_role("button", name="一句话").click()
    expect(page.get_by_label(FACT)).to_be_visible()


@pytest.mark.parametrize("width", [390, 1440])
def test_nothing_spills_sideways(site, visit, width):
    page = visit(site, width)
    page.get_by_role("button", name="人物小传").click()
    for control in ("下载", "更多选项", "为什么？"):
        page.get_by_text(control, exact=True).last.click()
        expect(page.locator("[open]")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        page.keyboard.press("Escape")
