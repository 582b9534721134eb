"""The corrections as labels, in the layout that `zhrel train` calls `corrections`: a line for each paragraph."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from zhrel.records import Span
from zhrel.triples import Argument, Triple

from .work import Reviewed

T = TypeVar("T")


def labelled_paragraphs(found: Reviewed) -> Iterator[dict[str, Any]]:
    """A checked paragraph gives all its triples. Any other gives only what the user corrected in it."""
    paragraphs, checked = found.paragraphs(), set(found.checked)
    starts = [sentences[0][0] for sentences in paragraphs]

    def by_paragraph(items: Iterable[tuple[int, T]]) -> list[list[T]]:
        groups: list[list[T]] = [[] for _ in starts]
        for offset, item in items if starts else ():
            groups[max(0, bisect_right(starts, offset) - 1)].append(item)
        return groups

    kept, rejected = (by_paragraph((_stated_at(t), t) for t in some) for some in (found.triples, found.rejected))
    named = by_paragraph((mention.start, mention) for mention in found.mentions)
    for start, sentences, triples, wrong, mentions in zip(starts, paragraphs, kept, rejected, named, strict=True):
        paragraph = _Paragraph(found.document.text, sentences, mentions)
        taught = [triple for triple in triples if start in checked or triple.corrected]
        facts = [paragraph.fact(triple) for triple in taught]
        # A changed qualifier leaves the fact true, and a changed boundary leaves no mention to deny it of.
        denied = [paragraph.fact(t) for t in wrong if not _is_among(t, triples) and paragraph.has_room(*_ends(t))]
        for mention in mentions if start in checked else ():
            if paragraph.has_room(mention):
                paragraph.mark(mention)
        if start in checked or facts or denied:
            yield {
                "text": paragraph.text,
                "checked": start in checked,
                "mentions": [paragraph.marked[span] for span in sorted(paragraph.marked)],
                "facts": facts,
                "wrong": denied,
                "source": found.document.source,
                "doc": found.document.id,
            }


def _ends(triple: Triple) -> tuple[Argument, Argument]:
    return triple.subject, triple.object


def _stated_at(triple: Triple) -> int:
    return max(triple.subject.start, triple.object.start)


def _is_among(wrong: Triple, triples: Iterable[Triple]) -> bool:
    def key(triple: Triple) -> tuple[object, ...]:
        spans = [(end.start, end.end) for end in _ends(triple)]
        return triple.relation, *(sorted(spans) if triple.symmetric else spans)

    return key(wrong) in map(key, triples)


class _Paragraph:
    """Gathers mentions, at offsets that count from the paragraph's start."""

    def __init__(self, text: str, sentences: Sequence[Span], mentions: Sequence[Argument]) -> None:
        self._start, self._sentences, self._mentions = sentences[0][0], sentences, mentions
        self.text = text[self._start : sentences[-1][1]]
        self.marked: dict[Span, dict[str, Any]] = {}

    def has_room(self, *ends: Argument) -> bool:
        spans = [(end.start - self._start, end.end - self._start) for end in ends]
        return all(a == b or a[1] <= b[0] or b[1] <= a[0] for a in spans for b in self.marked)

    def mark(self, end: Argument) -> Span:
        span = end.start - self._start, min(end.end - self._start, len(self.text))
        mention = {"start": span[0], "end": span[1], "type": end.type or "其他"}
        if end.name != end.text:
            # 浙大 and 乔丹 are names; 她 and 该公司 only point to one.
            mention |= {"name": end.name, "refers": len(end.text) < 2 or not set(end.text) <= set(end.name)}
        self.marked.setdefault(span, mention)
        return span

    def fact(self, triple: Triple) -> dict[str, Any]:
        """A model reads one sentence, so an end that is named only before it is an empty span."""
        at = max(0, bisect_right(self._sentences, _stated_at(triple), key=lambda sentence: sentence[0]) - 1)
        start, stop = self._sentences[at]
        first, last = start - self._start, stop - self._start

        def placed(end: Argument, other: Argument) -> Span:
            namesakes = (end, *(m for m in self._mentions if m.name == end.name and m.start != other.start))
            inside = next((mention for mention in namesakes if start <= mention.start < stop), None)
            return self.mark(inside) if inside else (first, first)

        def value(text: str) -> str | Span:
            found = self.text.find(text, first, last)
            return (found, found + len(text)) if found >= 0 and text.strip() else text

        return {
            "subject": placed(triple.subject, triple.object),
            "relation": triple.relation,
            "object": placed(triple.object, triple.subject),
            "names": [triple.subject.name, triple.object.name],
            "qualifiers": {name: value(text) for name, text in triple.qualifiers.items()},
        }
