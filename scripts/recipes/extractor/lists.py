"""Turns one plain fact into parallel lists, which corpora seldom hold: A和B的作者分别是C和D."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from zhrel.datasets.labelled import Fact, Labelled
from zhrel.records import Mention, Span

_VERB = re.compile(
    "(?:是?由|[是为叫在]|(?:出生|毕业|成立|创立|创建|任职|就职|隶属|坐落|[生位建属])[于在]|收购了|投资了)$"
)
_NOT_PLAIN = re.compile("[,;:、和与及也都均]|分别")


def verb_start(row: Labelled) -> int | None:
    """Where 分别 goes, if the row is a subject, a verb and an object, and states nothing else."""
    if len(row.facts) != 1 or len(row.mentions) != 2 or row.references or row.facts[0].optional:
        return None
    (start, end), obj = row.facts[0].subject, row.facts[0].object
    plain = start < end and not _NOT_PLAIN.search(row.text) and not any(m.refers for m in row.mentions)
    verb = _VERB.search(row.text, end, obj[0])
    return verb.start() if plain and verb else None


def respectively(row: Labelled, others: Sequence[Labelled], chance: random.Random) -> Labelled:
    """`row`'s wording, with the names of rows that state the same relation."""
    rows, fact, verb = [row, *others], row.facts[0], verb_start(row)
    subjects = [one.name(one.facts[0].subject) for one in rows]
    objects = [one.name(one.facts[0].object) for one in rows]
    if len({*subjects, *objects}) < 2 * len(rows):
        return row
    text, mentions = row.text[: fact.subject[0]], []

    def write(names: list[str], span: Span) -> None:
        nonlocal text
        kind = next(mention.type for mention in row.mentions if mention.span == span)
        joints = ["", *"、" * (len(names) - 2), chance.choice("和和与、及")]
        if row.text.startswith("》", span[1]):
            bare = chance.random() < 0.4
            joints[1:] = ("》《" if bare else f"》{joint}《" for joint in joints[1:])
        for joint, name in zip(joints, names, strict=True):
            text += joint
            mentions.append(Mention(len(text), len(text) + len(name), kind))
            text += name

    write(subjects, fact.subject)
    adverb = chance.choice(("分别", "分别", "分别", "依次"))
    text += row.text[fact.subject[1] : verb] + adverb + row.text[verb : fact.object[0]]
    write(objects, fact.object)
    facts = (Fact(s.span, fact.relation, o.span) for s, o in zip(mentions, mentions[len(rows) :], strict=False))
    return replace(row, text=text + row.text[fact.object[1] :], mentions=tuple(mentions), facts=tuple(facts))
