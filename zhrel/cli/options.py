"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

_MODELS = "Models"
_INPUT = "Input"

Model = Annotated[
    str | None, typer.Option(metavar="NAME|DIR", help="A folder that zhrel train wrote.", rich_help_panel=_MODELS)
]
Ltp = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="Another LTP model: a hub name or a folder.", rich_help_panel=_MODELS),
]
Dictionary = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own terms, in jieba's format.", rich_help_panel=_MODELS)
]
Segmenter = Annotated[str, typer.Option(metavar="ltp|jieba", help="What cuts words.", rich_help_panel=_MODELS)]
Device = Annotated[str, typer.Option(metavar="cpu|cuda", help="Where the models run.", rich_help_panel=_MODELS)]

Paths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH", help="Files and folders; - or nothing for standard input.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Overrules the detected encoding.", rich_help_panel=_INPUT)
]
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or JSON field that holds the text.", rich_help_panel=_INPUT),
]
SubjectColumn = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The column or JSON field that says whom a row is about.", rich_help_panel=_INPUT
    ),
]
IdColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or JSON field that names a record.", rich_help_panel=_INPUT),
]
InputFormat = Annotated[
    str | None,
    typer.Option(metavar="EXT", help="Read every input as this: txt, md, html, jsonl, csv…", rich_help_panel=_INPUT),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that does not look like zhrel's output. Never an input.")
]


def model_inputs(model: str | None, ltp: str | None) -> list[str | Path | None]:
    """What a run reads of its models, which no output may replace."""
    from zhrel.folder import PRETRAINED, model_files

    return [PRETRAINED, ltp, *(model_files(Path(model)) if model else ())]
