import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhrel.datasets.candidates import sentence_task
from zhrel.datasets.json_lines import records
from zhrel.datasets.labelled import model_text, sentences_of
from zhrel.datasets.layouts import read_corpus
from zhrel.datasets.mentions import read_marks, write_marks
from zhrel.datasets.pairs import pair_task
from zhrel.errors import InputError
from zhrel.records import Mention

TEXT = "叶莉是姚明的妻子。"
MARKED = ("<e1>叶莉</e1>是<e2>姚明</e2>的妻子。", "配偶")
HEADER = "sentence,head,tail,relation\n"
ROW = f"{TEXT},叶莉,姚明,配偶\n"
PEOPLE = [
    {"id": 8, "label": "人物", "start_offset": 0, "end_offset": 2},
    {"id": 9, "label": "人物", "start_offset": 3, "end_offset": 5},
]
DOCCANO = {"id": 1, "text": TEXT, "entities": PEOPLE, "relations": [{"from_id": 8, "to_id": 9, "type": "配偶"}]}
OPENNRE = {"h": {"name": "叶莉", "pos": [0, 2]}, "t": {"name": "姚明", "pos": [3, 5]}, "relation": "配偶", "text": TEXT}
TOKENS = {"token": ["叶莉", "是", "姚明", "的", "妻子", "。"], "h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}}
CASREL = {"text": TEXT, "triple_list": [["叶莉", "配偶", "姚明"]]}
PLAIN = {"text": TEXT, "head": "叶莉", "tail": "姚明", "relation": "配偶"}


@pytest.fixture
def read(tmp_path):
    def read(content, saved_as="utf-8", **options):
        text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
        (tmp_path / "rows.txt").write_bytes(text.encode(saved_as))
        return read_corpus(tmp_path / "rows.txt", **options)

    return read


def facts(corpus):
    rows = (row.content for row in corpus.rows)
    return [
        (write_marks(row.text, Mention(*fact.subject), Mention(*fact.object)), fact.relation)
        for row in rows
        for fact in row.facts
    ]


@pytest.mark.parametrize(
    ("layout", "content"),
    [
        ("table", HEADER + ROW),
        ("table", ROW),
        ("table", f"叶莉\t姚明\t配偶\t{TEXT}\r\n\r\n"),
        ("table", f"人物关系表\n\n序号;关系;头实体;尾实体;句子;备注\n;;;;;\n1; 配偶 ;叶莉 ; 姚明;{TEXT};\n"),
        ("table", f'Sentence\tSubject\tObject\tLabel\n"{TEXT}"\t葉莉\t姚明\t配偶\t\n'),
        ("table", HEADER + ROW + HEADER),
        ("deepke", f"sentence,relation,head,head_offset,tail,tail_offset\n{TEXT},配偶,叶莉,0,姚明,3\n"),
        ("jsonl", PLAIN),
        ("jsonl", json.dumps([PLAIN], indent=2)),
        ("opennre", OPENNRE),
        ("opennre", repr(OPENNRE)),
        ("opennre", {**OPENNRE, "t": {"name": "姚明", "pos": [3, 4]}}),
        ("opennre", {**TOKENS, "relation": "配偶"}),
        ("doccano", DOCCANO),
        ("duie", {"text": TEXT, "spo_list": [{"subject": "叶莉", "predicate": "配偶", "object": "姚明"}]}),
        ("duie", {"text": TEXT, "spo_list": [{"subject": "叶莉", "predicate": "配偶", "object": {"@value": "姚明"}}]}),
        ("casrel", CASREL),
        ("casrel", json.dumps([CASREL], indent=4)),
        ("casrel", json.dumps(CASREL).replace(', "triple_list"', ',\n "triple_list"')),
        ("casrel", repr({"text": TEXT, "triple_list": [("叶莉", "配偶", "姚明")]})),
        ("casrel", [{"text": "下雨了。", "spo_list": []}, {"text": TEXT, "spo_list": CASREL["triple_list"]}]),
        ("casrel", {"text": TEXT, "triple_list": [{"subject": "叶莉", "relation": "配偶", "object": "姚明"}]}),
        ("semeval", f'7\t"{MARKED[0]}"\r\n配偶\r\nComment: <e1>\r\n\r\n'),
    ],
)
def test_each_layout_is_recognised_and_gives_the_same_fact(read, layout, content):
    corpus = read(content)
    assert (corpus.layout, corpus.language, facts(corpus)) == (layout, "zh", [MARKED])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_a_table_as_spreadsheets_save_it(read, encoding):
    assert facts(read((HEADER + ROW * 3).replace("\n", "\r\n"), encoding)) == [MARKED] * 3


def test_english_is_recognised_and_a_name_is_a_whole_word(read):
    corpus = read(HEADER + '"The cart, Ann said, holds art.",art,cart,in\n')
    assert (corpus.language, facts(corpus)) == ("en", [("The <e2>cart</e2>, Ann said, holds <e1>art</e1>.", "in")])
    tokens = read({"token": ["Ann", "met", "Bo", "."], "h": {"pos": [0, 1]}, "t": {"pos": [2, 3]}, "relation": "met"})
    assert facts(tokens) == [("<e1>Ann</e1> met <e2>Bo</e2> .", "met")]
    assert read(HEADER + ROW, language="en").language == "en"


@pytest.mark.parametrize(
    ("row", "marked"),
    [
        ("星河\t星河科技\tx\t星河科技是星河的子公司", "<e2>星河科技</e2>是<e1>星河</e1>的子公司"),
        ("星河\t星河科技\tx\t星河科技上市", "<e1><e2>星河</e1>科技</e2>上市"),
        ("甲\t乙\tx\t甲来了，后来甲见到乙", "甲来了，后来<e1>甲</e1>见到<e2>乙</e2>"),
        ('甲\t乙\tx\t"甲见到乙', '"<e1>甲</e1>见到<e2>乙</e2>'),
    ],
)
def test_names_are_placed_apart_if_they_can_be_and_then_close_together(read, row, marked):
    assert facts(read(row)) == [(marked, "x")]


def test_doccano_counts_utf_16_units_and_exports_a_zip(tmp_path):
    moved = [{**one, "start_offset": one["start_offset"] + 4, "end_offset": one["end_offset"] + 4} for one in PEOPLE]
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("all.jsonl", json.dumps({**DOCCANO, "text": "😀𠮷" + TEXT, "entities": moved}))
    assert facts(read_corpus(tmp_path / "export.zip")) == [("😀𠮷" + MARKED[0], "配偶")]


def test_duies_qualifiers_are_kept(read):
    role = {"subject": "齐岚", "predicate": "饰演", "object": {"@value": "沈月", "inWork": "渡口"}}
    (row,) = read({"text": "齐岚在《渡口》中饰演沈月", "spo_list": [role]}).rows
    assert row.content.facts[0].qualifiers == {"inWork": (4, 6)}


def test_casrel_gives_whole_texts_with_one_type_unless_it_names_them(read):
    triples = [["齐岚", "出生日期", 1990], ["齐岚", "毕业院校", "北大"]]
    typed = {"text": TEXT, "spo_list": [["叶莉", "配偶", "姚明", "女", "男"]]}
    corpus = read(
        [{"text": "齐岚生于1990年。", "triple_list": triples}, {"text": "下雨了。", "triple_list": []}, typed]
    )
    born, rain, married = (row.content for row in corpus.whole_rows())
    assert list(map(born.triple, born.facts)) == [("齐岚", "出生日期", "1990"), ("齐岚", "毕业院校", "北大")]
    assert born.mentions == (Mention(0, 2, "实体"), Mention(4, 8, "实体")) and not born.placed
    assert corpus.whole and (rain.facts, rain.relations) == ((), None)
    assert [mention.type for mention in married.mentions] == ["女", "男"]


@given(st.lists(st.dictionaries(st.text("a}"), st.text('甲"\n],{') | st.just([1]), max_size=3), max_size=4), st.data())
def test_json_rows_are_the_same_however_they_are_laid_out(rows, data):
    written = [json.dumps(row, indent=data.draw(st.sampled_from([None, 0, 2]))) for row in rows]
    content = data.draw(st.sampled_from(["\n".join(written), f"[{','.join(written)}]"]))
    assert [record for _, record in records(content)] == rows


def test_deepkes_offsets_choose_among_occurrences(read):
    content = "sentence,relation,head,head_offset,tail,tail_offset\n甲来了，甲见到乙,x,甲,0,乙,7\n"
    assert facts(read(content)) == [("<e1>甲</e1>来了，甲见到<e2>乙</e2>", "x")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + ROW + f"\n{TEXT},李四,姚明,配偶\n", "line 4: the head “李四” is not in the sentence"),
        (HEADER + ROW + f"{TEXT},叶莉,姚明\n", "line 3: the relation is empty"),
        (HEADER + ROW + "是的," + ROW, "line 3: it has 5 cells for 4 columns"),
        (HEADER + ROW + '"' + ROW + ROW, "line 3: a quotation mark does not close"),
        (HEADER + ROW + "啊" * 1000 + ROW, "line 3: the text has 1009 characters"),
        ("text,sentence,head,tail\n", "two columns"),
        (json.dumps(PLAIN) + '\n{"text": \n' + json.dumps(PLAIN), "line 2: not a JSON object"),
        (json.dumps(PLAIN) + '\n{"text": "甲乙", "head": "甲"}', "line 2: the field 'tail' is missing"),
        ({**DOCCANO, "entities": PEOPLE[:1]}, "line 1: a relation points to entity 9"),
        ({**DOCCANO, "text": "叶莉是"}, "line 1: an entity runs from 3 to 5"),
        ({**DOCCANO, "entities": [[0, 2, "人物"]]}, "relation labelling"),
        ([CASREL, {**CASREL, "triple_list": [["叶莉", "姚明"]]}], "line 1, row 2: a triple is .subject, relation"),
        ({**CASREL, "triple_list": ["叶莉", "配偶", "姚明"]}, "line 1: a triple is"),
        ({**CASREL, "triple_list": [["叶莉", "", "姚明"]]}, "line 1: the relation is empty"),
        ({**OPENNRE, "h": 3}, "line 1: a field holds the wrong kind"),
        ('1\t"<e1>a</e1> <e2>b</e2>"\nOther\n\n2\t"<e1>a</e1> b"\nOther\n', "line 4: .* exactly one <e2>"),
        ('1\t"<e1>a</e1> <e2>b</e2>"\n\n2\t"<e1>a</e1> <e2>b</e2>"\nOther\n', "line 1: .* its label"),
        (HEADER, "no rows"),
        (" \n", "empty"),
        (TEXT, "cannot tell the layout"),
    ],
)
def test_a_fault_is_reported_with_its_line(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_skipped_row_is_reported_and_keeps_its_place(read):
    faults = []
    corpus = read(HEADER + ROW + "甲,乙,丙,丁\n" + ROW, skipped=faults.append)
    assert [(row.id, row.line, bool(row.content.text)) for row in corpus.rows] == [
        ("1", 2, 1),
        ("2", 3, 0),
        ("3", 4, 1),
    ]
    assert len(faults) == 1 and "line 3" in faults[0]


def test_the_label_for_no_relation_is_found_or_named(read):
    corpus = read(HEADER + ROW + ROW.replace("配偶", "NA") + ROW.replace("配偶", "其他"))
    assert (pair_task(corpus).negative, pair_task(corpus, "其他").negative) == ("NA", "其他")
    with pytest.raises(InputError, match="no row has the label"):
        pair_task(corpus, "none")
    with pytest.raises(InputError, match="two labels or more"):
        pair_task(read(HEADER + ROW))


def test_a_paragraph_is_cut_into_sentences_and_a_fact_across_two_is_reported(read):
    text = "小雨來了。葉莉是姚明的妻子。"
    entities = [{**PEOPLE[0], "id": n, "start_offset": at, "end_offset": at + 2} for n, at in enumerate((0, 5, 8))]
    relations = [
        {"from_id": a, "to_id": b, "type": name} for a, name, b in [(1, "配偶", 2), (1, "队友", 2), (0, "师从", 2)]
    ]
    notes = []
    (row,) = read({"text": text, "entities": entities, "relations": relations}).whole_rows()
    sentences = list(sentences_of(row.content, "zh", notes.append))
    assert [(s.text, len(s.facts)) for s in sentences] == [("小雨来了", 0), ("叶莉是姚明的妻子", 2)]
    assert sentences[1].mentions == (Mention(0, 2, "人物"), Mention(3, 5, "人物"))
    assert len(notes) == 1 and "小雨-师从-姚明" in notes[0]
    assert sentence_task(sentences, "zh").multi_label


@given(st.text("甲乙a臺。😀", min_size=1, max_size=8), st.data())
def test_marks_round_trip_and_preparing_a_text_keeps_its_offsets(text, data):
    spans = st.sampled_from([(start, end) for end in range(len(text) + 1) for start in range(end)])
    mentions = Mention(*data.draw(spans)), Mention(*data.draw(spans))
    assert read_marks(write_marks(text, *mentions)) == (text, *mentions)
    prepared = model_text(text, mentions, "zh")
    assert all(prepared[m.start : m.end] == text[m.start : m.end].replace("臺", "台") for m in mentions)


@pytest.mark.parametrize(
    ("file", "rows", "labels", "language"),
    [
        ("semeval/TEST_FILE_FULL.TXT", 2717, 19, "en"),
        ("semeval/TEST_FILE.txt", 2717, 0, "en"),
        ("finre/train.txt", 13486, 44, "zh"),
        ("sanwen/test.txt", 2220, 10, "zh"),
        ("duie2/dev.jsonl", 2078, 44, "zh"),
    ],
)
def test_the_published_files_are_read_whole(corpora, file, rows, labels, language):
    corpus = read_corpus(corpora / file)
    assert (len(corpus.rows), len(corpus.relations), corpus.language) == (rows, labels, language)
