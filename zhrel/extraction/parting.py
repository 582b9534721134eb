"""Parts the reading of a window among its sentences. A link goes to the sentence of its later end."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from zhrel.records import Analysis, Link, Mention, Reading, Sentence
from zhrel.text.windows import Window


def by_sentence(window: Window, reading: Reading | None) -> Iterator[tuple[Sentence, Reading | None]]:
    """Those that the window repeats are left out."""
    if len(window.sentences) == 1 or reading is None:
        yield window.sentences[-1], reading
        return
    starts, written = window.starts, window.joined().written
    links: list[list[Link]] = [[] for _ in starts]
    for link in reading.links:
        numbers = [bisect_right(starts, end.start) - 1 if end.end else None for end in (link.subject, link.object)]
        later = max(number or 0 for number in numbers)
        first, second = (later if number is None else number for number in numbers)
        links[later].append(
            Link(
                _shifted(link.subject, starts[first]),
                link.relation,
                _shifted(link.object, starts[second]),
                link.score,
                {name: v if isinstance(v, str) else written[v[0] : v[1]] for name, v in link.qualifiers.items()},
                back=(later - first, later - second),
            )
        )
    ends = [*(start - 1 for start in starts[1:]), len(reading.analysis.text)]
    for sentence, start, end, own in list(zip(window.sentences, starts, ends, links, strict=True))[window.repeated :]:
        yield sentence, Reading(_cut(reading.analysis, start, end), _within(reading.mentions, start, end), tuple(own))


def _shifted(mention: Mention, by: int) -> Mention:
    if not (mention.end and by):
        return mention
    return Mention(mention.start - by, mention.end - by, mention.type, mention.score, mention.refers)


def _within(mentions: Sequence[Mention], start: int, end: int) -> tuple[Mention, ...]:
    return tuple(_shifted(mention, start) for mention in mentions if start <= mention.start < end)


def _cut(analysis: Analysis, start: int, end: int) -> Analysis:
    first, last = (bisect_left(analysis.spans, (edge, 0)) for edge in (start, end))
    return Analysis(
        analysis.text[start:end],
        tuple([(a - start, b - start) for a, b in analysis.spans[first:last]]),
        analysis.pos[first:last],
        tuple([head - first if head > first else 0 for head in analysis.heads[first:last]]),
        analysis.deprels[first:last],
        _within(analysis.entities, start, end),
        _within(analysis.terms, start, end),
    )
