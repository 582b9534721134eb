"""Places the shorthand of `corpora/labels/GUIDE.md` in its passage."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from zhrel.records import Span
from zhrel.schema import Relation
from zhrel.text.normalise import normalise

_TYPES = {"人": "人物", "机": "机构", "作": "作品", "地": "地点", "其": "其他"}
_POINTERS = {"t": "title", "f": "from", "u": "until", "s": "share"}
_POINTERS |= {"w": "inWork", "d": "onDate", "p": "period", "a": "inArea"}
_FLAGS = {"旧": ("former", "true"), "妻": ("objectRole", "妻子"), "夫": ("objectRole", "丈夫")}
_GOVERNED = re.compile("(?<![军校园学社])[省市县区镇乡州国盟旗府郡村朝]$")


class ShorthandError(ValueError):
    pass


def _key(word: str) -> str:
    return normalise(word).replace(" ", "").lower()


@dataclass(frozen=True)
class _End:
    name: str
    places: Sequence[Span]
    """Empty if it is dropped."""


class Passage:
    def __init__(self, text: str, sentences: Sequence[Span], relations: Mapping[str, Relation]) -> None:
        plain = normalise(text)
        self._offsets = [place for place, character in enumerate(plain) if character != " "]
        self._letters = "".join(plain[place].lower()[0] for place in self._offsets)
        self._sentences, self._relations = sentences, relations
        self._topic = ""
        self._declared: dict[str, str] = {}
        self._implied: dict[str, list[tuple[str, ...]]] = {}
        self._bound: dict[str, str] = {}
        self._references: dict[Span, str] = {}
        self._facts: list[dict[str, Any]] = []
        self._used: Counter[tuple[str, str, Span]] = Counter()

    def add(self, line: str) -> list[str]:
        """Takes what it can of a line, and says what is wrong with the rest."""
        head, *words = line.replace(";", " ; ").replace("|", " | ").split()
        problems = []
        try:
            if head == "T":
                self._topic = self._name("".join(words))
            elif head in _TYPES:
                self._declared |= {
                    self._name(word): _TYPES[head] for word in words if word == "T" or self._find(_key(word))
                }
            elif not head.isdecimal() or not 0 < int(head) <= len(self._sentences):
                raise ShorthandError("no such sentence")
            elif len(words) < 3 or all(">" in word for word in words):
                for word in words:
                    self._end(word, self._sentences[int(head) - 1])
            else:
                problems = self._add_facts(self._sentences[int(head) - 1], words[0], " ".join(words[1:]))
        except ShorthandError as error:
            problems.append(str(error))
        return problems

    def _add_facts(self, sentence: Span, subjects: str, rest: str) -> list[str]:
        problems = []
        for group in filter(str.strip, rest.split("|")):
            relation, _, objects = group.strip().partition(" ")
            for words in filter(None, map(str.split, objects.split(";"))):
                for subject in [subjects] if self._find(_key(subjects)) else subjects.split("+"):
                    try:
                        self._add_fact(sentence, subject, relation, words[0], words[1:])
                    except ShorthandError as error:
                        problems.append(f"{relation} {words[0]}: {error}")
        return problems

    def _add_fact(self, sentence: Span, subject: str, name: str, obj: str, marks: Sequence[str]) -> None:
        if name not in self._relations:
            raise ShorthandError("no such relation")
        relation, first, second = self._relations[name], self._end(subject, sentence), self._end(obj, sentence)
        fact: dict[str, Any] = {"relation": name}
        empty = [(sentence[0], sentence[0])]
        pairs = [(a, b) for a in first.places or empty for b in second.places or empty if a[1] <= b[0] or b[1] <= a[0]]
        if not pairs:
            raise ShorthandError("its ends overlap")
        titles = [span for mark in marks if mark.startswith("t=") for span in self._find(_key(mark[2:]), sentence)]
        ends = min(pairs, key=lambda pair: (self._used[first.name, name, pair[1]], _distance(pair[0], pair[1], titles)))
        if not first.places and not second.places:
            ends, fact["unplaced"] = (self._first(first.name), self._first(second.name)), True
        elif not first.places or not second.places:
            fact["dropped"] = self._first((second if first.places else first).name)
        anchor = ends[1] if second.places and name not in ("董事长", "校长") else ends[0]
        qualifiers = dict(self._qualifier(mark, relation, sentence, anchor) for mark in marks if mark != "?")
        qualifiers.pop("", None)
        fact |= {"qualifiers": qualifiers} if qualifiers else {}
        fact |= {"optional": True} if "?" in marks else {}
        self._used[first.name, name, ends[1]] += 1
        self._implied.setdefault(first.name, []).append(relation.subjects)
        self._implied.setdefault(second.name, []).append(("=", first.name) if name == "别名" else relation.objects)
        self._facts.append({"subject": ends[0], **fact, "object": ends[1]})

    def _qualifier(self, mark: str, relation: Relation, sentence: Span, anchor: Span) -> tuple[str, str | Span]:
        """One that the relation or the sentence has no place for gets no name."""
        if mark in _FLAGS:
            return _FLAGS[mark] if "=".join(_FLAGS[mark]) in relation.qualifiers else ("", "")
        letter, _, value = mark.partition("=")
        if letter not in _POINTERS or not value:
            raise ShorthandError(f"{mark} is no qualifier; write names without their spaces")
        name, places = _POINTERS[letter], self._find(_key(value), sentence)
        if name not in relation.qualifiers or not places:
            return "", ""
        # Dates come before what they date, and a post or a share after its organisation.
        if name in ("from", "until"):
            return name, min(places, key=lambda span: (span[0] > anchor[0], abs(span[0] - anchor[0])))
        return name, min(places, key=lambda span: abs(span[0] - anchor[1]) * (1 if span[0] >= anchor[1] else 4))

    def _end(self, written: str, sentence: Span) -> _End:
        word, bound, name = written.partition(">")
        word, _, nth = word.partition("#")
        word = self._topic if word == "T" else _key(word)
        if bound and word:
            self._bound[word] = self._name(name)
        meant = self._name(name) if bound else self._bound.get(word) or self._name(word)
        places = self._find(word, sentence) if word else []
        longer = [span for known in self._names() if word != known and word in known for span in self._find(known)]
        places = [p for p in places if not any(a <= p[0] and p[1] <= b for a, b in longer)] or places
        if nth.isdecimal():
            places = self._find(word, sentence)[int(nth) - 1 : int(nth)] or places
        if bound and word and not places:
            raise ShorthandError(f"{word} is not in this sentence")
        if meant != word:
            self._references |= dict.fromkeys(places, meant)
        return _End(meant, places)

    def _names(self) -> Iterable[str]:
        return (*self._declared, *self._implied, *self._bound, self._topic)

    def _name(self, word: str) -> str:
        name = self._topic if word == "T" else self._bound.get(_key(word), _key(word))
        if not name or not self._find(name):
            raise ShorthandError(f"{word} is not in the passage")
        return name

    def _find(self, key: str, within: Span | None = None) -> list[Span]:
        found = (match.span() for match in re.finditer(re.escape(key), self._letters) if key)
        spans = [(self._offsets[start], self._offsets[end - 1] + 1) for start, end in found]
        return [span for span in spans if not within or (within[0] <= span[0] and span[1] <= within[1])]

    def _first(self, name: str) -> Span:
        return self._find(name)[0]

    def _type(self, name: str) -> str:
        if name in self._declared:
            return self._declared[name]
        implied = sorted(self._implied.get(name, []), key=lambda types: (types[0] == "=", len(types)))
        if implied and implied[0][0] == "=":
            return "其他" if implied[0][1] == name else self._type_of_alias(implied[0][1])
        types = implied[0] if implied else ("机构",)
        if "地点" in types and "机构" in types and _GOVERNED.search(name):
            return "地点"
        # Every person is declared.
        return "其他" if len(types) > 3 else next((kind for kind in types if kind != "人物"), types[0])

    def _type_of_alias(self, main: str) -> str:
        self._implied[main] = [types for types in self._implied[main] if types[0] != "="]
        return self._type(main)

    def record(self) -> dict[str, Any]:
        names = {*self._declared, *self._implied, *self._references.values(), self._topic} - {""}
        mentions = sorted((*self._first(name), self._type(name)) for name in sorted(names - self._bound.keys()))
        references = sorted((*span, *self._first(name)) for span, name in self._references.items())
        topic = {"topic": self._first(self._topic)} if self._topic else {}
        return {**topic, "mentions": mentions, "references": references, "facts": self._facts}


def _distance(subject: Span, obj: Span, titles: Sequence[Span]) -> tuple[bool, int]:
    """An organisation that its title follows comes first."""
    return not any(0 <= start - obj[1] <= 2 for start, _ in titles), abs(subject[0] - obj[0])
