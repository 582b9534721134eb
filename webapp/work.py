"""A result with its corrections. With scripts on, the browser holds it, and sends it along with each request."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from flask import request
from werkzeug.exceptions import BadRequest

from zhrel.drawing.view import Annotated
from zhrel.graph.identity import Identity
from zhrel.reading.aliases import Ruling
from zhrel.reading.saved import triple_from
from zhrel.records import Block, Document, Span
from zhrel.text.sentences import split_sentences
from zhrel.triples import Argument, Triple

from . import limits
from .problems import Problem


@dataclass(frozen=True)
class Reviewed(Annotated):
    """A document whose `triples` are those that count."""

    candidates: Sequence[Triple] = ()
    """Those just under the threshold."""
    rejected: Sequence[Triple] = ()
    """The model's triples that the user removed or changed."""
    hidden: Sequence[int] = ()
    """Which of `triples` the filters hide."""
    checked: Sequence[int] = ()
    """Where each paragraph starts that the user has checked."""
    origins: Sequence[Span] = ()
    """Where the text is only the evidence of saved triples: each part's start here, and in the true document."""

    @property
    def shown(self) -> list[Triple]:
        hidden = set(self.hidden)
        return [triple for index, triple in enumerate(self.triples) if index not in hidden]

    def paragraphs(self) -> list[list[Span]]:
        """Each one's sentences. A table's row is one paragraph."""
        found: list[list[Span]] = []
        block = None
        for sentence in split_sentences(self.document):
            if sentence.block is not block or (sentence.opens_paragraph and sentence.block.kind == "paragraph"):
                found.append([])
            found[-1].append((sentence.start, sentence.end))
            block = sentence.block
        return found

    def for_corrections(self) -> dict[str, Any]:
        """What `corrections.js` needs beside the view's data."""
        document = self.document
        return {
            "document": asdict(document),
            "key": document.digest(),
            "digest": next((triple.digest for triple in (*self.triples, *self.candidates)), document.digest()),
            "origins": self.origins,
            "paragraphs": self.paragraphs(),
            "candidates": [triple.to_dict() for triple in self.candidates],
        }


@dataclass(frozen=True)
class Work:
    documents: Sequence[Reviewed]
    open: bool = False
    problems: Sequence[Problem] = ()
    """The files and the parts of files that were not read."""
    rulings: Sequence[Ruling] = ()

    @property
    def triples(self) -> list[Triple]:
        return [triple for found in self.documents for triple in found.triples]

    @property
    def identity(self) -> Identity:
        return Identity(list(self.rulings))


def posted_work() -> Work:
    request.max_content_length = limits.MAX_RECEIVED
    try:
        sent = request.get_json()
        return Work(
            list(map(_reviewed, sent["documents"])),
            bool(sent.get("open")),
            [Problem(**problem) for problem in sent.get("problems", ())],
            rulings=[Ruling("the page", **ruling) for ruling in sent.get("rulings", ())],
        )
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError):
        raise BadRequest from None


def _reviewed(sent: dict[str, Any]) -> Reviewed:
    document = _frozen(sent["document"])
    digest = {"digest": sent.get("digest", "")}
    triples: dict[str, Any] = {
        name: [triple_from(triple | digest) for triple in sent.get(name, ())]
        for name in ("triples", "candidates", "rejected")
    }
    return Reviewed(
        Document(**document | {"layout": tuple(Block(**block) for block in document.get("layout", ()))}),
        mentions=[Argument(**mention) for mention in sent.get("mentions", ())],
        **triples,
        **{name: _frozen(sent.get(name, ())) for name in ("hidden", "checked", "origins")},
    )


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _frozen(item) for name, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
