"""Reads files held in memory."""

import io

import pytest

from zhrel.reading.errors import ReadError
from zhrel.reading.files import read_bytes
from zhrel.reading.options import ReadOptions
from zhrel.text.blocks import blocks

FIRST, SECOND = "叶莉是姚明的妻子。", "姚明出生于上海，是篮球运动员。"


def read(content, name, **options):
    return list(read_bytes(content.encode() if isinstance(content, str) else content, name, ReadOptions(**options)))


def texts(content, name, **options):
    return [document.text for document in read(content, name, **options)]


def failure(content, name, **options):
    with pytest.raises(ReadError) as caught:
        read(content, name, **options)
    assert name in str(caught.value)
    return caught.value


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def read_on(content, name, **options):
    """The documents, and each problem's message."""
    problems = []
    data = content.encode() if isinstance(content, str) else content
    return list(read_bytes(data, name, ReadOptions(**options), problems.append)), list(map(str, problems))


def outline(document):
    """Each block's kind with its text, its cells, or its cells by column."""
    found = []
    for block in blocks(document):
        cells = [document.text[start:end] for start, end in block.cells]
        shown = dict(zip(block.columns, cells, strict=True)) if block.columns else cells
        found.append((block.kind, shown or document.text[block.start : block.end]))
    return found
