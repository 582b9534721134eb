"""Words, tags and trees of English, from spaCy."""

from collections.abc import Sequence
from typing import Any

from zhrel.errors import MissingExtraError, ModelError
from zhrel.records import Analysis

PIPELINE = "en_core_web_sm"


def spacy_with(package: str, feature: str) -> Any:
    """The spacy module, once it and one of its packages are known to be installed."""
    try:
        import spacy
    except ImportError:
        raise MissingExtraError(feature, "english") from None
    if not spacy.util.is_package(package):
        raise ModelError(f"{feature} needs spaCy's package {package}. Run: python -m spacy download {package}")
    return spacy


class EnglishAnalyser:
    def __init__(self, pipeline: str = PIPELINE) -> None:
        self._nlp = spacy_with(pipeline, "English text").load(
            pipeline, exclude=["ner", "lemmatizer", "attribute_ruler"]
        )

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """Each text as one sentence, with one tree."""
        from spacy.tokens import Doc

        tokens = [[token for token in self._nlp.make_doc(text) if not token.is_space] for text in texts]
        docs = (
            Doc(self._nlp.vocab, [token.text for token in words], sent_starts=[i == 0 for i in range(len(words))])
            for words in tokens
        )
        return [
            Analysis(
                text,
                spans=tuple((token.idx, token.idx + len(token)) for token in words),
                pos=tuple(token.tag_ for token in doc),
                heads=tuple(0 if token.head == token else token.head.i + 1 for token in doc),
                deprels=tuple(token.dep_ for token in doc),
            )
            for text, words, doc in zip(texts, tokens, self._nlp.pipe(docs), strict=True)
        ]
