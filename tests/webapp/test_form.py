"""The page's routes, without a browser."""

import html
import json
import re
from io import BytesIO

import pytest
from zhrel_webapp import limits, results
from zhrel_webapp.page import DOWNLOADS
from zhrel_webapp.samples import SAMPLES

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
    assert set(DOWNLOADS) == set(FORMATS) - {"table", "doccano"}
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
    assert list(map(json.loads, lines)) == triples


def test_a_table_is_read_from_the_column_and_in_the_encoding_chosen(client):
    form = {"file": (BytesIO(TABLE), "表.CSV"), "text_column": "摘要", "encoding": "gb18030"}
    assert "叶莉-配偶-姚明" in client.post("/", data=form).text


@pytest.mark.parametrize(
    ("fields", "upload", "status", "cause"),
    [
        ({"threshold": "高"}, None, 400, "阈值"),
        ({"threshold": "nan"}, None, 400, "阈值"),
        ({"text": "字" * (limits.MAX_CHARACTERS + 1)}, None, 413, "文本太长"),
        ({}, (b"GIF89a" + bytes(64), "a.gif"), 400, "图片"),
        ({"text_column": "正文"}, (TABLE, "a.csv"), 400, "标题、摘要"),
        ({"subject_column": "姓名"}, (TABLE, "a.csv"), 400, "标题、摘要"),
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
    page = client.post("/", data={"file": (BytesIO(lines), "a.jsonl")}).text
    assert "叶莉-配偶-姚明" in page
    assert "1 处没有读到" in page
    assert "line 2" in page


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
    kept, result = results.Results(), [(Document("字" * 10_000), [])]
    first, second = kept.keep(result), kept.keep(result)
    kept.get(first)
    third = kept.keep(result)
    assert kept.get(first) is kept.get(third) is result
    with pytest.raises(limits.Refusal):
        kept.get(second)


def test_why_says_which_post_has_ended(client):
    answer = client.post("/", data={"text": "王强曾任华为公司工程师。王强现任华为公司总裁。"})
    headings = [re.search('id="why-title">.*', client.get(link).text)[0] for link in links(answer, "why")]
    assert ["曾任" in heading for heading in headings] == [True, False]


def test_text_with_no_chinese_gets_a_notice(client):
    assert "没有中文" in client.post("/", data={"text": "It rains."}).text
    assert "没有中文" not in client.post("/", data={"text": SENTENCE}).text
    answer = client.post("/api/extract", json={"text": "It rains."}).json
    assert answer["triples"] == [] and "no Chinese" in answer["notice"]
