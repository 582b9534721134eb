"""What one stage hands to the next. Offsets count code points, and an end is excluded."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Span = tuple[int, int]
BlockKind = Literal["heading", "paragraph", "item", "field", "header", "row"]
BETWEEN_SENTENCES = "\n"
"""Stands for the stop where a model reads several sentences as one. No sentence holds it."""


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, a paragraph, a list item, a field, or a table's header or row. Its spans count in the document."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0
    """Of a heading or a numbered item: the lower, the further out. Only the order means anything."""
    cells: tuple[Span, ...] = ()
    """A field's name and value, or a row's cell in each column. A merged cell stands under each of its headers."""
    columns: tuple[str, ...] = ()
    """The header of each of a row's cells, with a space between its tiers. Empty if the row has none that fits."""
    header: Span | None = None
    """The rows that `columns` come from."""
    headings: tuple[Span, ...] = ()
    """Those above it, outermost first."""
    lead_in: Span | None = None
    """The sentence or caption that introduces its list or table."""
    subject: str = ""
    """Whom its row is about, by the name column."""
    subject_span: Span | None = None
    """None where that column is not in the text, as for a spreadsheet's text cell."""


@dataclass(frozen=True, slots=True)
class Document:
    """A text, the file that it came from, and its id there."""

    text: str
    source: str = ""
    id: str = ""
    places: tuple[tuple[int, str], ...] = ()
    """Where each page or row starts, and its name, in order: `(0, "page 1")`."""
    layout: tuple[Block, ...] = field(default=(), repr=False)
    """The blocks that the file's format marks, in order and bare. `text.blocks` completes them and finds the rest."""
    subject: str = ""
    """Whom the text is about, by its row's name column."""

    def digest(self) -> str:
        """Tells apart documents that have one source and id. Node ids hash it, so it never changes."""
        return hashlib.sha256(self.text.encode(errors="surrogatepass")).hexdigest()[:20]


@dataclass(frozen=True, slots=True)
class Sentence:
    """One sentence of a document, with its wrapped lines joined. It is never blank."""

    text: str
    """As the models read it."""
    written: str
    """In the user's own characters, and as long as `text`."""
    offsets: Sequence[int]
    """Each character's offset in the document."""
    block: Block
    opens_paragraph: bool = False

    @property
    def heading(self) -> bool:
        return self.block.kind == "heading"

    @property
    def start(self) -> int:
        return self.offsets[0]

    @property
    def end(self) -> int:
        return self.offsets[-1] + 1

    def in_document(self, start: int, end: int) -> Span:
        return self.offsets[start], self.offsets[end - 1] + 1


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of a sentence that names something, or points to something named elsewhere."""

    start: int
    end: int
    type: str = ""
    score: float = 1.0
    refers: bool = False
    """True for 她 or 该公司, whose name stands elsewhere."""

    @property
    def span(self) -> Span:
        return self.start, self.end


OMITTED = Mention(0, 0, refers=True)
"""The subject that a sentence leaves out, as in 毕业于浙江大学."""


@dataclass(frozen=True, slots=True)
class Analysis:
    """A sentence's words and tree. `spans`, `pos`, `heads` and `deprels` have one item for each word."""

    text: str
    spans: tuple[Span, ...]
    pos: tuple[str, ...]
    heads: tuple[int, ...]
    """Counted from 1, with 0 for the root."""
    deprels: tuple[str, ...]
    entities: tuple[Mention, ...] = ()
    """In the analyser's own types: Nh, Ni and Ns for LTP."""
    terms: tuple[Mention, ...] = ()
    """Words of the user's dictionary, each with the type given there."""

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


@dataclass(frozen=True, slots=True)
class Pair:
    """What every relation model reads. The mentions need not fall on the edges of words."""

    analysis: Analysis
    subject: Mention
    object: Mention


@dataclass(frozen=True, slots=True)
class Prediction:
    """A relation model's answer for one pair."""

    scores: Mapping[str, float]
    """From 0 to 1, for every label."""
    qualifiers: Mapping[str, str] = field(default_factory=dict)
    attention: tuple[tuple[float, ...], ...] = ()
    """For each head, a weight for each word of `features.fit_words(pair)`. Empty if the model has none."""

    @property
    def label(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)


@dataclass(frozen=True, slots=True)
class Link:
    """A relation between two mentions."""

    subject: Mention
    relation: str | tuple[Span, ...]
    """A label or, for an open triple, the stretches of the sentence that word it."""
    object: Mention
    score: float
    qualifiers: Mapping[str, str | Span] = field(default_factory=dict)
    phrases: tuple[Span, Span] | None = None
    """For an open triple, the whole phrases around `subject` and `object`."""
    back: tuple[int, int] = (0, 0)
    """How many sentences before the one that has the link its subject and its object stand."""


@dataclass(frozen=True, slots=True)
class Reading:
    """All that one sentence says by itself, before its pronouns are resolved."""

    analysis: Analysis
    mentions: tuple[Mention, ...]
    links: tuple[Link, ...]
