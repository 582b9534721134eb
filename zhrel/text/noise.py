"""The characters of a sentence that say nothing, and would only cut a name or hide a fact."""

import re

from zhrel.text.normalise import without_radicals

_UNSEEN = (
    "\u00ad\u034f\u061c\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff9-\ufffc"
    "\U000e0000-\U000e01ef"
)
# Not ★ ☆ ♀ ♂ ♪, which stand in titles, nor ❶, which numbers a list.
_EMOJI = (
    "\u20e3\u231a\u231b\u23e9-\u23fa\u2600-\u2604\u2607-\u263f\u2643-\u2668\u2670-\u2775\u2795-\u27bf"
    "\u2b05-\u2b07\u2b50\u2b55\U0001f000-\U0001f0ff\U0001f170-\U0001faff"
)
# What scraped text keeps of its page or its terminal. A line's tag parts words, so only one at either end goes.
_LINE_TAGS = r"(?:</?(?:p|div|br|li)\b[^<>]{0,200}>)++"
_MARKUP = rf"</?(?:[abiu]|em|strong|span|font)(?: [^<>]{{0,200}})?>|\A{_LINE_TAGS}|{_LINE_TAGS}\Z|&nbsp;|\x1b\[[\d;]*m"
_DECORATION = re.compile(f"[{_UNSEEN}{_EMOJI}]|{_MARKUP}")
_BOLD = re.compile(r"(?<!\*)\*\*(?!\*)")
_MASKED = re.compile(r"(?<=[\d王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩冯邓曹])")
"""Stars after a surname or a digit hide the rest of it: 张**."""

_HAN = "[㐀-鿿]"
_PUNCTUATION = "[，。、；：！？《》（）“”「」]"
_SPACE = re.compile(r"(?<=\S)[ \xa0\u2009\u3000](?=\S)")
_PADDING = re.compile(rf"(?<={_HAN}).[\dA-Za-z]|(?<=[\dA-Za-z%]).{_HAN}|(?<={_PUNCTUATION})|.{_PUNCTUATION}")
_DATE_BEFORE = re.compile(r"(?:19|20)\d\d(?:[.．/-]\d\d?){0,2}[-—–－~～]{0,2}\Z")
_ITEM_AFTER = re.compile(r".(?:19|20)\d\d(?:[.．/]\d|[-—–－~～])|.\d\d?[.．、](?!\d)")
_BETWEEN_HAN = re.compile(rf"(?<={_HAN}).{_HAN}")
_LONE = rf"(?<!{_HAN}|\d)(?<!\d )(?![男女等和与與及或饰飾著编編译譯摄攝文图圖]){_HAN}(?!{_HAN})"
_BY_LONE = re.compile(rf"(?<={_LONE})|.{_LONE}")


def noise(written: str) -> set[int]:
    """The places of invisible characters, emoji, stray tags, a chat's `**`, and spaces that part nothing."""
    places = {place for match in _DECORATION.finditer(written) for place in range(*match.span())}
    stars = [match.start() for match in _BOLD.finditer(written)] if "**" in written else []
    if not all(_MASKED.match(written, place) for place in stars):
        places.update(place + step for place in stars for step in (0, 1))
    if not places:
        return set(_idle_spaces(written))
    kept = [place for place in range(len(written)) if place not in places]
    return places | {kept[place] for place in _idle_spaces("".join(written[place] for place in kept))}


def without_noise(written: str) -> str:
    dropped = noise(written)
    return "".join(character for place, character in enumerate(written) if place not in dropped)


def as_seen(written: str) -> str:
    return without_radicals(re.sub(f"[{_UNSEEN}]", "", written))


def _idle_spaces(text: str) -> list[int]:
    """A tab or a wide gap always parts things, and so does a space beside a career's `1988.08`."""
    idle, between = [], []
    for space in _SPACE.finditer(text):
        at = space.start()
        if _BETWEEN_HAN.match(text, at):
            between.append(at)
        elif _PADDING.match(text, at):
            dated = _DATE_BEFORE.search(text, max(0, at - 12), at) and text[at + 1] not in "年人名元万亿个家股米，。"
            if not (dated or _ITEM_AFTER.match(text, at)):
                idle.append(at)
    # Between characters a space mostly parts names or phrases. Where it strands single ones, the text is spaced out.
    stranding = sum(bool(_BY_LONE.match(text, at)) for at in between)
    return idle + between if 2 * stranding >= len(between) else idle
