"""What each part of a document is about: the subjects that its headings, name fields and lead-ins supply."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Literal

from zhrel.extraction.coreference import offers
from zhrel.extraction.coreference.entities import Entity
from zhrel.extraction.coreference.lead_ins import LeadIn, read_lead_in
from zhrel.extraction.coreference.register import Fits, Register
from zhrel.extraction.linkers import BlockLink
from zhrel.extraction.names import OWN_HEADER, OWN_WORD, names_the_subject, written_name
from zhrel.records import Block, Document, Reading, Sentence, Span
from zhrel.text.labels import OWN_COMPANY
from zhrel.text.marks import NUMBERED, number_level
from zhrel.text.normalise import normalise

Ground = Literal["row", "lead-in", "section", "issuer"]
"""What supplied the end that a block leaves unnamed."""

_BARE = number_level("•")
"""Lines from this level on have no number, and may be a page's running head. They end no section."""
_REACH = 2000
"""In a filing, how many characters a subject lasts for that has no section of its own."""
_COVER = 600
_PARTICULARS = re.compile(r"[^一-鿿]*.?[、)]?(?:基本(?:情况|信息|资料)|概况|简介)")
_PARTY = re.compile(r"(?:[人商方]|机构|事务所|律师|会计师|顾问|银行|公司)(?:\(.*\))?$")
_ENDED = re.compile("。|[合总] ?计")
_RELATED = re.compile("[子孙]公司|[参控]股(?:公司|企业)|[合联]营|关联[方企法]")
_STRANGERS = re.compile("其他企业|控制的|客户|供应商|标的|交易对|法人股东|保荐|中介|购买资产")


@dataclass(frozen=True, slots=True)
class Subject:
    entity: Entity | None
    """None where it is unclear, as under a heading that names several."""
    span: Span
    """The heading, field or sentence that named it."""
    level: float
    """That of its own section or, with a fraction, of the one that it stands in."""
    firm: bool
    """False for a name that only opens a paragraph."""


def _opens_section(block: Block) -> bool:
    return block.level < _BARE and (block.kind == "heading" or block.level > 0)


def _is_organisation(entity: Entity) -> bool:
    return entity.is_organisation


class Outline:
    def __init__(self, document: Document, register: Register) -> None:
        self._document, self._register = document, register
        self._subjects: list[Subject] = []
        self._levels: list[int] = []
        """Of the open sections, less those that only hold the particulars of the one above."""
        self._mentions: deque[tuple[Span, Entity]] = deque(maxlen=200)
        self._led_in: tuple[Span, LeadIn] | None = None
        self._lead: Span | None = None
        self._fields: set[str] = set()
        self._after_contact = False
        self.section_start = 0
        self.of_row: Entity | None = None
        """The one in the name column."""

    def enter(self, block: Block) -> None:
        self._block, self.of_row = block, None
        self._lead = block.lead_in or (None if _opens_section(block) else self._lasting_lead_in())
        if _opens_section(block):
            self._open_section(block)
        if self._register.issuer:
            reach = 0 if self._returns_to_issuer(block) else _REACH
            self._subjects = [s for s in self._subjects if s.level % 1 == 0 or block.start - s.span[1] < reach]
        self._before = self._subjects
        if block.subject:
            # A sheet's name column is not in the text.
            self.of_row = self._register.standing_alone(block.subject_span or (0, 0), written_name(block.subject))
        if label := self._field_name():
            if names_the_subject(label):
                self._name_subject(offers.by_value(self._register, self._document.text, block.cells[1]))
            elif label in self._fields:
                # It belongs to another form, whose subject has gone unnoticed.
                self._supply(None)
            self._fields.add(label)
        self._after_contact = bool(re.search("传真|电话", label))

    def leave(self, links: Sequence[BlockLink]) -> None:
        """Takes in what the block's layout states."""
        if self._block.kind != "row" and any("header" in link.context for link in links):
            self._subjects = self._before  # It is a cell on a line of its own, and no heading.
        elif not links and _PARTY.search(self._field_name()):
            # A field such as 保荐人 begins the particulars of its company.
            party = offers.by_value(self._register, self._document.text, self._block.cells[1], organisation=True)
            if party:
                self._supply(party)

    def read(self, sentence: Sentence, reading: Reading, named: Mapping[Span, Entity]) -> Entity | None:
        """Takes in the entities of a sentence, and returns the one that it makes the subject, if any."""
        self._mentions.extend((sentence.in_document(*span), entity) for span, entity in named.items())
        if self._block.kind not in ("heading", "paragraph", "item"):
            return None
        subjects, firm = offers.by_sentence(self._register, sentence, reading, named)
        if subjects == [self._register.issuer] and sentence.heading and not NUMBERED.match(sentence.written):
            return None  # The title, or a page's running head.
        subject = subjects[0] if len(subjects) == 1 else None
        if subjects:
            self._supply(subject, None if sentence.heading else (sentence.start, sentence.end), firm)
        return subject

    def subject(self, fits: Fits = _is_organisation, firm: bool = True, before: float = inf) -> Subject | None:
        """The nearest that fits."""
        near = (each for each in reversed(self._subjects) if (each.firm or not firm) and each.span[0] < before)
        return next((subject for subject in near if subject.entity is None or fits(subject.entity)), None)

    def nearest(self, before: int, fits: Fits = _is_organisation) -> Subject | None:
        """The section's or, in a filing, the one that opens this paragraph. Elsewhere an opener leaves it in doubt."""
        subject = self.subject(fits, firm=False, before=before)
        if not subject or subject.firm:
            return subject
        if not self._register.issuer:
            return None
        return subject if subject.span[0] >= self._block.start else self.subject(fits, before=before)

    def entities(self) -> list[Entity | None]:
        return [self.of_row, *(subject.entity for subject in self._subjects)]

    def about(self, fits: Fits, labels: Sequence[str]) -> tuple[Entity | None, Ground, Span | None]:
        """Whom a field, a row or an item leaves unnamed. `labels` are the headers that named the relation."""
        block, issuer = self._block, self._register.issuer
        subject = self.subject(fits, before=block.start)
        ours = OWN_COMPANY if block.kind == "field" else OWN_HEADER
        if any(map(ours.search, labels)) and (issuer or not subject):
            return issuer if issuer and fits(issuer) else None, "lead-in", None
        lead_in = self._lead_in()
        named = [[entity for entity in clause if fits(entity)] for clause in lead_in.clauses]
        if named and named[0] and self._lead and not (subject and subject.span[0] >= self._lead[1]):
            return named[0][-1], "lead-in", self._lead
        if subject:
            return subject.entity, "section", subject.span
        earlier = {entity.key: entity for clause in named for entity in clause}
        if len(earlier) == 1:
            return earlier.popitem()[1], "section", self._lead
        if not issuer:
            opener = self.subject(fits, firm=False, before=block.start)
            return (opener.entity, "section", opener.span) if opener else (None, "section", None)
        clear = not lead_in.somebody_elses and (not earlier or issuer.key in earlier)
        return issuer if clear and fits(issuer) and self._is_issuers(labels) else None, "issuer", None

    def _is_issuers(self, labels: Sequence[str]) -> bool:
        """Whether a block with no nearer subject is about the issuer, and not some company that went unnoticed."""
        block = self._block
        headings = [self._plain(heading) for heading in block.headings]
        if any(map(_STRANGERS.search, headings[1:])):
            return False
        related = any(_RELATED.search(heading) and "董事" not in heading for heading in headings[-2:])
        if related and not any(map(_RELATED.search, labels)):
            return False
        if block.kind != "field" or (block.start < _COVER and not self._levels) or any(map(OWN_WORD.match, labels)):
            return True
        # Any company may have a form, so the heading has to say whose it is.
        heading = "".join(headings[-1:])
        profile = any(offers.PROFILE.match(heading, word.end()) for word in OWN_WORD.finditer(heading))
        return profile or any(label[:4] in "".join(headings[-2:]) for label in labels)

    def _name_subject(self, entity: Entity | None) -> None:
        """Under the heading 青云 or 青云科技, a form gives the name in full."""
        above = self.subject(before=self._block.start)
        short = above.entity if above and above.entity is not self._register.issuer else None
        letters = iter(entity.key if entity else "")
        if entity and short and short.key != entity.key and all(letter in letters for letter in short.key):
            self._register.add_alias(short.key, entity)
            self._subjects = [replace(each, entity=entity) if each is above else each for each in self._subjects]
        self._supply(entity)

    def _field_name(self) -> str:
        return self._plain(self._block.cells[0]) if self._block.kind == "field" and len(self._block.cells) == 2 else ""

    def _returns_to_issuer(self, block: Block) -> bool:
        """After a heading that speaks of it, or after the contact details that end another party's form."""
        if block.kind == "heading":
            return bool(re.search("本次|本公司|发行人|^公司", self._plain((block.start, block.end))))
        return block.kind == "paragraph" and self._after_contact

    def _open_section(self, block: Block) -> None:
        # What stands before a filing's first section is its cover.
        least = 1 if self._register.issuer else 0
        self._subjects = [subject for subject in self._subjects if least <= subject.level < block.level]
        self._levels = [level for level in self._levels if level < block.level]
        if not _PARTICULARS.fullmatch(self._plain((block.start, block.end))):
            self._levels.append(block.level)
        self._fields.clear()
        self.section_start = block.start if block.kind == "heading" else self.section_start

    def _supply(self, entity: Entity | None, span: Span | None = None, firm: bool = True) -> None:
        """Makes an entity the subject of what follows, until the next one or the end of its section."""
        block = self._block
        level = block.level if _opens_section(block) else max(self._levels, default=0) + (0.5 if firm else 0.7)

        def stays(subject: Subject) -> bool:
            # A person's name leaves the company in force, and the other way round.
            old = subject.entity
            differs = old and entity and old.named.type and entity.named.type and old.role is not entity.role
            return subject.level < level or bool(differs)

        self._subjects = [
            *filter(stays, self._subjects),
            Subject(entity, span or (block.start, block.end), level, firm),
        ]
        if firm:
            self._fields.clear()

    def _plain(self, span: Span) -> str:
        return normalise(self._document.text[span[0] : min(span[1], span[0] + 400)])

    def _lasting_lead_in(self) -> Span | None:
        """A table that has lost its grid comes as many blocks, and only a stop or a total ends it."""
        start = self._block.start
        near = self._lead and start - self._lead[1] < _REACH
        return (
            self._lead if self._lead and near and not _ENDED.search(self._document.text, self._lead[1], start) else None
        )

    def _lead_in(self) -> LeadIn:
        def own(word: str) -> Entity | None:
            local = None if word != "公司" else self.subject()
            return local.entity if local else self._register.issuer

        span = self._lead
        if span is None:
            return LeadIn([], False)
        if self._led_in is None or self._led_in[0] != span:
            self._led_in = span, read_lead_in(self._plain(span), span[0], self._mentions, own)
        return self._led_in[1]
