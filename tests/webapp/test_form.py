"""The page's routes, without a browser."""

import html
import json
import re
from dataclasses import replace
from io import BytesIO
from typing import get_args

import pytest
from browsing import saved, stated
from zhrel_webapp import limits, results
from zhrel_webapp.downloads import DOWNLOADS
from zhrel_webapp.problems import in_chinese
from zhrel_webapp.samples import SAMPLES
from zhrel_webapp.work import Reviewed, Work

from zhrel.reading.errors import Kind, ReadError
from zhrel.records import Document
from zhrel.writing.formats import FORMATS

SENTENCE = "叶莉是姚明的妻子。"
TABLE = f"标题,摘要\n今天下雨了吗,{SENTENCE}\n".encode("gbk")


def links(answer, kind):
    return re.findall(rf'href="(/results/[^/]+/{kind}/\w+)"', answer.text)


def problem(answer):
    return html.unescape(re.search(r'id="problem" role="alert">(.*?)</div>', answer.text, re.DOTALL)[1])


@pytest.mark.parametrize("options", [{}, {"open": "on"}], ids=["model", "open"])
@pytest.mark.parametrize("sample", SAMPLES)
def test_every_sample_gives_triples_and_each_has_an_explanation(client, sample, options):
    explanations = [
        client.get(link).text for link in links(client.post("/", data={"sample": sample, **options}), "why")
    ]
    assert explanations
    for explanation in explanations:
        assert 'class="arc"' in explanation
        assert ('class="head"' in explanation) == (not options)


def test_every_format_of_the_command_line_can_be_downloaded(client):
    assert set(DOWNLOADS) == set(FORMATS) - {"table", "doccano", "label-studio"}
    downloads = [client.get(link) for link in links(client.post("/", data={"text": SENTENCE}), "download")]
    assert len(downloads) == len(DOWNLOADS)
    for download in downloads:
        assert download.headers["Content-Disposition"].startswith("attachment")
        assert download.data.startswith(b"PK") or "姚明" in download.text


def test_a_download_has_the_triples_of_the_api_at_the_offsets_of_the_text_as_typed(client):
    text = SAMPLES["人物小传"]
    page = client.post("/", data={"text": text.replace("\n", "\r\n"), "threshold": "0.2"})
    lines = client.get(next(link for link in links(page, "download") if link.endswith("jsonl"))).text.splitlines()
    triples = client.post("/api/extract", json={"text": text, "threshold": 0.2}).json["triples"]
    assert list(map(json.loads, lines)) == [triple | {"digest": Document(text).digest()} for triple in triples]


def test_a_table_is_read_from_the_column_and_in_the_encoding_chosen(client):
    form = {"file": (BytesIO(TABLE), "表.CSV"), "text_column": "摘要", "encoding": "gb18030"}
    assert len(links(client.post("/", data=form), "why")) == 1


@pytest.mark.parametrize(
    ("fields", "upload", "status", "cause"),
    [
        ({"threshold": "高"}, None, 400, "阈值"),
        ({"threshold": "nan"}, None, 400, "阈值"),
        ({"text": "字" * (limits.MAX_CHARACTERS + 1)}, None, 413, "文本太长"),
        ({}, (b"GIF89a" + bytes(64), "a.gif"), 400, "图片"),
        ({"text_column": "正文"}, (TABLE, "a.csv"), 400, "没有叫“正文”的列。请选择正文列"),
        ({"subject_column": "姓名"}, (TABLE, "a.csv"), 400, "请选择主体列"),
        ({"encoding": "none"}, (TABLE, "a.txt"), 400, "编码"),
        ({}, (b"{\n", "a.jsonl"), 400, "记录"),
        ({}, (b"a " * limits.MAX_CHARACTERS, "a.txt"), 413, "文本太长"),
        ({}, (b" " * limits.MAX_BODY, "a.txt"), 413, "32 MB"),
    ],
    ids=["word", "nan", "long", "picture", "column", "subject", "encoding", "record", "long file", "large file"],
)
def test_an_error_is_in_plain_words_and_keeps_the_text(client, fields, upload, status, cause):
    form = {"text": SENTENCE, **fields, **({"file": (BytesIO(upload[0]), upload[1])} if upload else {})}
    answer = client.post("/", data=form, content_type="multipart/form-data")
    assert answer.status_code == status
    assert cause in problem(answer)
    assert f"{form['text']}</textarea>" in answer.text


def test_a_bad_record_is_named_and_the_rest_are_read(client):
    lines = f'{{"text": "{SENTENCE}"}}\n{{"text": 1}}\n'.encode()
    page = client.post("/", data={"file": (BytesIO(lines), "a.jsonl")})
    assert len(links(page, "why")) == 1
    assert "1 处没有读到" in page.text
    assert "a.jsonl 第 2 行" in page.text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "去掉密码"),
        ("a.mp3", b"\xff\xfb\x90\0", "转写成文字稿"),
        ("a.pptx", b"PK\x03\x04", "导出为 PDF"),
        ("a.txt", b"PK\x03\x04", "改回原来的扩展名"),
        ("a.docx", SENTENCE.encode(), "改回原来的"),
        ("a.csv", f"编号,正文\n1,{SENTENCE},明天见。\n".encode(), "第 2 行：单元格比表头多"),
        ("a.jsonl", b'{"subject": 1, "relation": "x", "object": 2}', "第 1 行：这不是一条完整的三元组"),
    ],
    ids=["locked", "sound", "slides", "misnamed", "not Word", "row", "triple"],
)
def test_a_file_that_cannot_be_read_gets_its_cause_and_remedy_in_chinese(client, name, content, words):
    message = problem(client.post("/", data={"file": (BytesIO(content), name)}))
    assert name in message and words in message and "--" not in message


@pytest.mark.parametrize("kind", get_args(Kind))
def test_no_kind_of_error_shows_its_english(kind):
    facts = {"option": "--text-column", "missing": None, "choices": []} if kind == "column" else {}
    assert "English" not in in_chinese(ReadError("English", kind, **facts)).message


def test_saved_triples_open_and_download_as_they_were(client):
    _, triples = stated([("𠮷田", "父亲", "周远"), ("林雨", "配偶", "陈山")], preface="字" * 10**6, source="a.txt")
    edited = replace(triples[1], evidence=replace(triples[1].evidence, text="林雨嫁给了陈山，真的。"))
    lines = saved([*triples, replace(edited, evidence=replace(edited.evidence, end=edited.evidence.start + 11))])
    page = client.post("/", data={"file": (BytesIO(lines.encode()), "a.jsonl")})
    again = client.get(next(link for link in links(page, "download") if link.endswith("jsonl"))).text
    assert list(map(json.loads, again.splitlines())) == list(map(json.loads, lines.splitlines()))
    assert {client.get(link).status_code for link in links(page, "why")} == {200}


@pytest.mark.parametrize("work", [[], {}, {"documents": [{"document": {"text": ""}, "triples": [{}]}]}])
def test_work_of_another_shape_is_refused(client, work):
    assert {client.post(path, json=work).status_code for path in ("/draw", "/entities", "/why", "/download/csv")} == {
        400
    }


def test_an_empty_form_asks_for_text(client):
    assert "请先粘贴" in problem(client.post("/", data={"text": " "}))


def test_addresses_that_lead_nowhere(client):
    (why,) = links(client.post("/", data={"text": SENTENCE}), "why")
    result = why.removesuffix("/why/0")
    answers = [client.get(path) for path in (f"{result}/why/1", f"{result}/download/exe", "/results/old/why/0")]
    assert [answer.status_code for answer in answers if problem(answer)] == [404, 404, 410]


@pytest.mark.parametrize(("limit", "value"), [("MAX_RESULTS", 2), ("MAX_SIZE", 25_000)])
def test_the_result_least_recently_used_is_forgotten(monkeypatch, limit, value):
    monkeypatch.setattr(results, limit, value)
    kept, result = results.Results(), Work([Reviewed(Document("字" * 10_000), [])])
    first, second = kept.keep(result), kept.keep(result)
    kept.get(first)
    third = kept.keep(result)
    assert kept.get(first) is kept.get(third) is result
    with pytest.raises(limits.Refusal):
        kept.get(second)


def test_why_says_which_post_has_ended(client):
    answer = client.post("/", data={"text": "王强曾任华为公司工程师。王强现任华为公司总裁。"})
    headings = [re.search('id="why-title".*', client.get(link).text)[0] for link in links(answer, "why")]
    assert ["曾任" in heading for heading in headings] == [True, False]


def test_text_with_no_chinese_gets_a_notice(client):
    page = client.post("/", data={"text": "It rains."}).text
    assert "只能处理中文" in page and "再试一次" not in page
    assert "没有中文" not in client.post("/", data={"text": SENTENCE}).text
    answer = client.post("/api/extract", json={"text": "It rains."}).json
    assert answer["triples"] == [] and "no Chinese" in answer["notice"]


def test_why_names_the_header_and_the_heading_of_a_tables_fact(client):
    table = "一、董事简历\n姓名\t籍贯\t出生日期\n林小雨\t浙江杭州\t1985年3月12日\n陈远山\t四川成都\t1980年1月2日\n"
    why = client.get(links(client.post("/", data={"text": table}), "why")[0]).text
    assert "标题“一、董事简历”、表头“姓名 籍贯 出生日期”" in why and '<mark class="subject">林小雨</mark>' in why
