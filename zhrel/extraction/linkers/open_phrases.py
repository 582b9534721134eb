"""Stretches of a sentence as phrases, judged by their words alone."""

import re

from zhrel.extraction.linkers import open_words as known
from zhrel.extraction.linkers.open_tree import NOUNS, End, Tree
from zhrel.records import Mention, Span

_CONTENT = NOUNS - {"nt", "nd"} | {"h", "b", "a", "v", "i", "z"}
_NUMBER = re.compile(r"^..?$|[\d十百千万亿些多]")
_PARTICLES = "的地得之所又才先再就很更最也都还已不没未正仍只却便"
_LONGEST_TERM, _LONGEST_PHRASE = 8, 24


def loose(tree: Tree, span: Span) -> list[int]:
    """Its words outside names and brackets."""
    return [word for word in tree.within(span) if word not in tree.names and word not in tree.bracketed]


def members(tree: Tree, span: Span) -> list[Span]:
    """Those of a list, less its 等. A list before 的 describes one thing."""
    start, end = span
    end = next((tree.spans[word][0] for word in loose(tree, span) if tree.words[word] in ("等", "等等")), end)
    joiners = [tree.spans[word] for word in loose(tree, (start, end)) if known.JOINER.fullmatch(tree.words[word])]
    if joiners and "的" in tree.text[joiners[-1][1] : end] and "的" not in tree.text[start : joiners[-1][0]]:
        joiners = []
    edges = [start, *(edge for joiner in joiners for edge in joiner), end]
    return list(zip(edges[::2], edges[1::2], strict=True))


def is_phrase(tree: Tree, span: Span) -> bool:
    """Whether it can be a noun phrase or a list of them, and holds no clause."""
    words = (tree.words[word] for word in loose(tree, span))
    texts = (tree.text[start:end].strip() for start, end in members(tree, span))
    if any(known.GRAMMAR.fullmatch(word) or known.GOVERNING.fullmatch(word) for word in words):
        return False
    return all(0 < len(text) <= _LONGEST_PHRASE and text.strip("的") == text for text in texts)


def is_terms(tree: Tree, span: Span) -> bool:
    """Whether it is one or more short terms with no grammar inside them."""
    return is_phrase(tree, span) and all(
        end - start <= _LONGEST_TERM
        and all(tree.pos[word] in _CONTENT or _is_piece(tree, word) for word in tree.within((start, end)))
        for start, end in members(tree, span)
    )


def _is_piece(tree: Tree, word: int) -> bool:
    """Of a term that the parser cut up, such as 过滤网 or 二甲双胍, whose pieces it tagged by guessing."""
    tag, text = tree.pos[word], tree.words[word]
    if tag == "m":
        return not _NUMBER.search(text)
    return tag in ("p", "u", "d", "nt") and len(text) == 1 and text not in _PARTICLES


def can_act(tree: Tree, span: Span, *, events: bool) -> bool:
    """Whether it ends as a noun phrase does or, where `events` will do, as 温度过高 does."""
    last = tree.within(span)[-1]
    if (
        _is_piece(tree, last)
        or last in tree.names
        or tree.pos[last] in NOUNS - {"nt", "nd"}
        or known.ACTOR.search(tree.text, *span)
    ):
        return True
    return events and tree.pos[last] in _CONTENT | {"nd", "wp"}


def leading_noun(tree: Tree, span: Span) -> Span | None:
    """The noun phrase that opens it."""
    start = end = span[0]
    for word in tree.within(span):
        if word not in tree.bracketed and (tree.pos[word] not in _CONTENT or (tree.is_verb(word) and end > start)):
            break
        end = tree.spans[word][1]
    return (start, end) if end > start else None


def adverbs_before(tree: Tree, start: int, end: int) -> tuple[int, list[Span]]:
    """Where the adverbs that end a stretch start, and those of them that change what a verb after them asserts."""
    marks: list[Span] = []
    while end > start:
        near = [tree.spans[word][0] for word in loose(tree, (max(start, end - 4), end))]
        # The parser often joins 会 to a verb before it: 吸烟会.
        if near[-1:] == [end - 3] and tree.text[end - 1] in "会可易" and tree.is_verb(tree.within((end - 3, end))[0]):
            near.append(end - 1)
        at = next((at for at in near if at >= start and known.BEFORE_VERB.fullmatch(tree.text, at, end)), None)
        if at is None:
            break
        if known.MARK.fullmatch(tree.text, at, end):
            marks.append((at, end))
        end = at
    return end, marks


def as_end(tree: Tree, span: Span) -> End:
    """Its heart is a person or a work that ends it, or else all that follows its last 的, less a closing aside."""
    solid = [word for word in tree.within(span) if word in tree.names or word not in tree.bracketed]
    if not solid:
        return End(Mention(*span, "其他"), span)
    *rest, last = solid
    start = max((tree.spans[word][1] for word in rest if tree.words[word] == "的"), default=span[0])
    end, name = min(span[1], tree.spans[last][1]), tree.names.get(last)
    if name and name.end == end and name.start >= span[0] and (name.start <= start or name.type in ("人物", "作品")):
        return End(name, span)
    return End(tree.pointer(start, end) or Mention(start, end, "其他"), span)
