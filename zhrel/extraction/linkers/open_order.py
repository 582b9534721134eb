"""Clauses whose word order says more than their tree.

The parser takes 由 for the main verb, and on technical text it cuts terms apart and takes their pieces for verbs. So
these rules find a clause's one verb among its characters, and take what stands on each side of it whole.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from zhrel.extraction.linkers import open_phrases as phrases
from zhrel.extraction.linkers import open_words as known
from zhrel.extraction.linkers.open_tree import NOUNS, Tree, link
from zhrel.records import Link, Span

_CLAUSE = re.compile(r"(?:《[^《》]*》|\([^()]*\)|(?<=\d),(?=\d)|[^,;:])+")
_ENOUGH_SIGNS = 3
_SCORE = 0.8


@dataclass(frozen=True, slots=True)
class Read:
    """A clause's links, and the stretch whose verbs they account for."""

    links: list[Link]
    covers: Span
    subject: Span


def read_in_order(tree: Tree) -> Iterator[Read]:
    topic = opening = None
    for number, match in enumerate(_CLAUSE.finditer(tree.text)):
        clause = _Clause(tree, match.span(), topic)
        if any(tree.words[word] in known.CONDITION for word in clause.words):
            topic = opening = None
            continue
        read = clause.with_agent()
        # Further into a long sentence, a clause with no subject looks too much like one that has one.
        if not read and (number == 0 or topic or opening):
            read = clause.plain(opening)
        if read:
            yield read
            topic, opening = read.subject, None
        else:
            topic, opening = (None, None) if number else (clause.parsed_subject(), (clause.start, clause.end))


class _Clause:
    """`topic` is the subject of the clause before it."""

    def __init__(self, tree: Tree, span: Span, topic: Span | None) -> None:
        self.tree, self.text, self.topic = tree, tree.text, topic
        self.words = [word for word in tree.within(span) if word not in tree.bracketed]
        self.start, self.end = span
        for word in self.words:
            start, end = tree.spans[word]
            if start > self.start + self.text.startswith(" ", self.start):
                break
            leads = known.LEAD.fullmatch(tree.words[word]) or (tree.pos[word] == "nt" and word not in tree.names)
            self.start = end if leads else start
            if not leads:
                break

    def parsed_subject(self) -> Span | None:
        tree = self.tree
        subjects = (word for word in self.words if tree.deprels[word] == "SBV" and self._is_main(tree.heads[word]))
        return next((tree.phrase(*tree.extent(word, ())) for word in subjects), None)

    def with_agent(self) -> Read | None:
        """X由Y生产, X是由Y生产的, X被Y吸附, and 由Y生产的X."""
        tree = self.tree
        marker = next((word for word in self.words if tree.words[word] in ("由", "被")), None)
        if marker is None:
            return None
        at, after = tree.spans[marker]
        rest = phrases.loose(tree, (after, self.end))
        if any(known.BECOMING.search(tree.words[word]) for word in rest):
            return None
        before, marks = phrases.adverbs_before(tree, self.start, at)
        subject, copula = (self.start, before) if before > self.start else self.topic, self.text.find("是", before, at)
        if tree.words[marker] == "被":
            stops = [self.end] if phrases.is_terms(tree, (after, self.end)) and not tree.is_verb(marker + 1) else []
        else:
            stops = [*(tree.spans[word][0] for word in rest if tree.words[word] == "的"), self.end]
        for stop in stops:
            noun = phrases.leading_noun(tree, (stop + 1, self.end))
            patient = noun if stop + 1 < self.end and copula < 0 else subject
            if patient and phrases.is_phrase(tree, patient) and (deeds := list(self._deeds(after, stop))):
                own = marks if patient == subject else []
                links = [each for agent, verb in deeds for each in self._links(agent, [*own, verb], patient)]
                if noun and copula >= 0 and not marks and phrases.is_phrase(tree, noun):
                    links += self._links(patient, [(copula, copula + 1)], noun)
                return Read(links, (before, stop), patient)
        return None

    def _deeds(self, start: int, end: int) -> Iterator[tuple[Span, Span]]:
        """Each agent with its verb: several in 甲编剧、乙导演 and 甲研发并生产."""
        tree = self.tree
        credited = [found.end() for found in known.CREDITED.finditer(self.text, start + 2, end)]
        for first, last in zip([start, *credited], [*(at - 1 for at in credited), end], strict=True):
            serving = known.SERVING.search(self.text, first + 1, last)
            if verbs := [(serving.start(), last)] if serving else self._final_verbs(first, last):
                stop, marks = phrases.adverbs_before(tree, first, verbs[0][0])
                asides = (tree.spans[w][0] for w in phrases.loose(tree, (first, stop)) if tree.words[w] in ("于", "在"))
                if not marks and phrases.is_phrase(tree, agent := (first, next(asides, stop))):
                    yield from ((agent, verb) for verb in verbs)

    def _final_verbs(self, start: int, end: int) -> list[Span]:
        """The verb that ends a stretch, or the several of 研发并生产."""
        tree, text = self.tree, self.text
        words = tree.within((start, end))
        if not words or words[-1] in tree.bracketed:
            return []
        if text.endswith(known.FINISHING, 0, end) and text[end - 4 : end - 2] in known.verbs():
            first = end - 4
        elif text[end - 2 : end] in known.verbs():
            first = end - 2
        elif tree.pos[words[-1]] == "v":
            first = tree.spans[words[-1]][0]
        else:
            return []
        if first <= start:
            return []
        joined = known.JOINER.fullmatch(text, first - 1, first)
        return [*(self._final_verbs(start, first - 1) if joined else ()), (first, end)]

    def plain(self, opening: Span | None) -> Read | None:
        """Terms, a verb, and terms. The sentence's `opening` clause, if it comes just before, may be a cause."""
        tree, text = self.tree, self.text
        sure = self._relating_verb()
        if not (verb := sure or self._likeliest_verb()):
            return None
        before, marks = phrases.adverbs_before(tree, self.start, verb[0])
        subject: Span | None = self.start, before
        if before == self.start:
            # After a comma, 包括 tells of the word before it.
            lent = self.topic if sure and text[verb[0]] != "包" else None
            subject = opening if known.CAUSING.fullmatch(text, *verb) else lent
        obj = verb[1] + text.startswith("了", verb[1]), self.end
        fits = phrases.is_phrase if sure else phrases.is_terms
        if not (subject and fits(tree, subject) and fits(tree, obj)):
            return None
        if not phrases.can_act(tree, subject, events=bool(sure)):
            return None
        if not sure and not any(tree.pos[word] in NOUNS for word in tree.within(obj)):
            return None
        return Read(self._links(subject, [*marks, verb], obj), (self.start, self.end), subject)

    def _relating_verb(self) -> Span | None:
        tree = self.tree
        for word in self.words:
            start, end = tree.spans[word]
            # The parser joins the first half of 主治 to a drug's name that it does not know.
            start = end - 1 if self.text.startswith("主治", end - 1) else start
            found = known.RELATING.match(self.text, start, self.end - 1)
            if found and (len(found[0]) > 1 or found.span() == tree.spans[word]):
                return found.span()
            if self._is_main(word) and tree.is_verb(word) and tree.children(word, "SBV") and tree.children(word, "VOB"):
                break
        return None

    def _likeliest_verb(self) -> Span | None:
        """The two characters with the most signs of being the clause's verb."""
        starts = (self.tree.spans[word][0] for word in self.words)
        best = max((at for at in starts if self.start < at < self.end - 2), key=self._signs, default=None)
        if best is None or self._signs(best) < _ENOUGH_SIGNS or known.GOVERNING.search(self.text, self.start, best + 2):
            return None
        # The tree knows what to do with a complement: 出生于, 卖给.
        return None if self.text[best + 2] in "到于至成给为" else (best, best + 2)

    def _signs(self, start: int) -> int:
        tree, pair = self.tree, self.text[start : start + 2]
        words, listed = tree.within((start, start + 2)), pair in known.verbs()
        tagged = [word for word in words if tree.pos[word] == "v" and (listed or tree.words[word] == pair)]
        if known.BEFORE_VERB.fullmatch(pair) or not (listed or tagged):
            return 0
        acted = known.ACTOR.match(self.text, start - 1, start) and not known.TOPIC.search(self.text, start, self.end)
        return listed + bool(tagged) + 2 * any(map(self._is_main, tagged)) + 2 * bool(acted)

    def _is_main(self, word: int) -> bool:
        """Whether the parser takes it for the head of the clause."""
        tree = self.tree
        return word in self.words and tree.deprels[word] in ("HED", "COO") and tree.heads[word] not in self.words

    def _links(self, subjects: Span, wording: list[Span], objects: Span) -> list[Link]:
        tree = self.tree
        doers, done = ([phrases.as_end(tree, m) for m in phrases.members(tree, side)] for side in (subjects, objects))
        return [link(subject, wording, obj, _SCORE) for subject in doers for obj in done]
