"""The JSON API."""

import json
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from flask import Blueprint, request
from werkzeug.exceptions import BadRequest

from zhrel import Extractor
from zhrel.errors import InputError
from zhrel.reading.given import has_chinese
from zhrel.records import Document
from zhrel.writing.analyses import analysed_sentences

from . import limits
from .lanes import Lanes

_SHAPE = 'Send a JSON object with either "text", a string, or "texts", a list of strings.'


def routes(extractor: Extractor, lanes: Lanes) -> Blueprint:
    api = Blueprint("api", __name__)
    release = version("zhrel")

    @api.post("/extract")
    def extract() -> dict[str, Any]:
        body = _body(options=("threshold", "open", "relations"))
        documents = _documents(body)
        findings = extractor.pipeline.findings(documents, **_options(body))
        found = lanes.for_documents(documents).run(finding.triples for finding in findings)
        answer: dict[str, Any] = {"triples": [triple.to_dict() for triples in found for triple in triples]}
        texts = [document.text for document in documents if document.text.strip()]
        if texts and not any(map(has_chinese, texts)):
            answer["notice"] = "The text has no Chinese in it, and zhrel finds triples only in Chinese text."
        return answer

    @api.post("/analyze")
    def analyze() -> dict[str, Any]:
        documents = _documents(_body(options=()))
        return {
            "sentences": lanes.for_documents(documents).run(analysed_sentences(extractor.pipeline.analyser, documents))
        }

    @api.get("/relations")
    def relations() -> dict[str, Any]:
        return {**extractor.pipeline.schema.to_dict(), "threshold": extractor.threshold}

    @api.get("/health")
    def health() -> dict[str, Any]:
        return {"status": "ok", "version": release}

    @api.errorhandler(InputError)
    def unusable(error: InputError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 400

    return api


def _body(options: Collection[str]) -> dict[str, Any]:
    """The request's JSON, whatever its Content-Type: `curl -d` calls it a form."""
    try:
        body = json.loads(request.get_data())
        json.dumps(body, ensure_ascii=False).encode()
    except RecursionError:
        raise BadRequest(f"The JSON is nested too deeply. {_SHAPE}") from None
    except UnicodeEncodeError:
        raise BadRequest("A string holds half of a surrogate pair. Was it cut in the middle of an emoji?") from None
    except ValueError as error:
        raise BadRequest(f"The body is not JSON in UTF-8: {error}. {_SHAPE}") from None
    if not isinstance(body, dict) or ("text" in body) == ("texts" in body):
        raise BadRequest(_SHAPE)
    known = ("text", "texts", *options)
    for field in body:
        if field not in known:
            raise BadRequest(f'Unknown field "{field[:40]}". The fields are: {", ".join(known)}.')
    return body


def _documents(body: dict[str, Any]) -> list[Document]:
    if isinstance(body.get("text"), str):
        return [Document(body["text"])]
    texts = body.get("texts")
    if not _is_strings(texts):
        raise BadRequest(_SHAPE)
    limits.check_size(0, len(body["texts"]))
    return [Document(text, id=str(index)) for index, text in enumerate(body["texts"])]


def _options(body: dict[str, Any]) -> dict[str, Any]:
    threshold, open_triples, relations = body.get("threshold"), body.get("open", False), body.get("relations")
    if threshold is not None and not (type(threshold) in (int, float) and 0 <= threshold <= 1):
        raise BadRequest('"threshold" must be a number from 0 to 1.')
    if not isinstance(open_triples, bool):
        raise BadRequest('"open" must be true or false.')
    if relations is not None and not _is_strings(relations):
        raise BadRequest('"relations" must be a list of strings.')
    return {"threshold": threshold, "open": open_triples, "relations": relations}


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
