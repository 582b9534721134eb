"""The functions that `import zhrel` offers."""

import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhrel.errors import InputError
from zhrel.graph.identity import Aliases, Identity
from zhrel.graph.merging import merge
from zhrel.graph.views import as_networkx, as_rows
from zhrel.reading.files import SUFFIXES, find_files, read_files
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.triples import Triple
from zhrel.writing.formats import FORMATS, choose_format
from zhrel.writing.lines import Result
from zhrel.writing.saving import check_output, draft, publish, scratch_beside

if TYPE_CHECKING:
    import networkx

    from zhrel.extraction.extractor import Extractor

Input = str | os.PathLike[str] | Document
AnyPath = str | os.PathLike[str]


@cache
def _bundled() -> "Extractor":
    from zhrel.extraction.extractor import Extractor

    return Extractor()


def extract(
    inputs: Input | Iterable[Input],
    *,
    threshold: float | None = None,
    open: bool = False,
    relations: Collection[str] | None = None,
) -> list[Triple]:
    """The triples that the bundled models find. A `str` is text, and a `Path` is a file or a folder."""
    single = isinstance(inputs, str | bytes | os.PathLike | Document) or not isinstance(inputs, Iterable)
    items = [(inputs, "")] if single else ((item, str(index)) for index, item in enumerate(inputs))  # type: ignore[arg-type]
    documents = (document for item, index in items for document in _documents(item, index))
    return _bundled().extract(documents, threshold=threshold, open=open, relations=relations)


def _documents(item: object, index: str) -> Iterable[Document]:
    if isinstance(item, Document):
        return [item]
    if isinstance(item, os.PathLike):
        return read(item)
    if not isinstance(item, str):
        raise InputError(
            f"expected a str, a Path or a Document, not {type(item).__name__}" + (index and f" (item {index})")
        )
    if item[-10:].lower().endswith(SUFFIXES) and os.path.isfile(item):
        warnings.warn(f"{item!r} is taken as text; to read that file, pass Path({item!r})", stacklevel=2)
    return [Document(item, "", index)]


def read(
    paths: AnyPath | Iterable[AnyPath],
    *,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Iterator[Document]:
    """The documents in files and folders, lazily. A triple's offsets count in its document's `text`."""
    files = find_files([paths] if isinstance(paths, str | os.PathLike) else paths)
    return read_files(files, ReadOptions(encoding, text_column, id_column))


def to_rows(
    triples: Iterable[Triple], *, aliases: Aliases | None = None, per_document: Collection[str] = ()
) -> list[dict[str, Any]]:
    """A dict for each merged fact, as `pandas.DataFrame` takes them."""
    return as_rows(merge(triples, Identity(aliases, per_document)))


def to_networkx(
    triples: Iterable[Triple], *, aliases: Aliases | None = None, per_document: Collection[str] = ()
) -> "networkx.MultiDiGraph":
    """The merged graph. Nodes and edges are keyed by ids that are the same in every run."""
    return as_networkx(merge(triples, Identity(aliases, per_document)))


def save(
    triples: Iterable[Triple],
    path: AnyPath,
    *,
    format: str | None = None,
    documents: Iterable[Document] = (),
    aliases: Aliases | None = None,
    per_document: Collection[str] = (),
) -> None:
    """Writes what `zhrel extract -o path` would. HTML shows the text, so it needs the triples' `documents`."""
    path, found, documents = Path(path), list(triples), list(documents)
    name = choose_format(format, path)
    sources = {triple.source for triple in found} | {document.source for document in documents}
    check_output(
        path, name, [*filter(os.path.isfile, sources), None if isinstance(aliases, Mapping) else aliases], force=True
    )
    results = _by_document(found, documents) if FORMATS[name].shows_text else [(Document(""), found)]
    with scratch_beside(path) as scratch:
        publish(draft(scratch, path, name, results, Identity(aliases, per_document)), path)


def _by_document(triples: list[Triple], documents: Iterable[Document]) -> list[Result]:
    results: list[tuple[Document, list[Triple]]] = [(document, []) for document in documents]
    named: dict[tuple[str, str], list[tuple[Document, list[Triple]]]] = {}
    for result in results:
        named.setdefault((result[0].source, result[0].id), []).append(result)
    for triple in triples:
        # Records may share an id, so the evidence decides.
        for document, own in named.get((triple.source, triple.doc), ()):
            if document.text.startswith(triple.evidence.text, triple.evidence.start):
                own.append(triple)
                break
        else:
            raise InputError(f"this format shows the text: pass documents=, with the one that states {triple}")
    return list(results)
