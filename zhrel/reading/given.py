"""The texts, paths and documents that a Python program passes, as one stream of documents."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from zhrel.arguments import each, expect
from zhrel.reading.files import SUFFIXES, find_files, read_files
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.schema import Schema

Input = str | os.PathLike[str] | Document

_INPUT = str | os.PathLike | Document
_CHINESE = re.compile("[⺀-⿕㐀-鿿\uf900-\ufaff\U00020000-\U0003ffff]")


def given_documents(inputs: Input | Iterable[Input], schema: Schema | None = None) -> Iterator[Document]:
    """A `str` is text, and a `Path` is a file or a folder. Among several, a string's id is its index."""
    items = enumerate(each(inputs, _INPUT, "a str, a Path or a Document, or a list of them"))
    single = isinstance(inputs, _INPUT)
    documents = (
        document for index, item in items for document in _documents(item, "" if single else str(index), schema)
    )
    return noting_no_chinese(documents, warnings.warn)


def _documents(item: Input, index: str, schema: Schema | None) -> Iterable[Document]:
    if isinstance(item, Document):
        expect(item.text, str, "a str as a Document's text", index and f" (item {index})")
        return [item]
    if isinstance(item, os.PathLike):
        return read_files(find_files([item]), ReadOptions(schema=schema))
    if item[-10:].lower().endswith(SUFFIXES) and os.path.isfile(item):
        warnings.warn(f"{item!r} is taken as text; to read that file, pass Path({item!r})", stacklevel=2)
    return [Document(item, "", index)]


def has_chinese(text: str) -> bool:
    return bool(_CHINESE.search(text))


def noting_no_chinese(documents: Iterable[Document], say: Callable[[str], None]) -> Iterator[Document]:
    """Passes the documents on, with a word about each source that had no Chinese in any of them."""
    for source, group in groupby(documents, key=lambda document: document.source):
        chinese = False
        for document in group:
            chinese = chinese or has_chinese(document.text)
            yield document
        if not chinese:
            say(f"{source or 'the input'} has no Chinese in it, and zhrel finds triples only in Chinese text")
