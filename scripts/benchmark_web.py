"""Measures `zhrel serve` over loopback: latency, throughput at eight clients, memory, and latency beside a long text.

Usage: python scripts/benchmark_web.py [--requests 5000]
"""

import argparse
import json
import os
import re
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
from zhrel_webapp.samples import SAMPLES

from zhrel.text.sentences import split_sentences

CLIENTS = 8
ROUNDS = 5
SENTENCES = [sentence.written for text in SAMPLES.values() for sentence in split_sentences(text)]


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=5000, help="how many the eight clients send in all")
    requests = parser.parse_args().requests
    print(
        f"{os.cpu_count()} cores; {len(SENTENCES)} sentences of {statistics.mean(map(len, SENTENCES)):.0f} characters"
    )

    with serving() as (address, server), ThreadPoolExecutor(CLIENTS) as clients:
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
    sys.exit(errors > 0)


if __name__ == "__main__":
    main()
