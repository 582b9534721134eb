"""Triples that need no model, and what a user does on the page."""

import json
import random

from playwright.sync_api import expect

from zhrel.records import Document
from zhrel.triples import Argument, Evidence, Triple

MARKUP = '<img src=x onerror="alert(1)"></script><!--'


def stated(facts, preface="", source=""):
    """A document with one sentence for each (subject, relation, object), and its triples."""
    text, triples = preface, []
    for subject, relation, obj in facts:
        start, sentence = len(text), f"{subject}的{relation}是{obj}。"
        text += sentence + "\r\n"
        end = start + len(sentence)
        triples.append(
            Triple(
                source=source,
                doc=source,
                subject=Argument(subject, "人物", subject, start, start + len(subject)),
                relation=relation,
                object=Argument(obj, "人物", obj, end - 1 - len(obj), end - 1),
                symmetric=relation == "配偶",
                score=0.9,
                evidence=Evidence(sentence, start, end),
            )
        )
    return Document(text, source, source), triples


def network(size, joined):
    """Facts about `size` people. Each joins the group before it with the chance `joined`, most often at its hubs."""
    chance, group, facts = random.Random(1), [], []
    for number in range(size):
        name = f"{'欧阳青禾长风云帆'[: chance.randint(1, 7)]}{number}"
        if group and (len(group) == 1 or chance.random() < joined):
            hub = chance.choice(group)
            facts.append((hub, chance.choice(["父亲", "配偶", "兄弟姐妹"]), name))
            group += [hub, name]
        else:
            group = [name]
    return facts


def saved(triples):
    return "".join(f"{json.dumps(triple.to_dict())}\n" for triple in triples)


def paste(page, text):
    page.get_by_label("中文文本").fill(text)
    page.get_by_role("button", name="抽取关系").click()


def upload(page, files):
    contents = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
    page.locator("#file").set_input_files([{"name": n, "mimeType": "", "buffer": c} for n, c in contents.items()])


def download(page, label):
    page.get_by_text("下载", exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("link", name=label).click()
    return started.value


def downloaded(page, label):
    return download(page, label).path().read_text("utf-8-sig")


def fact(page, title):
    return page.get_by_role("radio", name=title, exact=True)


def rows(page):
    return page.locator(".rows input").evaluate_all("inputs => inputs.map(input => input.ariaLabel)")


def settle(page):
    """Waits for the server's word on which names are one entity."""
    expect(page.locator(".findings:not([data-resolving])")).to_be_visible()
