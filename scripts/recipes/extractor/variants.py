"""New rows from old ones, so that the network learns the wording and not the names."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import permutations

from scripts.recipes.extractor.lists import respectively, verb_start
from zhrel.datasets.labelled import Fact, Labelled, moved
from zhrel.records import OMITTED, Mention
from zhrel.training.joint.variety import apart, edited, joined, shifted

_CHINESE_NAME = re.compile("[一-鿿]{2,3}")
_ENDINGS = ("大学", "学院", "中学", "出版社", "公司", "集团", "政府", "合伙)", *"网委局厅部会室所厂行院")
_HIDDEN = ("某", "某", "某某", "某某", "某1", "某2", "某甲", "某乙")
_KINSHIP = ("配偶", "父亲", "母亲", "兄弟姐妹")
_UNASSERTED = (
    *("{}吗?", "{}吗", "{},是真的吗?", "难道{}?", "{}?", "请问{}吗?", "谁说{}?", "{},对吗?", "是不是{}?"),
    *("据传{}", "有传言称{}", "网传{}", "传闻{}", "如果{}就好了", "假如{},情况会完全不同", "有人误以为{}", "我猜{}"),
    *("{}的说法并不属实", "{}的传闻已被否认", "没有证据表明{}", "尚不清楚是否{}"),
)
_ASSERTED = ("据报道,{}", "资料显示,{}", "据了解,{}", "众所周知,{}", "很少有人知道,{}", "没错,{}", "其实{}", "不过,{}")
_DATE_FORMS = ("{}", "{}", "{}年", "{}年{}月", "{}年{}月{}日", "{}.{}.{}")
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


def sexes(rows: Iterable[Labelled]) -> dict[str, str]:
    """他 or 她 for each person whose facts or pronouns tell."""
    known: dict[str, str] = {}
    for row in rows:
        known |= {name: row.text[a:b] for (a, b), name in row.references.items() if row.text[a:b] in ("他", "她")}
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
        return next((end for end in _ENDINGS if name.endswith(end)), "body")
    if kind == "地点":
        return name[-1] if len(name) > 2 and name[-1] in "省市县区镇村" else ""
    return kind if kind == "作品" else ""


class Variants:
    def __init__(self, rows: list[Labelled]) -> None:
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
        self._partners: dict[object, list[Labelled]] = defaultdict(list)
        self._single: dict[str, list[Labelled]] = defaultdict(list)
        for row in filter(_is_a_clause, rows):
            if verb_start(row):
                self._single[row.facts[0].relation].append(row)
            for relation in {"", *(fact.relation for fact in row.facts)}:
                self._partners[row.relations, relation].append(row)

    def vary(self, row: Labelled, chance: random.Random) -> Labelled:
        if chance.random() < 0.55:
            row = self._swap_names(row, chance)
        draw = chance.random()
        if draw > 0.75 and (both := _as_both(row, chance)):
            return both
        if 0.3 < draw < 0.34 and (dated := _with_lifespan(row, chance)):
            return dated
        simple = len(row.text) < 36 and row.facts and not re.search(r"[,;?:]|吗|^\W*\d", row.text)
        if simple and draw < 0.1:
            row = _wrapped(row, chance.choice(_UNASSERTED))
            return replace(row, facts=(), relations=None, placed=True)
        if simple and draw < 0.14:
            return _wrapped(row, chance.choice(_ASSERTED))
        if 0.45 < draw < 0.7 and _is_a_clause(row) and verb_start(row) and row.facts[0].relation in self._single:
            return self.parallel_lists(row.facts[0].relation, chance)
        if draw > 0.7 and _is_a_clause(row):
            # Two facts of one relation, side by side, teach which names belong together.
            shared = chance.choice(row.facts).relation if row.facts and chance.random() < 0.7 else ""
            if partners := self._partners.get((row.relations, shared)):
                return _joined(row, self._swap_names(chance.choice(partners), chance), chance.choice(_JOINTS))
        return self._without_name(row, chance) if draw < 0.26 else row

    def parallel_lists(self, relation: str | None, chance: random.Random) -> Labelled:
        """Of any relation with enough plain rows, where none is named."""
        relation = relation or chance.choice([name for name, rows in self._single.items() if len(rows) > 20])
        drawn = chance.choices(self._single[relation], k=chance.choice((2, 3, 3, 4, 4, 5)))
        first, *others = (self._swap_names(row, chance) for row in drawn)
        return respectively(first, others, chance) if verb_start(first) else first

    def _swap_names(self, row: Labelled, chance: random.Random) -> Labelled:
        kinds = {
            row.text[m.start : m.end]: m.type for m in row.mentions if m.span not in row.references and not m.refers
        }
        kept = {row.name(end) for f in row.facts if f.relation in ("简称", "别名") for end in (f.subject, f.object)}
        kept |= {name for m in row.mentions if (name := row.references.get(m.span)) and not m.refers}
        kept |= {a for a in kinds for b in kinds if a != b and (a in b or b in a)}
        surnames: dict[str, str] = defaultdict(lambda: chance.choice(self._names["person"])[0])
        new = {}
        for name, kind in kinds.items():
            shape = _shape(name, kind)
            if shape and len(name) > 1 and name not in kept:
                other = chance.choice(self._names.get(shape + self._sexes.get(name, ""), [name]))
                if shape == "person" and len(other) == 3 and chance.random() < 0.25:
                    other = other[:2] + chance.choice(self._names["person"])[-1]  # A name that no corpus has.
                if shape in ("person", "foreigner") and chance.random() < (0.02 if shape == "person" else 0.3):
                    first, last = (chance.choice(self._names.get("foreigner", [name])).split("·") for _ in range(2))
                    other, shape = f"{first[0]}·{last[-1]}", "foreigner"
                # Relatives go on sharing a surname.
                new[name] = surnames[name[0]] + other[1:] if shape == "person" and chance.random() < 0.9 else other
        if chance.random() < 0.03:  # As courts and the police write names.
            new |= {
                name: new[name][0] + chance.choice(_HIDDEN) for name in new if _shape(name, kinds[name]) == "person"
            }
        people = [name for name in new if _shape(name, kinds[name]) == "person"]
        if len(people) == 2 and not any(f.relation in _KINSHIP for f in row.facts) and chance.random() < 0.25:
            new |= zip(people, chance.choice(self._couples), strict=True)
        if len(set(new.values())) < len(new):
            return row
        spans = [m.span for m in row.mentions if row.text[m.start : m.end] in new]
        swapped = edited(row, {span: new[row.text[span[0] : span[1]]] for span in apart(spans)})
        return replace(swapped, references={span: new.get(name, name) for span, name in swapped.references.items()})

    def _without_name(self, row: Labelled, chance: random.Random) -> Labelled:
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
        word = chance.choice(words if chance.random() < 0.92 else ("前者", "后者"))
        bare = edited(row, {(0, 1): "", (opening.end, end): ""}) if opening.start else row
        varied = edited(bare, {(0, opening.end - opening.start): word})
        return replace(varied, mentions=tuple(replace(m, refers=m.refers or m.start == 0) for m in varied.mentions))


def _with_lifespan(row: Labelled, chance: random.Random) -> Labelled | None:
    """The dates in brackets that follow a name where a biography opens. Corpora seldom label the second."""
    person = next((m for m in row.mentions if m.start == 0 and m.type == "人物" and not m.refers), None)
    if not person or not row.text.startswith((",", "是", "字"), person.end) or re.search(r"\d|生于|卒", row.text):
        return None
    born, form = chance.choice((chance.randint(300, 1950), chance.randint(1820, 1950))), chance.choice(_DATE_FORMS)
    years = born, born + chance.randint(25, 70)
    dates = [form.format(year, chance.randint(1, 12), chance.randint(1, 28)) for year in years]
    if chance.random() < 0.2:
        dates = chance.choice((["?", dates[1]], [dates[0], ""]))
    dash = chance.choice(("-", "—", "~", "——", " - "))
    added = f"({dates[0]}{dash}{dates[1]})"
    text = row.text[: person.end] + added + row.text[person.end :]
    row = moved(row, text, lambda span: span if span[0] < person.end else (span[0] + len(added), span[1] + len(added)))
    starts = person.end + 1, person.end + 1 + len(dates[0] + dash)
    for relation, start, date in zip(("出生日期", "逝世日期"), starts, dates, strict=True):
        if len(date) > 1:
            mention = Mention(start, start + len(date), "日期")
            fact = Fact(person.span, relation, mention.span)
            row = replace(row, mentions=(*row.mentions, mention), facts=(*row.facts, fact))
    return row


def _as_both(row: Labelled, chance: random.Random) -> Labelled | None:
    """Two people who open a clause together become 两人, whose characters stand for one each."""
    people = [m for m in row.mentions if m.type == "人物" and not m.refers]
    for first, second in permutations(people[:3], 2):
        joined = row.text[first.end : second.start] in ("和", "与") and row.text[first.start - 1 : first.start] in ","
        once = all(row.text.count(row.name(m.span)) == 1 for m in (first, second))
        if joined and once and _names_everyone(row) and row.text[second.end : second.end + 1] not in "、(等和与及":
            word = chance.choice(("两人", "两人", "二人", "双方"))
            varied = edited(row, {first.span: word[0], (first.end, second.start): "", second.span: word[1]})
            marked = (replace(m, refers=m.refers or 0 <= m.start - first.start < 2) for m in varied.mentions)
            return replace(varied, mentions=tuple(marked))
    return None


def _names_everyone(row: Labelled) -> bool:
    return not row.references and all(OMITTED.span not in (fact.subject, fact.object) for fact in row.facts)


def _is_a_clause(row: Labelled) -> bool:
    """Short, whole, and labelled so that its silence about a pair means something."""
    return len(row.text) < 34 and row.relations != frozenset() and _names_everyone(row)


def _wrapped(row: Labelled, frame: str) -> Labelled:
    return shifted(row, frame.format(row.text), frame.index("{"))


def _joined(first: Labelled, second: Labelled, mark: str) -> Labelled:
    if re.search("[?如若假传]|要是|听说", first.text + second.text):
        return first
    return joined(first, second, mark)
