"""Why the model relates two mentions: the analysis that it read, and where its heads looked."""

from bisect import bisect_left
from dataclasses import dataclass

from zhrel.analysis.analyser import Analyser
from zhrel.errors import InputError
from zhrel.features import fit_words, word_range
from zhrel.joint.reader import SentenceReader
from zhrel.models.base import RelationModel
from zhrel.records import OMITTED, Analysis, Mention, Pair, Sentence, Span
from zhrel.text.normalise import without_stop
from zhrel.text.sentences import split_sentences
from zhrel.text.windows import windows


@dataclass(frozen=True, slots=True)
class Explanation:
    sentence: Sentence
    """What the model read. `sentence.written[start:end]` is a word in the user's characters."""
    analysis: Analysis
    """With words cut to fit both mentions."""
    subject: Span | None
    """The subject's words as indices, or None where the sentence leaves it out."""
    object: Span | None
    attention: tuple[tuple[float, ...], ...]
    """For each head, a weight for each word. Empty if the model has no attention."""


def explain(analyser: Analyser, model: RelationModel, text: str, subject: Span, obj: Span, reach: int) -> Explanation:
    """For a triple's two spans in its document. The later one lies in the sentence that states it."""
    place = max(subject[0], obj[0])
    sentence = next((w.joined() for w in windows(split_sentences(text), reach) if place < w.sentences[-1].end), None)
    if sentence is None or place < sentence.start:
        raise InputError(f"no sentence holds offset {place}")
    (analysis,) = analyser.analyse([without_stop(sentence.text)])

    def mention(span: Span) -> Mention:
        start, end = (min(bisect_left(sentence.offsets, edge), len(analysis.text)) for edge in span)
        return Mention(start, end) if start < end else OMITTED

    pair = Pair(analysis, mention(subject), mention(obj))
    fitted = fit_words(pair)
    first, second = (None if end is OMITTED else word_range(fitted, end) for end in (pair.subject, pair.object))
    # Only the once-per-sentence model knows of omitted subjects.
    readable = isinstance(model, SentenceReader) or (first and second)
    return Explanation(sentence, fitted, first, second, model.predict([pair])[0].attention if readable else ())
