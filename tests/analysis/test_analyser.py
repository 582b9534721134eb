import json
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from zhrel.analysis.analyser import Analyser
from zhrel.analysis.parser import best_tree
from zhrel.errors import ModelError
from zhrel.features import pair_features
from zhrel.folder import BUNDLED_LTP
from zhrel.records import Mention, Pair
from zhrel.text.normalise import normalise

SENTENCE = "叶莉是姚明的妻子"
PIECES = ["姚明", "的", "妻子", " ", "  ", ",", "。", "😀", "𠮷", "iPhone15", "3.5", "[PAD]", "[SEP]", "\u0301", "é"]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=12).map("".join).map(normalise)


def check(analysis, text):
    """Every character but the spaces is in one word, and the words make one tree."""
    assert analysis.text == text
    assert "".join(analysis.words) == text.replace(" ", "")
    assert len(analysis.pos) == len(analysis.heads) == len(analysis.deprels) == len(analysis.spans)
    assert analysis.heads.count(0) == bool(analysis.spans)
    for word in range(1, len(analysis.heads) + 1):
        seen = set()
        while word:
            assert word not in seen
            seen.add(word)
            word = analysis.heads[word - 1]
    starts, ends = ({span[side] for span in analysis.spans} for side in (0, 1))
    assert all(entity.start in starts and entity.end in ends for entity in analysis.entities)


@pytest.fixture(scope="session", params=["fast", "plain", "word_pieces"])
def analyser(request):
    found = request.getfixturevalue(request.param)
    return found if isinstance(found, Analyser) else Analyser(found)


def test_the_papers_table_of_features(fast):
    features = pair_features(Pair(fast.analyse([SENTENCE])[0], Mention(0, 2), Mention(3, 5)))
    assert features.words == ("叶莉", "是", "姚明", "的", "妻子")
    assert features.pf1 == (0, 1, 2, 3, 4)
    assert features.pf2 == (-2, -1, 0, 1, 2)
    assert features.dp_name == ("SBV", "HED", "ATT", "RAD", "VOB")
    assert features.dp_par == (2, 0, 5, 3, 2)
    assert features.dep == ("C", "S", "O", "O", "C")


def test_a_mention_inside_a_word_cuts_it_and_the_tree_follows(fast):
    analysis = fast.analyse_words([["他", "住", "在", "北京市"]])[0]
    features = pair_features(Pair(analysis, Mention(0, 1), Mention(3, 5)))
    assert features.words == ("他", "住", "在", "北京", "市")
    assert features.dp_par[3:] == (5, analysis.heads[3])
    assert features.object == (3, 4)


@settings(max_examples=40)
@given(st.lists(texts, max_size=4))
def test_offsets_hold_in_any_text(analyser, batch):
    for analysis, text in zip(analyser.analyse(batch), batch, strict=True):
        check(analysis, text)


def test_a_sentence_past_the_models_limit_loses_nothing(analyser):
    text = f"{SENTENCE}," * 140
    (analysis,) = analyser.analyse([text])
    check(analysis, text)
    assert max(map(len, analysis.words)) < 300


def test_blank_texts_have_no_words(analyser):
    assert [bool(analysis.spans) for analysis in analyser.analyse(["", "  ", SENTENCE])] == [False, False, True]


def test_the_ltp_package_loads_the_bundled_model_as_it_is():
    from ltp import LTP

    ltp = LTP(str(BUNDLED_LTP))
    ltp.tokenizer.batch_encode_plus = ltp.tokenizer.__call__
    output = ltp.pipeline([SENTENCE], tasks=["cws", "pos", "ner", "dep"])
    assert output.cws == [["叶莉", "是", "姚明", "的", "妻子"]]
    assert [entity[:2] for entity in output.ner[0]] == [("Nh", "叶莉"), ("Nh", "姚明")]


def test_a_dictionary_word_may_end_inside_a_word_piece(word_pieces, tmp_path, capfd):
    (tmp_path / "terms.txt").write_text("明的 nt\niPhone nz\n", encoding="utf-8")
    (analysis,) = Analyser(word_pieces, dictionary=tmp_path / "terms.txt").analyse(["姚明的iPhone15"])
    assert list(analysis.words)[:3] == ["姚", "明的", "iPhone"]
    assert (1, 3, "Ni") in [(entity.start, entity.end, entity.type) for entity in analysis.entities]
    assert capfd.readouterr().out == ""


def test_jieba_hands_its_words_to_ltp():
    import jieba

    text = "中国科学院计算技术研究所位于北京"
    assert list(Analyser(segmenter="jieba").analyse([text])[0].words) == jieba.lcut(text)


def test_missing_weights_are_an_error(ltp_copy):
    weights = torch.load(ltp_copy / "pytorch_model.bin")
    weights.popitem()
    torch.save(weights, ltp_copy / "pytorch_model.bin")
    with pytest.raises(ModelError, match="lacks 1 weights"):
        Analyser(ltp_copy)


def test_a_config_may_call_only_the_parts_of_a_model(ltp_copy):
    config = json.loads((ltp_copy / "config.json").read_bytes())
    config["model"]["heads"]["pos"] = {"_ltp_target_": "os.mkdir", "path": str(ltp_copy / "ran")}
    (ltp_copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(ModelError, match=r"os\.mkdir"):
        Analyser(ltp_copy)
    assert not (ltp_copy / "ran").exists()


@pytest.mark.parametrize("name", ["config.json", "pytorch_model.bin", "tokenizer.json"])
def test_a_file_cut_short_is_named_as_damage(ltp_copy, name):
    (ltp_copy / name).write_bytes((ltp_copy / name).read_bytes()[:100])
    with pytest.raises(ModelError, match="damaged"):
        Analyser(ltp_copy)


def test_a_hub_name_is_resolved_to_its_folder(ltp_copy, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda name, **_: {"LTP/small": ltp_copy}[name])
    check(Analyser("LTP/small").analyse([SENTENCE])[0], SENTENCE)
    with pytest.raises(ModelError, match="did not supply it"):
        Analyser("LTP/other")


def projective_trees(size):
    for heads in product(range(size + 1), repeat=size):
        ancestors = [{word} for word in range(1, size + 1)]
        for _, found in product(range(size), ancestors):
            found |= {heads[word - 1] for word in found if word}
        arcs = [sorted(arc) for arc in enumerate(heads, 1)]
        crossing = any(a < c < b < d for a, b in arcs for c, d in arcs)
        if heads.count(0) == 1 and all(0 in found for found in ancestors) and not crossing:
            yield list(heads)


@pytest.mark.parametrize("size", [1, 2, 4, 5])
def test_the_tree_is_the_best_projective_one(size):
    trees = list(projective_trees(size))
    for arcs in np.random.default_rng(0).normal(size=(40, size + 1, size + 1)).astype(np.float32):
        assert best_tree(arcs, size) == max(trees, key=lambda heads: arcs[range(1, size + 1), heads].sum())
