"""Scores OCR on simulated scans, against the same pages read from their text layer.

    python scripts/score_ocr.py CORPORA

Characters are compared as the models read them, without white space, and in order: a line out of place is an error.
A cell is kept if it has the same text under the same header, and a fact if it is found in the scan too.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pypdfium2 as pdfium
from printing import Scanner, excerpt, typeset
from rapidfuzz.distance import Levenshtein

import zhrel
from zhrel.reading.files import read_bytes
from zhrel.records import Document
from zhrel.text.blocks import blocks
from zhrel.text.normalise import normalise

SCANNERS = {
    "office": Scanner(dpi=200, degrees=0.8, blur=0.6, noise=6, quality=60),
    "poor": Scanner(dpi=120, degrees=-3, blur=0.7, noise=12, shadow=0.45, quality=35),
}
REPORTS = ("annual_603339_2019.pdf", "prospectus_11463b65.pdf")


def prose(corpora: Path, count: int) -> Iterator[bytes]:
    """A page each, every third in two columns."""
    texts = [json.loads(line)["text"] for line in (corpora / "documents/dev.jsonl").read_bytes().splitlines()]
    texts = [text for text in texts if "\t" not in text and len(text) > 300]
    for number, text in enumerate(random.Random(0).sample(texts, count)):
        yield excerpt(typeset(*text.splitlines(), columns=1 + (number % 3 == 2), size=(595, 600)), [0])


def reports(corpora: Path, count: int) -> Iterator[bytes]:
    """Pages about shareholders and officers."""
    for name in REPORTS:
        pdf = (corpora / "files" / name).read_bytes()
        texts = [page.get_textpage().get_text_range() for page in pdfium.PdfDocument(pdf)]
        wanted = [at for at, text in enumerate(texts) if "持股比例" in text or "姓名" in text]
        yield from (excerpt(pdf, [at]) for at in random.Random(0).sample(wanted, count // len(REPORTS)))


def read(pdf: bytes) -> Document:
    return next(read_bytes(pdf, "page.pdf", report=print))


def bare(text: str) -> str:
    return normalise("".join(text.split()))


def cells(document: Document) -> Counter[tuple[str, str]]:
    pairs = (pair for block in blocks(document) for pair in zip(block.columns, block.cells, strict=False))
    return Counter((bare(column), bare(document.text[start:end])) for column, (start, end) in pairs if start < end)


def facts(document: Document) -> set[str]:
    return {bare(str(triple)) for triple in zhrel.extract(document)}


def score(pages: list[tuple[bytes, Document]], scanner: Scanner) -> str:
    sums: Counter[str] = Counter()
    seconds = 0.0
    for pdf, true in pages:
        scan, began = scanner.scan(pdf), time.process_time()
        found = read(scan)
        seconds += time.process_time() - began
        sums.update(errors=Levenshtein.distance(bare(true.text), bare(found.text)), characters=len(bare(true.text)))
        sums.update(cells=cells(true).total(), cells_kept=(cells(true) & cells(found)).total())
        wanted, got = facts(true), facts(found)
        sums.update(facts=len(wanted), kept=len(wanted & got), new=len(got - wanted))
    return (
        f"{sums['errors'] / sums['characters']:.2%} of {sums['characters']:,} characters wrong; "
        f"{sums['cells_kept']} of {sums['cells']} cells kept; {sums['kept']} of {sums['facts']} facts kept, "
        f"{sums['new']} new; {seconds / len(pages):.1f} CPU s a page"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--pages", type=int, default=12, help="of prose, and as many of reports")
    parser.add_argument("--only", choices=SCANNERS, nargs="+", default=SCANNERS)
    options = parser.parse_args()
    for kind in (prose, reports):
        pages = [(pdf, read(pdf)) for pdf in kind(options.corpora, options.pages)]
        for name in options.only:
            print(f"{kind.__name__}, {name}: {score(pages, SCANNERS[name])}", flush=True)


if __name__ == "__main__":
    main()
