import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from waitress import wasyncore
from zhrel_webapp import create_app
from zhrel_webapp.server import listen, make_server

expect.set_options(timeout=30_000)


@pytest.fixture
def client(extractor):
    return create_app(extractor).test_client()


@pytest.fixture(scope="module")
def site(extractor):
    """The address of the real server, in a thread."""
    listener = listen("127.0.0.1", 0)
    server = make_server(create_app(extractor), listener)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    yield f"http://127.0.0.1:{listener.getsockname()[1]}"
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: wasyncore.close_all(server._map))
    thread.join(10)


@pytest.fixture
def serve():
    """Starts `zhrel serve`, and returns its address and what it printed until then."""
    with ExitStack() as processes:

        def start(*arguments, **options):
            command = [sys.executable, "-m", "zhrel", "serve", "--port", "0", *arguments]
            process = processes.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options))
            processes.callback(process.terminate)
            printed = ""
            for line in process.stderr:
                printed += line
                if address := re.search(r"Serving on (\S+)/", line):
                    return address[1], printed
            pytest.fail(f"the server did not start:\n{printed}")

        yield start


@pytest.fixture
def gate(extractor, monkeypatch):
    """Holds up every text that starts with 慢 inside its lane, until `gate.set()`."""
    gate, findings = threading.Event(), extractor.pipeline.findings
    gate.reached = threading.Event()

    def held(documents, **options):
        if documents[0].text.startswith("慢"):
            gate.reached.set()
            gate.wait(60)
        yield from findings(documents, **options)

    monkeypatch.setattr(extractor.pipeline, "findings", held)
    yield gate
    gate.set()


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("ZHREL_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH, or its path in ZHREL_CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, ignore_default_args=["--disable-back-forward-cache"])


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails on a script error, a breach of the policy, an alert, or a request elsewhere."""
    faults, contexts = [], []

    def open_page(address, width=1280, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        own = (address, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("console", lambda line: line.text.startswith("Failed to load resource") or faults.append(line.text))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def graph():
    """Evaluates an expression in which `cy` is a page's Cytoscape instance."""
    return lambda page, expression: page.locator(".canvas").evaluate(f"({{_cyreg: {{cy}}}}) => {expression}")
