"""两人 means two entities. Each of its characters becomes a reference to one, so that facts can end on them."""

import re
from collections.abc import Mapping
from typing import Any

_BOTH = re.compile("[两二]人|双方")
_ENDS = ("subject", "object")


def with_halves(text: str, record: Mapping[str, Any]) -> dict[str, Any]:
    """Labels give such facts with a dropped end, or unplaced where they hold between the two."""
    facts, references, words = list(record["facts"]), list(record["references"]), list(_BOTH.finditer(text))
    for word in words:
        # For each fact that the word may bear, the name that each of its missing ends means.
        missing: dict[int, dict[str, tuple[int, int]]] = {}
        for index, fact in enumerate(facts):
            if fact.get("unplaced") and len(words) == 1 and max(fact[end][1] for end in _ENDS) < word.start():
                missing[index] = {end: tuple(fact[end]) for end in _ENDS}
            for end in _ENDS if "dropped" in fact else ():
                start, stop = fact[end]
                if start == stop <= word.start() and not re.search("[。!?\n]", text[start : word.start()]):
                    missing[index] = {end: tuple(fact["dropped"])}
        names = sorted({name for ends in missing.values() for name in ends.values()})
        if len(names) == 2:
            halves = {name: (word.start() + side, word.start() + side + 1) for side, name in enumerate(names)}
            references += [(*half, *name) for name, half in halves.items()]
            for index, ends in missing.items():
                rest = {key: value for key, value in facts[index].items() if key not in ("dropped", "unplaced")}
                facts[index] = rest | {end: halves[name] for end, name in ends.items()}
    return {**record, "facts": facts, "references": references}
