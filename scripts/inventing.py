"""Saved triples by the million, for the benchmark: careers at companies, with namesakes, short names and aliases."""

import json
import random
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

_LETTERS = "云河星海北辰远山青松明华金石宏达安泰瑞丰恒信嘉禾天宇中联永新光大东方长城万通德盛祥和"


def _name(number: int, length: int) -> str:
    return "".join(_LETTERS[number // len(_LETTERS) ** place % len(_LETTERS)] for place in range(length))


def _career(chance: random.Random, size: int) -> Iterator[tuple[Any, ...]]:
    def date() -> str:
        return f"{chance.randrange(1950, 2020)}年{chance.randrange(1, 13)}月"

    person = ("王" + _name(chance.randrange(size // 5), 4), "人物")
    yield person, "出生日期", (date(), "日期"), {}
    for _ in range(8):
        brand = _name(chance.randrange(size // 5), 4) + "科技"
        full, short = (f"浙江{brand}有限公司", "机构"), (brand, "机构")
        post = {"title": "副总经理", "from": date(), "until": date(), "former": "true"}
        yield person, "任职于", chance.choice([full, short]), post
        if chance.random() < 0.2:
            yield full, "简称", short, {}


def write_saved_triples(path: Path, size: int) -> None:
    """Each has evidence of its own, of about 90 characters, and few facts repeat."""
    chance = random.Random(0)
    facts: Iterator[tuple[Any, ...]] = ((doc, *fact) for doc in count() for fact in _career(chance, size))
    with path.open("w", encoding="utf-8") as file:
        for number, (doc, subject, relation, obj, qualifiers) in enumerate(islice(facts, size)):
            text, at = f"{subject[0]}{relation}{obj[0]}，{_name(number, 4)}{'，其后各年均有记录在案' * 6}。", 1000
            record = {"source": "careers.jsonl", "doc": str(doc), "relation": relation, "qualifiers": qualifiers}
            for side, (name, kind) in (("subject", subject), ("object", obj)):
                start = at + text.index(name)
                record[side] = {"name": name, "type": kind, "text": name, "start": start, "end": start + len(name)}
            record |= {"symmetric": False, "open": False, "score": round(chance.uniform(0.5, 1), 3)}
            record |= {"evidence": {"text": text, "start": at, "end": at + len(text)}, "digest": f"{doc:020x}"}
            print(json.dumps(record, ensure_ascii=False), file=file)
