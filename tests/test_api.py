import subprocess
import sys

import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zhrel
from zhrel.graph.keys import stable_id

TEXT = "叶莉是姚明的妻子。"


def test_importing_loads_nothing_heavy():
    code = "import sys, zhrel, zhrel.cli; zhrel.extract; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "ltp", "onnxruntime", "numpy", "networkx", "rdflib", "lxml"} & set(loaded)


def test_texts_and_paths_go_in(tmp_path):
    (tmp_path / "a.md").write_text("**叶莉**是姚明的妻子。", encoding="utf-8")
    (triple,) = zhrel.extract(TEXT)
    assert isinstance(triple, zhrel.Triple) and (str(triple), triple.source, triple.doc) == ("叶莉-配偶-姚明", "", "")
    triples = zhrel.extract(["", TEXT, tmp_path])
    assert [triple.doc for triple in triples] == ["1", str(tmp_path / "a.md")]
    assert [document.text for document in zhrel.read(tmp_path)] == [TEXT]
    assert zhrel.to_networkx(triples).number_of_edges() == 1


def test_what_is_not_text_is_not_passed_over(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    with pytest.warns(UserWarning, match="Path"):
        zhrel.extract(str(tmp_path / "a.txt"))
    with pytest.raises(zhrel.ZhrelError, match="no such file"):
        zhrel.extract(tmp_path / "gone.txt")


@pytest.mark.parametrize(
    ("wrong", "options", "message"),
    [
        ({"text": TEXT}, {}, "one field"),
        ([{"text": TEXT}], {}, "item 0"),
        (pandas.DataFrame({"text": [TEXT]}), {}, "one column"),
        (pandas.Series([TEXT, None]), {}, "item 1"),
        (None, {}, "a str, a Path or a Document"),
        (b"", {}, "decode"),
        (zhrel.Document(None), {}, "Document's text"),
        (TEXT, {"threshold": "0.5"}, "a number"),
        (TEXT, {"relations": [1]}, "names"),
    ],
)
def test_a_wrong_type_is_told_what_to_pass(extractor, wrong, options, message):
    for extract in (zhrel.extract, extractor.extract, extractor.stream):
        with pytest.raises(zhrel.ZhrelError, match=message):
            list(extract(wrong, **options))


@pytest.mark.parametrize(
    "call",
    [
        lambda: zhrel.read(None),
        lambda: zhrel.read(".", text_column=0),
        lambda: zhrel.to_rows(TEXT),
        lambda: zhrel.to_networkx([{"subject": "姚明"}]),
        lambda: zhrel.to_rows([], aliases={"姚明": ["大姚"]}),
        lambda: zhrel.to_rows([], aliases=["大姚"]),
        lambda: zhrel.to_rows([], per_document=True),
        lambda: zhrel.save([], None),
        lambda: zhrel.save([], "a.html", documents=[TEXT]),
        lambda: zhrel.Extractor(dictionary=["姚明"]),
    ],
)
def test_every_function_checks_its_types(folder, call):
    with pytest.raises(zhrel.ZhrelError, match="expected"):
        call()


def test_input_with_no_chinese_gets_a_warning(recwarn):
    assert zhrel.extract(pandas.Series(["It rains.", TEXT])) and not recwarn
    with pytest.warns(UserWarning, match="no Chinese"):
        assert zhrel.extract("It rains.") == []


def test_documents_with_one_name_are_told_apart_by_their_text():
    def ids(triples):
        return [row["subject_id"] for row in zhrel.to_rows(iter(triples), per_document=["人物"])]

    texts = ["张伟出生于上海。", "张伟出生于成都。"]
    first, second = map(zhrel.extract, texts)
    assert {*ids(first + second)} == {*ids(first), *ids(second)} and ids(first) != ids(second)
    rows = zhrel.extract(map(zhrel.Document, [*texts, texts[0]], ["a.csv"] * 3, "112"))
    assert len(set(ids(rows))) == 3 and ids(rows) == ids(rows[::-1])
    assert ids(rows)[2] == stable_id("人物", "张伟", "a.csv", "2")


def test_both_scripts_give_the_same_facts_in_the_users_characters():
    simplified = zhrel.extract("《红高粱》是张艺谋执导的电影，由巩俐主演。")
    traditional = zhrel.extract("《紅高粱》是張藝謀執導的電影，由鞏俐主演。")
    assert [row["id"] for row in zhrel.to_rows(simplified)] == [row["id"] for row in zhrel.to_rows(traditional)]
    assert "紅高粱-导演-張藝謀" in map(str, traditional)


def test_a_name_cut_by_a_wrapped_line_is_whole():
    triples = zhrel.extract("篮球运动员叶莉的丈夫是姚\r\n明。")
    assert [(triple.object.name, triple.object.text) for triple in triples] == [("姚明", "姚\r\n明")]


@settings(max_examples=40)
@given(st.lists(st.text(max_size=12), min_size=3, max_size=3), st.booleans())
def test_offsets_hold_among_any_characters(noise, open):
    text = f"{noise[0]}。\n\n{TEXT}\n\n{noise[1]}姚明出生于{noise[2]}上海。"
    triples = zhrel.extract(text, open=open)
    assert triples
    for part in (part for triple in triples for part in (triple.subject, triple.object, triple.evidence)):
        assert text[part.start : part.end] == part.text
