"""The page. The server draws all of it, so that everything but the graph works with JavaScript off."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO
from itertools import groupby
from typing import Any

from flask import Blueprint, Response, abort, render_template, request, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from zhrel import Extractor, drawing
from zhrel.drawing.view import Annotated, build_view
from zhrel.drawing.wording import notes, relation_label
from zhrel.errors import ZhrelError
from zhrel.extraction.pipeline import Finding
from zhrel.graph.identity import Identity
from zhrel.reading.files import SUFFIXES
from zhrel.reading.given import has_chinese
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.writing.formats import FORMATS, write

from . import limits, uploads, why
from .lanes import Lanes
from .results import Results
from .samples import SAMPLES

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
ENCODINGS = {"utf-8": "UTF-8", "gb18030": "GBK / GB18030", "big5": "Big5", "utf-16": "UTF-16"}


@dataclass(frozen=True, slots=True)
class Problem:
    message: str
    detail: str = ""


def in_chinese(error: HTTPException | ZhrelError) -> Problem:
    if isinstance(error, ZhrelError):
        return Problem(uploads.cause(error), str(error))
    if isinstance(error, RequestEntityTooLarge):
        error = limits.body_too_large()
    if isinstance(error, limits.Refusal):
        return Problem(error.chinese)
    if error.code == 500:
        return Problem("zhrel 出了内部错误，详细信息在运行它的终端里。")
    return Problem("没有这个页面。" if error.code == 404 else "看不懂这个请求，请回到首页重试。")


def routes(extractor: Extractor, lanes: Lanes) -> Blueprint:
    page = Blueprint("page", __name__)
    results = Results()
    settings = {
        "scripts": drawing.SCRIPTS,
        "samples": SAMPLES,
        "suffixes": SUFFIXES,
        "encodings": ENCODINGS,
        "downloads": [(name, label, FORMATS[name].suffix) for name, label in DOWNLOADS.items()],
        "relations": extractor.relations,
        "default_threshold": extractor.threshold,
        "max_body": limits.MAX_BODY,
        "too_large": limits.body_too_large().chinese,
    }

    def show(form: Mapping[str, str], **outcome: Any) -> str:
        return render_template("page.html", form=form, **settings, **outcome)

    @page.get("/")
    def blank() -> str:
        return show({})

    @page.post("/")
    def extract() -> tuple[str, int]:
        form: dict[str, str] = {}
        try:
            form = _form()
            threshold = _threshold(form)
            documents, unread = _documents(form, lanes)
            findings = extractor.pipeline.findings(documents, threshold=threshold, open="open" in form)
            annotated = list(_by_document(lanes.for_documents(documents).run(findings)))
        except (HTTPException, ZhrelError) as error:
            return show(form, error=in_chinese(error)), getattr(error, "code", 400)
        key = results.keep([(document, triples) for document, triples, _ in annotated])
        view, chinese = (
            build_view(annotated, Identity().among(triple for found in annotated for triple in found.triples).node),
            any(has_chinese(document.text) for document in documents),
        )
        return show(form, view=view, key=key, unread=unread, chinese=chinese), 200

    @page.get("/results/<key>/why/<int:row>")
    def explain(key: str, row: int) -> str:
        facts = [(document, triple) for document, triples in results.get(key) for triple in triples]
        document, triple = facts[row] if row < len(facts) else abort(404)
        spans = [(end.start, end.end) for end in (triple.subject, triple.object)]
        explanation = lanes.short.call(lambda: extractor.pipeline.explain(document.text, *spans))
        diagram = why.lay_out(explanation, attention=not triple.open)
        return render_template(
            "why.html",
            triple=triple,
            relation=relation_label(triple),
            notes=notes(triple),
            diagram=diagram,
            tags=why.PARTS_OF_SPEECH,
            dependencies=why.DEPENDENCIES,
        )

    @page.get("/results/<key>/download/<name>")
    def download(key: str, name: str) -> Response:
        if name not in DOWNLOADS:
            abort(404)
        result, out = results.get(key), BytesIO()
        lanes.for_documents([document for document, _ in result]).call(lambda: write(name, result, out))
        out.seek(0)
        return send_file(
            out, FORMATS[name].media_type, as_attachment=True, download_name=f"zhrel{FORMATS[name].suffix}"
        )

    @page.errorhandler(ZhrelError)
    def failed(error: ZhrelError) -> tuple[str, int]:
        return render_template("problem.html", error=in_chinese(error)), 400

    return page


def _form() -> dict[str, str]:
    request.max_content_length = limits.MAX_RECEIVED
    form = request.form.to_dict()
    # A browser sends every line end of a text box as CRLF, which would move the offsets in a download.
    form["text"] = SAMPLES.get(form.get("sample", "")) or form.get("text", "").replace("\r\n", "\n")
    return form


def _threshold(form: Mapping[str, str]) -> float | None:
    try:
        threshold = float(form["threshold"]) if form.get("threshold", "").strip() else None
        if threshold is None or 0 <= threshold <= 1:
            return threshold
    except ValueError:
        pass
    raise limits.Refusal(
        400, "The threshold must be from 0 to 1.", "阈值要填 0 到 1 之间的数，例如 0.5；不填则用默认值。"
    )


def _documents(form: Mapping[str, str], lanes: Lanes) -> tuple[list[Document], list[str]]:
    if (request.content_length or 0) > limits.MAX_BODY:
        raise limits.body_too_large()
    upload = request.files.get("file")
    if upload and upload.filename and "sample" not in form:
        names = "encoding", "text_column", "id_column", "subject_column"
        encoding, text, ids, subject = (form.get(name, "").strip() or None for name in names)
        if encoding and encoding not in ENCODINGS:
            raise limits.Refusal(400, "Unknown encoding.", "请从列表里选择文件编码。")
        return uploads.read_upload(
            upload.read(), upload.filename, ReadOptions(encoding, text, ids, subject_column=subject), lanes
        )
    if not form["text"].strip():
        raise limits.Refusal(400, "There is no text.", "请先粘贴一段中文、选择一个文件，或者点一个示例。")
    return [Document(form["text"])], []


def _by_document(findings: list[Finding]) -> Iterator[Annotated]:
    for _, group in groupby(findings, key=lambda finding: id(finding.document)):
        found = list(group)
        triples = [triple for finding in found for triple in finding.triples]
        yield Annotated(found[0].document, triples, [mention for finding in found for mention in finding.mentions])
