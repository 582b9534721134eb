import random
from pathlib import Path

import pytest

from zhrel.records import Mention
from zhrel.sentence.inputs import Vocabulary
from zhrel.sentence.labels import Labels
from zhrel.training.extractor.batches import make_batch
from zhrel.training.extractor.default_schema import SCHEMA
from zhrel.training.extractor.labelled import read_labelled
from zhrel.training.extractor.rows import Fact, Row, sentence_rows
from zhrel.training.extractor.variants import Variants

LABELS = Path(__file__).resolve().parents[2] / "corpora" / "labels"


@pytest.fixture(scope="module")
def labelled(corpora):
    return list(read_labelled(corpora, LABELS))


def test_a_row_is_no_negative_for_relations_that_its_corpus_does_not_label(extractor):
    mentions = Mention(0, 2, "人物"), Mention(5, 7, "地点")
    row = Row("周明出生于杭州", mentions, (Fact((0, 2), "出生地", (5, 7)),), frozenset({"出生地", "国籍"}))
    labels = Labels(SCHEMA)
    vocabulary = Vocabulary(["[PAD]", "[UNK]", "[CLS]", "[SEP]"], [])
    batch = make_batch([row], extractor._analyser.analyse([row.text]), vocabulary, labels, random.Random(0))
    assert {name for name, index in labels.relations.items() if batch.known[:, index].any()} == {"出生地", "国籍"}
    assert batch.targets.nonzero()[:, 1].tolist() == [labels.relations["出生地"]]


def test_the_labels_fit_their_texts(labelled):
    assert sum(item.source.startswith("wiki") for item in labelled) >= 1500
    for item in labelled:
        assert all(0 <= m.start < m.end <= len(item.row.text) for m in item.row.mentions)


def test_a_variant_keeps_its_facts_on_its_mentions(labelled):
    rows = [row for item in labelled[::5] for row in sentence_rows(item.row)]
    variants, chance = Variants(rows), random.Random(0)
    varied = [variants.vary(row, chance, taught=False) for row in rows]
    assert sum(new.text != old.text for new, old in zip(varied, rows, strict=True)) > len(rows) / 3
    for row in varied:
        spans = {(0, 0), *(mention.span for mention in row.mentions)}
        assert all(fact.subject in spans and fact.object in spans for fact in row.facts), row
        assert all(end <= len(row.text) for _, end in spans)
