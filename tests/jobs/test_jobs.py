"""Workers, a real Dask scheduler on loopback, and jobs that are killed or meet a failing document."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import psutil
import pytest
from distributed import Client

from zhrel.errors import ModelError
from zhrel.jobs import steps
from zhrel.jobs.settings import Models
from zhrel.jobs.workers import in_order, read_batch
from zhrel.reading import plain
from zhrel.reading.files import read_bytes
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

EXTRACT = [sys.executable, "-m", "zhrel", "extract", "--quiet"]
ONE_THREAD = {**os.environ, "OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "0"}
NAMES = [surname + given for surname in "赵钱孙李周吴郑王冯陈" for given in ("小雨", "建国", "志强", "晓燕", "海涛")]
DOCUMENTS = 1800


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, env=ONE_THREAD, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def extract(*arguments, status=0):
    done = subprocess.run([*EXTRACT, *arguments], capture_output=True, encoding="utf-8", env=ONE_THREAD, timeout=240)
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return met


def journal(output):
    return output.with_name(f".{output.name}.unfinished") / "journal.jsonl"


def under_way(output):
    return journal(output).exists() and journal(output).read_bytes().count(b"\n") > 10


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("jobs") / "corpus.jsonl"
    texts = (
        f"{NAMES[n % 50]}于{1900 + n // 18}年出生于上海。他的妻子是{NAMES[n % 47]}，两人有{n}本书。"
        for n in range(DOCUMENTS)
    )
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


@pytest.fixture(scope="module")
def expected(corpus):
    lines = extract(corpus, "--format", "jsonl").stdout
    assert len({json.loads(line)["doc"] for line in lines.splitlines()}) > DOCUMENTS * 0.9
    return lines


def test_a_killed_job_resumes_and_notices_what_has_changed(corpus, expected, tmp_path):
    output = tmp_path / "out.jsonl"
    output.write_text("earlier")
    with running(*EXTRACT, corpus, "-o", output, "--force", "--workers", "2", stderr=subprocess.DEVNULL) as job:
        wait_until(lambda: under_way(output))
        children = psutil.Process(job.pid).children()
    assert output.read_text() == "earlier"

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    wait_until(lambda: not any(map(alive, children)))
    # The kill may fall in the middle of a line. The first score is changed to show that its work is not done again.
    header, first, *rest = journal(output).read_bytes().splitlines(keepends=True)
    entry = json.loads(first)
    entry["triples"][0]["score"] = 0.125
    journal(output).write_bytes(b"".join([header, json.dumps(entry).encode(), b"\n", *rest])[:-9])

    resume = partial(extract, corpus, "-o", output, "--force", "--resume")
    (tmp_path / "terms.txt").write_text("上海 ns", encoding="utf-8")
    assert "threshold" in resume("--threshold", "0.9", status=1).stderr
    assert "dictionary" in resume("--dictionary", tmp_path / "terms.txt", status=1).stderr
    original, stamp = corpus.read_bytes(), corpus.stat().st_mtime_ns
    corpus.write_bytes(original.replace(b"1900", b"1899"))
    assert "corpus.jsonl" in resume(status=1).stderr
    os.utime(corpus, ns=(stamp, stamp))
    assert "input has changed" in resume(status=1).stderr
    corpus.write_bytes(original)
    os.utime(corpus, ns=(stamp, stamp))

    resume("--workers", "2")
    first, *rest = output.read_text(encoding="utf-8").splitlines()
    assert json.loads(first)["score"] == 0.125 and rest == expected.splitlines()[1:]
    assert not journal(output).parent.exists()


def test_a_cluster_that_loses_a_worker_gives_the_same_output(corpus, expected, tmp_path):
    output, contact = tmp_path / "out.jsonl", tmp_path / "scheduler.json"
    common = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        contact,
    )
    with ExitStack() as stack:

        def dask(*arguments):
            command = (sys.executable, "-m", "dask", *arguments, *common)
            return stack.enter_context(running(*command, cwd=tmp_path, stderr=subprocess.DEVNULL))

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        client = stack.enter_context(Client(scheduler_file=str(contact), timeout=120, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        pids = client.run(os.getpid)

        def busy():
            return [address for address, tasks in client.processing().items() if tasks]

        with running(*EXTRACT, corpus, "-o", output, "--scheduler", client.scheduler.address) as job:
            holding = pids[wait_until(busy)[0]]
            next(worker for worker in workers if worker.pid == holding).kill()
            assert not output.exists()
            assert job.wait(240) == 0
        assert list(client.run(os.getenv, "ORT_DISABLE_TELEMETRY").values()) == ["1"]
        loads = client.run(lambda: sys.modules["zhrel.jobs.workers"]._extractor.cache_info().misses)
    assert output.read_text(encoding="utf-8") == expected
    assert list(loads.values()) == [1]


def test_a_worker_with_another_model_refuses_the_work():
    fingerprint = Models().fingerprint() | {"bundled model": "another"}
    with pytest.raises(ModelError, match="bundled model differs"):
        read_batch(Models(), tuple(fingerprint.items()), ["姚明"], False)


def test_only_a_few_batches_are_in_flight():
    sent = []

    def submit(batch):
        sent.append(future := Future())
        future.set_result(batch)
        return future

    for number, result in enumerate(in_order(submit, ([n] for n in range(50)), lambda: 3)):
        assert result == [number] and len(sent) <= number + 7
    assert len(sent) == 50


def test_a_failing_document_is_named_and_the_others_are_given_once(extractor):
    def read_batches(batches):
        for texts in batches:
            if any("故障" in text for text in texts):
                raise RuntimeError("broken")
            yield extractor.pipeline.read(texts)

    long = Document("".join(f"{name}的妻子是叶莉。" for name in NAMES * 12), "a.jsonl", "long")
    documents = [long, Document("故障。", "a.jsonl", "bad"), Document("叶莉是姚明的妻子。", "a.jsonl", "short")]
    done = list(steps.run(partial(extractor.pipeline.findings, read_batches=read_batches), documents))
    assert [triple for step in done for triple in step.triples] == extractor.extract(documents[::2])
    assert [step.failure for step in done if step.last] == [
        "",
        "a.jsonl, document bad: extraction failed (RuntimeError: broken)",
        "",
    ]


def test_a_text_read_in_parts_keeps_the_whole_files_offsets(extractor, monkeypatch):
    monkeypatch.setattr(plain, "PART", 40)
    text = "".join(f"{name}的妻子是叶莉。\r\n" for name in NAMES[:9])
    parts = list(read_bytes(text.encode(), "a.txt", ReadOptions(in_parts=True)))
    triples = [triple.to_dict() for step in steps.run(extractor.pipeline.findings, parts) for triple in step.triples]
    assert len(parts) > 2 and len(triples) == 9
    assert all(
        text[t[k]["start"] : t[k]["end"]] == t[k]["text"] for t in triples for k in ("subject", "object", "evidence")
    )
