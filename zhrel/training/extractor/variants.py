"""New rows from old ones, so that the network learns the wording and not the names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from zhrel.records import OMITTED, Mention, Span
from zhrel.training.extractor.lists import respectively, verb_start
from zhrel.training.extractor.rows import Row, edited, moved, unlabelled

_CHINESE_NAME = re.compile("[一-鿿]{2,3}")
_KINSHIP = ("配偶", "父亲", "母亲", "兄弟姐妹")
_UNASSERTED = (
    *("{}吗?", "{}吗", "{},是真的吗?", "难道{}?", "{}?", "请问{}吗?", "谁说{}?", "{},对吗?", "是不是{}?"),
    *("据传{}", "有传言称{}", "网传{}", "传闻{}", "如果{}就好了", "假如{},情况会完全不同", "有人误以为{}", "我猜{}"),
    *("{}的说法并不属实", "{}的传闻已被否认", "没有证据表明{}", "尚不清楚是否{}"),
)
_ASSERTED = ("据报道,{}", "资料显示,{}", "据了解,{}", "众所周知,{}", "很少有人知道,{}", "没错,{}", "其实{}", "不过,{}")
_JOINTS = (",", ",", ",", ";", ",而")
_DESCRIPTIONS = {
    ("导演", "主演", "编剧", "制片人", "出品公司", "上映时间", "票房"): (
        "该片",
        "该剧",
        "本片",
        "这部电影",
        "影片",
        "它",
    ),
    ("作者", "出版社", "连载网站"): ("该书", "本书", "这本书", "这部小说", "该作品", "它"),
    ("歌手", "作词", "作曲", "所属专辑"): ("该曲", "这首歌", "该歌曲", "此曲"),
    ("董事长", "总部地点", "注册资本", "创始人"): ("该公司", "公司", "本公司", "这家企业", "该集团"),
    ("校长",): ("该校", "学校", "这所学校"),
}


def sexes(rows: Iterable[Row]) -> dict[str, str]:
    """他 or 她 for each person whose facts or pronouns tell."""
    known: dict[str, str] = {}
    for row in rows:
        known |= {name: row.text[a:b] for (a, b), name in row.meant.items() if row.text[a:b] in ("他", "她")}
        for fact in row.facts:
            role = (fact.qualifiers or {}).get("objectRole", fact.relation)
            if role in ("父亲", "丈夫", "母亲", "妻子"):
                known[row.name(fact.object)] = "他" if role in ("父亲", "丈夫") else "她"
            if role in ("丈夫", "妻子"):
                known[row.name(fact.subject)] = "她" if role == "丈夫" else "他"
    known.pop("", None)
    return known


def _shape(name: str, kind: str) -> str:
    """Names of one shape can stand in for each other. An empty one is never swapped."""
    if kind == "人物":
        return "person" if _CHINESE_NAME.fullmatch(name) else "foreigner" if "·" in name else ""
    if kind == "机构":
        return next(
            (end for end in ("大学", "学院", "中学", "出版社", "公司", "集团", "网") if name.endswith(end)), "body"
        )
    if kind == "地点":
        return name[-1] if len(name) > 2 and name[-1] in "省市县区镇村" else ""
    return kind if kind == "作品" else ""


class Variants:
    def __init__(self, rows: list[Row]) -> None:
        self._sexes = sexes(rows)
        names: dict[str, dict[str, None]] = defaultdict(dict)
        self._couples = []
        for row in rows:
            for mention in row.mentions:
                name = row.text[mention.start : mention.end]
                if len(name) > 1 and not mention.refers:
                    for sex in ("", self._sexes.get(name, "")):
                        names[_shape(name, mention.type) + sex][name] = None
            self._couples += [(row.name(f.subject), row.name(f.object)) for f in row.facts if f.relation == "配偶"]
        self._names = {shape: list(found) for shape, found in names.items()}
        self._couples = [couple for couple in self._couples if all(map(_CHINESE_NAME.fullmatch, couple))]
        self._partners: dict[object, list[Row]] = defaultdict(list)
        self._single: dict[str, list[Row]] = defaultdict(list)
        for row in filter(_is_a_clause, rows):
            if verb_start(row):
                self._single[row.facts[0].relation].append(row)
            for relation in {"", *(fact.relation for fact in row.facts)}:
                self._partners[row.relations, relation].append(row)

    def vary(self, row: Row, chance: random.Random, *, taught: bool) -> Row:
        """With a teacher at hand, a variant may be one whose labels nobody knows."""
        if chance.random() < (0.75 if row.placed else 0.5):
            row = self._swap_names(row, chance)
        draw = chance.random()
        simple = len(row.text) < 36 and row.facts and not re.search("[,;?:]|吗", row.text)
        if simple and draw < 0.1:
            row = _wrapped(row, chance.choice(_UNASSERTED))
            return replace(row, facts=(), relations=None, placed=True)
        if simple and draw < 0.14:
            return _wrapped(row, chance.choice(_ASSERTED))
        if 0.45 < draw < 0.7 and _is_a_clause(row) and verb_start(row):
            alike = self._single.get(row.facts[0].relation, [row])
            return respectively(row, chance.choices(alike, k=chance.choice((1, 1, 2))), chance)
        if draw > 0.7 and _is_a_clause(row):
            # Two facts of one relation, side by side, teach which names belong together.
            shared = chance.choice(row.facts).relation if row.facts and chance.random() < 0.7 else ""
            if partners := self._partners.get((row.relations, shared)):
                return _joined(row, self._swap_names(chance.choice(partners), chance), chance.choice(_JOINTS))
        if draw < 0.26:
            return self._without_name(row, chance)
        return _some_clauses(row, chance) if taught and draw < 0.45 else row

    def _swap_names(self, row: Row, chance: random.Random) -> Row:
        kinds = {row.text[m.start : m.end]: m.type for m in row.mentions if m.span not in row.meant and not m.refers}
        kept = {row.name(end) for f in row.facts if f.relation == "简称" for end in (f.subject, f.object)}
        kept |= {name for m in row.mentions if (name := row.meant.get(m.span)) and not m.refers}
        kept |= {a for a in kinds for b in kinds if a != b and (a in b or b in a)}
        surnames: dict[str, str] = defaultdict(lambda: chance.choice(self._names["person"])[0])
        new = {}
        for name, kind in kinds.items():
            shape = _shape(name, kind)
            if shape and len(name) > 1 and name not in kept:
                other = chance.choice(self._names.get(shape + self._sexes.get(name, ""), [name]))
                if shape == "person" and len(other) == 3 and chance.random() < 0.25:
                    other = other[:2] + chance.choice(self._names["person"])[-1]  # A name that no corpus has.
                # Relatives go on sharing a surname.
                new[name] = surnames[name[0]] + other[1:] if shape == "person" and chance.random() < 0.9 else other
        people = [name for name in new if _shape(name, kinds[name]) == "person"]
        if len(people) == 2 and not any(f.relation in _KINSHIP for f in row.facts) and chance.random() < 0.25:
            new |= zip(people, chance.choice(self._couples), strict=True)
        if len(set(new.values())) < len(new):
            return row
        spans = [m.span for m in row.mentions if row.text[m.start : m.end] in new]
        swapped = edited(row, {span: new[row.text[span[0] : span[1]]] for span in _apart(spans)})
        return replace(swapped, meant={span: new.get(name, name) for span, name in swapped.meant.items()})

    def _without_name(self, row: Row, chance: random.Random) -> Row:
        """The name that opens the sentence becomes a pronoun or a description, or is left out."""
        opening = next((m for m in row.mentions if m.start == row.text.startswith("《") and not m.refers), None)
        if not opening or row.text.count(name := row.name(opening.span)) != 1 or not _names_everyone(row):
            return row
        end = opening.end + opening.start
        relations = {fact.relation for fact in row.facts if fact.subject == opening.span}
        nested = any(other is not opening and other.start < end for other in row.mentions)
        whole = not opening.start or row.text.startswith("》", opening.end)
        if not relations or nested or row.text[end : end + 1] in "(、和与" or not whole:
            return row
        joint = re.match("[, ]*是?|", row.text[end:])
        if chance.random() < 0.4 and joint and not row.text.startswith("的", end) and end + joint.end() < len(row.text):
            return edited(row, {(0, end + joint.end()): ""})
        words = [word for names, found in _DESCRIPTIONS.items() if relations & set(names) for word in found]
        if opening.type == "人物":
            words = [self._sexes.get(name) or chance.choice("他她")]
        if not words:
            return row
        word = chance.choice(words)
        bare = edited(row, {(0, 1): "", (opening.end, end): ""}) if opening.start else row
        varied = edited(bare, {(0, opening.end - opening.start): word})
        return replace(varied, mentions=tuple(replace(m, refers=m.refers or m.start == 0) for m in varied.mentions))


def _names_everyone(row: Row) -> bool:
    return not row.meant and all(OMITTED.span not in (fact.subject, fact.object) for fact in row.facts)


def _is_a_clause(row: Row) -> bool:
    """Short, whole, and labelled so that its silence about a pair means something."""
    return len(row.text) < 34 and row.relations != frozenset() and _names_everyone(row)


def _apart(spans: list[Span]) -> list[Span]:
    return [a for a in spans if not any(a != b and a[0] < b[1] and b[0] < a[1] for b in spans)]


def _shifted(row: Row, text: str, by: int) -> Row:
    return moved(row, text, lambda span: span if span == OMITTED.span else (span[0] + by, span[1] + by))


def _wrapped(row: Row, frame: str) -> Row:
    return _shifted(row, frame.format(row.text), frame.index("{"))


def _joined(first: Row, second: Row, mark: str) -> Row:
    if re.search("[?如若假传]|要是|听说", first.text + second.text):
        return first
    text = first.text + mark + second.text
    later = _shifted(second, text, len(first.text + mark))
    return replace(first, text=text, mentions=first.mentions + later.mentions, facts=first.facts + later.facts)


def _some_clauses(row: Row, chance: random.Random) -> Row:
    clauses = [match.span() for match in re.finditer("[^,;]+[,;]?", row.text)]
    dropped = chance.sample(clauses, chance.randrange(len(clauses))) if clauses else []
    if not dropped:
        return row
    shorter = edited(row, dict.fromkeys(dropped, ""))
    text = shorter.text.rstrip(",; ")
    mentions: tuple[Mention, ...] = tuple(m for m in shorter.mentions if m.end <= len(text))
    return unlabelled(replace(shorter, text=text, mentions=mentions)) if text.strip() else row
