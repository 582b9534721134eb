"""One HTML file that shows the text, its facts and their graph, and needs nothing else."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence

from jinja2 import Environment, FileSystemLoader

from zhrel.drawing import JSON_STYLE, SCRIPTS, STATIC, TEMPLATES
from zhrel.drawing.view import Annotated, build_view
from zhrel.errors import InputError
from zhrel.graph.identity import Identity
from zhrel.records import Document
from zhrel.triples import Triple

MAX_CHARACTERS = 2_000_000


def render_html(results: Iterable[tuple[Document, Sequence[Triple]]], identity: Identity) -> str:
    """The page for some documents and their triples. `identity` decides which ends are one node."""
    view = build_view(list(_within_limit(results)), identity)
    style = _read("findings.css")
    script = "\n".join([*map(_read, SCRIPTS), 'showAsFound(document.querySelector(".findings"));'])
    policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:"
    environment = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
    environment.policies["json.dumps_kwargs"] = JSON_STYLE
    return environment.get_template("drawing/export.html").render(view=view, style=style, script=script, policy=policy)


def _within_limit(results: Iterable[tuple[Document, Sequence[Triple]]]) -> Iterator[Annotated]:
    characters = 0
    for document, triples in results:
        characters += len(document.text)
        if characters > MAX_CHARACTERS:
            raise InputError(
                f"An HTML file holds at most {MAX_CHARACTERS:,} characters of text, as a browser has to show them all. "
                "Extract fewer documents at a time, or write GraphML and open it in Gephi."
            )
        yield Annotated(document, triples)


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
