"""What a file is, by its name and its first bytes."""

import re
from importlib.util import find_spec
from pathlib import PurePath

from zhrel.reading.errors import Kind, ReadError

PNG, _JPEG = b"\x89PNG", b"\xff\xd8\xff"
PICTURES = ("png", "jpg", "jpeg")
READERS = {
    "txt": ("plain", "read"),
    "md": ("markdown", "read"),
    "markdown": ("markdown", "read"),
    "html": ("html", "read"),
    "htm": ("html", "read"),
    "xhtml": ("html", "read"),
    "shtml": ("html", "read"),
    "jsonl": ("jsonl", "read"),
    "ndjson": ("jsonl", "read"),
    "json": ("jsonl", "read"),
    "csv": ("delimited", "read"),
    "tsv": ("delimited", "read"),
    "docx": ("word", "read"),
    "xlsx": ("excel", "read"),
    "xlsm": ("excel", "read"),
    "pdf": ("pdf", "read"),
    **dict.fromkeys(PICTURES, ("picture", "read")),
}
"""Each extension's module and function."""

_PICTURE: tuple[Kind, str] = "picture", "a kind of picture that zhrel does not read; save it as PNG, JPEG or PDF"
_ARCHIVE: tuple[Kind, str] = "unsupported", "an archive; unpack it, and give zhrel the folder"
_OTHER_DOCUMENTS: dict[str, tuple[Kind, str]] = {
    "doc wps": ("old-format", "an old Word file; save it as .docx"),
    "xls et": ("old-format", "an old Excel file; save it as .xlsx"),
    "rtf odt pages": ("unsupported", "a word processor's format that zhrel does not read; save it as .docx"),
    "ods numbers": ("unsupported", "a spreadsheet format that zhrel does not read; save it as .xlsx"),
    "ppt pptx dps": ("unsupported", "a slide show; export it as PDF"),
    "mht mhtml": ("unsupported", "a web archive; save the page as HTML"),
    "epub mobi caj ofd": ("unsupported", "a book format that zhrel does not read; convert it to text or PDF"),
}
UNREAD_DOCUMENTS = {suffix: why for suffixes, why in _OTHER_DOCUMENTS.items() for suffix in suffixes.split()}
"""Formats that hold text: even in a folder, not reading one is a failure."""
_UNREAD = (
    UNREAD_DOCUMENTS
    | dict.fromkeys(("gif", "bmp", "tif", "tiff", "webp", "heic"), _PICTURE)
    | dict.fromkeys(("zip", "gz", "bz2", "xz", "7z", "rar", "tar", "tgz"), _ARCHIVE)
)
_SIGNATURES: dict[tuple[bytes, ...], tuple[Kind, str]] = {
    (b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): _PICTURE,
    (b"\x1f\x8b", b"Rar!\x1a", b"7z\xbc\xaf"): _ARCHIVE,
    (b"{\\rtf",): UNREAD_DOCUMENTS["rtf"],
    (b"\xd0\xcf\x11\xe0",): (
        "old-format",
        "an old Word or Excel file (.doc, .xls), or one with a password; save it as .docx or .xlsx, with no password",
    ),
}
_JSON_RECORD = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.IGNORECASE)


def has_ocr() -> bool:
    return all(map(find_spec, ("rapidocr", "pdfplumber")))


def extension(name: str) -> str:
    return PurePath(name).suffix[1:].lower()


def format_of(source: str, head: bytes, chosen: str | None) -> str:
    """A key of `READERS`. Where the name says nothing, as on standard input, the first bytes decide."""
    suffix = chosen or extension(source)
    why = _UNREAD.get(suffix) or next((why for marks, why in _SIGNATURES.items() if head.startswith(marks)), None)
    if not why and head.startswith(b"PK\x03\x04") and READERS.get(suffix, ("",))[0] not in ("word", "excel"):
        why = "unsupported", "an archive, or a Word or Excel file under another name; give it its true extension"
    if why:
        raise ReadError(f"{source}: {why[1]}", why[0])
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith((PNG, _JPEG)):
        return "png"
    if suffix in READERS:
        return suffix
    return "jsonl" if _JSON_RECORD.match(head) else "html" if _WEB_PAGE.match(head) else "txt"
