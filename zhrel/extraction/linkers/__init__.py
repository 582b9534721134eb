"""The ways to find links. A pipeline runs those that it is given, in turn."""

from collections.abc import Sequence
from typing import Protocol

from zhrel.records import Reading


class Linker(Protocol):
    def link(self, readings: Sequence[Reading]) -> list[Reading]:
        """The same sentences, with the mentions and links that this linker adds. It keeps no state."""
