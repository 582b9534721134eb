"""A user's own extractor: trained, scored on texts that it has not seen, and saved for the fast path."""

import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from zhrel.datasets.labelled import Labelled, sentences_of
from zhrel.display import say
from zhrel.folder import DEFAULT_MODEL, RESOLVER, update_config
from zhrel.joint.reader import Pruning
from zhrel.joint.storage import save_network
from zhrel.runtime.export import export_stages
from zhrel.training.joint.scoring import Judged, Scoring, fit_scoring, judge_raw
from zhrel.training.joint.student import Student
from zhrel.training.joint.tuning import Tuning
from zhrel.training.loop import Watcher
from zhrel.training.outcome import Learned

FOLDS = 3
_MOST_PRUNED = 0.45
_LEAST_FARTHEST = 60
_CHARACTERS_IN_FOLDS = 26_000
"""Once the folds have trained on this many, enough texts have been judged."""


@dataclass(frozen=True)
class OwnExtractor:
    tuning: Tuning
    texts: Sequence[Labelled]
    dev: Sequence[Labelled]
    complete: bool = True
    """False where the labels lack many of the texts' facts."""

    @property
    def measurable(self) -> bool:
        return bool(self.dev) or len({row.text for row in self.texts if row.facts}) >= 2 * FOLDS

    def learn(self, seed: int, folder: Path, work: Path, watch: Watcher) -> Learned:
        folds = [] if self.dev or not self.measurable else list(self._folds())

        def part(number: int, shown: bool) -> Watcher:
            return lambda share, epochs: watch((number + share) / (len(folds) + 1), epochs if shown else ())

        judged: Judged = []
        for number, (rest, held) in enumerate(folds):
            say(f"cross-validation: {len(rest)} texts to train on, and {len(held)} to score")
            student, _ = self.tuning.run(self._sentences(rest), seed, work / f"fold-{number}.pt", part(number, False))
            judged += judge_raw(student.pipeline(), held)
        student, history = self.tuning.run(
            self._sentences(self.texts),
            seed,
            work / "sentences.pt",
            part(len(folds), True),
            self._dev_score if self.dev else None,
        )
        judged += judge_raw(student.pipeline(), self.dev)
        scoring = fit_scoring(judged, self.complete)
        self._save(student, scoring, folder)
        return Learned(history, scoring.scores(judged) if judged else None)

    def find_mentions(self, seed: int, folder: Path, work: Path, watch: Watcher) -> None:
        """For a model of pairs, whose scores are its own."""
        self._save(
            self.tuning.run(self._sentences(self.texts), seed, work / "sentences.pt", watch)[0], Scoring(), folder
        )

    def _sentences(self, texts: Sequence[Labelled]) -> list[Labelled]:
        return [sentence for row in texts for sentence in sentences_of(row, reach=self.tuning.schema.reach)]

    def _folds(self) -> Iterator[tuple[list[Labelled], list[Labelled]]]:
        """Texts with facts are spread evenly, and the copies of a text stay together."""
        order = sorted(random.Random(0).sample(self.texts, len(self.texts)), key=lambda row: not row.facts)
        fold_of = {text: index % FOLDS for index, text in enumerate(dict.fromkeys(row.text for row in order))}
        spent = 0
        for fold in range(FOLDS):
            rest = [row for row in self.texts if fold_of[row.text] != fold]
            spent += sum(len(row.text) for row in rest)
            if not fold or spent <= _CHARACTERS_IN_FOLDS:
                yield rest, [row for row in self.texts if fold_of[row.text] == fold]

    def _dev_score(self, student: Student) -> float:
        judged = judge_raw(student.pipeline(), self.dev)
        return fit_scoring(judged, self.complete).scores(judged).main

    def _save(self, student: Student, scoring: Scoring, folder: Path) -> None:
        network = student.network.cpu()
        save_network(network, student.schema, student.tokens, folder)
        shutil.copyfile(DEFAULT_MODEL / RESOLVER, folder / RESOLVER)
        if exported := not network.encoder.pretrained:
            export_stages(network, network.examples(), folder)
        omitted = any(end[0] == end[1] >= 0 for row in self.texts for f in row.facts for end in (f.subject, f.object))
        gaps = (abs(fact.subject[0] - fact.object[0]) for row in self.texts for fact in row.facts)
        farthest = max(_LEAST_FARTHEST, 3 * max(gaps) // 2)
        pruning = Pruning(round(min(0.98 * scoring.raw_threshold, _MOST_PRUNED), 3), omitted, farthest)
        update_config(folder, exported=exported, threshold=scoring.threshold, pruning=asdict(pruning))
        if scoring.calibration:
            update_config(folder, calibration=[scoring.calibration.slope, scoring.calibration.intercept])
