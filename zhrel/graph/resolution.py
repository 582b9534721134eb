"""Decides which uses of names are one entity: first within each document, then across them all.

A name goes under another only where exactly one entity fits, for a wrong merge costs more than a missed one.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from typing import NamedTuple

from zhrel.folder import bundled_schema
from zhrel.graph import namesakes
from zhrel.graph.forms import find_fuller_names, plain
from zhrel.graph.keys import name_key, stable_id
from zhrel.graph.rulings import Rulings
from zhrel.graph.trust import doubt, is_fuller, is_plainly_its_own
from zhrel.graph.uses import Datum, Groups, Name, Text, Use
from zhrel.graph.values import Date, value_of
from zhrel.schema import Role, usual_role
from zhrel.text.names import is_local
from zhrel.triples import Argument, Triple

COMPLETED = "completed from its document"
RULED = "by the alias file"

Candidates = list[tuple[Use, str]]
"""Uses that another one may go under, each with the reason."""


class Doubt(NamedTuple):
    """A merge that was not made."""

    upper: Use
    lower: Use
    reason: str
    parted: bool = False


def role_of(end: Argument) -> Role:
    return Role(end.role) if end.role else usual_role(end.type)


def declares_alias(triple: Triple) -> bool:
    relation = bundled_schema().by_name.get(triple.relation)
    return triple.alias or bool(relation and relation.alias and not triple.open)


def _is_single(triple: Triple) -> bool:
    relation = bundled_schema().by_name.get(triple.relation)
    return triple.single or bool(relation and relation.single and not triple.open)


class Resolution:
    def __init__(self, texts: Iterable[Text], rulings: Rulings, per_document: Collection[str], exact: bool) -> None:
        self.texts = {text.identity: text for text in texts}
        self.names: dict[tuple[str, str], Name] = {}
        self.groups = Groups()
        self.marks: dict[Use, tuple[str, ...]] = {}
        """What sets each parted namesake apart."""
        self.completions: dict[Use, Use] = {}
        self.doubts: list[Doubt] = []
        self.values: list[tuple[Use, str, Datum]] = []
        """Every fact that can have one value, also those too unsure to part anything."""
        self._rulings, self._per_document, self._exact = rulings, per_document, exact
        self._respelt: dict[tuple[str, str], Name] = {}
        self._declared: dict[Name, dict[Text, Candidates]] = defaultdict(dict)
        self._related: dict[tuple[Name, Name], str] = {}
        for text in self.texts.values():
            for triple in text.triples:
                self.use(text, triple.subject)
                self.use(text, triple.object)
        if not exact:
            find_fuller_names(self.names.values())
            for text in self.texts.values():
                self._read_facts(text)
            for text in self.texts.values():
                self._merge_within(text)
        self._merge_across()

    def use(self, text: Text, end: Argument) -> Use:
        name = self.names.get(written := (end.type, end.name)) or self._respelt.get(written)
        name = name or self._name(end.type, end.name, role_of(end))
        # Two completions of one name are two entities. A name that the user has corrected needs none.
        full = end.full_name if name.local else ""
        return text.uses.get((name, full) if full else name) or self._new_use(text, name, end.name, full)

    def id_of(self, head: Use) -> str:
        scope = head.text.identity if self.is_kept(head) else self.marks.get(head, ())
        return stable_id(head.name.type, head.name.key, *scope)

    def is_kept(self, use: Use) -> bool:
        """Whether it stands for an entity of its own document alone."""
        name = use.name
        if name.key in self._rulings.names and name.key in self._different(use, use.text.label):
            return True
        return not name.fixed and (name.local or name.type in self._per_document or "all" in self._per_document)

    def sole_head(self, name: Name) -> Use | None:
        """The entity that a name means wherever it occurs, if there is one."""
        head = name.uses[0].head
        return head if all(use.head is head and not self.is_kept(use) for use in name.uses) else None

    def _different(self, use: Use, document: str = "") -> set[str]:
        return self._rulings.different(use.name.key, use.name.type, document)

    def _name(self, type: str, written: str, role: Role) -> Name:
        key = name_key(written)
        key = written if key == written else key  # One string, not two.
        if (name := self.names.get((type, key))) is None:
            fixed = self._rulings.is_main(key, type)
            local = not self._exact and not fixed and is_local(key, role)
            name = self.names[type, key] = Name(type, key, plain(key, role), role, local, fixed)
        if key != written:
            self._respelt[type, written] = name
        return name

    def _new_use(self, text: Text, name: Name, spelling: str, full: str = "") -> Use:
        """It goes at once under the name that the user gives it, or else the one that completes it."""
        use = text.uses[(name, full) if full else name] = Use(name, text, spelling)
        name.uses.append(use)
        main, type, reason = full, name.type, COMPLETED
        if name.key in self._rulings.names:
            self.groups.rule(use, different := self._different(use, text.label))
            if ruling := self._rulings.main(name.key, name.type, text.label):
                main, type, reason = ruling.name, ruling.type or type, RULED
            elif name_key(full) in different:
                main = ""
        if not main:
            return use
        upper = self._name(type, main, name.role if type == name.type else usual_role(type))
        if upper is name and not full:
            use.spelling = main
        elif (head := (text.uses.get(upper) or self._new_use(text, upper, main)).head) is not use:
            self.groups.join(use, head, reason)
            if reason == COMPLETED:
                self.completions[use] = text.uses[upper]
        return use

    def _read_facts(self, text: Text) -> None:
        for triple in text.triples:
            subject, obj = self.use(text, triple.subject), self.use(text, triple.object)
            if declares_alias(triple):
                self._read_declaration(triple, subject, obj)
                continue
            if _is_single(triple) and (datum := _datum(triple, obj)):
                self.values.append((subject, triple.relation, datum))
                if subject.name.role is not Role.ORGANISATION or is_plainly_its_own(triple):
                    self.groups.data.setdefault(subject.head, {}).setdefault(triple.relation, set()).add(datum)
            for lower, upper in ((subject, obj), (obj, subject)):
                if lower.name.fuller and lower.name.type == upper.name.type:
                    self._related.setdefault((lower.name, upper.name), triple.relation)

    def _read_declaration(self, triple: Triple, upper: Use, lower: Use) -> None:
        if is_fuller(lower.name, upper.name):
            upper, lower = lower, upper
        reason = f"declared as {triple.relation}"
        if why := doubt(triple, upper.name, lower.name):
            self.doubts.append(Doubt(upper, lower, f"{reason}, but {why}"))
            return
        # An alias is often typed less well where it is declared than where it is used.
        for name in {lower.name, self.names.get((upper.name.type, lower.name.key), lower.name)}:
            self._declared[name].setdefault(lower.text, []).append((upper, reason))

    def _merge_within(self, text: Text) -> None:
        shorts = [use for use in text.uses.values() if use.name.fuller or use.name in self._declared]
        for use in sorted(shorts, key=_longest_first):
            # What the user has parted waits until all is in view, or it could meet again through a third name.
            if use.above or (use.name.key in self._rulings.names and self._different(use) and not self.is_kept(use)):
                continue
            declared = self._declared.get(use.name, {}).get(text)
            fuller = ((text.uses[name], reason) for name, reason in use.name.fuller if name in text.uses)
            self._merge(use, declared or self._unrelated(use, fuller), trusted=bool(declared))

    def _merge_across(self) -> None:
        bearers = {
            name: heads
            for name in self.names.values()
            if (heads := [use for use in name.uses if not use.above and not self.is_kept(use)])
        }
        contested = [n for n, uses in bearers.items() if not n.fixed and namesakes.may_differ(uses, self.groups.data)]
        links = self._links({use for name in contested for use in bearers[name]})
        for name in contested:
            if len(parts := namesakes.part(bearers[name], self.groups.data, links)) > 1:
                del bearers[name]
                for marks, uses in parts:
                    self.marks[self._as_one(uses)] = marks
        heads_by_name: dict[Name, list[Use]] = {}
        shorts = [head for uses in bearers.values() if self._may_be_short(head := self._as_one(uses))]
        for use in sorted(shorts, key=_longest_first):
            if use.above:
                continue
            declared = [found for each in self._declared.get(use.name, {}).values() for found in each]
            for name, _ in use.name.fuller:
                if name not in heads_by_name:
                    heads_by_name[name] = list({other.head: other for other in name.uses}.values())
            fuller = ((other, reason) for name, reason in use.name.fuller for other in heads_by_name[name])
            self._merge(use, declared or self._unrelated(use, fuller), across=True)

    def _may_be_short(self, use: Use) -> bool:
        return bool(use.name.fuller) or use.name in self._declared

    def _as_one(self, uses: list[Use]) -> Use:
        for use in uses[1:]:
            self.groups.join(use, uses[0])
        return uses[0]

    def _unrelated(self, lower: Use, candidates: Iterable[tuple[Use, str]]) -> Candidates:
        """A company that holds or belongs to another is not that one, however alike their names."""
        kept = []
        for upper, reason in candidates:
            if relation := self._related.get((lower.name, upper.name)):
                self.doubts.append(Doubt(upper, lower, f"{reason}, but {relation} holds between them"))
            else:
                kept.append((upper, reason))
        return kept

    def _merge(self, lower: Use, candidates: Candidates, trusted: bool = False, across: bool = False) -> None:
        """Puts a head under the one entity that fits. A `trusted` candidate may disagree with it."""
        fitting: dict[Use, tuple[Use, str]] = {}
        for use, reason in sorted(candidates, key=lambda candidate: candidate[1]):
            head = use.head
            if head is lower or self.groups.forbidden(lower, head) or (lower.name.fixed and head.name.fixed):
                continue
            if not trusted and (why := self.groups.disagreement(lower, head)):
                self.doubts.append(Doubt(use, lower, why, parted=True))
            else:
                fitting.setdefault(head, (use, reason))
        for head, (use, reason) in fitting.items():
            if len(fitting) > 1:
                self.doubts.append(Doubt(use, lower, f"{reason}, but {len(fitting)} entities fit"))
            elif across and self.is_kept(head):
                continue
            elif lower.name.fixed or (head.name.local and not lower.name.local):
                self.groups.join(head, lower, reason)
            else:
                self.groups.join(lower, head, reason)

    def _links(self, heads: set[Use]) -> dict[Use, set[Hashable]]:
        links: dict[Use, set[Hashable]] = defaultdict(set)
        for text in {head.text for head in heads}:
            for own, other in self._ends(text):
                if own in heads and other is not own and other.name.role in _NAMED and not other.name.local:
                    links[own].add(other.name)
        return links

    def _ends(self, text: Text) -> Iterator[tuple[Use, Use]]:
        for triple in text.triples:
            subject, obj = self.use(text, triple.subject).head, self.use(text, triple.object).head
            yield from ((subject, obj), (obj, subject))


_NAMED = (Role.PERSON, Role.ORGANISATION, Role.WORK)


def _longest_first(use: Use) -> tuple[int | str, ...]:
    return use.name.rank


def _datum(triple: Triple, obj: Use) -> Datum | None:
    if obj.name.role is not Role.VALUE:
        return (obj.name.key,)
    if (value := value_of(triple.object, triple.evidence)) is None:
        return None
    return value.parts if isinstance(value, Date) else (f"{value.number.normalize():f}{value.unit}",)
