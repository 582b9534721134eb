import gzip
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors

from zhrel.datasets.pairs import analyser_for
from zhrel.errors import InputError, MissingExtraError, ModelError
from zhrel.training.vectors import load_vectors

EXAMPLE = Path(__file__).parents[2] / "examples" / "relations.csv"
LINES = "臺灣 1 0 -2\ncat 0 3 0\n"


def write_binary(path):
    vectors = KeyedVectors(3)
    vectors.add_vectors(["臺灣", "cat"], np.array([[1, 0, -2], [0, 3, 0]], dtype=np.float32))
    vectors.save_word2vec_format(str(path), binary=True)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("glove.txt", lambda path: path.write_bytes(LINES.encode())),
        ("word2vec.bin", lambda path: path.write_bytes(f"2 3\n{LINES}".encode())),
        ("windows.txt", lambda path: path.write_bytes(f"2 3\n{LINES}".replace("\n", " \r\n").encode("utf-8-sig"))),
        ("word2vec.txt.gz", lambda path: path.write_bytes(gzip.compress(f"2 3\n{LINES}".encode()))),
        ("binary", write_binary),
    ],
)
def test_each_format_gives_the_same_vectors(tmp_path, name, write):
    write(tmp_path / name)
    vectors = load_vectors(str(tmp_path / name))
    found = vectors.table[[vectors.row(word) for word in ("台湾", "Cat", "dog")]]
    np.testing.assert_allclose(found / found[0, 0], [[1, 0, -2], [0, 3, 0], [0, 0, 0]], atol=0.01)
    cut = vectors.cut(["Cat"])
    assert len(cut.table) == 2 and (cut.table[cut.row("Cat")] == found[1]).all()


@pytest.mark.parametrize("content", ["", "some plain words\n", "3 3\n" + LINES, "a 1 2\nb 1 2 3\n", "a nan 1\n"])
def test_a_file_that_holds_no_vectors_is_refused(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content.encode())
    with pytest.raises(InputError, match=r"v\.txt"):
        load_vectors(str(tmp_path / "v.txt"))


def test_vectors_trained_on_a_users_text_go_into_a_model(zhrel, folder):
    Path("terms.txt").write_text("舒康胶囊\n", encoding="utf-8")
    zhrel("vectors", EXAMPLE, "--text-column", "sentence", "--dictionary", "terms.txt", "--size", 8, "-o", "v.bin")
    vectors = load_vectors("v.bin")
    assert vectors.row("舒康胶囊") and vectors.row("治疗") and vectors.table.shape[1] == 8
    printed = zhrel("train", "--model", "svm", "--train", EXAMPLE, "--vectors", "v.bin", "--out", "model")
    assert "words have a vector" in printed.err
    Path("v.bin").unlink()
    assert zhrel("classify", "<e1>安宁片</e1>可能引起<e2>头痛</e2>", "--model", "model").out.startswith("引起\t")


def test_a_missing_extra_or_package_gets_the_command_to_run(monkeypatch):
    pytest.importorskip("spacy")
    with pytest.raises(ModelError, match="python -m spacy download xx_core_none_md"):
        load_vectors("xx_core_none_md")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(MissingExtraError, match=r"pip install .*\[english\]"):
        analyser_for("en")


def test_a_spacy_package_gives_vectors(tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    package = tmp_path / "xx_toy_web_md"
    (package / "xx_toy_web_md-1.0").mkdir(parents=True)
    (package / "__init__.py").touch()
    (tmp_path / "xx_toy_web_md-1.0.dist-info").mkdir()
    (tmp_path / "xx_toy_web_md-1.0.dist-info" / "METADATA").write_text("Name: xx_toy_web_md\nVersion: 1.0\n")
    vocabulary = spacy.Vocab()
    vocabulary.set_vector("cat", np.array([1, 2], dtype=np.float32))
    vocabulary.to_disk(package / "xx_toy_web_md-1.0" / "vocab")
    monkeypatch.syspath_prepend(tmp_path)
    vectors = load_vectors("xx_toy_web_md")
    first, second = vectors.table[vectors.row("cat")]
    assert second == 2 * first > 0
