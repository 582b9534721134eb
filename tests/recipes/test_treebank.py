import pytest

from scripts.recipes.ltp.corpora import dev_sentences, read_peoples_daily
from scripts.recipes.ltp.treebank import convert


@pytest.mark.parametrize(
    ("ud", "ltp"),
    [
        (
            "叶莉 NNP 5 nsubj/是 VC 5 cop/姚明 NNP 5 det/的 DEC 3 case:dec/妻子 NN 0 root",
            "叶莉 2 SBV/是 0 HED/姚明 5 ATT/的 3 RAD/妻子 2 VOB",
        ),
        (
            "他 PRP 4 nsubj/在 IN 3 case/杭州 NNP 4 nmod/工作 VV 0 root",
            "他 4 SBV/在 4 ADV/杭州 2 POB/工作 0 HED",
        ),
        ("图书 NN 2 case:suff/馆 SFN 3 nsubj/开放 VV 0 root", "图书馆 2 SBV/开放 0 HED"),
    ],
)
def test_ud_trees_become_ltps(ud, ltp):
    rows = [(word, tag, int(head), label) for word, tag, head, label in map(str.split, ud.split("/"))]
    assert "/".join(" ".join(map(str, word)) for word in convert(rows)) == ltp


def test_peoples_daily_joins_names_and_brackets(tmp_path):
    (tmp_path / "pd.txt").write_text("1/m  周/nr  明/nr  访问/v  [云栖/nz  大学/n]nt  。/w\n", encoding="utf-8")
    (sentence,) = read_peoples_daily(tmp_path / "pd.txt")
    assert sentence.pos == ["nh", "v", "nz", "n", "wp"]
    assert sentence.entities == [(0, 2, "Nh"), (4, 8, "Ni")]


def test_every_converted_tree_has_one_root(corpora):
    assert {sentence.heads.count(0) for sentence in dev_sentences(corpora)["ud_gsd"]} == {1}
