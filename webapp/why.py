"""What "Why?" shows: the words that mattered, and a diagram of the dependency arcs and the attention heads."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from zhrel.drawing.wording import CONTEXTS, notes, place_label, relation_label
from zhrel.errors import InputError
from zhrel.extraction.explanation import Explanation
from zhrel.extraction.pipeline import Pipeline
from zhrel.triples import Triple

from .work import Reviewed

_CHARACTER, _LEAST_COLUMN, _LEVEL = 16, 46, 22
_AROUND = 20
"""The characters that stay on each side of a marked word."""


def _glossary(entries: str) -> dict[str, str]:
    return dict(entry.split(":") for entry in entries.split())


PARTS_OF_SPEECH = _glossary(
    "a:形容词 b:区别词 c:连词 d:副词 e:叹词 g:语素 h:前缀 i:成语 j:简称 k:后缀 m:数词 n:名词 nd:方位词 nh:人名 "
    "ni:机构名 nl:处所词 ns:地名 nt:时间词 nz:其他专名 o:拟声词 p:介词 q:量词 r:代词 u:助词 v:动词 wp:标点 "
    "ws:外文 x:非语素字 z:状态词"
)
DEPENDENCIES = _glossary(
    "SBV:主谓 VOB:动宾 IOB:间宾 FOB:前置宾语 DBL:兼语 ATT:定中 ADV:状中 CMP:动补 COO:并列 POB:介宾 "
    "LAD:左附加 RAD:右附加 WP:标点 HED:核心"
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    pos: str
    role: str
    """`subject`, `object` or empty."""
    left: int
    width: int

    @property
    def middle(self) -> int:
        return self.left + self.width // 2


@dataclass(frozen=True, slots=True)
class Arc:
    label: str
    start: int
    """At the head. The root's arc comes straight down, and starts where it ends."""
    end: int
    height: int


@dataclass(frozen=True, slots=True)
class Diagram:
    words: list[Word]
    arcs: list[Arc]
    attention: Sequence[Sequence[float]]

    @property
    def width(self) -> int:
        return sum(word.width for word in self.words)

    @property
    def baseline(self) -> int:
        """Where the arcs end and the words begin."""
        return max(arc.height for arc in self.arcs) + 14

    def favourites(self, head: Sequence[float]) -> list[tuple[str, float]]:
        """The three words that a head weighs most, less any that it all but ignores."""
        weighed = sorted(zip((word.text for word in self.words), head, strict=True), key=lambda item: -item[1])
        return [item for item in weighed[:3] if item[1] >= weighed[0][1] / 10]


def account(pipeline: Pipeline, found: Reviewed, triple: Triple) -> dict[str, Any]:
    """All that `why.html` reads. There is no diagram where no sentence was read to find the triple."""
    shown = {
        "triple": triple,
        "relation": relation_label(triple),
        "notes": notes(triple),
        "place": place_label(triple.evidence.place),
        "contexts": CONTEXTS,
        "saved": bool(found.origins),
        "marked": _runs(_evidence_by_role(triple)),
    }
    if not (triple.corrected or triple.evidence.from_layout):
        # An edited file may place a triple in no sentence.
        with suppress(InputError):
            spans = [(end.start, end.end) for end in (triple.subject, triple.object)]
            explanation = pipeline.explain(found.document.text, *spans)
            diagram = _lay_out(explanation, attention=not triple.open)
            stop = explanation.sentence.written[explanation.analysis.spans[-1][1] :]
            telling = _telling_words(diagram, triple)
            words = [("telling" if at in telling else word.role, word.text) for at, word in enumerate(diagram.words)]
            return shown | {
                "diagram": diagram,
                "telling": list(dict.fromkeys(diagram.words[index].text for index in telling)),
                "marked": _runs([*words, ("", stop)]),
                "tags": PARTS_OF_SPEECH,
                "dependencies": DEPENDENCIES,
            }
    return shown


def _telling_words(diagram: Diagram, triple: Triple) -> list[int]:
    """Beside the two ends: those that word an open triple, or else the three that the heads weigh most."""
    words = diagram.words
    free = [index for index, word in enumerate(words) if not word.role and word.pos != "wp"]
    if triple.open:
        return [index for index in free if words[index].text in triple.relation]
    weights = [sum(column) for column in zip(*diagram.attention, strict=True)]
    best = sorted(free, key=lambda index: -weights[index])[:3] if weights else []
    return [index for index in best if weights[index] >= weights[best[0]] / 4]


def _evidence_by_role(triple: Triple) -> Iterator[tuple[str, str]]:
    ends = {"subject": triple.subject, "object": triple.object}
    for at, character in enumerate(triple.evidence.text, triple.evidence.start):
        yield next((role for role, end in ends.items() if end.start <= at < end.end), ""), character


def _runs(parts: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """Joins the neighbours that have one role. Of a long run with none, only the two ends stay."""
    runs = []
    for role, run in groupby(parts, lambda part: part[0]):
        text = "".join(text for _, text in run)
        runs.append((role, text if role or len(text) < 3 * _AROUND else f"{text[:_AROUND]} …… {text[-_AROUND:]}"))
    return runs


def _lay_out(explanation: Explanation, *, attention: bool) -> Diagram:
    analysis = explanation.analysis
    roles = {
        index: role
        for role, span in (("subject", explanation.subject), ("object", explanation.object))
        for index in range(*span or (0, 0))
    }
    words: list[Word] = []
    for index, (start, end) in enumerate(analysis.spans):
        text = explanation.sentence.written[start:end]
        ems = sum(0.62 if unicodedata.east_asian_width(character) == "Na" else 1 for character in text)
        left = words[-1].left + words[-1].width if words else 0
        width = max(_LEAST_COLUMN, round(ems * _CHARACTER) + 14)
        words.append(Word(text, analysis.pos[index], roles.get(index, ""), left, width))
    return Diagram(words, _arcs(words, analysis.heads, analysis.deprels), explanation.attention if attention else ())


def _arcs(words: Sequence[Word], heads: Sequence[int], labels: Sequence[str]) -> list[Arc]:
    """Shortest first, each one level above those that it spans."""
    levels = [0] * len(words)
    arcs = []
    for index in sorted(range(len(words)), key=lambda index: abs(heads[index] - 1 - index) if heads[index] else 1e9):
        end = words[index].middle
        if heads[index] == 0:
            arcs.append(Arc(labels[index], end, end, (max(levels) + 1) * _LEVEL))
            continue
        head = heads[index] - 1
        first, last = sorted((index, head))
        level = max(levels[first:last], default=0) + 1
        levels[first:last] = [level] * (last - first)
        arcs.append(Arc(labels[index], words[head].middle + (7 if head < index else -7), end, level * _LEVEL))
    return arcs
