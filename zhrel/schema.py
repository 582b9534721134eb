"""All that is particular to a set of relations. Rules read it here, so that a user's own types get them too."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from zhrel.errors import InputError


class Role(StrEnum):
    PERSON = "person"
    ORGANISATION = "organisation"
    PLACE = "place"
    WORK = "work"
    VALUE = "value"
    """A date or a quantity, which no pronoun means."""
    OTHER = "other"


_USUAL_NAMES = {
    Role.PERSON: "per|person|people|nr|nh|人|姓名|.*(?:人物|人名|人员|人士|[医学]生|患者|病人|作[者家]|[演官职]员|"
    "员工|[教老律医]师|专家|学者|歌手|导演|被告人?|当事人|嫌疑人)",
    Role.ORGANISATION: "org|organi[sz]ation|company|institution|nt|ni|"
    ".*(?:机构|组织|公司|企业|单位|学校|院校|大学|医院|法院|银行|部门|政府|机关|出版社)名?称?",
    Role.PLACE: "loc|location|gpe|place|city|country|ns|.*(?:地点|地名|地区|地址|城市|国家|省份|行政区|景点)",
    Role.WORK: "work|work_of_art|.*(?:作品|书籍|图书|电影|歌曲|专辑)",
    Role.VALUE: "date|time|number|quantity|money|percent|.*(?:日期|时间|数量|数值|金额)",
}


@cache
def usual_role(type_name: str) -> Role:
    fitting = (role for role, names in _USUAL_NAMES.items() if re.fullmatch(names, type_name, re.IGNORECASE))
    return next(fitting, Role.OTHER)


@dataclass(frozen=True, slots=True)
class Relation:
    """A label, and the types that its two ends may have."""

    name: str
    subjects: tuple[str, ...] = ()
    objects: tuple[str, ...] = ()
    symmetric: bool = False
    qualifiers: tuple[str, ...] = ()
    """A bare name (`inWork`) takes a stretch of the sentence; `former=true` is a flag with a fixed value."""
    alias: bool = False
    """Whether the object is another name of the subject, and so stays as written."""
    single: bool = False
    """Whether a subject has one object at most, so that two objects tell of two namesakes."""
    reach: int = 0
    """How many sentences apart its two ends may stand."""
    columns: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Names of the columns and fields that hold its `object` (by default, its own name), `subject` and qualifiers."""


@dataclass(frozen=True)
class Schema:
    types: tuple[str, ...]
    relations: tuple[Relation, ...]
    roles: Mapping[str, Role] = field(default_factory=dict)
    """By type. One that is not here has the role that its name usually has."""

    def role(self, type_name: str) -> Role:
        return self._all_roles.get(type_name) or usual_role(type_name)

    @cached_property
    def _all_roles(self) -> dict[str, Role]:
        return {name: usual_role(name) for name in self.types} | dict(self.roles)

    @cached_property
    def by_name(self) -> Mapping[str, Relation]:
        return {relation.name: relation for relation in self.relations}

    @property
    def reach(self) -> int:
        return max((relation.reach for relation in self.relations), default=0)

    def to_dict(self) -> dict[str, Any]:
        return {"types": self.types, "roles": self._all_roles, "relations": [asdict(r) for r in self.relations]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Schema":
        relations = tuple(Relation(**_frozen(relation)) for relation in stored["relations"])
        roles = {name: Role(role) for name, role in stored.get("roles", {}).items()}
        return cls(tuple(stored["types"]), relations, roles)

    def completed(self, learned: "Schema") -> "Schema":
        """The types and relations of some labels, with all that this schema states about them."""
        relations = []
        for seen in learned.relations:
            stated = self.by_name.get(seen.name, seen)
            ends = [stated.subjects + seen.subjects, stated.objects + seen.objects]
            subjects, objects = (
                tuple(kind for kind in learned.types if kind in (ends[0] + ends[1] if stated.symmetric else side))
                for side in ends
            )
            relations.append(replace(stated, subjects=subjects, objects=objects, reach=max(stated.reach, seen.reach)))
        return Schema(learned.types, tuple(relations), self.roles)


def _frozen(settings: Mapping[str, Any]) -> dict[str, Any]:
    tables = {key: _frozen(value) for key, value in settings.items() if isinstance(value, dict)}
    return {key: tuple(value) if isinstance(value, list) else value for key, value in settings.items()} | tables


def read_schema(path: Path) -> Schema:
    """A TOML file with a table of `types` and one of `relations`; `docs/own-extractor.md` shows it."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig"))
        types, relations = (tables.pop(name, {}) for name in ("types", "relations"))
        if tables or not isinstance(types, dict) or not isinstance(relations, dict):
            raise ValueError("a schema has only the tables [types] and [relations]")
        if wrong := [name for name, role in types.items() if role not in list(Role)]:
            raise ValueError(f"the role of {wrong[0]} must be one of {', '.join(Role)}")
        stated = tuple(_stated_relation(name, settings) for name, settings in relations.items())
    except UnicodeDecodeError:
        raise InputError(f"{path}: TOML is UTF-8. Save the file again in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{path}: not TOML: {error}. Chinese names go in quotes: "医生" = "person".') from None
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from None
    return Schema(tuple(types), stated, {name: Role(role) for name, role in types.items()})


def _stated_relation(name: str, settings: object) -> Relation:
    defaults = {setting.name: setting.default for setting in fields(Relation)[1:]}
    if not isinstance(settings, dict) or not settings.keys() <= defaults.keys():
        raise ValueError(f"the relation {name} takes a table of {', '.join(defaults)}")
    frozen = _frozen(settings)
    columns = frozen.pop("columns", {})
    for key, value in frozen.items():
        if type(value) is not type(defaults[key]) or (type(value) is tuple and not _is_names(value)):
            wanted = {tuple: "a list of names", bool: "true or false", int: "a number"}[type(defaults[key])]
            raise ValueError(f"{key} of {name} must be {wanted}")
    columns = columns if isinstance(columns, dict) else {"object": columns}
    qualifiers = frozen.get("qualifiers", ())
    ends = (
        f"{end}{joint}"
        for end in ("subject", "object")
        for joint in ("", *(f" {word} {q}" for q in qualifiers for word in ("with", "as")))
    )
    if not columns.keys() <= {*ends, *qualifiers, "unless"} or not all(map(_is_names, columns.values())):
        raise ValueError(f"columns of {name} must be a list of names, or such lists for subject, object and qualifiers")
    return Relation(name, **frozen, columns=columns)


def _is_names(value: object) -> bool:
    return type(value) is tuple and all(type(name) is str for name in value)
