import random
import re

import pytest

from scripts.recipes.extractor.labels import FILES, SCHEMA, read_labels
from scripts.recipes.extractor.lists import respectively
from scripts.recipes.extractor.start import first_network
from scripts.recipes.extractor.variants import Variants
from zhrel.datasets.labelled import Fact, Labelled, sentences_of
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.reader import SentenceReader
from zhrel.joint.storage import save_network
from zhrel.records import Mention
from zhrel.training.joint.batches import make_batch


@pytest.fixture(scope="module")
def labelled(corpora):
    return [row for name in FILES for side in read_labels(corpora, name, 60) for row in side]


def test_a_row_is_no_negative_for_relations_that_its_corpus_does_not_label(extractor):
    mentions = Mention(0, 2, "人物"), Mention(5, 7, "地点")
    row = Labelled("周明出生于杭州", mentions, (Fact((0, 2), "出生地", (5, 7)),), frozenset({"出生地", "国籍"}))
    labels = Labels(SCHEMA)
    vocabulary = Vocabulary(["[PAD]", "[UNK]", "[CLS]", "[SEP]"], [])
    batch = make_batch([row], extractor.pipeline.analyser.analyse([row.text]), vocabulary, labels, random.Random(0))
    assert {name for name, index in labels.relations.items() if batch.known[:, index].any()} == {"出生地", "国籍"}
    assert batch.targets.nonzero()[:, 1].tolist() == [labels.relations["出生地"]]


def test_a_network_that_gains_inputs_answers_as_before_and_a_new_one_does_not(extractor, tmp_path):
    sample = extractor.pipeline.analyser.analyse(["周明的妻子是齐岚"])

    def triples(name, **config):
        network, tokens = first_network({"words": 10, **config}, [sample[0].text], tmp_path)
        save_network(network, SCHEMA, tokens, tmp_path / name)
        (reading,) = SentenceReader.load(tmp_path / name).read(sample)
        return [(link.subject.span, link.relation, link.object.span) for link in reading.links if link.score > 0.5]

    assert triples("wider", start="multihead", sizes={"place_in_list": 20}) == [((0, 2), "配偶", (6, 8))]
    assert triples("new", sizes={"units": 8}) == []


def test_parallel_lists_pair_their_names_in_order():
    def row(work, author):
        mentions = Mention(1, 3, "作品"), Mention(8, 10, "人物")
        return Labelled(f"《{work}》的作者是{author}", mentions, (Fact((1, 3), "作者", (8, 10)),))

    made = respectively(row("渡口", "周明"), [row("旧雨", "齐岚"), row("晴空", "孟川")], random.Random(0))
    assert re.fullmatch("《渡口》、?《旧雨》.?《晴空》的作者(分别|依次)是周明、齐岚.孟川", made.text)
    assert [made.name(f.subject) + made.name(f.object) for f in made.facts] == ["渡口周明", "旧雨齐岚", "晴空孟川"]


def test_the_labels_fit_their_texts(labelled):
    assert len(labelled) == 60 * len(FILES)
    for row in labelled:
        assert all(0 <= m.start < m.end <= len(row.text) for m in row.mentions)


def test_a_variant_keeps_its_facts_on_its_mentions(labelled):
    rows = [row for whole in labelled for row in sentences_of(whole)]
    variants, chance = Variants(rows), random.Random(0)
    varied = [variants.vary(row, chance) for row in rows]
    assert sum(new.text != old.text for new, old in zip(varied, rows, strict=True)) > len(rows) / 3
    for row in varied:
        spans = {(0, 0), *(mention.span for mention in row.mentions)}
        assert all(fact.subject in spans and fact.object in spans for fact in row.facts), row
        assert all(end <= len(row.text) for _, end in spans)
