"""The zip archive that a Word or an Excel file is."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from zhrel.errors import ZhrelError
from zhrel.reading import limits
from zhrel.reading.errors import ReadError


@contextmanager
def package(file: BinaryIO, source: str, what: str) -> Iterator[zipfile.ZipFile]:
    """The archive, once its size is checked. Whatever a library then raises means that the file is damaged."""
    try:
        with zipfile.ZipFile(file) as archive:
            # zipfile never unpacks more than a member declares.
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED:
                raise limits.too_large(source, limits.UNPACKED, "unpacked, the file")
            yield archive
    except (ZhrelError, MemoryError):
        raise
    except Exception as error:
        raise ReadError(f"{source}: damaged, or not {what} ({error}); open it and save it again") from error


def chunks(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as member:
        yield from iter(lambda: member.read(limits.MB), b"")


def nodes(xml: bytes) -> int:
    """The elements and attributes, which drive a parser's memory far more than the bytes do."""
    return xml.count(b"<") - xml.count(b"</") + xml.count(b'="') + xml.count(b"='")


def check_xml(archive: zipfile.ZipFile, names: list[str], source: str, size: int, most_nodes: int) -> None:
    """For the members that are parsed whole."""
    if sum(archive.getinfo(name).file_size for name in names) > size:
        raise limits.too_large(source, size, "unpacked, its XML")
    count = sum(nodes(chunk) for name in names for chunk in chunks(archive, name))
    limits.at_most(count, most_nodes, source, "XML elements and attributes")
