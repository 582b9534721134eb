"""Reads the corpora of words, entities and trees into LTP's tag sets. Each gives only some of the layers."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, islice, pairwise
from pathlib import Path

from scripts.recipes.ltp.treebank import convert
from zhrel.records import Span
from zhrel.text.normalise import normalise

POS = list("abcdehijkmnopquvz") + ["nd", "nh", "ni", "nl", "ns", "nt", "nz", "r", "wp", "ws"]  # noqa: RUF005
DEPRELS = ["SBV", "VOB", "IOB", "FOB", "DBL", "ATT", "ADV", "CMP", "COO", "POB", "LAD", "RAD", "WP", "HED"]
ENTITY_TAGS = ["O", *(f"{place}-{kind}" for kind in ("Nh", "Ni", "Ns") for place in "SBIE")]

_FROM_PKU = {"nr": "nh", "nt": "ni", "t": "nt", "f": "nd", "s": "nl", "w": "wp", "nx": "ws", "y": "u", "l": "i"}
_FROM_PKU |= {"Tg": "nt", "Yg": "u"}
_ENTITY_TYPES = {"nr": "Nh", "nt": "Ni", "ns": "Ns", "PER": "Nh", "ORG": "Ni", "LOC": "Ns", "name": "Nh"}
_ENTITY_TYPES |= {"company": "Ni", "government": "Ni", "organization": "Ni", "address": "Ns", "scene": "Ns"}
_PKU_WORD = re.compile(r"(\[?)(\S+?)/([A-Za-z]+)(?:\]([a-z]+))?(?=\s|$)")

Entity = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Annotated:
    """A normalised sentence. A layer that its corpus lacks is None."""

    source: str
    text: str
    spans: Sequence[Span] | None = None
    pos: Sequence[str] | None = None
    entities: Sequence[Entity] | None = None
    heads: Sequence[int] | None = None
    deprels: Sequence[str] | None = None


Reader = Callable[[Path], Iterator[Annotated]]


def _spans(words: Sequence[str]) -> list[Span]:
    return list(pairwise(accumulate(map(len, words), initial=0)))


def _blocks(path: Path) -> Iterator[list[str]]:
    return (block.strip("\n").split("\n") for block in path.read_text("utf-8").split("\n\n") if block.strip())


def read_peoples_daily(path: Path) -> Iterator[Annotated]:
    for line in path.read_text("utf-8").splitlines():
        words: list[str] = []
        tags: list[str] = []
        entities: list[Entity] = []
        opened, surname = 0, False
        tokens = _PKU_WORD.findall(line)[1:]
        for number, (opens, word, tag, closes) in enumerate(tokens, 1):
            end = sum(map(len, words)) + len(word)
            opened = end - len(word) if opens else opened
            if tag == "nr" and surname and len(word) <= 2:
                words[-1] += word
                entities[-1] = (entities[-1][0], end, "Nh")
                surname = False
            else:
                words.append(word)
                tags.append(_FROM_PKU.get(tag, tag if tag in POS else tag[0].lower()))
                entities += [(end - len(word), end, _ENTITY_TYPES[tag])] if tag in _ENTITY_TYPES else []
                surname = tag == "nr" and (len(word) == 1 or word in ("欧阳", "司马", "诸葛", "上官", "皇甫"))
            if closes in _ENTITY_TYPES:
                entities = [*(e for e in entities if e[1] <= opened), (opened, end, _ENTITY_TYPES[closes])]
            if word in ("。", "！", "？") or number == len(tokens):
                yield Annotated("pd", normalise("".join(words)), _spans(words), tags, entities)
                words, tags, entities = [], [], []


def read_news_entities(path: Path) -> Iterator[Annotated]:
    for lines in _blocks(path):
        entities: list[Entity] = []
        for index, tag in enumerate(line[2:] for line in lines):
            if tag.startswith("B"):
                entities.append((index, index + 1, _ENTITY_TYPES[tag[2:]]))
            elif tag.startswith("I") and entities:
                entities[-1] = (entities[-1][0], index + 1, entities[-1][2])
        yield Annotated("news", normalise("".join(line[0] for line in lines)), entities=entities)


def read_cluener(path: Path) -> Iterator[Annotated]:
    for row in map(json.loads, path.read_bytes().splitlines()):
        entities = [
            (start, last + 1, _ENTITY_TYPES[kind])
            for kind, names in row["label"].items()
            if kind in _ENTITY_TYPES
            for places in names.values()
            for start, last in places
        ]
        yield Annotated("cluener", normalise(row["text"]), entities=entities)


def read_ud(path: Path) -> Iterator[Annotated]:
    for lines in _blocks(path):
        rows = [line.split("\t") for line in lines if line[0] != "#"]
        # GSD writes the full stop as a point.
        tree = convert(
            [(normalise("。" if r[1] == "." else r[1].replace(" ", "")), r[4], int(r[6]), r[7]) for r in rows]
        )
        words, heads, deprels = zip(*tree, strict=True)
        yield Annotated("ud", "".join(words), _spans(words), heads=heads, deprels=deprels)


def read_silver(path: Path, *, held_out: bool) -> Iterator[Annotated]:
    """LTP 3's own output. Every tenth tree is held out."""
    for number, lines in enumerate(_blocks(path)):
        rows = [line.split("\t") for line in lines]
        words = [normalise(row[1]) for row in rows]
        tags, heads, deprels = [r[3] for r in rows], [int(r[6]) for r in rows], [r[7] for r in rows]
        usable = set(tags) <= set(POS) and set(deprels) <= set(DEPRELS) and all(w and " " not in w for w in words)
        if usable and (number % 10 == 0) == held_out:
            yield Annotated("silver", "".join(words), _spans(words), tags, None, heads, deprels)


TRAINING: dict[str, Reader] = {
    "pd199801/train.txt": read_peoples_daily,
    "ner_news/train.bio": read_news_entities,
    "cluener/train.jsonl": read_cluener,
    "ud_gsd/train.conllu": read_ud,
    "ud_pud/pud.conllu": read_ud,
    "ltp_silver/train.conll": partial(read_silver, held_out=False),
}
_DEV: dict[str, Reader] = {
    "pd199801/dev.txt": read_peoples_daily,
    "ner_news/dev.bio": read_news_entities,
    "ud_gsd/dev.conllu": read_ud,
    "ltp_silver/train.conll": partial(read_silver, held_out=True),
}


def training_sentences(corpora: Path, most: int | None = None) -> list[Annotated]:
    return [sentence for name, read in TRAINING.items() for sentence in islice(read(corpora / name), most)]


def dev_sentences(corpora: Path, most: int | None = None) -> dict[str, list[Annotated]]:
    return {Path(name).parent.name: list(islice(read(corpora / name), most)) for name, read in _DEV.items()}
