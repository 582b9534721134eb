"""Why the model relates two mentions: the analysis that it read, and where its heads looked."""

from dataclasses import dataclass

from zhrel.records import Analysis, Sentence, Span


@dataclass(frozen=True, slots=True)
class Explanation:
    sentence: Sentence
    """The sentence that states the fact. `sentence.written[start:end]` is a word in the user's characters."""
    analysis: Analysis
    """With words cut to fit both mentions."""
    subject: Span | None
    """The subject's words as indices, or None where the sentence leaves it out."""
    object: Span | None
    attention: tuple[tuple[float, ...], ...]
    """For each head, a weight for each word. Empty if the model has no attention."""
