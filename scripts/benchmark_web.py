"""Measures `zhrel serve` over loopback: the API's latency, throughput and memory, and how soon the page answers.

Usage: python scripts/benchmark_web.py [--only api|page] [--requests 5000] [--triples 5000]
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice

import psutil
from playwright.sync_api import sync_playwright
from zhrel_webapp.samples import SAMPLES

from zhrel.text.sentences import split_sentences

CLIENTS = 8
ROUNDS = 5
SENTENCES = [sentence.written for text in SAMPLES.values() for sentence in split_sentences(text)]

LIMIT = 200
"""The milliseconds within which the page should answer."""

# What a user does on the page, as scripts of the round, `n`.
ACTIONS = {
    "Search": "type('search', '林王陈赵周'[n % 5])",
    "Clear the search": "type('search', '')",
    "Filter by relation": "type('relation', '父亲')",
    "Clear the filter": "type('relation', '')",
    "Choose a triple": "$$('.rows input')[7 * n + 3].click()",
    "Turn it round": "$('.chosen [data-action=turn]').click()",
    "Undo": "$('[data-action=undo]').click()",
    "Open the editor": "$('.chosen [data-action=edit]').click()",
    "Change its object": "$('.editor').object.value = $$('.rows [data-side]')[99].textContent; submit('.editor')",
    "Remove it": "$('.chosen [data-action=remove]').click()",
    "Choose an entity in the text": "$$('.mention')[191 * n + 50].click()",
    "Merge it with another": "$('.merging [name=target]').value = others[n]; submit('.merging')",
    "Back to all the triples": "$('.about > p > button').click()",
}
TIMED = """async ([n, others]) => {{
  const $ = (selector) => document.querySelector(selector), $$ = (selector) => document.querySelectorAll(selector);
  const submit = (form) => $(form).requestSubmit();
  const type = (name, value) =>
    Object.assign($('.filters')[name], {{ value }}).dispatchEvent(new Event('input', {{ bubbles: true }}));
  const began = performance.now();
  {action};
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - began;
}}"""


@contextmanager
def serving() -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "zhrel", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or ():
                if address := re.search(r"http://(\S+)/", line):
                    yield address[1], psutil.Process(process.pid)
                    return
            sys.exit("The server did not start: try `zhrel serve`.")
        finally:
            process.terminate()


def post_each(address: str, texts: Sequence[str]) -> list[tuple[float, bytes | None]]:
    """For each text, the milliseconds and the answer, or None for an error. One connection serves them all."""
    answers = []
    with closing(HTTPConnection(address)) as connection:
        for text in texts:
            began = time.perf_counter()
            connection.request("POST", "/api/extract", json.dumps({"text": text}).encode())
            response = connection.getresponse()
            body = response.read()
            answers.append((1000 * (time.perf_counter() - began), body if response.status == 200 else None))
    return answers


def spread(answers: Sequence[tuple[float, bytes | None]]) -> str:
    percentiles = statistics.quantiles((took for took, _ in answers), n=100, method="inclusive")
    return f"median {percentiles[49]:.1f} ms, 99th percentile {percentiles[98]:.1f} ms ({len(answers):,} requests)"


def measure_api(address: str, server: psutil.Process, requests: int) -> bool:
    print(
        f"{os.cpu_count()} cores; {len(SENTENCES)} sentences of {statistics.mean(map(len, SENTENCES)):.0f} characters"
    )

    with ThreadPoolExecutor(CLIENTS) as clients:
        expected = {text: body for text, (_, body) in zip(SENTENCES, post_each(address, SENTENCES), strict=True)}

        def send(count: int, first: int = 0) -> list[tuple[float, bytes | None]]:
            texts = list(islice(cycle(SENTENCES), first, first + count))
            answers = zip(texts, post_each(address, texts), strict=True)
            return [(took, body if body == expected[text] else None) for text, (took, body) in answers]

        alone = send(1000)
        print(f"One client: {spread(alone)}")

        together, memory, began = [], [], time.perf_counter()
        for _ in range(ROUNDS):
            for answers in clients.map(send, [requests // ROUNDS // CLIENTS] * CLIENTS, range(CLIENTS)):
                together += answers
            memory.append(f"{server.memory_info().rss / 2**20:.1f}")
        rate = len(together) / (time.perf_counter() - began)
        print(f"{CLIENTS} clients: {rate:.0f} requests a second, {spread(together)}")
        print(f"Resident memory after each {len(together) // ROUNDS:,}: {', '.join(memory)} MB")

        story = "\n".join(SAMPLES.values())
        long_text = story * (100_000 // len(story))
        long_job = clients.submit(post_each, address, [long_text])
        beside = send(len(SENTENCES))
        while not long_job.done():
            beside += send(len(SENTENCES))
        print(f"Beside a text of {len(long_text):,} characters: {spread(beside)}")

        errors = sum(body is None for _, body in [*alone, *together, *beside, *long_job.result()])
        print(f"Errors, or answers unlike the first for the same sentence: {errors}")
    return errors == 0


def saved_triples(count: int) -> tuple[bytes, list[str]]:
    """One long document's facts about invented people, some of whom are in many; and those people."""
    chance, lines, start = random.Random(0), [], 0
    people = ["林王陈赵周"[n % 5] + chr(0x5B50 + n // 60) + chr(0x6C40 + n % 60) for n in range(count // 2)]
    for index in range(count):
        subject, obj = people[int(len(people) * chance.random() ** 3)], people[index % len(people)]
        relation = chance.choice(["父亲", "母亲", "配偶", "师从", "兄弟姐妹"])
        text = f"{subject}的{relation}是{obj}，这件事在当地很多人都知道。"
        ends = [
            {"name": name, "type": "人物", "start": at, "end": at + len(name)}
            for name, at in ((subject, start), (obj, start + text.index("是") + 1))
        ]
        evidence = {"text": text, "start": start, "end": start + len(text)}
        lines.append(json.dumps({"subject": ends[0], "relation": relation, "object": ends[1], "evidence": evidence}))
        start += len(text) + 1
    return "\n".join(lines).encode(), people


def measure_page(address: str, triples: int) -> bool:
    """From an event to the frame after it: by the clock, and in CPU time of the page's thread, which load spares."""
    content, people = saved_triples(triples)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which(os.environ.get("ZHREL_CHROMIUM", "chromium")))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(120_000)
        faults: list[object] = []
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(f"http://{address}/")
        page.locator("#file").set_input_files({"name": "saved.jsonl", "mimeType": "", "buffer": content})
        page.wait_for_selector(".rows input")
        print(page.locator(".summary h2").text_content())
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return 1000 * float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

        times: dict[str, list[tuple[float, float]]] = {name: [] for name in ACTIONS}
        for number in range(ROUNDS):
            for name, action in ACTIONS.items():
                page.wait_for_function("() => !document.querySelector('[data-resolving]')", polling=100)
                before = busy()
                clock = page.evaluate(TIMED.format(action=action), [number, people[-ROUNDS:]])
                times[name].append((clock, busy() - before))
    for name, own in times.items():
        clocks, cpu = zip(*own, strict=True)
        print(f"{name}: median {statistics.median(clocks):.0f} ms, at most {max(clocks):.0f} ms", end="; ")
        print(f"CPU median {statistics.median(cpu):.0f} ms, at most {max(cpu):.0f} ms")
    print(f"Script errors: {len(faults)}", *faults)
    return not faults and all(statistics.median(clock for clock, _ in own) <= LIMIT for own in times.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["api", "page"])
    parser.add_argument("--requests", type=int, default=5000, help="how many the eight clients send in all")
    parser.add_argument("--triples", type=int, default=5000, help="how many the page shows")
    options = parser.parse_args()
    with serving() as (address, server):
        api = options.only == "page" or measure_api(address, server, options.requests)
        page = options.only == "api" or measure_page(address, options.triples)
    sys.exit(not (api and page))


if __name__ == "__main__":
    main()
