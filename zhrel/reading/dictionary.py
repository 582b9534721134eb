"""The user's own terms, in jieba's format."""

import re
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.decoding import decode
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


def read_dictionary(path: str | Path) -> dict[str, str]:
    """Each normalised word with its entity type, or with "" if it only has to stay whole.

    A line is a word, then optionally a frequency, then optionally a type or one of jieba's tags.
    """
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot read the dictionary: {error.strerror}") from None
    words: dict[str, str] = {}
    for line in decode(data, str(path)).splitlines():
        entry = _ENTRY.fullmatch(" ".join(normalise(line).split()))
        if entry and not entry["word"].startswith("#"):
            tag = entry["tag"] or ""
            words[entry["word"]] = _TYPES.get(tag.lower(), "" if tag.isascii() else tag)
    return words
