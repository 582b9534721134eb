"""Drafts as doccano's import and editor take them."""

import io
import json
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from zhrel import Document
from zhrel.triples import Argument, Evidence, Triple
from zhrel.writing.formats import write


def drafts(text, triples):
    out = io.BytesIO()
    write("doccano", [(Document(text), triples)], out)
    return list(map(json.loads, out.getvalue().splitlines()))


def shown(draft):
    """The facts that the editor shows, once it is known that the import drops no span."""
    units, spans = (
        draft["text"].encode("utf-16-le"),
        {e["id"]: (e["start_offset"], e["end_offset"]) for e in draft["entities"]},
    )
    assert all(one[1] <= other[0] for one, other in pairwise(sorted(spans.values())))
    names = {key: units[2 * start : 2 * end].decode("utf-16-le") for key, (start, end) in spans.items()}
    return [f"{names[link['from_id']]}-{link['type']}-{names[link['to_id']]}" for link in draft["relations"]]


def test_offsets_hold_after_an_emoji_and_ids_are_unique_in_the_file(extractor):
    text = "𠮷野家很好😀，叶莉是姚明的妻子。姚明出生于上海。"
    lines = drafts(text, extractor.extract(text))
    assert list(map(shown, lines)) == [["叶莉-配偶-姚明"], ["姚明-出生地-上海"]]
    assert len({entity["id"] for line in lines for entity in line["entities"]}) == 4


def test_open_triples_keep_their_facts_with_no_overlap(extractor):
    text = "青云科技总裁林小雨访问了苏州。"
    triples = extractor.extract(text, open=True)
    (draft,) = drafts(text, triples)
    assert len(triples) == 2 and set(shown(draft)) == set(map(str, triples))


@settings(max_examples=50)
@given(st.lists(st.lists(st.integers(0, 9), min_size=4, max_size=4, unique=True), min_size=1, max_size=5))
def test_any_spans_give_a_draft_of_true_facts(cuts):
    text = "甲𠮷乙丙😀丁戊己庚辛。"

    def end(offsets):
        start, end = sorted(offsets)
        return Argument(text[start:end], "其他", text[start:end], start, end)

    fields = {"source": "", "doc": "", "relation": "是", "score": 1, "evidence": Evidence(text, 0, len(text))}
    triples = [Triple(subject=end(cut[:2]), object=end(cut[2:]), **fields) for cut in cuts]
    assert {fact for draft in drafts(text, triples) for fact in shown(draft)} <= set(map(str, triples))
