"""Builds an LTP model like the bundled one. Run it again after an interruption, and it resumes."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from scripts.recipes.characters import first_vectors, frequent_characters
from scripts.recipes.ltp.corpora import TRAINING, Annotated, dev_sentences, training_sentences
from scripts.recipes.ltp.student import CHARACTER_WIDTH, Student
from scripts.recipes.running import Run, start_from
from zhrel.analysis.analyser import Analyser
from zhrel.analysis.words import cut_words

_LONGEST = 200


def _with_words(sentences: Sequence[Annotated], analyser: Analyser) -> list[Annotated]:
    """LTP tags entities on words, so the model so far cuts the sentences that come with none."""
    cut = []
    for sentence, found in zip(sentences, analyser.analyse([sentence.text for sentence in sentences]), strict=True):
        starts = np.zeros(len(sentence.text) + 1, bool)
        starts[[start for start, _ in found.spans]] = True
        starts[[edge for entity in sentence.entities or () for edge in entity[:2]]] = True
        cut.append(replace(sentence, spans=cut_words(sentence.text, starts[:-1])))
    return cut


def main() -> None:
    run = Run(__doc__)
    most = run.config.get("first_sentences")
    held_out = {s.text for sentences in dev_sentences(run.corpora, most).values() for s in sentences}
    sentences = training_sentences(run.corpora, most)
    sentences = [s for s in sentences if s.text.strip() and len(s.text) <= _LONGEST and s.text not in held_out]
    logging.info("%d sentences, %d characters", len(sentences), sum(len(s.text) for s in sentences))
    characters = frequent_characters(sentence.text for sentence in sentences)
    student = Student(characters, run.device)
    if "bert" in run.config:
        vectors = first_vectors(run.config["bert"], characters, CHARACTER_WIDTH)
        start_from(student.model, {"backbone.characters.weight": vectors})
    cut, uncut = [s for s in sentences if s.spans], [s for s in sentences if not s.spans]
    for number, stage in enumerate(run.config["stages"]):
        known = cut + _with_words(uncut, Analyser(run.folder)) if number else cut
        run.train(student.course(known, stage), known)
        student.save(run.folder)
    run.finish(run.corpora / name for name in TRAINING)


if __name__ == "__main__":
    main()
