"""An endless run of batches. Variants are parsed as they are made, in the loader's workers if it has any."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from torch.utils.data import IterableDataset, get_worker_info

from zhrel.analysis.analyser import Analyser
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.records import Analysis
from zhrel.runtime.characters import by_length
from zhrel.text.sentences import MAX_SENTENCE
from zhrel.training.extractor.batches import Batch, make_batch
from zhrel.training.extractor.rows import Row

_CHARACTERS_IN_A_POOL = 120_000


def frequent_words(analyses: Iterable[Analysis], most: int) -> list[str]:
    """People's names are left out: their characters say all that can be learned."""
    counts = Counter(word for a in analyses for word, tag in zip(a.words, a.pos, strict=True) if tag != "nh")
    return [word for word, times in counts.most_common(most) if times > 1]


@dataclass
class Stream(IterableDataset[Batch]):
    rows: Sequence[Row]
    analyser: Callable[[], Analyser]
    vocabulary: Vocabulary
    labels: Labels
    budget: int
    vary: Callable[[Row, random.Random], Row] = lambda row, _: row
    seed: int = 0

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        rows, analyser = list(self.rows[number::workers]), self.analyser()
        chance = random.Random(f"{self.seed} {number}")
        pool_size = max(1, _CHARACTERS_IN_A_POOL * len(rows) // sum(len(row.text) for row in rows))
        original: dict[str, Analysis | None] = dict.fromkeys(row.text for row in rows)
        for _ in count():
            chance.shuffle(rows)
            for start in range(0, len(rows), pool_size):
                varied = (self.vary(row, chance) for row in rows[start : start + pool_size])
                pool = [row for row in varied if row.text.strip() and len(row.text) <= MAX_SENTENCE]
                fresh = list({row.text: None for row in pool if not original.get(row.text)})
                parsed = dict(zip(fresh, analyser.analyse(fresh), strict=True))
                original |= {text: analysis for text, analysis in parsed.items() if text in original}
                groups = by_length([len(row.text) for row in pool], self.budget)
                for group in chance.sample(groups, len(groups)):
                    chosen = [pool[index] for index in group]
                    analyses = [original.get(row.text) or parsed[row.text] for row in chosen]
                    yield make_batch(chosen, analyses, self.vocabulary, self.labels, chance)
