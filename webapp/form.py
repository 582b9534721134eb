"""From the form to a result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby

from flask import request

from zhrel.extraction.pipeline import Finding, Pipeline
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.schema import Schema

from . import excerpts, limits
from .lanes import Lanes
from .problems import OPTIONS
from .samples import SAMPLES
from .uploads import Uploads
from .work import Reviewed, Work

ENCODINGS = {"utf-8": "UTF-8", "gb18030": "GBK / GB18030", "big5": "Big5", "utf-16": "UTF-16"}
_NEAR = 0.5
"""A triple with this share of the threshold is offered as a candidate."""

Report = Callable[[str, float | None], None]
"""Hears what is under way, and the share of it that is done."""


def posted_form() -> dict[str, str]:
    request.max_content_length = limits.MAX_RECEIVED
    form = request.form.to_dict()
    # A browser sends every line end of a text box as CRLF, which would move the offsets in a download.
    form["text"] = SAMPLES.get(form.get("sample", "")) or form.get("text", "").replace("\r\n", "\n")
    return form


def options_in_use(form: Mapping[str, str]) -> list[str]:
    """Those for files, in words."""
    values = {label: form.get(name, "").strip() for name, label in OPTIONS.items()}
    return [f"{label}“{ENCODINGS.get(value, value)}”" for label, value in values.items() if value]


def has_files(form: Mapping[str, str]) -> bool:
    return "sample" not in form and any(upload.filename for upload in request.files.getlist("file"))


def run(form: Mapping[str, str], pipeline: Pipeline, lanes: Lanes, report: Report) -> Work:
    """A result with no documents has the problems that say why."""
    chosen, is_open, read = _threshold(form), "open" in form, _read(form, pipeline.schema, lanes, report)
    threshold = chosen if chosen is not None else 0.0 if is_open else pipeline.threshold
    findings = pipeline.findings(read.documents, threshold=threshold * _NEAR, open=is_open)
    found = lanes.for_documents(read.documents).run(_reported(findings, read.documents, report))
    documents = [*_by_document(found, threshold), *excerpts.as_documents(read.saved, chosen or 0)]
    return Work(documents, is_open, read.problems)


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


def _read(form: Mapping[str, str], schema: Schema, lanes: Lanes, report: Report) -> Uploads:
    if (request.content_length or 0) > limits.MAX_BODY:
        raise limits.body_too_large()
    if not has_files(form):
        if not form["text"].strip():
            raise limits.Refusal(400, "There is no text.", "请先粘贴一段中文、选择文件，或者点一个示例。")
        return Uploads([Document(form["text"])])
    encoding, text, ids, subject = (form.get(name, "").strip() or None for name in OPTIONS)
    if encoding and encoding not in ENCODINGS:
        raise limits.Refusal(400, "Unknown encoding.", "请从列表里选择文件编码。")
    scans = count(1)
    options = ReadOptions(
        encoding,
        text,
        ids,
        subject_column=subject,
        schema=schema,
        most_scans=limits.MAX_SCANS,
        progress=lambda _: report(f"正在识别第 {next(scans)} 张扫描页", None),
    )
    uploads, files = Uploads(), request.files.getlist("file")
    for done, file in enumerate(files):
        report(f"正在读取 {file.filename}", done / len(files) if done else None)
        uploads.read(file.read(), file.filename or "", options, lanes)
    return uploads


def _reported(findings: Iterable[Finding], documents: Sequence[Document], report: Report) -> Iterator[Finding]:
    total, before = sum(len(document.text) for document in documents), 0
    report("正在抽取", 0)
    for finding in findings:
        done = before + (finding.sentence.end if finding.sentence else 0)
        report(f"正在抽取：{done:,} / {total:,} 字", done / total)
        before += len(finding.document.text) * finding.last
        yield finding


def _by_document(findings: list[Finding], threshold: float) -> Iterator[Reviewed]:
    for _, group in groupby(findings, key=lambda finding: id(finding.document)):
        found = list(group)
        triples = [triple for finding in found for triple in finding.triples]
        yield Reviewed(
            found[0].document,
            [triple for triple in triples if triple.score >= threshold],
            [mention for finding in found for mention in finding.mentions],
            candidates=[triple for triple in triples if triple.score < threshold],
        )
