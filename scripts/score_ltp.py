"""Prints the figures of the LTP model's card."""

import argparse
from pathlib import Path

from scripts.recipes.ltp.corpora import Annotated, dev_sentences
from scripts.recipes.ltp.scores import score
from zhrel.analysis.analyser import Analyser


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--ltp", help="a folder or a hub name, in place of the bundled model")
    options = parser.parse_args()
    analyser = Analyser(options.ltp)

    def analyse(sentences: list[Annotated]) -> list[Annotated]:
        if sentences[0].spans:
            found = analyser.analyse_words([[s.text[start:end] for start, end in s.spans or ()] for s in sentences])
        else:
            found = analyser.analyse([sentence.text for sentence in sentences])
        return [
            Annotated("", a.text, a.spans, a.pos, [(e.start, e.end, e.type) for e in a.entities], a.heads, a.deprels)
            for a in found
        ]

    for name, sentences in dev_sentences(options.corpora).items():
        print(name, score(sentences, analyse))


if __name__ == "__main__":
    main()
