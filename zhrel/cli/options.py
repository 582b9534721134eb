"""Options that several commands take."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.errors import InputError

if TYPE_CHECKING:
    from zhrel.graph.identity import Identity

_MODELS = "Models"
_INPUT = "Input"
_OUTPUT = "Output"
_GRAPH = "Graph"
_TRIPLES = "Triples"
_FORMATS = "table, text, jsonl, csv, xlsx, graphml, turtle, cypher, neo4j, html, doccano or label-studio"

Model = Annotated[
    str | None,
    typer.Option(metavar="NAME|DIR", help="`accurate`, or a folder that zhrel train wrote.", rich_help_panel=_MODELS),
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
Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", metavar="FILE", help="Write here, in the format of its extension.", rich_help_panel=_OUTPUT
    ),
]
Format = Annotated[
    str | None, typer.Option("--format", "-f", metavar="NAME", help=f"{_FORMATS}.", rich_help_panel=_OUTPUT)
]

Aliases = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="A main name and its aliases on each line, or what zhrel entities wrote.",
        rich_help_panel=_GRAPH,
    ),
]
PerDocument = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TYPES",
        help="Keep namesakes of these types (人物,作品 or all) apart by document.",
        rich_help_panel=_GRAPH,
    ),
]
Merge = Annotated[
    str,
    typer.Option(metavar="auto|exact", help="exact: equal names are one node, and no others.", rich_help_panel=_GRAPH),
]
Threshold = Annotated[
    float | None, typer.Option(metavar="T", help="The least score, from 0 to 1.", rich_help_panel=_TRIPLES)
]
Relations = Annotated[
    list[str] | None, typer.Option(metavar="NAMES", help="Keep only these: 配偶,父亲.", rich_help_panel=_TRIPLES)
]


def destination(output: Path | None, format: str | None) -> tuple[Path | None, Path | None, str]:
    """The output (None for the standard one), the same if it is a file to replace, and the format."""
    from zhrel.writing.formats import FORMATS, choose_format
    from zhrel.writing.saving import is_stream

    output = None if output == Path("-") else output
    to_file = output if output and not is_stream(output) else None
    on_screen = output is None and sys.stdout.isatty()
    format = choose_format(format or (None if to_file else "table" if on_screen else "text"), output)
    if on_screen and FORMATS[format].binary:
        raise InputError(f"{format} is not for a terminal; name a file with -o")
    return output, to_file, format


def identity(
    aliases: Path | None, per_document: list[str] | None, merge: str, format: str, say: Callable[[str], None]
) -> "Identity":
    from zhrel.graph.identity import Identity
    from zhrel.writing.formats import FORMATS

    if (aliases or per_document or merge != "auto") and not FORMATS[format].merged:
        say(f"--aliases, --per-document and --merge shape a graph; the {format} format gives each triple as found")
    return Identity(aliases, names(per_document, "--per-document"), merge)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError("--threshold must be from 0 to 1")


def names(values: list[str] | None, flag: str) -> list[str]:
    """An option's names, whether it is repeated or holds a list in either language's commas."""
    found = [name for value in values or () for name in re.split(r"[,，、;；\s]+", value) if name]
    if values and not found:
        raise InputError(f"{flag} needs at least one name")
    return found


def model_inputs(model: str | None, ltp: str | None) -> list[str | Path | None]:
    """What a run reads of its models, which no output may replace."""
    from zhrel.folder import PRETRAINED, model_files

    return [PRETRAINED, ltp, *(model_files(Path(model)) if model else ())]
