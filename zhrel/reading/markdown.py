"""Markdown, by way of HTML."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.token import Token

from zhrel.reading import limits
from zhrel.reading.decoding import decode
from zhrel.reading.errors import Item
from zhrel.reading.html import visible_document
from zhrel.reading.options import ReadOptions
from zhrel.reading.visibility import FURNITURE, NOT_TEXT

_FRONT_MATTER = re.compile(r"\A---\n(?=[\w-]+:)(?:.*\n){1,200}?(?:---|\.\.\.)\n")
_MARKS = (*"\n|*_~`[<>&\\!", "- ", "+ ", ". ", ") ")
_INLINE_DEPTH = 5
_INLINE_MARK = re.compile(r"[*_~`\[<&\\\n]")
# CommonMark has neither, and would take a footnote's text for a link's target.
_FOOTNOTE_OR_WIKI_LINK = re.compile(r"\[\^[\w-]{1,30}\]:?|\[\[(?:[^\[\]|\n]{1,100}\|)?([^\[\]|\n]{1,100})\]\](?!\()")
_FENCE = re.compile(r"^ *(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_RAW = "script|style|textarea|title|iframe|noframes|noembed|xmp|plaintext"
_RAW_TAG = re.compile(rf"<(/?)({_RAW})\b", re.IGNORECASE)
_HIDING_TAG = re.compile(rf"<(/?)({_RAW}|{NOT_TEXT}|{FURNITURE})\b", re.IGNORECASE)
_OPENS_LINE = re.compile(rf"^ *<(?=({_RAW}|!--|\?))|</({_RAW})>|(-->|\?>)", re.IGNORECASE | re.MULTILINE)
# CommonMark leaves the marks of **《围城》**是 and ~~《围城》~~是 in place, because punctuation touches them.
_BOLD, _STRUCK = (
    re.compile(r"\*\*([^*\n]{1,200})\*\*"),
    re.compile(r"(?<!~)~~(?![\s~，。！])[^~\n<]{1,200}(?<!\s)~~(?!~)"),
)


def _replaced(text: str, edits: list[tuple[int, int, str]]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end, new in sorted(edits):
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])


def _without_false_fences(text: str) -> str:
    """A line of tildes is a divider, and a fence that nothing closes must not make code of the rest."""
    false: list[re.Match[str]] = []
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text):
        if opening is None and fence[1].startswith("~~~~") and not re.fullmatch(r"\s*[A-Za-z]+\s*", fence[2]):
            false.append(fence)
        elif opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            opening = None
    return _replaced(text, [(*fence.span(), fence[2].strip("~ ")) for fence in (*false, *filter(None, [opening]))])


def _without_endless_html(text: str) -> str:
    """A line that opens with `<script>` or `<!--` would start raw HTML that runs until its end mark."""
    unclosed: dict[str, list[int]] = {}
    for mark in _OPENS_LINE.finditer(text):
        if mark[1]:
            unclosed.setdefault(mark[1].lower(), []).append(mark.end() - 1)
        elif places := unclosed.get({"-->": "!--", "?>": "?"}.get(mark[3]) or mark[2].lower()):
            places.pop()
    return _replaced(text, [(at, at + 1, "&lt;") for places in unclosed.values() for at in places])


def _tags_as_text(html: str, tags: re.Pattern[str]) -> str:
    """A tag that its own block does not close is only being named, and must not hide what follows."""
    unclosed: dict[str, list[int]] = {}
    for tag in tags.finditer(html):
        places = unclosed.setdefault(tag[2].lower(), [])
        if not tag[1]:
            places.append(tag.start())
        elif places:
            places.pop()
    return _replaced(html, [(at, at + 1, "&lt;") for places in unclosed.values() for at in places])


class _Html(list[Token]):
    """Stands in for the parser's list of tokens, and keeps each as a short string: tokens take twenty times more."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._last: Token | None = None
        self.pieces: list[str] = []
        self.inline: list[int] = []
        """The pieces that are still Markdown. Their links may be defined further down."""

    def append(self, token: Token | None) -> None:
        # The parser fills a token in after adding it.
        last, self._last = self._last, token
        if last is None or last.type == "fence":
            return
        if last.level >= limits.MARKDOWN_DEPTH:
            raise limits.too_deep(self._source, "blocks", limits.MARKDOWN_DEPTH)
        limits.at_most(len(self.pieces), limits.TAGS, self._source, "tags")
        if last.type == "inline":
            self.inline.append(len(self.pieces))
            self.pieces.append(last.content)
        elif last.type == "html_block":
            self.pieces.append(_tags_as_text(last.content, _RAW_TAG))
        else:
            self.pieces.append(f"</{last.tag}>" if last.nesting < 0 else f"<{last.tag}>")


def _inline(parser: MarkdownIt, text: str, references: dict[str, Any]) -> str:
    if not _INLINE_MARK.search(text):
        return escapeHtml(text)
    html = _tags_as_text(parser.renderInline(text, references), _HIDING_TAG)
    return _STRUCK.sub("", _BOLD.sub(r"\1", html))


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    text = decode(limits.within(file, source, limits.MARKDOWN).read(), source, options.encoding)
    text = _FRONT_MATTER.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    limits.at_most(sum(map(text.count, _MARKS)), limits.MARKDOWN_MARKS, source, "lines, table cells and marks")
    text = _FOOTNOTE_OR_WIKI_LINK.sub(r"\1", text)
    # An indented paragraph is how Chinese is written, not code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": limits.MARKDOWN_DEPTH + 1})
    parser.enable(["table", "strikethrough"]).disable("code")
    html = _Html(source)
    references: dict[str, Any] = {}
    parser.block.parse(_without_endless_html(_without_false_fences(text)), parser, references, html)
    html.append(None)
    # Each bracket that is left open costs a search this deep.
    parser.options["maxNesting"] = _INLINE_DEPTH
    for at in html.inline:
        html.pieces[at] = _inline(parser, html.pieces[at], references)
    yield visible_document("".join(html.pieces), source)
