import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from zhrel_webapp import create_app, limits
from zhrel_webapp.samples import SAMPLES

SENTENCE = "叶莉是姚明的妻子。"
STORY = "😀" + "\r\n".join(SAMPLES.values())


def from_command_line(*arguments):
    command = [sys.executable, "-m", "zhrel", *arguments, "-", "--format", "jsonl"]
    lines = subprocess.run(command, input=STORY.encode(), capture_output=True, check=True).stdout.splitlines()
    assert lines
    return [{**json.loads(line), "source": "", "doc": ""} for line in lines]


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"open": True}, ["--open"]),
        ({"threshold": 0.1, "relations": ["配偶"]}, ["--threshold=0.1", "--relations=配偶"]),
    ],
)
def test_triples_are_those_of_the_command_line(client, options, flags):
    answer = client.post("/api/extract", json={"text": STORY, **options})
    assert answer.json == {"triples": from_command_line("extract", *flags)}


def test_the_analysis_is_that_of_the_command_line(client):
    assert client.post("/api/analyze", json={"text": STORY}).json == {"sentences": from_command_line("analyze")}


def test_several_texts_are_told_apart_by_their_index(client):
    triples = client.post("/api/extract", json={"texts": ["", SENTENCE, "今天下雨。", SENTENCE]}).json["triples"]
    assert [(triple["doc"], triple["relation"]) for triple in triples] == [("1", "配偶"), ("3", "配偶")]


@pytest.mark.parametrize("body", [{"text": ""}, {"text": " \n"}, {"texts": []}])
def test_no_text_gives_no_triples(client, body):
    assert client.post("/api/extract", json=body).json == {"triples": []}


def test_a_body_that_curl_calls_a_form_is_read_as_json(client):
    body = json.dumps({"text": SENTENCE})
    assert client.post("/api/extract", data=body, content_type="application/x-www-form-urlencoded").json["triples"]


def test_relations_and_health(client, extractor):
    described = client.get("/api/relations").json
    assert tuple(relation["name"] for relation in described["relations"]) == extractor.relations
    assert described["threshold"] == extractor.threshold
    assert client.get("/api/health").json["status"] == "ok"


BAD_BODIES = {
    "nothing": (b"", "not JSON"),
    "broken": (b'{"text": ', "not JSON"),
    "gbk": ('{"text": "叶莉"}'.encode("gbk"), "UTF-8"),
    "nested": (b'{"text":' + b"[" * 5000 + b"]" * 5000 + b"}", "JSON"),
    "half a pair": (rb'{"text": "\ud83d"}', "surrogate"),
    "half a pair in a field": (rb'{"text": "", "\ud83d": 1}', "surrogate"),
    "endless number": (b'{"text": "", "threshold": ' + b"9" * 5000 + b"}", "not JSON"),
    "nan": (b'{"text": "", "threshold": NaN}', "threshold"),
    "a list": (b'["text"]', "JSON object"),
    "neither": (b"{}", "either"),
    "both": (b'{"text": "", "texts": []}', "either"),
    "text as a list": (b'{"text": ["a"]}', "either"),
    "texts as a string": (b'{"texts": "a"}', "either"),
    "null among texts": (b'{"texts": ["a", null]}', "either"),
    "a model": (b'{"text": "", "model": "mine"}', '"model"'),
    "threshold as a flag": (b'{"text": "", "threshold": true}', "threshold"),
    "threshold in percent": (b'{"text": "", "threshold": 50}', "threshold"),
    "open as a string": (b'{"text": "", "open": "false"}', "open"),
    "relations as a string": (b'{"text": "", "relations": "a"}', "relations"),
    "an unknown relation": (b'{"text": "a", "relations": ["spouse"]}', "spouse"),
}


@pytest.mark.parametrize("name", BAD_BODIES)
def test_a_bad_body_gets_400_and_its_cause(client, name):
    body, cause = BAD_BODIES[name]
    answer = client.post("/api/extract", data=body, content_type="application/json")
    assert answer.status_code == 400
    assert cause in answer.json["error"]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(max_size=12), st.text(max_size=12), st.booleans())
def test_offsets_count_code_points_in_any_text(client, before, after, open_triples):
    text = f"{before}。\n{SENTENCE}{after}"
    for triple in client.post("/api/extract", json={"text": text, "open": open_triples}).json["triples"]:
        for part in (triple["subject"], triple["object"], triple["evidence"]):
            assert text[part["start"] : part["end"]] == part["text"]


@pytest.mark.parametrize(
    "body",
    [
        {"text": " " * limits.MAX_BODY},
        {"texts": ["字" * limits.MAX_CHARACTERS, "字"]},
        {"texts": [""] * (limits.MAX_DOCUMENTS + 1)},
    ],
    ids=["bytes", "characters", "texts"],
)
def test_past_a_limit_is_413(client, body):
    answer = client.post("/api/extract", json=body)
    assert answer.status_code == 413
    assert "in parts" in answer.json["error"]


def test_every_error_is_json(client, extractor, monkeypatch):
    monkeypatch.setattr(extractor.pipeline, "findings", None)
    answers = [client.get("/api/extract"), client.get("/api/none"), client.post("/api/extract", json={"text": "a"})]
    assert [answer.status_code for answer in answers if answer.json["error"]] == [405, 404, 500]
    assert "POST" in answers[0].headers["Allow"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("127.0.0.1", 200),
        ("[::1]:8000", 200),
        ("LAB.example:80", 200),
        ("other.example", 400),
        ("localhost.example", 400),
        ("127.0.0.1.example", 400),
    ],
)
def test_the_host_header_is_checked(extractor, host, status):
    client = create_app(extractor, allowed_hosts=["lab.Example"]).test_client()
    assert [client.get(path, headers={"Host": host}).status_code for path in ("/", "/api/health")] == [status] * 2


def test_another_site_may_link_but_not_post(client):
    headers = {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=headers).status_code == 200
    assert client.post("/api/extract", json={"text": SENTENCE}, headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["/", "/none", "/api/health"])
def test_the_policy_allows_no_inline_code(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
