"""Small labelled data with hand-made trees, so that a model's tests need no parser."""

import random
from itertools import accumulate, pairwise

import torch

from zhrel.models.inputs import collate
from zhrel.models.registry import model_class
from zhrel.models.task import Example, Task
from zhrel.records import Analysis, Mention, Pair
from zhrel.training.pairs import Recipe, build_network

NAMES = ["小雨", "阿明", "老周", "林芳", "大伟", "何静"]
FILLERS = ["昨天", "终于", "据说", "也", "在家"]
VERBS = {"雇用": "Hire", "起诉": "Sue", "看见": "Other"}
TASK = Task(("Hire(e1,e2)", "Hire(e2,e1)", "Other", "Sue(e1,e2)", "Sue(e2,e1)"), "zh", "Other")
MULTI_LABEL = Task(("Hire", "Sue", "Act"), "zh", "none", multi_label=True)
_TINY = {"hidden_size": 24, "filters": 24, "lstm_size": 12, "arc_size": 8, "word_size": 16, "feature_size": 8}


def pair_of(words, heads, subject, obj, deprels=None):
    """`subject` and `obj` are ranges of words."""
    edges = [0, *accumulate(map(len, words))]
    deprels = deprels or ["HED" if head == 0 else "ATT" for head in heads]
    analysis = Analysis("".join(words), tuple(pairwise(edges)), ("n",) * len(words), tuple(heads), tuple(deprels))
    return Pair(analysis, *(Mention(edges[first], edges[end]) for first, end in (subject, obj)))


def examples(count, seed=0, task=TASK):
    chance, made = random.Random(seed), []
    for _ in range(count):
        (agent, patient), verb = chance.sample(NAMES, 2), chance.choice(list(VERBS))
        words = [agent, *chance.sample(FILLERS, chance.randint(0, 3)), verb, patient]
        root, forwards = len(words) - 1, chance.random() < 0.5
        ends = [(0, 1), (root, root + 1)][:: 1 if forwards else -1]
        pair = pair_of(words, [root] * (root - 1) + [0, root], *ends, ["SBV", *["ADV"] * (root - 2), "HED", "VOB"])
        if task.multi_label:
            labels = (VERBS[verb], "Act") if forwards and verb != "看见" else ()
        else:
            labels = ("Other" if verb == "看见" else VERBS[verb] + ("(e1,e2)" if forwards else "(e2,e1)"),)
        made.append(Example(pair, labels))
    return made


def recipe(name, seed=0, vectors=None, encoder=None, **changes):
    model = model_class(name)
    quick = _TINY | {"epochs": 5, "learning_rate": 0.02, "embedding_dropout": 0.1, "dropout": 0.1, "word_dropout": 0.0}
    settings = {key: value for key, value in quick.items() if hasattr(model.defaults, key)}
    return Recipe(model, model.defaults.changed(settings | changes), vectors, encoder, seed)


def untrained(name, pairs, task=TASK, **changes):
    """A network with its random weights, and the pairs as one padded batch."""
    network = build_network(recipe(name, **changes), task, [Example(pair, ()) for pair in pairs] + examples(20)).eval()
    return network, collate([network.encode(pair) for pair in pairs], torch.device("cpu"))


def save_bert(folder, layers):
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "$", "#", *sorted(set("".join([*NAMES, *FILLERS, *VERBS])))]
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=256, **sizes)).save_pretrained(folder)
    return folder
