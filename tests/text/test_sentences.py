import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhrel.text.normalise import normalise, without_radicals
from zhrel.text.sentences import MAX_SENTENCE, split_sentences

PARAGRAPH = (
    "林小雨是一位青年作家，1990年出生于浙江省杭州市。她的丈夫是建筑师迈克尔·陈。"
    "她的第一部长篇小说《河的第三条岸？》由晨光出版社出版，此后被译成多种文字。"
)
PIECES = st.sampled_from(
    [*"姚明叶莉𠮷😀⻢*\u200e。！？；，、《》“”（）.1a \t\n\r\u3000\u200b\ufeff\x00\ud800", "\r\n", "很长的一行文字" * 9]
)
TEXTS = st.text() | st.lists(PIECES, max_size=80).map("".join)


def written(text):
    return [sentence.written for sentence in split_sentences(text)]


@given(TEXTS)
def test_offsets_are_exact_and_no_character_is_lost(text):
    covered = []
    for sentence in split_sentences(text):
        assert 0 < len(sentence.text) == len(sentence.written) == len(sentence.offsets) <= MAX_SENTENCE
        assert sentence.text == sentence.text.strip() == normalise(sentence.written)
        for offset, character in zip(sentence.offsets, sentence.written, strict=True):
            assert without_radicals(text[offset]) == character or (character == " " and text[offset].isspace())
        covered += sentence.offsets
    assert covered == sorted(set(covered))
    assert {offset for offset, character in enumerate(text) if character.isalnum() or character in "。，."} <= set(
        covered
    )


@pytest.mark.parametrize(
    "sentences",
    [
        ["他来了。", "真的吗？！", "好!", "走吧"],
        ["他说：“走吧。”", "她点点头。"],
        ["《谁来了？没有人。》是他的小说。", "售价３．５元，即3.5元。"],
        ["甲生于杭州；乙生于苏州。"],
        ["迈克尔.陈喊着“加油！”的口号（真的吗？）跑了。"],
        ["他写了《甲。", "乙是另一本书。"],
        ["张伟出生于上海.", "李娜毕业于清华大学．", "1990年她到了纽约.", "IBM雇了她。"],
        ["他任职于IBM.", "她生于1990.", "他持股5%.", "完"],
        ["J.K.罗琳和约翰.F.肯尼迪见过迈克尔.乔丹.", "他在百度.com写过3.5版的报告.pdf和St.保罗."],
        ["1.张三 2．李四，三.王五"],
        ["1984.07浙江省财政厅科员"],
        ["他想了想...还是走了。"],
        ["网址是example.org/a?b=1。", "他生于杭州。[1]", "她生于苏州。"],
    ],
)
def test_where_a_sentence_ends(sentences):
    assert written("".join(sentences)) == sentences


def test_a_western_stop_ends_a_chinese_sentence():
    assert written("他生于杭州. 她生于苏州.") == ["他生于杭州.", "她生于苏州."]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("width", [9, 12, 17, 20, 31, 40, 60])
def test_wrapped_lines_are_joined_even_inside_a_name(width, end):
    lines = [
        "作者简介",
        *textwrap.wrap(PARAGRAPH, width, initial_indent="　　"),
        "主要作品",
        *textwrap.wrap(PARAGRAPH, width),
    ]
    assert written(end.join(lines)) == ["作者简介", *written(PARAGRAPH), "主要作品", *written(PARAGRAPH)]


@pytest.mark.parametrize(
    "lines",
    [
        ["林小雨是陈默的妻子", "陈默出生于浙江杭州", "周岚毕业于复旦大学"],
        ["青年作家林小雨的家庭与生活", "林小雨是陈默的妻子。"],
        ["陈默，1988年出生于杭州", "林小雨是陈默的妻子。"],
        ["一、林小雨出生于浙江省的省会城市杭州市西湖区", "二、陈默生于苏州。"],
    ],
)
def test_headings_and_one_sentence_lines_stay_apart(lines):
    assert written("\n".join(lines)) == lines


def test_english_words_keep_their_space_across_a_wrap():
    assert written("这家位于杭州的公司由美国工程师Mary\nSmith创办。") == [
        "这家位于杭州的公司由美国工程师Mary Smith创办。"
    ]


def test_headings_and_paragraphs_are_marked():
    marks = [(s.heading, s.opens_paragraph) for s in split_sentences("林小雨\n她是作家。她很忙。\n　　陈默是建筑师")]
    assert marks == [(True, True), (False, True), (False, False), (False, True)]


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("林小\u200b雨是作\u200e\u202a家\ufe0f。", "林小雨是作家。"),
        ("⻢云出⽣于⻄安，\uf9e1娜也是。", "马云出生于西安，李娜也是。"),
        ("🔥澄光科技🔥 的创始人是**邵立群**👨\u200d👩\u200d👧", "澄光科技 的创始人是邵立群"),
        ("孟雨桐 1990 年 6 月生， 身高 168 厘米，在 IBM 工作。", "孟雨桐1990年6月生，身高168厘米，在IBM工作。"),
        ("澄 光 科 技 成 立 了 。", "澄光科技成立了。"),
        ("贺文 舟出生于南 昌，毕业于复旦大 学。", "贺文舟出生于南昌，毕业于复旦大学。"),
    ],
)
def test_what_says_nothing_is_dropped(typed, clean):
    assert written(typed) == [clean]


@pytest.mark.parametrize(
    "text",
    [
        "1988.08--1988.12 浙江省财政厅科员 1989.01-1994.12 财政部处长",
        "1972-1978年 电机厂技术员",
        "主演有张三 李四 王五 等。",
        "张三 男 汉族",
        "张**与李**结婚。",
        "《幸运☆星》由Mary Smith翻译。",
    ],
)
def test_what_parts_things_or_belongs_to_them_stays(text):
    assert written(text) == [text]


def test_text_with_no_full_stop_is_cut_at_its_strongest_pauses():
    text = "林小雨出生于杭州，毕业于复旦大学；" * 100
    sentences = written(text)
    assert "".join(sentences) == text
    assert all(sentence.endswith("；") for sentence in sentences)
