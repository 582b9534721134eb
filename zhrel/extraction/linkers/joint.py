"""The once-per-sentence network as a linker."""

from collections.abc import Sequence
from dataclasses import dataclass

from zhrel.joint.reader import SentenceReader
from zhrel.records import Reading


@dataclass(frozen=True)
class JointLinker:
    reader: SentenceReader
    linked: bool = True
    """False makes it the span finder, for a later linker that finds no mentions of its own."""

    def link(self, readings: Sequence[Reading]) -> list[Reading]:
        return self.reader.read([reading.analysis for reading in readings], linked=self.linked)
