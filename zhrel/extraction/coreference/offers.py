"""The names that a heading, the opening of a paragraph or a field offers as the subject of what follows."""

import re
from collections.abc import Mapping

from zhrel.extraction.coreference.entities import Entity
from zhrel.extraction.coreference.register import Register
from zhrel.extraction.names import ORGANISATION, evident_role, follows_preposition, is_name, written_name
from zhrel.records import Reading, Sentence, Span
from zhrel.schema import Role
from zhrel.text.marks import NUMBERED
from zhrel.text.normalise import normalise

PROFILE = re.compile(r"的?(?:基本|简要|具体)?(?:情况|信息|资料|概况|简介|概览)(?:如下.{0,4})?:?$")
_HEADING = re.compile(
    r"[#\s]*(?:[^:—]{2,10}[:—]+ ?)?《?([^,;。]+?)》?(?:先生|女士|同志)?(?:\((?![^()]*合伙)[^()]*\))?"
    r"的?(?:个人|基本|简要|主要|工作)?(?:简[历介]|履历|经历|生平|情况|信息|资料|概况|介绍)?[:。]?"
)
_REMARK = re.compile(r"[（(](?:[^）)]*$|以下|原|曾|简称|盖章)")
_STUCK = re.compile(r":(?:\(\d{1,2}\)|\d{1,2}、)$")
_AGENTS = (Role.PERSON, Role.ORGANISATION)


def by_sentence(
    register: Register, sentence: Sentence, reading: Reading, named: Mapping[Span, Entity]
) -> tuple[list[Entity], bool]:
    """The entities, and whether the offer is firm: that of a paragraph with no number is not."""
    block, text = sentence.block, sentence.text
    number = NUMBERED.match(sentence.written)
    first = number.end() if number else 0
    named = {span: e for span, e in named.items() if is_name(text[slice(*span)]) and not e.by_pronoun}
    if register.issuer and sentence.heading and not number:
        # Most of a filing's bare lines are captions and scraps of tables.
        named = {span: e for span, e in named.items() if e.role is Role.PERSON or evident_role(e.key)}
    alone = sentence.opens_paragraph and (sentence.heading or (block.level and sentence.end == block.end))
    if heading := alone and _HEADING.fullmatch(text, first):
        span = heading.span(1)
        if span in named:
            return [named[span]], True
        if (number or not register.issuer) and _is_lone_name(heading[1], span, reading):
            return [register.standing_alone(sentence.in_document(*span), sentence.written[slice(*span)])], True
    if profiled := [entity for span, entity in named.items() if PROFILE.match(text, span[1])]:
        return profiled, True
    # Text copied from a PDF may run the next heading on after a lead-in.
    if stuck := [e for span, e in named.items() if span[1] == len(text) and _STUCK.search(text, 0, span[0])]:
        return stuck, True
    if sentence.heading:
        agents = (e for span, e in named.items() if e.role in _AGENTS and not follows_preposition(text, span))
        return [entity for entity in dict.fromkeys(agents) if entity is not register.issuer], bool(number)
    opening = [entity for span, entity in named.items() if span[0] <= first + 1 and sentence.opens_paragraph]
    return opening, bool(number)


def _is_lone_name(name: str, span: Span, reading: Reading) -> bool:
    """The span finder learned from sentences, so any score at all counts for a name that stands alone."""
    found = any(mention.span == span and not mention.refers for mention in reading.mentions)
    return is_name(name) and (found or bool(re.search(r".{4}(?:有限|责任)公司$|合伙\)$", name)))


def by_value(register: Register, text: str, span: Span, organisation: bool = False) -> Entity | None:
    """The one that a field's value names, if it is a name."""
    remark = _REMARK.search(text[span[0] : min(span[1], span[0] + 200)])
    span = (span[0], span[0] + remark.start()) if remark else span
    name = written_name(text[slice(*span)])
    plain = normalise(name)
    if organisation and (not ORGANISATION.search(plain) or re.search("[,、]", plain)):
        return None
    return register.standing_alone(span, name) if name.startswith("《") or is_name(plain) else None
