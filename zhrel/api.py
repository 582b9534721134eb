"""The functions that `import zhrel` offers."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zhrel.arguments import PATH, each, expect
from zhrel.folder import extractor_schema
from zhrel.graph import merging
from zhrel.graph.identity import Identity
from zhrel.graph.rulings import Aliases
from zhrel.graph.views import as_networkx, as_rows
from zhrel.reading.files import find_files, read_files
from zhrel.reading.given import Input
from zhrel.reading.options import ReadOptions
from zhrel.reading.saved import load_triples
from zhrel.records import Document
from zhrel.triples import Triple
from zhrel.writing.escaping import flattened
from zhrel.writing.formats import choose_format, results_of
from zhrel.writing.saving import check_output, draft, publish, scratch_beside

if TYPE_CHECKING:
    import networkx

    from zhrel.extraction.extractor import Extractor

AnyPath = str | os.PathLike[str]


@cache
def bundled_extractor() -> "Extractor":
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
    return bundled_extractor().extract(inputs, threshold=threshold, open=open, relations=relations)


def read(
    paths: AnyPath | Iterable[AnyPath],
    *,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    subject_column: str | None = None,
    model: str | Path | None = None,
) -> Iterator[Document]:
    """The documents in files and folders, lazily. A triple's offsets count in its document's `text`.

    A sheet with no text column is read as a table if a header names a relation of `model`.
    """
    expect(model, PATH | None, "a str or a Path as model")
    columns = {"text_column": text_column, "id_column": id_column, "subject_column": subject_column}
    for name, value in (("encoding", encoding), *columns.items()):
        expect(value, str | None, f"a str as {name}")
    files = find_files(each(paths, PATH, "a str or a Path, or a list of them"))
    return read_files(
        files,
        ReadOptions(encoding, text_column, id_column, subject_column=subject_column, schema=extractor_schema(model)),
    )


def load(paths: AnyPath | Iterable[AnyPath]) -> list[Triple]:
    """The triples in files that were saved as JSON lines."""
    return list(load_triples(map(os.fspath, each(paths, PATH, "a str or a Path, or a list of them"))))


def to_rows(
    triples: Iterable[Triple],
    *,
    aliases: Aliases | None = None,
    per_document: Collection[str] = (),
    merge: str = "auto",
) -> list[dict[str, Any]]:
    """A dict for each merged fact and set of qualifiers, as `pandas.DataFrame` takes them."""
    return as_rows(merging.merge(_triples(triples), Identity(aliases, per_document, merge)))


def to_networkx(
    triples: Iterable[Triple],
    *,
    aliases: Aliases | None = None,
    per_document: Collection[str] = (),
    merge: str = "auto",
    flat: bool = False,
) -> "networkx.MultiDiGraph":
    """The merged graph, keyed by ids that are the same in every run. If `flat`, lists are JSON, as GraphML needs."""
    graph = merging.merge(_triples(triples), Identity(aliases, per_document, merge))
    return as_networkx(graph, flattened if flat else dict)


def save(
    triples: Iterable[Triple],
    path: AnyPath,
    *,
    format: str | None = None,
    documents: Iterable[Document] = (),
    aliases: Aliases | None = None,
    per_document: Collection[str] = (),
    merge: str = "auto",
) -> None:
    """Writes what `zhrel extract -o path` would. HTML shows the text, so it needs the triples' `documents`."""
    expect(path, PATH, "a str or a Path to save to")
    path, found = Path(path), list(_triples(triples))
    documents = list(each(documents, Document, "the Documents that zhrel.read gives, or zhrel.Document(text)"))
    identity = Identity(aliases, per_document, merge)
    name = choose_format(format, path)
    sources = {triple.source for triple in found} | {document.source for document in documents}
    check_output(
        path, name, [*filter(os.path.isfile, sources), aliases if isinstance(aliases, str | Path) else None], force=True
    )
    with scratch_beside(path) as scratch:
        publish(draft(scratch, path, name, results_of(name, found, documents), identity), path)


def _triples(triples: Iterable[Triple]) -> Iterator[Triple]:
    return each(triples, Triple, "the Triples that zhrel.extract gives")
