"""Words, parts of speech, entities and a tree for any normalised sentence."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from zhrel.analysis.fast import STAGES, FastParser
from zhrel.analysis.parser import Parser
from zhrel.analysis.words import Terms, cut_words
from zhrel.errors import InputError, ModelError
from zhrel.folder import BUNDLED_LTP, loading
from zhrel.records import BETWEEN_SENTENCES, Analysis, Mention, Span
from zhrel.runtime.characters import by_length
from zhrel.runtime.stages import runs_fast
from zhrel.text.sentences import split_sentences

_BUDGET = 2048
_LTP_TYPES = {"人物": ("Nh", "nh"), "机构": ("Ni", "ni"), "地点": ("Ns", "ns")}


class Analyser:
    def __init__(
        self,
        ltp: str | Path | None = None,
        *,
        dictionary: str | Path | None = None,
        segmenter: str = "ltp",
        device: str = "cpu",
    ) -> None:
        if segmenter not in ("ltp", "jieba"):
            raise InputError(f"no segmenter is called {segmenter}. Choose ltp or jieba.")
        self._terms = Terms({})
        if dictionary is not None:
            from zhrel.reading.dictionary import read_dictionary

            self._terms = Terms(read_dictionary(dictionary))
        self._jieba = _load_jieba() if segmenter == "jieba" else None
        self._parser = _load_parser(_locate(ltp), device)

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """A blank text has no words. Several lines, or one too long for the model, are joined under one root."""
        pieces = [self._pieces(text, 0, len(text)) for text in texts]
        parsed = iter(self._parse([text[a:b] for text, spans in zip(texts, pieces, strict=True) for a, b in spans]))
        return [_joined(text, [(a, next(parsed)) for a, _ in spans]) for text, spans in zip(texts, pieces, strict=True)]

    def analyse_words(self, sentences: Sequence[Sequence[str]]) -> list[Analysis]:
        """For sentences that are cut into words already, and short enough for the model."""
        given = [np.cumsum([0, *map(len, words)]).tolist() for words in sentences]
        return self._parse(["".join(words) for words in sentences], [list(pairwise(edges)) for edges in given])

    def _pieces(self, text: str, start: int, end: int) -> list[Span]:
        piece = text[start:end]
        if not piece.strip():
            return []
        if BETWEEN_SENTENCES in piece:
            lines = re.finditer(f"[^{BETWEEN_SENTENCES}]+", piece)
            return [span for line in lines for span in self._pieces(text, start + line.start(), start + line.end())]
        if self._parser.fits(piece):
            return [(start, end)]
        edges = [start + sentence.start for sentence in split_sentences(piece)][1:] or [(start + end) // 2]
        return [span for a, b in pairwise([start, *edges, end]) for span in self._pieces(text, a, b)]

    def _parse(self, texts: Sequence[str], given: Sequence[list[Span]] | None = None) -> list[Analysis]:
        terms = [self._terms.find(text) for text in texts]
        analyses: dict[int, Analysis] = {}

        def cut(row: int, starts: NDArray[np.bool_]) -> list[Span]:
            index = group[row]
            if given:
                return given[index]
            if self._jieba:
                starts = np.zeros_like(starts)
                starts[self._jieba(texts[index])] = True
            return cut_words(texts[index], starts, [term.span for term in terms[index]])

        for group in by_length([len(text) for text in texts], _BUDGET):
            analyses.update(zip(group, self._parser.parse([texts[index] for index in group], cut), strict=True))
        return [_with_terms(analyses[index], found) for index, found in enumerate(terms)]


def _with_terms(analysis: Analysis, terms: Sequence[Mention]) -> Analysis:
    """A word that the user gave a type is an entity of that type, whatever LTP took it for."""
    typed = tuple(term for term in terms if term.type)
    if not typed:
        return analysis
    known = {term.span: _LTP_TYPES.get(term.type, ("", "nz")) for term in typed}
    entities = [e for e in analysis.entities if not any(e.start < end and start < e.end for start, end in known)]
    entities += [Mention(*span, kind) for span, (kind, _) in known.items() if kind]
    pos = tuple(
        known[span][1] if span in known else tag for span, tag in zip(analysis.spans, analysis.pos, strict=True)
    )
    return replace(analysis, pos=pos, entities=tuple(sorted(entities, key=lambda e: e.start)), terms=typed)


def _joined(text: str, pieces: Sequence[tuple[int, Analysis]]) -> Analysis:
    if len(pieces) == 1 and pieces[0][1].text == text:
        return pieces[0][1]
    heads: list[int] = []
    deprels: list[str] = []
    root = 0
    for _, piece in pieces:
        before = len(heads)
        heads += [head + before if head else root for head in piece.heads]
        deprels += [
            "COO" if root and not head else label for head, label in zip(piece.heads, piece.deprels, strict=True)
        ]
        root = root or piece.heads.index(0) + 1
    return Analysis(
        text,
        tuple((start + shift, end + shift) for shift, piece in pieces for start, end in piece.spans),
        tuple(tag for _, piece in pieces for tag in piece.pos),
        tuple(heads),
        tuple(deprels),
        tuple(Mention(e.start + shift, e.end + shift, e.type) for shift, piece in pieces for e in piece.entities),
        tuple(Mention(t.start + shift, t.end + shift, t.type) for shift, piece in pieces for t in piece.terms),
    )


def _locate(ltp: str | Path | None) -> Path:
    if ltp is None:
        return BUNDLED_LTP
    if Path(ltp).is_dir():
        return Path(ltp)
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", str(ltp)):
        raise ModelError(f"{ltp}: no such LTP folder. Give a folder, or a hub name such as LTP/small.")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(str(ltp), allow_patterns=["*.json", "*.txt", "pytorch_model.bin"]))
    except Exception as error:
        # The hub client passes on the errors of whichever HTTP library it uses.
        raise ModelError(
            f"{ltp}: no such folder, and the Hugging Face hub did not supply it ({type(error).__name__}). "
            "Download it elsewhere and give its folder, or leave --ltp out to use the bundled model."
        ) from error


def _load_parser(folder: Path, device: str) -> Parser:
    with loading(folder):
        if runs_fast(device) and all((folder / f"{name}.onnx").is_file() for name in STAGES):
            return FastParser(folder)
        from zhrel.analysis.package import PackageParser

        return PackageParser(folder, device)


def _load_jieba() -> Callable[[str], list[int]]:
    """Gives the offsets where jieba starts a word."""
    import jieba

    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    tokenizer.initialize()
    return lambda text: [start for _, start, _ in tokenizer.tokenize(text)]
