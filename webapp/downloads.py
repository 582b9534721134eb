"""What can be downloaded: the triples on the screen in any format, and the corrections."""

from io import BytesIO

from flask import Response, abort, send_file

from zhrel.drawing.export import MAX_CHARACTERS
from zhrel.graph.identity import has_nameless_end
from zhrel.reading.aliases import COLUMNS
from zhrel.writing.escaping import as_json
from zhrel.writing.formats import FORMATS, write
from zhrel.writing.lines import Result
from zhrel.writing.spreadsheets import write_rows

from .excerpts import restored
from .labels import labelled_paragraphs
from .limits import Refusal
from .work import Work

DOWNLOADS = {
    "xlsx": "Excel 表格",
    "csv": "CSV 表格",
    "jsonl": "JSON Lines",
    "text": "纯文本",
    "html": "离线网页",
    "graphml": "GraphML（Gephi）",
    "cypher": "Cypher（Neo4j）",
    "neo4j": "Neo4j 批量导入",
    "turtle": "RDF Turtle",
}


def make(name: str, work: Work) -> tuple[BytesIO, int]:
    """The file, and how many triples, rulings or paragraphs it holds."""
    out = BytesIO()
    if name not in DOWNLOADS and name not in _CORRECTIONS:
        abort(404)
    count = _CORRECTIONS[name][0](work, out) if name in _CORRECTIONS else _triples(name, work, out)
    out.seek(0)
    return out, count


def send(name: str, file: BytesIO, count: int) -> Response:
    _, ending, like = _CORRECTIONS.get(name, (None, "", name))
    form = FORMATS[like]
    response = send_file(file, form.media_type, as_attachment=True, download_name=f"zhrel{ending}{form.suffix}")
    response.headers["X-Count"] = str(count)
    return response


def _triples(name: str, work: Work, out: BytesIO) -> int:
    form = FORMATS[name]
    results: list[Result] = [
        (found.document, found.shown if form.shows_text else [restored(t, found.origins) for t in found.shown])
        for found in work.documents
    ]
    if form.shows_text and sum(len(document.text) for document, _ in results) > MAX_CHARACTERS:
        raise Refusal(413, "Too much text for one HTML file.", "文字太多，一个离线网页装不下。请改用别的格式。")
    # What the filters hide may be what joins two names.
    unseen = [found.triples[index] for found in work.documents for index in found.hidden]
    write(name, results, out, work.identity.knowing(unseen))
    in_graph = form.merged and not form.shows_text
    return sum(not (in_graph and has_nameless_end(triple)) for _, triples in results for triple in triples)


def _aliases(work: Work, out: BytesIO) -> int:
    rows = [("same" if r.same else "different", r.name, r.other, r.type, "", r.document, "") for r in work.rulings]
    write_rows([COLUMNS, *rows], out)
    return len(rows)


def _labels(work: Work, out: BytesIO) -> int:
    lines = [f"{as_json(paragraph)}\n" for found in work.documents for paragraph in labelled_paragraphs(found)]
    out.write("".join(lines).encode())
    return len(lines)


_CORRECTIONS = {"aliases": (_aliases, "-aliases", "csv"), "labels": (_labels, "-labels", "jsonl")}
"""Each one's writer, the end of its file's name, and the format that it is like."""
