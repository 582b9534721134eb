"""Times the whole `zhrel extract` process beside a bare BERT forward pass, on the same text and cores."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

from zhrel.runtime.characters import by_length
from zhrel.text.sentences import split_sentences

FILES = ("duie1/dev.jsonl", "duie2/dev.jsonl", "prose/wiki_hans.jsonl")
NAMES = list(map("".join, product("王李张刘陈杨黄赵吴周", "志建晓文国", "明华强军伟丽芳平远峰")))
ZHREL = (sys.executable, "-m", "zhrel", "extract", "--quiet")
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(*command: str | Path, runs: int = 3) -> Cost:
    """The median times, and the peak memory."""
    found = [subprocess.check_output([sys.executable, "-c", MEASURE, *command]).split() for _ in range(runs)]
    seconds, cpu_seconds, peaks = zip(*(map(float, run) for run in found), strict=True)
    unit = 1e6 if sys.platform == "darwin" else 1e3
    return Cost(statistics.median(seconds), statistics.median(cpu_seconds), max(peaks) / unit)


def texts(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


def against_bert(
    corpora: Path, sample: int, folder: Path, model: str = "default", files: Sequence[str] = FILES
) -> None:
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "google-bert/bert-base-chinese"
    tokenizer, bert = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name, dtype=torch.float32).eval()
    for file in files:
        sentences = [sentence.text for text in texts(corpora / file) for sentence in split_sentences(text)]
        groups = [[sentences[index] for index in group] for group in by_length(list(map(len, sentences)), 1000)]
        groups = random.Random(0).sample(groups, min(sample, len(groups)))
        batches = [tokenizer(group, padding=True, return_tensors="pt") for group in groups]
        with torch.inference_mode():
            bert(**batches[0])
            began = time.perf_counter()
            for batch in batches:
                bert(**batch)
        peer = sum(len(sentence) for group in groups for sentence in group) / (time.perf_counter() - began)
        seconds, _, memory = measure(*ZHREL, corpora / file, "--model", model, "--format", "jsonl")
        size = sum(map(len, sentences))
        print(
            f"{file}: {size} characters; zhrel {size / seconds:.0f}/s in {memory:.0f} MB; BERT {peer:.0f}/s; "
            f"{size / seconds / peer:.1f}×"
        )


def by_stage(corpora: Path, sample: int, folder: Path) -> None:
    from zhrel import Extractor
    from zhrel.analysis.analyser import Analyser
    from zhrel.joint.reader import SentenceReader
    from zhrel.runtime.stages import OnnxStages

    spent: Counter[str] = Counter()
    inner = [0.0]

    def timed(function: Callable[..., Any], label: Callable[[Sequence[Any]], str]) -> Callable[..., Any]:
        def wrapper(*arguments: Any, **options: Any) -> Any:
            inner.append(0.0)
            began = time.perf_counter()
            result = function(*arguments, **options)
            whole = time.perf_counter() - began
            spent[label(arguments)] += whole - inner.pop()  # type: ignore[assignment]
            inner[-1] += whole
            return result

        return wrapper

    for owner, method, label in (
        (OnnxStages, "run", lambda arguments: f"graph: {arguments[1]}"),
        (Analyser, "analyse", lambda _: "Python: words and trees"),
        (SentenceReader, "read", lambda _: "Python: features, mentions and pairs"),
    ):
        setattr(owner, method, timed(getattr(owner, method), label))
    paragraphs = texts(corpora / FILES[-1])
    os.environ["OMP_NUM_THREADS"] = "1"
    timed(Extractor().extract, lambda _: "Python: sentences, pronouns and triples")(paragraphs)
    del os.environ["OMP_NUM_THREADS"]
    for stage, seconds in spent.most_common():
        print(f"{stage}: {seconds / sum(map(len, paragraphs)) * 1e6:.1f} µs a character, on one thread")


def start_up(folder: Path) -> Cost:
    (folder / "line.txt").write_text("叶莉是姚明的妻子。\n", encoding="utf-8")
    return measure(*ZHREL, folder / "line.txt", runs=5)


def first_triple(corpora: Path, sample: int, folder: Path) -> None:
    ours, theirs = start_up(folder)[0], measure(sys.executable, "-c", "import ltp")[0]
    print(f"one line: {ours:.2f} s; import ltp: {theirs:.2f} s; ratio {ours / theirs:.2f}")


def _growing_inputs(corpora: Path) -> Iterator[tuple[str, str, str]]:
    """A name, and an input at a tenth of its size and whole."""
    prose = "\n".join(texts(corpora / FILES[-1]) * 3)
    yield "prose.txt", prose[:40_000], prose[:400_000]
    unbroken = prose.translate(str.maketrans("", "", "。！？!?\n"))
    yield "no-stop.txt", unbroken[:35_000], unbroken[:350_000]
    yield "names.txt", *(f"《远山》的主演有{'、'.join(NAMES * times)}。" for times in (1, 10))  # type: ignore[misc]
    yield "tiny.jsonl", *('{"text": "他来了。"}\n' * count for count in (10_000, 100_000))  # type: ignore[misc]


def scaling(corpora: Path, sample: int, folder: Path) -> None:
    idle = start_up(folder)[0]
    for name, *sizes in _growing_inputs(corpora):
        figures = []
        for text in sizes:
            (folder / name).write_text(text, encoding="utf-8")
            figures.append(measure(*ZHREL, folder / name, "--format", "jsonl", runs=1))
        (short, _, little), (long, _, much) = figures
        print(
            f"{name}, {len(sizes[0])} to {len(sizes[1])} characters: {short - idle:.2f} to {long - idle:.2f} s "
            f"({(long - idle) / (short - idle):.1f}×), {little:.0f} to {much:.0f} MB ({much / little:.2f}×)"
        )


def _growing_documents(corpora: Path) -> Iterator[tuple[str, str, bytes, bytes]]:
    """A name, what grows, and a file at a tenth of its size and whole."""
    from printing import excerpt, table, typeset

    # The report has 156 pages, so its first 44 come twice.
    pages = list(islice(cycle(range(156)), 200))
    report = (corpora / "files/annual_603339_2019.pdf").read_bytes()
    yield "report.pdf", "20 to 200 pages", excerpt(report, pages[::10]), excerpt(report, pages)
    title = "云河科技股份有限公司的股东如下："
    rows = [("股东名称", "股东性质", "持股比例(%)")]
    rows += ((name + last, "境内自然人", "0.01") for last, name in product(["", *"宇安宁轩涛斌敏静磊"], NAMES))
    few, many = rows[:501], rows
    grown = "500 to 5,000 rows"
    printed = [typeset(title, table(part, [120] * 3, repeatRows=1)) for part in (few, many)]
    yield "table.pdf", grown, printed[0], printed[1]
    marked = [f"<p>{title}<table>" + "".join("<tr><td>" + "<td>".join(row) for row in part) for part in (few, many)]
    yield "table.html", grown, marked[0].encode(), marked[1].encode()


def documents(corpora: Path, sample: int, folder: Path) -> None:
    print(f"start-up: {start_up(folder).cpu_seconds:.1f} CPU s")
    for name, grown, *sizes in _growing_documents(corpora):
        costs = []
        for data in sizes:
            (folder / name).write_bytes(data)
            costs.append(measure(*ZHREL, folder / name, "--format", "jsonl", runs=1))
        short, long = costs
        print(
            f"{name}, {grown}: {short.cpu_seconds:.1f} to {long.cpu_seconds:.1f} CPU s; "
            f"the larger in {long.seconds:.1f} s and {long.megabytes:.0f} MB",
            flush=True,
        )


def export(corpora: Path, sample: int, folder: Path) -> None:
    from inventing import write_saved_triples

    for size in (100_000, 1_000_000):
        write_saved_triples(saved := folder / "saved.jsonl", size)
        cost = measure(*ZHREL[:3], "export", saved, "-o", folder / "graph.graphml", runs=1)
        print(
            f"{size:,} saved triples ({saved.stat().st_size / 1e6:.0f} MB) to GraphML: {cost.seconds:.0f} s, "
            f"{cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB",
            flush=True,
        )


def main() -> None:
    parts: dict[str, Callable[[Path, int, Path], None]] = {
        "start": first_triple,
        "scaling": scaling,
        "documents": documents,
        "export": export,
        "bert": against_bert,
        "accurate": partial(against_bert, model="accurate", files=FILES[:1]),
        "stages": by_stage,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--sample", type=int, default=12, help="batches of 1,000 characters that BERT reads per file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name, part in parts.items():
            if name in options.only:
                part(options.corpora, options.sample, Path(folder))


if __name__ == "__main__":
    main()
