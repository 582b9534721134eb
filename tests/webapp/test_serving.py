"""The real server, over sockets."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from http.client import HTTPConnection
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from flask import Flask
from zhrel_webapp import limits
from zhrel_webapp.lanes import Lane
from zhrel_webapp.samples import SAMPLES

SENTENCE = {"text": "叶莉是姚明的妻子。"}


def ask(site, path, body=None, headers=None):
    with closing(HTTPConnection(urlsplit(site).netloc, timeout=60)) as connection:
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers or {})
        response = connection.getresponse()
        content = response.read()
        return response.status, json.loads(content) if path.startswith("/api/") else content.decode()


def test_eight_clients_get_the_answers_that_one_gets(site):
    texts = [*SAMPLES.values(), "\n".join(SAMPLES.values()) * 7]
    bodies = [{"text": text, "open": open_triples} for text in texts for open_triples in (False, True)]
    alone = [ask(site, "/api/extract", body) for body in bodies]
    assert all(answer["triples"] for _, answer in alone)
    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(lambda body: ask(site, "/api/extract", body), bodies * 2)) == alone * 2


def test_full_lanes_say_503_and_hold_up_nothing_else(site, gate):
    def overfill(text, room):
        waiting = [clients.submit(ask, site, "/api/extract", {"text": text}) for _ in range(room + 1)]
        status, answer = next(as_completed(waiting)).result()
        assert (status, "waiting" in answer["error"]) == (503, True)
        assert ask(site, "/api/health")[0] == 200
        return waiting

    with ThreadPoolExecutor(64) as clients:
        try:
            waiting = overfill("慢" + " " * limits.SHORT_CHARACTERS, limits.LONG_REQUESTS)
            assert ask(site, "/api/extract", SENTENCE)[1]["triples"]
            waiting += overfill("慢", limits.SHORT_REQUESTS)
        finally:
            gate.set()
    assert [answer.result()[0] for answer in waiting].count(200) == limits.LONG_REQUESTS + limits.SHORT_REQUESTS


def test_long_jobs_take_turns_and_one_whose_client_left_is_dropped():
    lane, app, left = Lane(1, 2), Flask(__name__), []

    def run(job):
        with app.test_request_context(environ_overrides={"waitress.client_disconnected": lambda: bool(left)}):
            return lane.run(job)

    with ThreadPoolExecutor(2) as clients:
        endless = clients.submit(run, count())
        try:
            assert clients.submit(run, iter(range(500))).result(30) == list(range(500))
        finally:
            left.append(True)
    with pytest.raises(limits.Refusal, match="closed"):
        endless.result()


def test_a_huge_body_is_refused_in_json_before_it_is_sent(site):
    status, answer = ask(site, "/api/extract", SENTENCE, {"Content-Length": str(10 * 2**30)})
    assert (status, "32 MB" in answer["error"]) == (413, True)


def test_a_wider_address_brings_a_warning_and_the_dictionary_is_set_at_start(serve, tmp_path):
    (tmp_path / "terms.txt").write_text("的妻子\n", encoding="utf-8")
    site, printed = serve("--host", "0.0.0.0", "--allow-host", "lab.example", "--dictionary", tmp_path / "terms.txt")
    assert "no log-in" in printed
    assert [ask(site, "/", headers={"Host": name})[0] for name in ("lab.example", "other.example")] == [200, 400]
    assert "的妻子" in [word["text"] for word in ask(site, "/api/analyze", SENTENCE)[1]["sentences"][0]["words"]]


def test_a_port_in_use_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "zhrel", "serve", "--port", str(taken.getsockname()[1])]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "--port" in done.stderr
    assert "Traceback" not in done.stderr


def test_the_installed_wheel_serves_the_page_from_outside_the_checkout(serve, tmp_path):
    checkout, source, installed = Path(__file__).parents[2], tmp_path / "source", tmp_path / "installed"
    for package in ("zhrel", "webapp"):
        shutil.copytree(checkout / package, source / package)
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE"):
        shutil.copy(checkout / name, source)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--no-compile", "--target", installed, source], check=True)
    shutil.rmtree(source)
    assert (installed / "zhrel/drawing/static/vendor/cytoscape.LICENSE.txt").exists()
    (installed / "zhrel_webapp/static/proof.txt").write_text("installed")

    site, printed = serve(cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(installed)})
    assert site.startswith("http://127.0.0.1:")
    assert "Warning" not in printed
    assert ask(site, "/static/proof.txt") == (200, "installed")
    assets = re.findall(r'(?:src|href)="(/[^"]+)"', ask(site, "/")[1])
    assert {ask(site, asset)[0] for asset in assets} == {200}
    assert ask(site, "/api/extract", SENTENCE)[1]["triples"][0]["relation"] == "配偶"
