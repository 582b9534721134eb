"""Converts Universal Dependencies trees (Chinese GSD v1 and PUD v2) to LTP's words, heads and labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

_V1_NAMES = {"obj": "dobj", "obl": "nmod", "compound": "nmod", "advcl": "acl", "parataxis": "dep", "mark:prt": "mark"}
_V1_NAMES |= {"aux:pass": "auxpass", "nsubj:pass": "nsubjpass", "obl:tmod": "nmod:tmod", "flat:name": "flat"}
_VERBS = {"VV", "VC", "JJ"}
_COVERBS = {
    *"在由以用对从与向为于因经按给跟和比自把将被除",
    "通过",
    "透过",
    "根据",
    "经过",
    "随着",
    "为了",
    "作为",
    "按照",
}
_CONJUNCTIONS = {
    "虽然",
    "虽",
    "如果",
    "若",
    "因为",
    "由于",
    "即使",
    "就算",
    "尽管",
    "只要",
    "无论",
    "不论",
    "一旦",
    "除非",
}
_CAUSATIVES = {*"使让令请派叫命逼劝", "使得", "要求", "邀请", "派遣", "命令", "允许", "迫使", "任命", "帮助", "鼓励"}
_BRACKETS = dict(zip('(《“‘〈[【"', ')》”’〉]】"', strict=True))
_ON_EITHER_SIDE = {
    "nsubj": ("SBV", "VOB"),
    "csubj": ("SBV", "VOB"),
    "nsubjpass": ("FOB", "VOB"),
    "csubjpass": ("FOB", "VOB"),
    "dobj": ("FOB", "VOB"),
    "iobj": ("FOB", "IOB"),
    "ccomp": ("ADV", "VOB"),
    "xcomp": ("ADV", "VOB"),
    "conj": ("ATT", "COO"),
    "appos": ("ATT", "COO"),
    "flat": ("ATT", "COO"),
    "foreign": ("ATT", "COO"),
    "cc": ("LAD", "LAD"),
    "punct": ("WP", "WP"),
    "acl:relcl": ("ATT", "COO"),
    "det": ("ATT", "RAD"),
    "clf": ("ATT", "RAD"),
    "dep": ("ADV", "COO"),
    "advmod": ("ADV", "CMP"),
    "mark": ("ADV", "CMP"),
    "aux": ("ADV", "CMP"),
    "neg": ("ADV", "CMP"),
}


@dataclass(eq=False)
class _Word:
    index: int
    text: str
    tag: str
    label: str
    head: "_Word | None" = None


class _Tree:
    def __init__(self, rows: Sequence[tuple[str, str, int, str]]) -> None:
        self.words = [_Word(i, text, tag, _V1_NAMES.get(label, label)) for i, (text, tag, _, label) in enumerate(rows)]
        for word, (_, _, head, _) in zip(self.words, rows, strict=True):
            word.head = self.words[head - 1] if head else None

    def children(self, head: _Word) -> list[_Word]:
        return [word for word in self.words if word.head is head]

    def arcs(self) -> Iterator[tuple[_Word, _Word]]:
        """Each word with the head that it has by the time it is reached."""
        return ((word, word.head) for word in self.words if word.head)

    def join_words(self) -> None:
        while pair := next((pair for pair in pairwise(self.words) if _one_word(*pair)), None):
            left, right = pair
            kept, lost = (left, right) if left in _ancestors(right) or right.text == "·" else (right, left)
            kept.text = left.text + right.text
            for child in self.children(lost):
                child.head = kept
            self.words.remove(lost)

    def promote(self, word: _Word, head: _Word, label: str) -> None:
        """Puts a word in its head's place. What lies beyond the word, seen from the head, follows it."""
        word.head, word.label, head.head, head.label = head.head, head.label, word, label
        for child in self.children(head):
            if (child.index < word.index) == (word.index < head.index):
                child.head = word

    def promote_function_words(self) -> None:
        for word, head in self.arcs():
            if word.tag == "IN" and word.index > head.index and word.label in ("acl", "mark", "case:loc", "case"):
                prepositions = [c for c in self.children(head) if c.label == "case" and c.index < head.index]
                self.promote(word, head, "ATT")
                word.label = "nmod" if word.label in ("acl", "dep") else word.label
                for preposition in prepositions:
                    preposition.head = word
        for word, head in self.arcs():
            if word.index > head.index:
                continue
            if word.label == "case" and not (word.text in _CONJUNCTIONS and head.tag in _VERBS):
                self.promote(word, head, "POB")
                if word.head and word.label not in ("det", "acl:relcl", "conj"):
                    word.label = "advmod"
                for child in self.children(head):
                    if child.tag == "DEC" and child.index > head.index:
                        child.head = word
            elif word.label == "cop":
                self.promote(word, head, "VOB")
                for child in self.children(head):
                    if child.index > head.index and child.label in ("dep", "discourse", "discourse:sp"):
                        child.head = word

    def promote_names(self) -> None:
        """A name heads the title before it."""
        for word, head in self.arcs():
            titled = (word.label, word.tag, head.tag) == ("appos", "NNP", "NN")
            if titled and self.words.index(word) == self.words.index(head) + 1:
                self.promote(word, head, "ATT")

    def attach_objects(self) -> None:
        """Gives 把, 被, 于 and the verbs that act as prepositions their objects, and 使 or 让 its pivot."""
        for word, head in self.arcs():
            later = [child for child in self.children(head) if child.index > word.index and child.label != "punct"]
            noun = next((child for child in later if child.tag not in {*_VERBS, "RB", "AS", "DEC"}), None)
            if word.tag == "BB" and noun and noun.index < head.index:
                noun.head, noun.label, word.label = word, "POB", "ADV"
            elif word.label == "mark" and word.index > head.index and word.text in "于在到至自给向往" and noun:
                noun.head, noun.label = word, "POB"
            elif word.text in _COVERBS and word.label in ("acl", "xcomp", "dep") and word.index < head.index:
                word.label = "ADV"
                for child in self.children(word):
                    child.label = "POB" if child.label in ("dobj", "ccomp", "xcomp") else child.label
            elif word.label == "nsubj" and head.label == "ccomp" and (verb := head.head):
                caused = verb.text in _CAUSATIVES and verb.index < word.index
                word.head, word.label = (verb, "DBL") if caused else (head, word.label)

    def chain_clauses(self) -> None:
        """UD makes the last clause of a chain its head; LTP, the first."""
        for head in list(self.words):
            clauses = [child for child in self.children(head) if child.index < head.index and _is_clause(child, head)]
            if not clauses:
                continue
            first, *others = clauses
            self.promote(first, head, "COO")
            for clause in others:
                clause.head, clause.label = first, "COO"
            for child in self.children(head):
                if others and child.index < others[-1].index:
                    child.head = next(clause for clause in others if clause.index > child.index)

    def attach_conjunctions(self) -> None:
        for word, head in self.arcs():
            if word.label == "cc" and word.index > head.index:
                later = (child for child in self.children(head) if child.index > word.index and child.label == "conj")
                word.head = next(later, head)

    def attach_punctuation(self) -> None:
        content = [word for word in self.words if word.label != "punct"]
        for word in content:
            while word.head and word.head.label == "punct":
                word.head = word.head.head
        root = next(word for word in content if word.head is None)
        opened: list[_Word] = []
        for mark in (word for word in self.words if word.label == "punct"):
            before = [word for word in content if word.index < mark.index]
            after = content[len(before) :]
            if opened and _BRACKETS[opened[-1].text] == mark.text:
                opening = opened.pop()
                inside = [word for word in before if word.index > opening.index]
                mark.head = opening.head = next((word for word in inside if word.head not in inside), opening.head)
                continue
            if mark.text in _BRACKETS:
                opened.append(mark)
            if not before or not after:
                mark.head = root
            elif mark.text == "、":
                mark.head = next(word for word in [after[0], *_ancestors(after[0])] if word.head not in after)
            else:
                spanning = _ancestors(after[0])
                climb = [before[-1], *_ancestors(before[-1])]
                mark.head = next(word for word in climb if word in spanning or word.head not in before)


def _ancestors(word: _Word) -> list[_Word]:
    return [word.head, *_ancestors(word.head)] if word.head else []


def _one_word(left: _Word, right: _Word) -> bool:
    if left.head is right and left.label in ("case:suff", "case:pref"):
        return True
    if left.tag == "NNP" and (right.text == "·" or (left.text.endswith("·") and right.tag == "NNP")):
        return True
    if left.head is right and left.tag == "CD":
        return right.text in ("月", "日") or (right.text == "年" and len(left.text) == 4)
    if left.head is right and left.tag == right.tag == "NNP":
        return len(left.text) == 1 and len(right.text) <= 2
    return right.head is left and right.label == "mark" and right.tag in ("VV", "VC") and len(left.text) == 1


def _is_clause(word: _Word, head: _Word) -> bool:
    return word.label == "dep" or (word.label in ("acl", "ccomp") and word.tag in _VERBS and head.tag in _VERBS)


def _ltp_label(word: _Word) -> str:
    if word.head is None:
        return "HED"
    if word.label.isupper():
        return word.label
    after = word.index > word.head.index
    if after and (word.tag in ("DEC", "AS", "UH", "DEV") or word.text in ("等", "等等")):
        return "RAD"
    if word.label in _ON_EITHER_SIDE:
        return _ON_EITHER_SIDE[word.label][after]
    if word.head.tag in _VERBS and word.head.label not in ("nsubj", "dobj", "POB"):
        return "CMP" if after else "ADV"
    return "COO" if after else "ATT"


def convert(rows: Sequence[tuple[str, str, int, str]]) -> list[tuple[str, int, str]]:
    """From UD's (word, XPOS, head, label) to LTP's (word, head, label). The words are normalised already."""
    tree = _Tree(rows)
    for word in tree.words:
        word.label = "root" if word.head is None else word.label
    tree.join_words()
    tree.promote_function_words()
    tree.promote_names()
    tree.attach_objects()
    tree.chain_clauses()
    tree.attach_conjunctions()
    tree.attach_punctuation()
    return [(word.text, tree.words.index(word.head) + 1 if word.head else 0, _ltp_label(word)) for word in tree.words]
