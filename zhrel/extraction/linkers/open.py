"""Relations in the text's own words, read off LTP's tree by rules.

A score is the rule's, not a probability: it ranks the rules by how far they can be trusted.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from zhrel.extraction.linkers.open_order import read_in_order
from zhrel.extraction.linkers.open_tree import NOUNS, PAUSES, End, Tree, link
from zhrel.extraction.linkers.open_words import CONDITION, MOOD, NEGATION, SAYING, TIMELESS
from zhrel.extraction.mentions import clear_mentions
from zhrel.extraction.names import evident_role
from zhrel.records import Analysis, Link, Mention, Reading, Span
from zhrel.schema import Role, Schema

_LONGEST_FOLDED_OBJECT = 10


@dataclass(frozen=True)
class OpenLinker:
    schema: Schema

    def link(self, readings: Sequence[Reading]) -> list[Reading]:
        readings = [replace(r, mentions=tuple(_believable(r))) for r in readings]
        return [replace(r, links=(*r.links, *open_links(r.analysis, self._names(r)))) for r in readings]

    def _names(self, reading: Reading) -> list[Mention]:
        """The span finder knows many that LTP misses."""
        named = (mention for mention in clear_mentions(reading.mentions) if not mention.refers)
        return [mention for mention in named if self.schema.role(mention.type) in (Role.ORGANISATION, Role.PERSON)]


def _believable(reading: Reading) -> Iterator[Mention]:
    """The span finder may take all of a short technical sentence, such as 电工检修配电柜, for one name."""
    text = reading.analysis.text
    return (m for m in reading.mentions if m.span != (0, len(text)) or m.type == "作品" or evident_role(text))


def open_links(analysis: Analysis, mentions: Iterable[Mention] = ()) -> list[Link]:
    """In reading order. A question states nothing."""
    if analysis.text.rstrip('”"').endswith("?"):
        return []
    tree = Tree(analysis, mentions)
    reads = list(read_in_order(tree))
    covered = {word for read in reads for word in tree.within(read.covers)}
    verbs = (word for word in range(len(tree.words)) if word not in covered and _is_predicate(tree, word))
    links = [found for read in reads for found in read.links]
    links += (found for verb in verbs for found in _Clause(tree, verb).links())
    links += _titles(tree)
    best: dict[object, Link] = {}
    for found in sorted(links, key=lambda found: -found.score):
        if found.subject.end <= found.object.start or found.object.end <= found.subject.start:
            best.setdefault((found.subject.span, found.relation, found.object.span), found)
    return sorted(best.values(), key=lambda found: (found.subject.start, found.object.start))


def _ends(tree: Tree, head: int) -> list[End]:
    """One for each member of a list."""
    ends = []
    for word in tree.conjuncts(head):
        first, last = tree.extent(word)
        ends.append(End(tree.heart(word, first), tree.phrase(first, last)))
    return ends


def _is_predicate(tree: Tree, word: int) -> bool:
    return tree.is_verb(word) and word not in tree.bracketed and tree.deprels[word] != "CMP"


def _clause_start(tree: Tree, word: int) -> int:
    return next((at + 1 for at in range(word - 1, -1, -1) if tree.words[at] in PAUSES), 0)


def _marks(tree: Tree, verb: int) -> list[int]:
    """The words before a verb that change what it asserts: negation, mood and the passive."""
    marks = []
    for word in range(_clause_start(tree, verb), verb):
        head = tree.heads[word]
        # A parser may hang 不 on the preposition or the adverb that follows it.
        near = (
            head == verb
            or word == verb - 1
            or (head > word and tree.heads[head] == verb and tree.deprels[head] == "ADV")
        )
        text = tree.words[word]
        if (
            near
            and not tree.children(word, "POB")
            and (NEGATION.fullmatch(text) or MOOD.fullmatch(text) or text == "被")
        ):
            marks.append(word)
    return marks


def _subject(tree: Tree, verb: int) -> tuple[int | None, list[int], float]:
    """The subject's head, the words of the verbs that govern this one (计划, 拒绝), and how sure the subject is."""
    governors: list[int] = []
    score = 0.9
    for _ in tree.words:
        own = [word for word in tree.children(verb, "SBV") or tree.children(verb, "FOB") if word < verb]
        if own:
            return own[-1], governors, score
        head, deprel = tree.heads[verb], tree.deprels[verb]
        if head < 0:
            break
        if deprel == "VOB" and tree.is_verb(head) and not tree.children(head, "DBL"):
            governors += [*_marks(tree, head), head]
        elif deprel == "COO":
            if _clause_start(tree, verb) <= head and not _marks(tree, verb) and not tree.children(head, "VOB"):
                governors += _marks(tree, head)
            # The nearest earlier clause that has a subject lends it.
            earlier = [word for word in tree.children(head, "COO") if word < verb and tree.children(word, "SBV")]
            head, score = (earlier[-1] if earlier else head), 0.7
        else:
            break
        verb = head
    return None, governors, score


class _Clause:
    """A verb and what hangs on it."""

    def __init__(self, tree: Tree, verb: int) -> None:
        self.tree, self.verb = tree, verb
        self.subject, governors, self.score = _subject(tree, verb)
        self.wording = [tree.spans[word] for word in (*governors, *_marks(tree, verb), verb)]
        self.prepositions = {
            word: objects[0]
            for word in tree.children(verb, "ADV")
            if word < verb and (objects := tree.children(word, "POB"))
        }

    def _governed(self, *names: str) -> tuple[int, int] | None:
        return next((pair for pair in self.prepositions.items() if self.tree.words[pair[0]] in names), None)

    def _completion(self) -> tuple[list[Span], int | None]:
        """What follows the verb: the words that finish it (出生于, 卖给), and its object."""
        tree, verb = self.tree, self.verb
        obj = next((word for word in tree.children(verb, "VOB") if word > verb and tree.words[word] != "由"), None)
        wording = []
        for word in tree.children(verb, "CMP"):
            inner = next(iter(tree.children(word, "POB", "VOB")), None)
            if word == verb + 1 and (obj is None or inner is None):
                wording.append(tree.spans[word])
                obj = inner if obj is None else obj
        if obj is None:
            # In 研发并生产手机 the verbs share one object.
            for other in tree.children(verb, "COO"):
                if other == verb + 2 and tree.words[verb + 1] in ("、", "和", "并", "及", "与"):
                    obj = next(iter(tree.children(other, "VOB")), None)
        return wording, obj

    def _is_supposed(self) -> bool:
        start = _clause_start(self.tree, self.verb)
        return any(word in CONDITION for word in self.tree.words[start : self.verb])

    def links(self) -> Iterator[Link]:
        if self.subject is None or self._is_supposed():
            return
        for subject in _ends(self.tree, self.subject):
            yield from self._links_of(subject)

    def _links_of(self, subject: End) -> Iterator[Link]:
        tree, score = self.tree, self.score
        finish, obj = self._completion()
        wording = self.wording + finish
        moved, agent = self._governed("把", "将"), self._governed("被", "由")
        if moved and obj is None:
            obj = moved[1]
        elif moved:
            wording.append(tree.phrase(*tree.extent(moved[0], ())))
        if agent and obj is None:
            yield from (link(doer, wording, subject, score) for doer in _ends(tree, agent[1]))
            return
        if agent:
            wording.append(tree.phrase(*tree.extent(agent[0], ())))
        for receiver in tree.children(self.verb, "IOB"):
            wording.append(tree.phrase(*tree.extent(receiver)))
        if obj is None:
            yield from self._circumstances(subject, self.wording + finish)
        elif tree.is_verb(obj) and tree.children(obj, "SBV", "VOB", "CMP"):
            if SAYING.fullmatch(tree.words[self.verb]) and tree.children(obj, "SBV"):
                said = tree.phrase(*tree.extent(obj, ()))
                yield link(subject, wording, End(Mention(*said, "其他"), said), score - 0.3)
        else:
            objects = _ends(tree, obj)
            yield from (link(subject, wording, end, score) for end in objects)
            start, end = objects[0].phrase
            if len(objects) == 1 and end - start <= _LONGEST_FOLDED_OBJECT and start > tree.spans[self.verb][0]:
                yield from self._circumstances(subject, [*wording, (start, end)])

    def _circumstances(self, subject: End, wording: list[Span]) -> Iterator[Link]:
        """A prepositional object or a date. The phrase keeps its preposition, which is also a qualifier."""
        tree = self.tree
        for preposition, obj in self.prepositions.items():
            if tree.words[preposition] not in {"把", "将", "被", "由", *TIMELESS} and not tree.is_verb(obj):
                for end in _ends(tree, obj):
                    if end.phrase[0] <= tree.spans[preposition][1] + 1:
                        end = replace(end, phrase=(tree.spans[preposition][0], end.phrase[1]))
                    yield link(subject, wording, end, self.score - 0.2, preposition=tree.spans[preposition])
        for word in tree.children(self.verb, "ADV"):
            if tree.pos[word] == "nt" and re.search(r"\d", tree.words[word]):
                yield link(subject, wording, _ends(tree, word)[0], self.score - 0.2)


def _titles(tree: Tree) -> Iterator[Link]:
    """某公司总裁某人: a name, common nouns, and a person's name."""
    for word, person in tree.names.items():
        if person.type != "人物" or tree.spans[word][0] > person.start:
            continue
        first = word
        while first and first - 1 not in tree.names and tree.pos[first - 1] in NOUNS - {"nd", "nt"} | {"b"}:
            first -= 1
        owner = first - 2 if first > 1 and tree.words[first - 1] == "的" else first - 1
        if first < word and owner in tree.names and tree.pos[word - 1] == "n":
            name = tree.names[owner]
            title = (tree.spans[first][0], tree.spans[word - 1][1])
            yield link(End(name, name.span), [title], End(person, person.span), 0.8)
