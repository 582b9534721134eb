"""The rules that follow a document, given mentions and links, so that no network's error can hide theirs."""

import re

import pytest

from zhrel import Document
from zhrel.extraction.assembly import Assembler
from zhrel.extraction.coreference.entities import abbreviates
from zhrel.records import OMITTED, Link, Mention, Reading
from zhrel.schema import Role
from zhrel.text.sentences import split_sentences

NAMES = {"人物": "林小雨|陈志远|迈克尔·乔丹|乔丹", "机构": "青云科技有限公司|青科|远帆资本|浙江大学", "地点": "苏州"}
PRONOUNS = {"人物": "[他她]", "机构": "[本该]公司"}


@pytest.fixture
def last_triple(extractor):
    """The triple, if any, that one link in the text's last sentence gives."""

    def run(text, subject, relation, obj):
        pipeline = extractor.pipeline
        assembler = Assembler(Document(text), pipeline.schema, pipeline.resolver, pipeline.calibration)
        sentences = list(split_sentences(text))
        for sentence in sentences:
            mentions = [
                Mention(*match.span(), kind, refers=patterns is PRONOUNS)
                for patterns in (NAMES, PRONOUNS)
                for kind, pattern in patterns.items()
                for match in re.finditer(pattern, sentence.text)
            ]
            by_text = {sentence.text[m.start : m.end]: m for m in mentions} | {"": OMITTED}
            links = [Link(by_text[subject], relation, by_text[obj], 0.99)] if sentence is sentences[-1] else []
            reading = Reading(extractor.pipeline.analyser.analyse([sentence.text])[0], tuple(mentions), tuple(links))
            ((_, triples),) = assembler.assemble([(sentence, reading)], extractor.threshold, None)
        return triples[0] if triples else None

    return run


def test_a_pronoun_takes_the_name_and_the_evidence_covers_both_sentences(last_triple):
    text = "林小雨是一名医生。她毕业于浙江大学。"
    triple = last_triple(text, "她", "毕业院校", "浙江大学")
    assert (triple.subject.name, triple.subject.text, triple.subject.start) == ("林小雨", "她", 9)
    assert triple.evidence.text == text


@pytest.mark.parametrize(("pronoun", "name"), [("她", "林小雨"), ("他", "陈志远")])
def test_a_pronoun_agrees_in_sex(last_triple, pronoun, name):
    text = f"陈志远先生和林小雨女士都来了。{pronoun}出生于苏州。"
    assert last_triple(text, pronoun, "出生地", "苏州").subject.name == name


@pytest.mark.parametrize("before", ["", "远帆资本发布了年报。", "陈志远先生来了。"])
def test_a_pronoun_that_means_nobody_gives_no_triple(last_triple, before):
    assert last_triple(f"{before}她出生于苏州。", "她", "出生地", "苏州") is None


def test_a_heading_supplies_a_dropped_subject(last_triple):
    assert last_triple("林小雨\n\n毕业于浙江大学。", "", "毕业院校", "浙江大学").subject.name == "林小雨"


def test_a_dropped_subject_is_not_taken_from_another_section(last_triple):
    assert last_triple("一、林小雨\n林小雨是医生。\n二、厂区历史\n毕业于浙江大学。", "", "毕业院校", "浙江大学") is None


def test_the_issuer_is_not_merely_the_first_name_met(last_triple):
    assert last_triple("据远帆资本介绍，行情不错。本公司总部位于苏州。", "本公司", "总部地点", "苏州") is None
    text = "远帆资本\n\n青云科技有限公司2020年年度报告\n\n远帆资本出席了会议。本公司总部位于苏州。"
    assert last_triple(text, "本公司", "总部地点", "苏州").subject.name == "青云科技有限公司"


@pytest.mark.parametrize("word", ["青科", "本公司"])
def test_a_declared_name_holds_for_the_whole_document(last_triple, word):
    text = "青云科技有限公司（以下简称“青科”）发布公告。\n\n" + "远帆资本出席了会议。" * 200 + f"{word}总部位于苏州。"
    assert last_triple(text, word, "总部地点", "苏州").subject.name == "青云科技有限公司"


@pytest.mark.parametrize(
    ("before", "cited", "name"),
    [
        ("若", "存在虚假记载，本公司将回购新股", "远帆股份有限公司"),
        ("据", "披露，行业增长较快", "青云科技有限公司"),
        ("分拆子公司上市，若", "存在虚假记载，本公司将赔偿", "青云科技有限公司"),
    ],
)
def test_the_name_in_a_pledge_on_the_issuers_own_prospectus_is_its_former_one(last_triple, before, cited, name):
    pledge = f"{before}《青云科技有限公司首次公开发行股票招股说明书》{cited}。"
    text = f"远帆股份有限公司2020年年度报告\n\n{pledge}\n\n林小雨曾任职于青云科技有限公司。"
    assert last_triple(text, "林小雨", "任职于", "青云科技有限公司").object.name == name


def test_a_surname_takes_the_full_name(last_triple):
    assert last_triple("迈克尔·乔丹来了。乔丹出生于苏州。", "乔丹", "出生地", "苏州").subject.name == "迈克尔·乔丹"


def test_a_surname_of_two_characters_is_a_short_form_but_half_a_given_name_is_not():
    assert abbreviates("欧阳", "欧阳若兰", Role.PERSON)
    assert not abbreviates("林小", "林小雨", Role.PERSON)


@pytest.mark.parametrize(
    ("short", "name", "expected"),
    [
        ("浙大", "浙江大学", True),
        ("青云科技", "苏州青云科技股份有限公司", True),
        ("青云科技", "青云科技苏州分公司", False),
        ("浙江大学", "浙江大学医学院", False),
    ],
)
def test_a_branch_is_not_its_parent(short, name, expected):
    assert abbreviates(short, name, Role.ORGANISATION) is expected
