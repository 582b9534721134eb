"""A sentence's tree as the open rules look at it: phrases, and the entity at the heart of each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from operator import itemgetter

from zhrel.records import Analysis, Link, Mention, Span

NAMES = {"nh": "人物", "ni": "机构", "ns": "地点"}
NOUNS = {"n", "nh", "ni", "ns", "nz", "nl", "nt", "nd", "j", "ws", "k"}
PAUSES = {",", ";", ":"}
_TYPES = {**NAMES, "nt": "日期", "m": "数量", "q": "数量"}
_POINTER = re.compile("[他她它]|其|[该此本].{1,3}")
_TITLE = re.compile("《([^《》]+)》")
_BRACKETED = re.compile(r"《[^《》]+》|\([^()]*\)")
_CLOSER = {"《": "》", "“": "”", "(": ")", '"': '"'}


@dataclass(frozen=True, slots=True)
class End:
    mention: Mention
    phrase: Span


def link(subject: End, relation: Iterable[Span], obj: End, score: float, **qualifiers: Span) -> Link:
    return Link(
        subject.mention, tuple(sorted(set(relation))), obj.mention, score, qualifiers, (subject.phrase, obj.phrase)
    )


class Tree:
    """Words are indices from 0."""

    def __init__(self, analysis: Analysis, mentions: Iterable[Mention]) -> None:
        self.text, self.spans, self.pos, self.deprels = analysis.text, analysis.spans, analysis.pos, analysis.deprels
        self.words = analysis.words
        self.heads = [head - 1 for head in analysis.heads]
        self._children: list[list[int]] = [[] for _ in self.words]
        for word, head in enumerate(self.heads):
            if head >= 0:
                self._children[head].append(word)
        # Later kinds of name overrule earlier ones.
        names = [
            Mention(entity.start, entity.end, NAMES.get(entity.type.lower(), "其他")) for entity in analysis.entities
        ]
        starts, ends = ({span[side] for span in self.spans} for side in (0, 1))
        names += [m for m in mentions if m.start in starts and m.end in ends]
        names += [Mention(*title.span(1), "作品") for title in _TITLE.finditer(self.text)]
        names += [Mention(term.start, term.end, term.type) for term in analysis.terms if term.type]
        self.names = {word: name for name in names for word in self.within(name.span)}
        self.bracketed = {word for match in _BRACKETED.finditer(self.text) for word in self.within(match.span())}

    def within(self, span: Span) -> range:
        """The words that overlap it."""
        first = bisect_right(self.spans, span[0], key=itemgetter(1))
        return range(first, bisect_left(self.spans, span[1], key=itemgetter(0)) if span[0] < span[1] else first)

    def children(self, word: int, *deprels: str) -> list[int]:
        return [child for child in self._children[word] if not deprels or self.deprels[child] in deprels]

    def conjuncts(self, word: int) -> list[int]:
        """The word and those coordinated with it in a list, whether they hang on it or on each other."""
        found = [word]
        for member in found:
            found += (child for child in self.children(member, "COO") if self._is_listed(member, child))
        return sorted(found)

    def _is_listed(self, first: int, other: int) -> bool:
        same_name = first in self.names and self.names[first] == self.names.get(other)
        return (
            other > first
            and not same_name
            and not self.is_verb(other)
            and (other in self.bracketed) <= (other in self.names and self.names[other].type == "作品")
        )

    def is_verb(self, word: int) -> bool:
        return self.pos[word] == "v" and word not in self.names

    def extent(self, word: int, without: Collection[str] = ("COO", "LAD")) -> tuple[int, int]:
        """The first and last word of a phrase, less its head's dependents of those kinds and stray punctuation."""
        members = [word, *(child for child in self.children(word) if self.deprels[child] not in without)]
        for member in members:
            if member != word:
                members += self.children(member)
        solid = [member for member in members if self.pos[member] != "wp"] or [word]
        return min(solid), max(solid)

    def phrase(self, first: int, last: int) -> Span:
        """Those words as characters, with no name cut and no bracket left open."""
        start = min(self.spans[first][0], self.names[first].start if first in self.names else len(self.text))
        end = max(self.spans[last][1], self.names[last].end if last in self.names else 0)
        for opener, closer in _CLOSER.items():
            inside = self.text[start:end]
            unclosed = inside.count(opener) % 2 if opener == closer else inside.count(opener) - inside.count(closer)
            if unclosed > 0 and self.text.startswith(closer, end):
                end += 1
            elif unclosed and self.text.endswith(opener, 0, start):
                start -= 1
            elif opener != "(" and self.text.endswith(opener, 0, start) and self.text.startswith(closer, end):
                start, end = start - 1, end + 1
        return start, end

    def heart(self, word: int, first: int) -> Mention:
        """The entity that a phrase from `first` on is about: a name, or its head with the nouns just before it."""
        while self.pos[word] == "nd" and word not in self.names and word > first:
            inner = [child for child in self.children(word, "ATT") if first <= child < word]
            if not inner:
                break
            word = inner[-1]
        if self.pos[word] == "nt":
            return self._run(word, first, {"nt", "m", "q"}, "日期")
        if word in self.names:
            return self.names[word]
        if self.pos[word] in ("m", "q"):
            return self._run(word, first, {"m", "q"}, "日期" if self.words[word] in ("年", "月", "日") else "数量")
        start = word - 1 if word > first and self.words[word - 1] in ("该", "此", "本") else word
        if pointer := self.pointer(self.spans[start][0], self.spans[word][1]):
            return pointer
        modifiers = (NOUNS - {"nt", "nd"}) | {"b", "v", "a"}
        return self._run(word, first, modifiers, _TYPES.get(self.pos[word], "其他"))

    def pointer(self, start: int, end: int) -> Mention | None:
        """Those characters, if they point to something named elsewhere: 她, 该公司."""
        if self.pos[self.within((start, end))[0]] == "r" and _POINTER.fullmatch(self.text, start, end):
            return Mention(start, end, "人物" if self.text[start:end] in ("他", "她") else "", refers=True)
        return None

    def _run(self, word: int, first: int, tags: Collection[str], kind: str) -> Mention:
        start = word
        while start > first and self.pos[start - 1] in tags and (self.deprels[start - 1] == "ATT" or kind != "其他"):
            start -= 1
        return Mention(*self.phrase(start, word), kind)
