"""The user's own terms, in jieba's format."""

import re
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.name_lists import Header, read_entries, split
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
_FREQUENCY = r"\d+(?:\.\d+)?(?:[Ee][-+]?\d+)?"
# As in jieba, a word may hold spaces; so a type is in small letters, in capitals, or not Latin at all.
_ENTRY = re.compile(r"(?P<word>.+?)(?: \d+)?(?: (?P<tag>[a-z]+|N[his]|PER|ORG|LOC|TIME|[^\x00-\x7f]+))?")
_WORD = re.compile("词[语条汇]?|(?:实体)?名称|实体|术语|word|term|name")
_TAG = re.compile("词性|(?:实体)?类[型别]|tag|type|pos")
_ABOUT = re.compile(f"{_TAG.pattern}|词频|频率|freq(?:uency)?")


def read_dictionary(path: str | Path) -> dict[str, str]:
    """Each normalised word with its entity type, or with "" if it only has to stay whole.

    A line is a word, then optionally a frequency, then optionally a type or one of jieba's tags. Spaces, tabs
    or commas part them. Under a header, they may stand in any order.
    """
    header, lines = read_entries(path, "the dictionary", _WORD, _ABOUT)
    if header and header.columns(_WORD)[0] == 0 and all(map(_ABOUT.fullmatch, header.names[1:])):
        # The usual order, in which a line may leave its frequency out.
        header = None
    # A title may hold a comma, but in a spreadsheet's list most lines do.
    separator = next((mark for mark in ",;，" if 2 * sum(mark in line for _, line in lines) > len(lines)), "")
    separator = separator or ("," if Path(path).suffix.lower() == ".csv" else "")
    words: dict[str, str] = {}
    for number, line in lines:
        word, tag = _under(header, line) if header else _in_order(line, separator, f"{path}, line {number}")
        # As it would stand in a sentence.
        if word := without_noise(word).strip():
            words[word] = _TYPES.get(tag.lower(), "" if tag.isascii() else tag)
    return words


def _tidy(cell: str) -> str:
    return " ".join(normalise(cell).split())


def _under(header: Header, line: str) -> tuple[str, str]:
    cells = header.cells(line)
    return _tidy(cells[header.columns(_WORD)[0]]), next((_tidy(cells[at]) for at in header.columns(_TAG)), "")


def _in_order(line: str, separator: str, where: str) -> tuple[str, str]:
    word, *rest = map(_tidy, split(line, separator) if separator else [line])
    tags = [cell for cell in rest if cell and not re.fullmatch(_FREQUENCY, cell)]
    if len(tags) > 1:
        raise InputError(f"{where}: expected one word, then optionally its frequency and its type")
    if not rest and (entry := _ENTRY.fullmatch(word)):
        return entry["word"], entry["tag"] or ""
    return word, "".join(tags)
