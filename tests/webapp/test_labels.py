"""From corrections to labels, and on to what training reads."""

import json
from dataclasses import replace

from zhrel_webapp.labels import labelled_paragraphs
from zhrel_webapp.work import Reviewed

from zhrel.datasets.json_lines import corrections
from zhrel.datasets.labelled import schema_of, sentences_of
from zhrel.records import OMITTED, Document
from zhrel.triples import Argument, Evidence, Triple

TEXT = "前言😀\n\n林雨是作家。毕业于浙江大学。她曾任云河公司总裁。"


def end(text, type, name=None):
    return Argument(name or text, type, text, TEXT.index(text), TEXT.index(text) + len(text))


def triple(subject, relation, obj, **fields):
    evidence = Evidence(TEXT, 0, len(TEXT))
    return Triple(
        source="", doc="", subject=subject, relation=relation, object=obj, score=1, evidence=evidence, **fields
    )


SCHOOL = triple(end("林雨", "人物"), "毕业院校", end("浙江大学", "机构"), corrected=True)
POST = triple(
    end("她", "人物", "林雨"), "任职于", end("云河公司", "机构"), qualifiers={"title": "总裁", "former": "true"}
)


def sentences(**work):
    (line,) = labelled_paragraphs(Reviewed(Document(TEXT), **work))
    faults = []
    found = list(sentences_of(corrections(json.loads(json.dumps(line))), left_out=faults.append))
    assert faults == []
    return found


def test_a_dropped_subject_a_pronoun_and_qualifiers_are_learned():
    _, school, post = found = sentences(triples=[SCHOOL, POST], checked=[TEXT.index("林雨")])
    assert school.facts[0].subject == OMITTED.span
    assert post.mentions[0].refers and post.triple(post.facts[0]) == ("林雨", "任职于", "云河公司")
    assert {name: post.value(value) for name, value in post.facts[0].qualifiers.items()} == POST.qualifiers
    assert "人物" in schema_of(found).by_name["毕业院校"].subjects


def test_an_unchecked_paragraph_has_only_what_was_corrected():
    found = sentences(triples=[SCHOOL, POST])
    assert [len(sentence.facts) for sentence in found] == [0, 1, 0]


def test_a_changed_qualifier_or_boundary_denies_nothing():
    rejected = [replace(SCHOOL, qualifiers={"from": "1990"}), replace(SCHOOL, object=end("浙江", "机构")), POST]
    found = sentences(triples=[SCHOOL], rejected=rejected)
    assert [fact.relation for sentence in found for fact in sentence.denied] == ["任职于"]
