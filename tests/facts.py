"""Triples made without a model."""

import io

import zhrel
from zhrel.triples import Argument, Evidence, Triple
from zhrel.writing.formats import write


def fact(subject, relation, obj, *, doc="a.txt", types=("人物", "人物"), said=None, score=0.9, **qualifiers):
    said = said or f"{subject}的{relation}是{obj}。"
    return Triple(
        source=doc,
        doc=doc,
        subject=Argument(subject, types[0], subject, 0, len(subject)),
        relation=relation,
        object=Argument(obj, types[1], obj, len(said) - len(obj) - 1, len(said) - 1),
        qualifiers=qualifiers,
        symmetric=relation == "配偶",
        score=score,
        evidence=Evidence(said, 0, len(said)),
    )


def written(format, triples):
    out = io.BytesIO()
    write(format, [(zhrel.Document(""), triples)], out)
    return out.getvalue()


def names(graph):
    return sorted(name for _, name in graph.nodes(data="name"))
