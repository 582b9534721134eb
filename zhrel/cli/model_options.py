"""What the commands about models share."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from zhrel.datasets.corpus import Corpus

INPUT, MODELS, WORDS, RUN, EXTRACTOR = "Input", "Models", "Words", "The run", "Your own extractor"
_MAX_SEED = 2**31 - 1

Layout = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Overrules the detected layout, as in table, doccano or duie.",
        rich_help_panel=INPUT,
    ),
]
Language = Annotated[
    str | None, typer.Option(metavar="zh|en", help="Overrules the detected language.", rich_help_panel=INPUT)
]
SkipBadRows = Annotated[
    bool, typer.Option("--skip-bad-rows", help="Report each bad row and go on without it.", rich_help_panel=INPUT)
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="A Python file with a model of your own.", rich_help_panel=MODELS),
]
Seed = Annotated[int, typer.Option(min=0, max=_MAX_SEED, metavar="N", help="The random seed.", rich_help_panel=RUN)]


def load_plugins(paths: list[Path] | None) -> None:
    from zhrel.models.registry import load_plugin

    for path in paths or ():
        load_plugin(path)


def plugin_inputs(paths: list[Path] | None) -> list[str | Path]:
    from zhrel.models.registry import PLUGINS

    return [*(paths or ()), *os.environ.get(PLUGINS, "").split(os.pathsep)]


def print_out(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def labelled_file(path: Path, layout: str | None, language: str | None, encoding: str | None, skip: bool) -> "Corpus":
    from zhrel.datasets.layouts import read_corpus
    from zhrel.display import say

    skipped = (lambda fault: say(f"skipped {fault}")) if skip else None
    corpus = read_corpus(path, layout=layout, language=language, encoding=encoding, skipped=skipped)
    say(f"{path}: {len(corpus.rows)} rows, layout {corpus.layout}, language {corpus.language}")
    return corpus
