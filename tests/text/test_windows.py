from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from zhrel.datasets.labelled import Fact, Labelled, passages_of, sentences_of
from zhrel.records import Mention
from zhrel.text.sentences import split_sentences
from zhrel.text.windows import LONGEST_WINDOW, windows

PIECES = [
    "水泵漏油",
    "檢查發現",
    "密封圈老化" * 20,
    "。",
    "。",
    "？",
    "，",
    "\n",
    "\n\n",
    " ",
    "😀",
    "Ａ1",
    "\n名称\t数量\n泵\t2\n",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(TEXTS, st.integers(0, 3))
def test_windows_give_each_sentence_once_and_keep_its_offsets(text, reach):
    sentences = list(split_sentences(text))
    found = list(windows(sentences, reach))
    assert [sentence for window in found for sentence in window.sentences[window.repeated :]] == sentences
    for window in found:
        joined = window.joined()
        assert window.repeated <= reach and len(joined.text) == len(joined.offsets) <= LONGEST_WINDOW
        assert all(joined.written[at] in (text[offset], "\n") for at, offset in enumerate(joined.offsets))
        assert [joined.offsets[start] for start in window.starts] == [one.start for one in window.sentences]


@given(st.lists(st.integers(2, 230), min_size=2, max_size=12))
def test_a_fact_between_neighbours_is_in_some_window_and_some_passage(lengths):
    text = "".join(f"{'甲乙丙丁戊己庚辛壬癸子丑'[index] * length}。" for index, length in enumerate(lengths))
    ends = [(sentence.end - 3, sentence.end - 1) for sentence in split_sentences(text)]
    facts = tuple(Fact(first, "导致", second) for first, second in pairwise(ends))
    row = Labelled(text, tuple(Mention(*end, "故障") for end in ends), facts[::2])
    for parts in (sentences_of(row, reach=1), passages_of(row)):
        assert {part.triple(fact) for part in parts for fact in part.facts} == set(map(row.triple, row.facts))
