"""The user's own terms, in jieba's format."""

import csv
import re
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.decoding import decode
from zhrel.text.noise import without_noise
from zhrel.text.normalise import normalise

_TAGS = {
    "人物": ("nr", "nrt", "nrfg", "nh", "per", "person"),
    "机构": ("nt", "ni", "org", "organization", "organisation"),
    "地点": ("ns", "loc", "location", "place"),
    "作品": ("nw", "work"),
    "日期": ("t", "time", "date"),
    "数量": ("m", "mq"),
    "其他": ("nz",),
}
_TYPES = {tag: name for name, tags in _TAGS.items() for tag in tags}
# As in jieba, a word may hold spaces; so a type is in small letters, in capitals, or not Latin at all.
_ENTRY = re.compile(r"(?P<word>.+?)(?: \d+)?(?: (?P<tag>[a-z]+|N[his]|PER|ORG|LOC|TIME|[^\x00-\x7f]+))?")
_HEADER = re.compile(
    r"(?:词[语条汇]?|名称|实体|术语|word|term|name)[,;\s]+(?:词频|频率|词性|类[型别]|freq|tag|type)", re.I
)


def read_dictionary(path: str | Path) -> dict[str, str]:
    """Each normalised word with its entity type, or with "" if it only has to stay whole.

    A line is a word, then optionally a frequency, then optionally a type or one of jieba's tags. Spaces, tabs
    or commas part them.
    """
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read the dictionary: {error.strerror}") from None
    lines = [line.strip() for line in decode(data, str(path)).splitlines()]
    entries = [line for line in lines if line and not line.startswith("#")]
    # A title may hold a comma, but in a spreadsheet's list most lines do.
    separator = next((mark for mark in ",;，" if 2 * sum(mark in line for line in entries) > len(entries)), "")
    separator = separator or ("," if Path(path).suffix.lower() == ".csv" else "")
    words: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        if line and not line.startswith("#") and (line != entries[0] or not _HEADER.match(normalise(line))):
            word, tag = _entry(line, separator, f"{path}, line {number}")
            if word:
                words[word] = _TYPES.get(tag.lower(), "" if tag.isascii() else tag)
    return words


def _entry(line: str, separator: str, where: str) -> tuple[str, str]:
    """The word, as it would stand in a sentence, and its tag."""
    cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)) if separator else [line]
    word, *rest = (" ".join(normalise(cell).split()) for cell in cells)
    tags = [cell for cell in rest if cell and not cell.isdecimal()]
    if len(tags) > 1:
        raise InputError(f"{where}: expected one word, then optionally its frequency and its type")
    if not rest and (entry := _ENTRY.fullmatch(word)):
        word, tags = entry["word"], [entry["tag"] or ""]
    return without_noise(word), "".join(tags)
