"""Every output format, by name. A format's library is imported when it is used."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from zhrel.errors import InputError, MissingExtraError
from zhrel.graph.identity import Identity
from zhrel.graph.merging import Graph, merge
from zhrel.records import Document
from zhrel.triples import Triple
from zhrel.writing.lines import Result


@dataclass(frozen=True, slots=True)
class Format:
    suffix: str
    media_type: str
    writer: str
    merged: bool = True
    """Whether it holds the graph, rather than each triple as found."""
    binary: bool = False
    shows_text: bool = False
    """Whether it holds each document's text, and so takes a document whole and once."""


FORMATS = {
    "table": Format("", "text/plain", "lines.write_table", merged=False),
    "text": Format(".txt", "text/plain", "lines.write_text", merged=False),
    "jsonl": Format(".jsonl", "application/x-ndjson", "lines.write_jsonl", merged=False),
    "csv": Format(".csv", "text/csv", "spreadsheets.write_csv"),
    "xlsx": Format(
        ".xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "spreadsheets.write_excel",
        binary=True,
    ),
    "graphml": Format(".graphml", "application/graphml+xml", "graphml.write_graphml"),
    "turtle": Format(".ttl", "text/turtle", "turtle.write_turtle"),
    "cypher": Format(".cypher", "text/plain", "neo4j.write_cypher"),
    "neo4j": Format(".zip", "application/zip", "neo4j.write_bulk_archive", binary=True),
    "html": Format(".html", "text/html", "", shows_text=True),
    "doccano": Format("", "application/x-ndjson", "doccano.write_doccano", merged=False, shows_text=True),
    "label-studio": Format("", "application/json", "label_studio.write_tasks", merged=False, shows_text=True),
}
_BY_SUFFIX = {form.suffix: name for name, form in FORMATS.items() if form.suffix} | {
    ".ndjson": "jsonl",
    ".htm": "html",
    ".cql": "cypher",
}


def choose_format(name: str | None, path: Path | None = None) -> str:
    """The format named, else the one that the path's extension stands for, once it is known to be usable."""
    if name is None and path is not None:
        name = _BY_SUFFIX.get(path.suffix.lower())
        if name is None:
            raise InputError(f"{path}: name a format with --format, or end the name in {' '.join(_BY_SUFFIX)}")
    name = _BY_SUFFIX.get(f".{name}".lower(), str(name).lower())
    if name not in FORMATS:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(FORMATS)}")
    if name == "xlsx" and not find_spec("openpyxl"):
        raise MissingExtraError("writing Excel files", "office")
    return name


def graph_of(results: Iterable[Result], identity: Identity | None) -> Graph:
    return merge((triple for _, triples in results for triple in triples), identity)


def write(format: str, results: Iterable[Result], out: BinaryIO, identity: Identity | None = None) -> None:
    name = choose_format(format)
    if FORMATS[name].shows_text:
        results = _whole_documents(results)
    if name == "html":
        from zhrel.drawing.export import render_html

        page = render_html(results, identity or Identity())
        out.write(page.encode(errors="replace"))
        return
    module, function = FORMATS[name].writer.split(".")
    writer = getattr(import_module(f"zhrel.writing.{module}"), function)
    writer(graph_of(results, identity) if FORMATS[name].merged else results, out)


def _whole_documents(results: Iterable[Result]) -> Iterator[Result]:
    for _, group in groupby(results, key=lambda result: id(result[0])):
        pieces = list(group)
        yield pieces[0][0], [triple for _, triples in pieces for triple in triples]


def results_of(format: str, triples: Iterable[Triple], documents: Iterable[Document]) -> Iterable[Result]:
    """Triples that did not come straight from a job, as `write` takes them."""
    if FORMATS[format].shows_text:
        return _by_document(triples, documents)
    runs = groupby(triples, key=lambda triple: (triple.source, triple.doc))
    return ((Document("", *name), list(own)) for name, own in runs)


def _by_document(triples: Iterable[Triple], documents: Iterable[Document]) -> list[Result]:
    results: list[tuple[Document, list[Triple]]] = [(document, []) for document in documents]
    named: dict[tuple[str, str, str], list[tuple[Document, list[Triple]]]] = {}
    for result in results:
        document = result[0]
        for digest in (document.digest(), ""):
            named.setdefault((document.source, document.id, digest), []).append(result)
    for triple in triples:
        # Records may share an id, so the text decides, or else the evidence.
        alike = named.get((triple.source, triple.doc, triple.digest)) or named.get((triple.source, triple.doc, ""), [])
        for document, own in alike:
            if document.text.startswith(triple.evidence.text, triple.evidence.start):
                own.append(triple)
                break
        else:
            raise InputError(
                f"this format shows the text: pass documents= or --documents, with the one that states {triple}"
            )
    return list(results)
