"""Parts the bearers of one name by the facts that can have only one value."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from zhrel.graph.uses import Data, Datum, Use, shown

Links = Mapping[Use, Collection[Hashable]]
"""The people, organisations and works that each bearer is related to."""

_ONE_AFTER_ALL = 2
"""Bearers with this many links in common are one entity, and one of the values is a slip."""
_TELLING = 5
"""A link that more parts than this have says nothing of any."""


class Part(NamedTuple):
    marks: tuple[str, ...]
    """Each relation and value that sets it apart. None, for the bearers that could be in any part."""
    bearers: list[Use]


def part(bearers: list[Use], data: Mapping[Use, Data], links: Links) -> list[Part]:
    parts = [Part((), bearers)]
    for relation in sorted({relation for bearer in bearers for relation in data.get(bearer, ())}):
        parts = [smaller for whole in parts for smaller in _by_relation(whole, relation, data, links)]
    return parts


def may_differ(bearers: list[Use], data: Mapping[Use, Data]) -> bool:
    """A quick test, which spares most names the gathering of links."""
    values: Data = defaultdict(set)
    for bearer in bearers if len(bearers) > 1 else ():
        for relation, own in data.get(bearer, {}).items():
            values[relation] |= own
    return any(len(most_precise(own)) > 1 for own in values.values())


def most_precise(values: Collection[Datum]) -> list[Datum]:
    """Those that no other one refines. No two of them agree."""
    return sorted(set(values) - {value[:length] for value in values for length in range(len(value))})


def _by_relation(whole: Part, relation: str, data: Mapping[Use, Data], links: Links) -> Iterator[Part]:
    given = {bearer: most_precise(data.get(bearer, {}).get(relation, ())) for bearer in whole.bearers}
    values = most_precise([value for own in given.values() for value in own])
    fitting: dict[Datum, list[Datum]] = defaultdict(list)
    for value in values:
        for length in range(len(value)):
            fitting[value[: length + 1]].append(value)
    fits = {bearer: [fitting[v][0] for v in own if len(fitting[v]) == 1] for bearer, own in given.items()}

    holders: dict[Hashable, set[Datum]] = defaultdict(set)
    for bearer, own in fits.items():
        for link in links.get(bearer, ()):
            holders[link].update(own)
    common = Counter(pair for own in holders.values() if len(own) <= _TELLING for pair in combinations(sorted(own), 2))
    # A document that gives two values for one bearer shows a conflict, and no namesake.
    ties = [*fits.values(), *(pair for pair, count in common.items() if count >= _ONE_AFTER_ALL)]
    least = _least_tied(values, ties)
    if len(set(least.values())) < 2:
        yield whole
        return

    members: dict[Datum | None, list[Use]] = defaultdict(list)
    for bearer, own in fits.items():
        if not own:
            linked = {
                value for link in links.get(bearer, ()) if len(holders[link]) <= _TELLING for value in holders[link]
            }
            own = [value for value in linked if all(value[: len(vague)] == vague for vague in given[bearer])]
        homes = {least[value] for value in own}
        members[homes.pop() if len(homes) == 1 else None].append(bearer)
    for home, inside in members.items():
        # The year alone where that is enough, so that the id outlives a more precise date.
        mark = home and next(home[:n] for n in range(1, len(home) + 1) if len(fitting[home[:n]]) == 1)
        yield Part((*whole.marks, f"{relation} {shown([mark])}") if mark else whole.marks, inside)


def _least_tied(values: list[Datum], ties: Iterable[Collection[Datum]]) -> dict[Datum, Datum]:
    """For each value, the least one that a chain of ties leads to."""
    groups = {value: [value] for value in values}
    for tie in ties:
        tied = sorted({id(groups[value]): groups[value] for value in tie}.values(), key=len)
        for smaller in tied[:-1]:
            tied[-1] += smaller
            groups.update(dict.fromkeys(smaller, tied[-1]))
    first: dict[int, Datum] = {}
    return {value: first.setdefault(id(groups[value]), value) for value in values}
