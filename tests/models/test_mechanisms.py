"""Each model's own mechanism, against a slow version written from its paper. Batches are padded, loops are not."""

from dataclasses import replace
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
import torch
import toy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC
from torch.testing import assert_close

from zhrel.features import pair_features
from zhrel.models.paths import opposite, shortest_path
from zhrel.models.svm import named_features
from zhrel.models.task import Example, Task, flipped, undirected
from zhrel.training.pairs import fit, target_rows

WIFE = toy.pair_of(
    ["叶莉", "是", "姚明", "的", "妻子"], [2, 0, 5, 3, 2], (0, 1), (2, 3), ["SBV", "HED", "ATT", "RAD", "VOB"]
)
PAIRS = [
    WIFE,
    toy.pair_of(["老周", "小雨", "昨天", "也", "雇用", "何静", "阿明"], [2, 5, 5, 5, 0, 7, 5], (5, 7), (0, 2)),
    toy.pair_of(["林芳", "大伟"], [2, 0], (0, 2), (1, 2)),
]


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def each(network, batch):
    """Each pair's features, its embeddings with no padding, and the network's logits."""
    inputs, logits = network.embedding(batch), network(batch).logits
    for row, pair in enumerate(PAIRS):
        features = pair_features(pair)
        yield features, inputs[row, : len(features.words)], logits[row]


def both_ways(layer, inputs):
    return layer.forwards(inputs)[0], layer.backwards(inputs.flip(0))[0].flip(0)


def window(inputs, index):
    return torch.cat([inputs[i] if 0 <= i < len(inputs) else 0 * inputs[0] for i in (index - 1, index, index + 1)])


def with_indicators(network, features, inputs):
    tokens, (open1, close1, open2, close2) = [], network.indicators.tokens
    for index, word in enumerate(inputs):
        tokens += [open1] * (index == features.subject[0]) + [open2] * (index == features.object[0]) + [word]
        tokens += [close2] * (index + 1 == features.object[1]) + [close1] * (index + 1 == features.subject[1])
    return torch.stack(tokens)


@pytest.mark.parametrize("heads", [1, 4])
def test_multihead_pools_each_projection_with_its_own_query(heads):
    network, batch = toy.untrained("multihead", PAIRS, heads=heads, markers=False, entities=False)
    for row, (_, inputs, logits) in enumerate(each(network, batch)):
        states, pooled = sum(both_ways(network.lstm, inputs)), []
        for head, projection in enumerate(network.projections.weight.chunk(heads)):
            projected = states @ projection.T
            weights = torch.stack([network.pooling.queries[head] @ state.tanh() for state in projected]).softmax(0)
            assert_close(network(batch).attention[row, head, : len(inputs)], weights)
            pooled.append(weights @ projected)
        assert_close(logits, network.classifier(network.join(torch.cat(pooled)).relu()))


@pytest.mark.parametrize("feature", ["pf1", "pf2", "dp_name", "dp_par", "dep"])
def test_multihead_reads_each_of_the_papers_features_unless_it_is_taken_away(feature):
    network, batch = toy.untrained("multihead", PAIRS)
    changed = replace(batch, **{feature: getattr(batch, feature) * 0})
    assert not torch.allclose(network(batch).logits, network(changed).logits)
    without, _ = toy.untrained("multihead", PAIRS, features=[f for f in network.settings.features if f != feature])
    assert_close(without(batch).logits, without(changed).logits)


def test_cnn_joins_the_max_over_windows_to_the_nouns_and_their_neighbours():
    network, batch = toy.untrained("cnn", PAIRS)
    for features, inputs, logits in each(network, batch):
        local = torch.stack([network.convolution(window(inputs, index)) for index in range(len(inputs))])
        parts, words = [network.hidden(local.max(0).values).tanh()], inputs[:, : network.embedding.word_size]
        for first, end in (features.subject, features.object):
            parts += [words[first:end].mean(0), window(words, first).chunk(3)[0], window(words, end - 1).chunk(3)[2]]
        assert_close(logits, network.classifier(torch.cat(parts)))


def test_birnn_is_a_plain_recurrence_over_words_and_indicators():
    def recur(cell, tokens):
        states = [torch.zeros(cell.hidden_size)]
        for token in tokens:
            mixed = cell.weight_ih_l0 @ token + cell.bias_ih_l0 + cell.weight_hh_l0 @ states[-1] + cell.bias_hh_l0
            states.append(mixed.tanh())
        return torch.stack(states[1:])

    network, batch = toy.untrained("birnn", PAIRS)
    for features, inputs, logits in each(network, batch):
        tokens = with_indicators(network, features, inputs)
        states = recur(network.rnn.forwards, tokens) + recur(network.rnn.backwards, tokens.flip(0)).flip(0)
        assert_close(logits, network.classifier(states.max(0).values))


def test_att_blstm_adds_the_directions_and_has_one_query():
    network, batch = toy.untrained("att-blstm", PAIRS)
    (query,) = network.pooling.queries
    for features, inputs, logits in each(network, batch):
        states = sum(both_ways(network.lstm, with_indicators(network, features, inputs)))
        assert_close(logits, network.classifier(((states.tanh() @ query).softmax(0) @ states).tanh()))


@given(st.data())
def test_the_shortest_path_is_the_one_a_graph_search_finds(data):
    order = data.draw(st.permutations(range(data.draw(st.integers(2, 9)))))
    heads = {word: data.draw(st.sampled_from(order[:place])) + 1 if place else 0 for place, word in enumerate(order)}
    start, end = data.draw(st.permutations(order))[:2]
    words = range(len(order))
    pair = toy.pair_of(
        ["字"] * len(order), [heads[w] for w in words], (start, start + 1), (end, end + 1), [str(w) for w in words]
    )
    path = shortest_path(pair_features(pair))
    assert list(path.words) == nx.shortest_path(nx.Graph((w, h - 1) for w, h in heads.items() if h), start, end)
    assert list(path.arcs) == [f"↑{a}" if heads[a] == b + 1 else f"↓{b}" for a, b in pairwise(path.words)]
    back = shortest_path(pair_features(replace(pair, subject=pair.object, object=pair.subject)))
    assert list(back.arcs) == [opposite(arc) for arc in reversed(path.arcs)]


def test_brcnn_flips_the_backward_labels_in_training_and_in_prediction():
    def read(rcnn, words, arcs):
        numbers = torch.tensor([network.lexicon.vocabulary.arcs[arc] for arc in arcs])
        words, arcs = rcnn.word_lstm(words)[0], rcnn.arc_lstm(network.arcs(numbers))[0]
        units = [rcnn.convolution(torch.cat([words[i], arcs[i], words[i + 1]])).tanh() for i in range(len(arcs))]
        return torch.stack(units).max(0).values

    network, batch = toy.untrained("brcnn", PAIRS, negative_weight=1.0)
    labels, gold, loss = toy.TASK.labels, ["Hire(e1,e2)", "Sue(e2,e1)", "Other"], 0
    for (features, inputs, logits), label in zip(each(network, batch), gold, strict=True):
        path = shortest_path(features)
        ahead = read(network.forwards, inputs[list(path.words)], path.arcs)
        back = read(network.backwards, inputs[list(path.words[::-1])], map(opposite, path.arcs[::-1]))
        forward = dict(zip(labels, network.forward_classifier(ahead).softmax(0), strict=True))
        backward = dict(zip(labels, network.backward_classifier(back).softmax(0), strict=True))
        assert_close(logits.softmax(0), torch.stack([0.65 * forward[y] + 0.35 * backward[flipped(y)] for y in labels]))
        coarse = network.undirected_classifier(torch.cat([ahead, back])).softmax(0)
        loss -= (
            forward[label] * backward[flipped(label)] * coarse[["Hire", "Other", "Sue"].index(undirected(label))]
        ).log()
    targets = target_rows(toy.TASK, [Example(pair, (label,)) for pair, label in zip(PAIRS, gold, strict=True)])
    assert_close(network.loss(batch, targets), loss / len(PAIRS))


def test_brcnn_reads_only_the_path_and_keeps_labels_with_no_direction():
    network, batch = toy.untrained("brcnn", [WIFE], task=Task(("父亲", "配偶")))
    assert network.flips.tolist() == [0, 1]
    for word, on_path in enumerate([True, True, True, False, True]):
        spelling = batch.spelling.clone()
        spelling[0, word] = 0
        assert torch.equal(network(replace(batch, spelling=spelling)).logits, network(batch).logits) != on_path


@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize("combination", ["average", "concatenation", "difference"])
def test_mla_cnn_attends_to_entities_then_to_all_relations_and_ranks_by_distance(combination, residual):
    network, batch = toy.untrained(
        "mla-cnn", PAIRS, combination=combination, residual=residual, margin=0.8, negative_weight=1.0
    )
    relations, losses = network.relations, []
    for row, (features, inputs, logits) in enumerate(each(network, batch)):
        words = inputs[:, : network.embedding.word_size]
        scale = words.size(1) ** -0.5 if residual else 1
        one, two = ((scale * words @ words[slice(*e)].mean(0)).softmax(0) for e in (features.subject, features.object))
        weights = {"average": [(one + two) / 2], "concatenation": [one, two], "difference": [(one - two) / 2]}
        weighed = [
            torch.cat([window(inputs, i) * (w[i] + residual) for w in weights[combination]]) for i in range(len(one))
        ]
        phrases = network.convolution(torch.stack(weighed)).tanh()
        pooled = [(phrases @ network.correlation.weight @ relation).softmax(0) @ phrases for relation in relations]
        output = torch.stack(pooled).max(0).values
        distances = torch.stack(
            [(output / output.norm() - relation / relation.norm()).norm() for relation in relations]
        )
        assert_close(logits, -8 * distances)
        losses.append(0.8 + distances[row] - min(d for label, d in enumerate(distances) if label != row))
    assert_close(network.loss(batch, torch.eye(5)[:3]), sum(losses) / 3)


def test_aggcn_starts_on_the_tree_and_goes_on_over_attention():
    def dense(layer, nodes, graphs):
        outputs = []
        for number, graph in enumerate(graphs):
            seen = nodes
            for weight, bias in zip(layer.weights, layer.biases, strict=True):
                assert weight.shape[1:] == (seen.size(1), 24 // len(layer.weights))
                gathered = [(graph[i] @ seen + seen[i]) / (graph[i].sum() + 1) for i in range(len(nodes))]
                seen = torch.cat([seen, (torch.stack(gathered) @ weight[number] + bias[number]).relu()], 1)
            outputs.append(seen[:, 24:] + nodes)
        return layer.combination(torch.cat(outputs, 1))

    network, batch = toy.untrained("aggcn", PAIRS)
    assert [len(layer.weights) for layer in network.layers] == [2, 4, 2, 4]
    for features, inputs, logits in each(network, batch):
        tree = torch.zeros(len(inputs), len(inputs))
        for word, head in enumerate(features.dp_par):
            if head:
                tree[word, head - 1] = tree[head - 1, word] = 1
        first = dense(network.layers[0], network.nodes(torch.cat(both_ways(network.lstm, inputs), 1)), [tree])
        second = dense(network.layers[1], first, [tree])
        heads = zip(
            network.guides[0].queries(second).chunk(3, 1), network.guides[0].keys(second).chunk(3, 1), strict=True
        )
        graphs = [(queries @ keys.T / 8**0.5).softmax(1) for queries, keys in heads]
        third = dense(network.layers[2], second, graphs)
        states = network.aggregate(torch.cat([first, second, third, dense(network.layers[3], third, graphs)], 1))
        subject, obj = list(range(*features.subject)), list(range(*features.object))
        others = [word for word in range(len(inputs)) if word not in subject + obj]
        pooled = [states[words].max(0).values if words else torch.zeros(24) for words in (others, subject, obj)]
        assert_close(logits, network.classifier(network.hidden(torch.cat(pooled)).relu()))


def test_svm_reads_neighbours_types_order_and_the_path():
    pair = replace(WIFE, subject=replace(WIFE.subject, type="人物"), object=replace(WIFE.object, type="球员"))
    expected = {"order=12", "types=人物 球员", "e1.-1=", "e1.+1=是", "e2.+2=妻子", "path.arcs=↑SBV ↓VOB ↓ATT"}
    assert expected | {"path.step=↓VOB 妻子 ↓ATT"} <= set(named_features(pair, pair_features(pair), 2, "zh"))


def test_svm_answers_as_scikit_learns_own_one_against_the_rest():
    examples, unseen = toy.examples(25), [example.pair for example in toy.examples(60, seed=1)]
    model = fit(toy.recipe("svm"), toy.TASK, examples).model
    machine = LinearSVC(C=model.settings.c).fit(
        model.matrix([e.pair for e in examples]), [e.labels[0] for e in examples]
    )
    margins = model.matrix(unseen) @ model.weights + model.biases
    np.testing.assert_allclose(margins, machine.decision_function(model.matrix(unseen)), atol=0.02)
    assert [prediction.label for prediction in model.predict(unseen)] == [model.labels[i] for i in margins.argmax(1)]
