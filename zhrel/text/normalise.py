"""One spelling for the models, whatever the script or width. Each character maps to one, so offsets hold."""

import re
import unicodedata
from functools import cache

from opencc import OpenCC

# 著 and 着 are one character in traditional text, so the models must not tell them apart.
_SPELLINGS = dict(zip("「」『』・･•‧∙⋅﹒｡著妳牠", "“”‘’······.。着你它", strict=True))
# Unicode gives the Kangxi radicals and the compatibility ideographs an equivalent, but not the supplement's.
_LOOK_ALIKES = {
    code: unicodedata.normalize("NFKC", chr(code)) for code in (*range(0x2F00, 0x2FD6), *range(0x3038, 0x303B))
} | str.maketrans(
    "⺁⺇⺎⺏⺐⺒⺓⺛⺝⺞⺟⺠⺩⻁⻄⻅⻆⻉⻋⻑⻓⻔⻗⻘⻙⻚⻛⻜⻝⻡⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲⻳",
    "厂几兀尣尢巳幺旡月歹母民王虎西见角贝车長长门雨青韦页风飞食首马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟",
)
_LOOK_ALIKE = re.compile("[\u2e80-\u2fd5\u3038-\u303a\uf900-\ufaff]")
_DOT_IN_NAME = re.compile(r"(?<=[一-鿿])\.(?=[一-鿿])")


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


def without_radicals(text: str) -> str:
    """With 马 for the radical ⻢, which PDFs emit. No reader can tell them apart, so neither may a name."""
    return _LOOK_ALIKE.sub(lambda found: unicodedata.normalize("NFC", found[0].translate(_LOOK_ALIKES))[0], text)


def _fold(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    category = unicodedata.category(character)
    if character.isspace() or category in ("Cc", "Cf"):
        return " "
    if category == "Cs":
        return "\ufffd"
    narrow = unicodedata.normalize("NFKC", without_radicals(character))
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


def normalise_lines(text: str) -> str:
    """As `normalise`, but keeping its line feeds."""
    return "\n".join(map(normalise, text.split("\n")))


def without_stop(text: str) -> str:
    """A normalised sentence less its final stop, which must not change a result. A question mark stays."""
    return text.rstrip("。.!;, ") or text
