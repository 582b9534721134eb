"""Which triples can be trusted to merge or part entities. A model finds some that the text never gave."""

import re

from zhrel.graph.uses import Name
from zhrel.schema import Role
from zhrel.text.normalise import normalise
from zhrel.triples import Triple

_SURE = 0.9
_NAMING = re.compile(r"[\Wa-zA-Z]*[^\W\d]{0,6}[称名叫][^\W\d]{0,3}\W*")
_BRANCH = re.compile("[分子支]公司|[分支]行|分[校院厂局]|附属|营业部|办事处")
_WHOLE_BODY = re.compile(".{2,}(?:大学|公司|集团|银行|[省市县]委|政府)")
_LEGAL_FORM = re.compile(r"[集团股份控有限责任公司()员会]*")
_NEAR = 60
_A_COMPANY = re.compile("(?:有限|责任|股份|[分子])公司|前身|改制|变更")
_STAGES = ("股份公司", "有限公司")
_BODIES = {Role.ORGANISATION, Role.PLACE}


def is_fuller(name: Name, other: Name) -> bool:
    """Whether a name that is declared for another says more than that does."""
    letters = iter(name.key)
    return not name.local and (other.local or (name.key != other.key and all(c in letters for c in other.key)))


def doubt(triple: Triple, name: Name, alias: Name) -> str:
    """Why the two may not be one entity, if there is a reason."""
    if alias.role not in (name.role, Role.OTHER) and {alias.role, name.role} != _BODIES:
        return "their types differ"
    if name.role is Role.ORGANISATION and is_parent(alias.key, name.key):
        return "one is a part of the other"
    if triple.score < _SURE and not (set(alias.key) <= set(name.key) or alias.key.isascii() or _is_worded(triple)):
        return "the names are unlike and the text does not plainly say so"
    return ""


def is_parent(short: str, full: str) -> bool:
    """Whether the longer name is that of a branch or a department of the shorter."""
    rest = full.removeprefix(short)
    return rest != full and bool(
        _BRANCH.search(rest) or (_WHOLE_BODY.fullmatch(short) and not _LEGAL_FORM.fullmatch(rest))
    )


def _is_worded(triple: Triple) -> bool:
    """Whether just a word such as 又名 stands between the two, or a table's header says it."""
    return triple.evidence.from_layout or bool(_NAMING.fullmatch(_between(triple).rpartition(",")[2]))


def is_plainly_its_own(triple: Triple) -> bool:
    """Whether no other company stands between one and its date. Reports also date subsidiaries and conversions."""
    if triple.evidence.from_layout and "有限" in triple.subject.name:
        # Two forms that differ over a registered name have far more often been given the wrong subject.
        return False
    between = _between(triple)
    return len(between) <= _NEAR and not _A_COMPANY.search(between) and triple.subject.text not in _STAGES


def _between(triple: Triple) -> str:
    first, second = sorted((triple.subject, triple.object), key=lambda end: end.start)
    said = triple.evidence
    return normalise(said.text[max(first.end - said.start, 0) : max(second.start - said.start, 0)])
