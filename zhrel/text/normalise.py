"""One spelling for the models, whatever the script or width. Each character maps to one, so offsets hold."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

# 著 and 着 are one character in traditional text, so the models must not tell them apart.
_SPELLINGS = dict(zip("「」『』・･•‧∙⋅﹒｡著妳牠", "“”‘’······.。着你它", strict=True))
_DOT_IN_NAME = re.compile(r"(?<=[一-鿿])\.(?=[一-鿿])")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def _fold(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    category = unicodedata.category(character)
    if character.isspace() or category in ("Cc", "Cf"):
        return " "
    if category == "Cs":
        return "\ufffd"
    narrow = unicodedata.normalize("NFKC", character)
    simple = _simplifier().convert(narrow)
    return simple if len(simple) == 1 else character


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        self[code] = _fold(chr(code))
        return self[code]


_FOLDING = _Folding()


def normalise(text: str) -> str:
    """Simplified script, narrow digits and letters, and a plain space for whatever is invisible.

    Characters are mapped one by one, never by phrase, so both scripts of a text come out the same.
    """
    return _DOT_IN_NAME.sub("·", text.translate(_FOLDING))


def without_stop(text: str) -> str:
    """A normalised sentence less its final stop, which must not change a result. A question mark stays."""
    return text.rstrip("。.!;, ") or text
