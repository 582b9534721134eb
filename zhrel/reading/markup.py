"""HTML, and Markdown by way of it: the text that a reader sees, with a blank line between blocks."""

import re
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from lxml import etree

from zhrel.reading import limits
from zhrel.reading.decoding import decode
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6]|"
    "header|hr|legend|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_NOT_TEXT = re.compile(
    "aside|button|canvas|datalist|dialog|footer|iframe|menu|nav|noframes|noscript|r[pt]|script|select|style|svg|"
    "template|textarea|title|xml"
)
_FURNITURE_ROLES = {"banner", "complementary", "contentinfo", "menu", "menubar", "navigation", "search"}
_FURNITURE_NAME = re.compile(
    r"(?:(?:main|site|top|page|sub)[-_]?)?(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?)"
    r"|mw-editsection",
    re.IGNORECASE,
)
_UNDISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_LINE_BREAK = "\u2028"
_SOURCE_WRAP = re.compile(r"(?<=[⺀-\uffef“”])\n|\n(?=[⺀-\uffef“”])")
_FOOTNOTE_MARK = re.compile(r"\s*\[[\d\s,–-]{1,12}\]\s*")
_FRONT_MATTER = re.compile(r"\A---\r?\n(?=[\w-]+:)(?:.*\n){1,200}?(?:---|\.\.\.)\r?\n")


def _is_furniture(tag: str, attributes: Mapping[str, str]) -> bool:
    if tag in ("html", "body", "main", "article"):
        return False
    names = f"{attributes.get('id', '')} {attributes.get('class', '')}".split()
    return bool(
        _NOT_TEXT.fullmatch(tag)
        or "hidden" in attributes
        or attributes.get("role") in _FURNITURE_ROLES
        or _UNDISPLAYED.search(attributes.get("style", ""))
        or any(_FURNITURE_NAME.fullmatch(name) for name in names)
    )


class _Blocks:
    """A target for lxml's parser, which then builds no tree."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._blocks: list[str] = []
        self._pieces: list[str] = []
        self._open: list[str] = []
        self._hidden_from: int | None = None
        self._preformatted = self._superscript = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append(tag)
        if len(self._open) > limits.HTML_DEPTH:
            raise ReadError(
                f"{self._source}: elements nest deeper than the limit of {limits.HTML_DEPTH:,}", "too-large"
            )
        if self._hidden_from is None:
            if _BLOCKS.fullmatch(tag):
                self._end_block()
            if _is_furniture(tag, attributes):
                self._hidden_from = len(self._open)
            elif tag == "br":
                self._pieces.append(_LINE_BREAK)
            elif tag == "sup":
                self._superscript = len(self._pieces)
        self._preformatted += tag == "pre"

    def end(self, tag: str) -> None:
        if self._hidden_from is None:
            if _BLOCKS.fullmatch(tag):
                self._end_block()
            elif tag == "sup" and _FOOTNOTE_MARK.fullmatch("".join(self._pieces[self._superscript :][:10])):
                del self._pieces[self._superscript :]
        elif self._hidden_from == len(self._open):
            self._hidden_from = None
        self._preformatted -= tag == "pre"
        self._open.pop()

    def data(self, text: str) -> None:
        if self._hidden_from is None:
            self._pieces.append(text.replace("\n", _LINE_BREAK) if self._preformatted else text)

    def close(self) -> str:
        self._end_block()
        return "\n\n".join(self._blocks)

    def _end_block(self) -> None:
        text = _SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", "".join(self._pieces))
        lines = _SOURCE_WRAP.sub("", text).replace("\n", " ").split(_LINE_BREAK)
        if block := "\n".join(line.strip(" ") for line in lines).strip():
            self._blocks.append(block)
        self._pieces.clear()


def _visible_text(html: str, source: str) -> str:
    parser = etree.HTMLParser(target=_Blocks(source), encoding="utf-8", huge_tree=True)
    return etree.fromstring(html.encode(), parser) if html.strip() else ""


def read_html(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    html = decode(limits.within(file, source, limits.HTML_OR_JSON).read(), source, options.encoding)
    yield Document(_visible_text(html, source), source, source)


def read_markdown(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    from markdown_it import MarkdownIt

    text = decode(limits.within(file, source, limits.MARKDOWN).read(), source, options.encoding)
    # An indented paragraph is how Chinese is written, not code.
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": limits.MARKDOWN_DEPTH + 1})
    parser.enable(["table", "strikethrough"]).disable("code")
    tokens = [token for token in parser.parse(_FRONT_MATTER.sub("", text)) if token.type != "fence"]
    if any(token.level >= limits.MARKDOWN_DEPTH for token in tokens):
        raise ReadError(f"{source}: blocks nest deeper than the limit of {limits.MARKDOWN_DEPTH}", "too-large")
    # CommonMark leaves the stars of **《围城》**是 in place, because punctuation touches them.
    html = re.sub(r"\*\*([^*\n]{1,200})\*\*", r"\1", parser.renderer.render(tokens, parser.options, {}))
    yield Document(_visible_text(html, source), source, source)
