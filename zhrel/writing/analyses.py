"""What `zhrel analyze` gives: each sentence in LTP's own terms, with the document's offsets."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from zhrel.reading.plain import Part
from zhrel.records import Analysis, Document, Sentence
from zhrel.text.sentences import split_sentences
from zhrel.writing.lines import one_line

if TYPE_CHECKING:
    from zhrel.analysis.analyser import Analyser

_BATCH = 64


def analysed_sentences(analyser: "Analyser", documents: Iterable[Document]) -> Iterator[dict[str, Any]]:
    """The objects of `analyze --format jsonl`, lazily."""
    sentences = ((document, sentence) for document in documents for sentence in split_sentences(document.text))
    while batch := list(islice(sentences, _BATCH)):
        analyses = analyser.analyse([sentence.text for _, sentence in batch])
        for (document, sentence), analysis in zip(batch, analyses, strict=True):
            yield _record(document, sentence, analysis)


def _record(document: Document, sentence: Sentence, analysis: Analysis) -> dict[str, Any]:
    base = document.start if isinstance(document, Part) else 0

    def stretch(first: int, last: int) -> dict[str, Any]:
        start, end = sentence.in_document(first, last)
        return {"text": document.text[start:end], "start": base + start, "end": base + end}

    words = zip(analysis.spans, analysis.pos, analysis.heads, analysis.deprels, strict=True)
    return {
        "source": document.source,
        "doc": document.id,
        **stretch(0, len(sentence.text)),
        "words": [{**stretch(*span), "pos": pos, "head": head, "deprel": deprel} for span, pos, head, deprel in words],
        "entities": [{**stretch(*entity.span), "type": entity.type} for entity in analysis.entities],
    }


def as_conllu(sentence: dict[str, Any], number: int) -> str:
    """LTP's tags go in XPOS; MISC has each word's offsets and its entity."""
    words, start = sentence["words"], sentence["start"]
    lines = [f"# sent_id = {number}", *(f"# {name} = {one_line(sentence[name])}" for name in ("source", "doc", "text"))]
    for index, word in enumerate(words, 1):
        misc = [
            f"NER={'B' if word['start'] <= entity['start'] else 'I'}-{entity['type']}"
            for entity in sentence["entities"]
            if word["start"] < entity["end"] and entity["start"] < word["end"]
        ][:1]
        if index < len(words) and not one_line(sentence["text"][word["end"] - start : words[index]["start"] - start]):
            misc.append("SpaceAfter=No")
        misc.append(f"TokenRange={word['start']}:{word['end']}")
        form = one_line(word["text"])
        lines.append(f"{index}\t{form}\t_\t_\t{word['pos']}\t_\t{word['head']}\t{word['deprel']}\t_\t{'|'.join(misc)}")
    return "\n".join(lines) + "\n\n"
