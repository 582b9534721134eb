import json
import shutil

import pytest

from zhrel.analysis.analyser import Analyser
from zhrel.folder import BUNDLED_LTP


@pytest.fixture(scope="session")
def fast():
    return Analyser()


@pytest.fixture(scope="session")
def plain():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZHREL_PLAIN", "1")
        return Analyser()


@pytest.fixture
def ltp_copy(tmp_path):
    """The bundled model as a user's own would be: with no graphs."""
    return shutil.copytree(BUNDLED_LTP, tmp_path / "ltp", ignore=shutil.ignore_patterns("*.onnx"))


@pytest.fixture(scope="session")
def word_pieces(tmp_path_factory):
    """An untrained model built as LTP's published ones are: a transformer over word pieces."""
    import torch
    from ltp_core.models.utils import instantiate
    from transformers import BertTokenizer

    folder = tmp_path_factory.mktemp("word-pieces")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"叶莉是姚明的妻子。,", "iphone", "##15", "pro"]
    BertTokenizer(vocab={piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    config = json.loads((BUNDLED_LTP / "config.json").read_bytes())
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config["model"]["backbone"] = {
        "_ltp_target_": "ltp_core.models.utils.load_transformers",
        "config": {"model_type": "electra", "vocab_size": len(pieces), **sizes},
    }
    for task, name in {"pos": "WordsOnly", "ner": "WordsOnly", "dep": "WordsWithHead"}.items():
        config["model"]["processor"][task] = {"_ltp_target_": f"ltp_core.models.processor.{name}"}
    for head in config["model"]["heads"].values():
        head["input_size"] = 32
    torch.manual_seed(0)
    torch.save(instantiate(config["model"]).state_dict(), folder / "pytorch_model.bin")
    (folder / "config.json").write_text(json.dumps(config))
    return folder
