"""Training with no labelled text: a table's facts, found in the user's documents."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from zhrel.datasets.corpus import MATCHED, Corpus, CorpusRow
from zhrel.datasets.known import Known
from zhrel.datasets.matching import Passage, match
from zhrel.display import say
from zhrel.errors import InputError
from zhrel.records import Document, Mention
from zhrel.training.outcome import ENOUGH_EXAMPLES
from zhrel.triples import Argument, Evidence, Triple
from zhrel.writing.lines import Result


def matched_passages(table: Path, facts: Sequence[Known], documents: Iterable[Document]) -> list[Passage]:
    matches = match(facts, documents)
    if not matches.found:
        example = facts[0]
        raise InputError(
            f"{table}: none of its {len(facts):,} facts is in the texts. A fact's two names, such as {example.subject} "
            f"and {example.object}, must stand as the table writes them, in one sentence of prose or two in a row."
        )
    stating = sum(bool(passage.labelled.facts) for passage in matches.passages)
    say(f"{table}: {len(matches.found):,} of {len(facts):,} facts were found in the texts, in {stating:,} passages")
    listed, found = (Counter(fact.relation for fact in some) for some in (facts, matches.found))
    for relation, count in listed.most_common():
        few = "; too few" if found[relation] else "; it cannot be learned"
        say(f"  {relation}: {found[relation]:,} of {count:,}{few * (found[relation] < ENOUGH_EXAMPLES)}")
    return matches.passages


def as_corpus(table: Path, passages: Sequence[Passage]) -> Corpus:
    rows = (CorpusRow(str(number), number, passage.labelled) for number, passage in enumerate(passages, 1))
    return Corpus(table, MATCHED, "zh", tuple(rows))


def as_drafts(passages: Sequence[Passage]) -> Iterator[Result]:
    for passage in passages:
        yield Document(passage.labelled.text, passage.source, passage.doc), list(_triples(passage))


def _triples(passage: Passage) -> Iterator[Triple]:
    row = passage.labelled

    def argument(mention: Mention) -> Argument:
        return Argument(row.name(mention.span), mention.type, row.name(mention.span), *mention.span)

    ends = {mention.span: argument(mention) for mention in row.mentions}
    for fact in row.facts:
        yield Triple(
            source=passage.source,
            doc=passage.doc,
            subject=ends[fact.subject],
            relation=fact.relation,
            object=ends[fact.object],
            score=1.0,
            evidence=Evidence(row.text, 0, len(row.text)),
        )
