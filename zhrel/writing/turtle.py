"""RDF in Turtle. Each fact is a plain triple, and an `rdf:Statement` with evidence for each set of qualifiers."""

import re
from itertools import chain
from typing import BinaryIO
from urllib.parse import quote

import rdflib
from rdflib import OWL, RDF, RDFS, SKOS, XSD, Literal, Namespace, URIRef

from zhrel.graph.keys import name_key, stable_id
from zhrel.graph.merging import Graph, in_fixed_direction
from zhrel.graph.values import VALUED_QUALIFIERS, Date, Quantity, Value
from zhrel.writing.escaping import printable

_SPACES = {
    name: Namespace(f"urn:zhrel:{name}:") for name in ("entity", "type", "relation", "qualifier", "fact", "evidence")
}
_TERMS = Namespace("urn:zhrel:term:")


def _iri(space: str, name: str) -> URIRef:
    """Chinese stays readable, as an IRI allows."""
    return _SPACES[space][re.sub("[^一-鿿]", lambda match: quote(match[0], safe=""), printable(name))]


def _text(text: str) -> Literal:
    return Literal(printable(text))


def _typed(value: Value) -> Literal:
    if isinstance(value, Date):
        return Literal(
            str(value), datatype=(XSD.gYear, XSD.gYearMonth, XSD.date)[len(value.parts) - 1], normalize=False
        )
    return Literal(value.number)


def write_turtle(graph: Graph, out: BinaryIO) -> None:
    rdf = rdflib.Graph()
    for prefix, space in {**_SPACES, "zhrel": _TERMS}.items():
        rdf.bind(prefix, space)
    for node in graph.nodes.values():
        entity = _iri("entity", node.id)
        rdf.add((entity, RDFS.label, _text(node.name)))
        if node.type:
            rdf.add((entity, RDF.type, _iri("type", node.type)))
        for name in node.names[1:]:
            rdf.add((entity, SKOS.altLabel, _text(name)))
        for other in node.other_ids:
            rdf.add((entity, OWL.sameAs, _iri("entity", other)))
        if node.value:
            rdf.add((entity, RDF.value, _typed(node.value)))
        if isinstance(node.value, Quantity) and node.value.unit:
            rdf.add((entity, _TERMS["unit"], _text(node.value.unit)))
    for edge in map(in_fixed_direction, graph.edges.values()):
        subject, obj = _iri("entity", edge.subject.id), _iri("entity", edge.object.id)
        relation = _iri("relation", name_key(edge.relation) if edge.open else edge.relation)
        rdf.add((subject, relation, obj))
        if edge.symmetric:
            rdf.add((obj, relation, subject))
        rdf.add((relation, RDFS.label, _text(edge.relation)))
        for qualifiers, stated in edge.statements().items():
            statement = _iri("fact", stable_id(edge.id, *chain(*qualifiers)) if qualifiers else edge.id)
            for term, value in (
                (RDF.type, RDF.Statement),
                (RDF.subject, subject),
                (RDF.predicate, relation),
                (RDF.object, obj),
                (_TERMS["fact"], _iri("fact", edge.id)),
                *((_iri("qualifier", name), _text(text)) for name, text in qualifiers),
            ):
                rdf.add((statement, term, value))
            if edge.alias:
                rdf.add((statement, _TERMS["alias"], _text(edge.alias)))
            for name, text in qualifiers:
                if name in VALUED_QUALIFIERS and (parsed := VALUED_QUALIFIERS[name](text)):
                    rdf.add((statement, _iri("qualifier", f"{name}_value"), _typed(parsed)))
            for support in stated.evidence:
                fields = support.to_dict()
                evidence = _iri("evidence", stable_id(edge.id, *fields.values()))
                rdf.add((statement, _TERMS["evidence"], evidence))
                rdf.add((evidence, _TERMS["score"], Literal(support.score)))
                for name, field in fields.items():
                    rdf.add((evidence, _TERMS[name], _text(field) if isinstance(field, str) else Literal(field)))
    rdf.serialize(out, format="turtle", encoding="utf-8")
