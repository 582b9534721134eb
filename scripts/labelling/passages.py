"""Chooses the passages to label: mostly those rich in the words that state facts, and some at random."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from scripts.recipes.extractor.rows import duie_dev_keys, duie_key
from zhrel.records import Span
from zhrel.text.normalise import normalise

_CUES = {
    "收购|并购|实控人|实际控制人|法定代表人|法人代表|"
    "逝世|去世|病逝|卒于|原名|又名|又称|更名|曾用名|前妻|前夫|[前后]者": 3,
    "持股|持有|股东|领投|入股|子公司|旗下|创始人|成立于|注册资本|总部|[出诞]生|毕业|妻子|丈夫|父亲|母亲|"
    "之[子女弟兄]|[长次][子女]|哥哥|弟弟|姐姐|妹妹|师从": 2,
    "[曾历现兼担出升接]任|董事长|总经理|总裁|CEO|教授|[市省县]长|书记|主演|饰演|执导|位于|隶属|简称": 1,
}
_MOST_OF_A_CUE = 4
_RANDOM_SHARE = 0.12
_WIKI_PASSAGE = 700
_LONGEST_FILING = 2000


@dataclass(frozen=True)
class Source:
    path: str
    characters: int
    """How many to label."""


SOURCES = {
    "raw_news": Source("raw/news.jsonl", 1_700_000),
    "raw_filings": Source("raw/filings.jsonl", 600_000),
    "raw_resumes": Source("raw/resumes.jsonl", 260_000),
    "raw_wiki": Source("raw/wiki.jsonl", 950_000),
    "wiki_hans": Source("prose/wiki_hans.jsonl", 500_000),
    "wiki_hant": Source("prose/wiki_hant.jsonl", 750_000),
    "fewfc": Source("fewfc/all.jsonl", 200_000),
    "duie_whole": Source("duie2/train.jsonl", 900_000),
}


@dataclass(frozen=True)
class Chosen:
    source: str
    id: str
    stretches: Sequence[Span]
    text: str


def _richness(text: str) -> float:
    counts = [(weight, re.findall(cues, text)) for cues, weight in _CUES.items()]
    total = sum(weight * min(found.count(cue), _MOST_OF_A_CUE) for weight, found in counts for cue in set(found))
    return total / (len(text) + 200) ** 0.8


def _stretches(source: str, text: str) -> Iterator[list[Span]]:
    """An article is cut between paragraphs, and each part keeps the title."""
    if source != "raw_wiki":
        yield [(0, text.rfind("\n", 0, _LONGEST_FILING) if len(text) > _LONGEST_FILING else len(text))]
        return
    title = start = text.find("\n\n") + 2
    for paragraph in re.finditer(r"[^\n]+", text[title:]):
        end = title + paragraph.end()
        if end - start >= _WIKI_PASSAGE or end == len(text):
            yield [(0, end)] if start == title else [(0, title), (start, end)]
            start = end + 1


def choose(corpora: Path, source: str) -> list[Chosen]:
    rows = map(json.loads, (corpora / SOURCES[source].path).read_bytes().splitlines())
    measured = duie_dev_keys(corpora)
    candidates = {
        text[:60]: Chosen(source, row["id"], stretches, text)
        for row in rows
        if duie_key(row["text"]) not in measured
        for stretches in _stretches(source, row["text"])
        if len(text := "".join(row["text"][start:end] for start, end in stretches)) > 30
    }
    chance, waiting = random.Random(source), list(candidates.values())
    chance.shuffle(waiting)
    # Every career is rich, and the richest are all alike.
    ranked = waiting if source == "raw_resumes" else sorted(waiting, key=lambda one: -_richness(normalise(one.text)))
    chosen: dict[str, Chosen] = {}
    size = 0
    for pool, share in ((waiting, _RANDOM_SHARE), (ranked, 1)):
        for one in pool:
            if size < share * SOURCES[source].characters and one.text not in chosen:
                chosen[one.text] = one
                size += len(one.text)
    return chance.sample(list(chosen.values()), len(chosen))
