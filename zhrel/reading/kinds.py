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

_REFUSALS: dict[str, tuple[Kind, str]] = {
    "picture": ("picture", "a kind of picture that zhrel does not read; save it as PNG, JPEG or PDF"),
    "archive": ("unsupported", "an archive; unpack it, and give zhrel the folder"),
    "recording": ("unsupported", "a sound or a video; give zhrel a transcript"),
    "old-word": ("old-format", "an old Word file; save it as .docx"),
    "old-excel": ("old-format", "an old Excel file; save it as .xlsx"),
    "writer": ("unsupported", "a word processor's format that zhrel does not read; save it as .docx"),
    "sheet": ("unsupported", "a spreadsheet format that zhrel does not read; save it as .xlsx"),
    "slides": ("unsupported", "a slide show; export it as PDF"),
    "web-archive": ("unsupported", "a web archive; save the page as HTML"),
    "book": ("unsupported", "a book format that zhrel does not read; convert it to text or PDF"),
    "locked": (
        "old-format",
        "an old Word or Excel file (.doc, .xls), or one with a password; save it as .docx or .xlsx, with no password",
    ),
    "misnamed": ("unsupported", "an archive, or a Word or Excel file under another name; give it its true extension"),
}
"""The kind and the message for each reason."""


def _by_suffix(suffixes: dict[str, str]) -> dict[str, str]:
    return {suffix: reason for reason, listed in suffixes.items() for suffix in listed.split()}


UNREAD_DOCUMENTS = _by_suffix(
    {
        "old-word": "doc wps",
        "old-excel": "xls et",
        "writer": "rtf odt pages",
        "sheet": "ods numbers",
        "slides": "ppt pptx dps",
        "web-archive": "mht mhtml",
        "book": "epub mobi caj ofd",
    }
)
"""Formats that hold text: even in a folder, not reading one is a failure."""
_UNREAD = UNREAD_DOCUMENTS | _by_suffix(
    {
        "picture": "gif bmp tif tiff webp heic",
        "archive": "zip gz bz2 xz 7z rar tar tgz",
        "recording": "mp3 wav m4a aac flac ogg wma amr mp4 mov avi mkv wmv webm",
    }
)
_SIGNATURES = {
    (b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*"): "picture",
    (b"\x1f\x8b", b"Rar!\x1a", b"7z\xbc\xaf"): "archive",
    (b"ID3\x02", b"ID3\x03", b"ID3\x04"): "recording",
    (b"{\\rtf",): "writer",
    (b"\xd0\xcf\x11\xe0",): "locked",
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
        why = "misnamed"
    if why:
        kind, message = _REFUSALS[why]
        raise ReadError(f"{source}: {message}", kind, reason=why)
    if head.startswith(b"%PDF-"):
        return "pdf"
    if head.startswith((PNG, _JPEG)):
        return "png"
    if suffix in READERS:
        return suffix
    return "jsonl" if _JSON_RECORD.match(head) else "html" if _WEB_PAGE.match(head) else "txt"
