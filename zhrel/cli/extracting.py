"""`zhrel extract` and `zhrel analyze`."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.cli import options
from zhrel.errors import InputError

if TYPE_CHECKING:
    from zhrel.jobs.reporting import Reporter
    from zhrel.reading.options import ReadOptions

app = typer.Typer()


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


@app.command()
def extract(
    paths: options.Paths = None,
    output: options.Output = None,
    format: options.Format = None,
    force: options.Force = False,
    aliases: options.Aliases = None,
    per_document: options.PerDocument = None,
    merge: options.Merge = "auto",
    threshold: options.Threshold = None,
    open: Annotated[bool, _option("Triples", "Relations in the text's own words, not the model's.", "--open")] = False,
    relations: options.Relations = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    subject_column: options.SubjectColumn = None,
    input_format: options.InputFormat = None,
    model: options.Model = None,
    ltp: options.Ltp = None,
    dictionary: options.Dictionary = None,
    segmenter: options.Segmenter = "ltp",
    device: options.Device = "cpu",
    workers: Annotated[int, _option("Long jobs", "Processes on this machine.", metavar="N")] = 1,
    scheduler: Annotated[str | None, _option("Long jobs", "Run on this Dask cluster.", metavar="ADDRESS")] = None,
    resume: Annotated[bool, _option("Long jobs", "Refuse to start a stopped job over.", "--resume")] = False,
    quiet: Annotated[bool, _option("Long jobs", "Show no progress.", "--quiet", "-q")] = False,
) -> None:
    """Find the triples in documents."""
    from zhrel.jobs.job import Job
    from zhrel.jobs.reporting import Reporter
    from zhrel.jobs.settings import Models
    from zhrel.writing.formats import FORMATS
    from zhrel.writing.guard import spare_inputs
    from zhrel.writing.saving import check_output

    output, to_file, format = options.destination(output, format)
    on_screen = output is None and sys.stdout.isatty()
    if resume and not to_file:
        raise InputError("--resume needs the -o FILE of the job that was stopped")
    options.check_threshold(threshold)
    if workers < 1 or (workers > 1 and scheduler is not None):
        raise InputError("give either --workers, with 1 or more, or --scheduler, which uses the cluster's workers")

    reporter = Reporter(redraw=sys.stderr.isatty() and not on_screen, quiet=quiet or (on_screen and format == "table"))
    files = _files(paths, reporter)
    if to_file:
        check_output(
            to_file, format, [*(paths or files), dictionary, aliases, *options.model_inputs(model, ltp)], force
        )
    elif not output and (redirected := Path("/dev/stdout")).is_file() and redirected.stat().st_size:
        # `>> notes.txt` would feed the job its own output.
        spare_inputs([redirected], files)
    job = Job(
        files=files,
        reading=_reading(
            encoding, text_column, id_column, input_format, subject_column, in_parts=not FORMATS[format].shows_text
        ),
        models=Models(model, ltp, str(dictionary) if dictionary else None, segmenter, device),
        threshold=threshold,
        open=open,
        relations=options.names(relations, "--relations") or None,
        format=format,
        identity=options.identity(aliases, per_document, merge, format, reporter.say),
        workers=workers,
        scheduler=scheduler,
        reporter=reporter,
    )
    if to_file:
        job.to_file(to_file, resume)
    else:
        with ExitStack() as stack:
            job.to_stream(stack.enter_context(output.open("wb")) if output else sys.stdout.buffer)
    raise typer.Exit(reporter.status())


@app.command()
def analyze(
    paths: options.Paths = None,
    format: Annotated[str, _option("Output", "jsonl or conllu.", "--format", "-f", metavar="NAME")] = "jsonl",
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    id_column: options.IdColumn = None,
    input_format: options.InputFormat = None,
    ltp: options.Ltp = None,
    dictionary: options.Dictionary = None,
    segmenter: options.Segmenter = "ltp",
    device: options.Device = "cpu",
) -> None:
    """Give each sentence's words, parts of speech, entities and dependency tree."""
    from zhrel.analysis.analyser import Analyser
    from zhrel.jobs.reporting import Reporter
    from zhrel.reading.files import read_files
    from zhrel.writing.analyses import analysed_sentences, as_conllu
    from zhrel.writing.escaping import as_json

    if format not in ("jsonl", "conllu"):
        raise InputError(f"unknown format {format!r}; choose jsonl or conllu")
    reporter = Reporter(redraw=sys.stderr.isatty(), quiet=sys.stdout.isatty())
    reading = _reading(encoding, text_column, id_column, input_format, in_parts=True)
    documents = read_files(_files(paths, reporter), replace(reading, progress=reporter.show), reporter.problem)
    analyser = Analyser(ltp, dictionary=dictionary, segmenter=segmenter, device=device)
    last = None
    for number, sentence in enumerate(analysed_sentences(analyser, documents), 1):
        sys.stdout.buffer.write(
            (as_conllu(sentence, number) if format == "conllu" else as_json(sentence) + "\n").encode()
        )
        sys.stdout.buffer.flush()
        reporter.advance(
            sentence["source"], len(sentence["text"]), last != (last := (sentence["source"], sentence["doc"]))
        )
    reporter.clear()
    raise typer.Exit(reporter.status())


def _files(paths: list[str] | None, reporter: "Reporter") -> list[str]:
    from zhrel.reading.files import STANDARD_INPUT, find_files

    if not paths and sys.stdin.isatty():
        raise InputError("give a file or a folder, or pipe text in: echo 叶莉是姚明的妻子。 | zhrel extract")
    return find_files(paths or [STANDARD_INPUT], reporter.problem)


def _reading(
    encoding: str | None,
    text_column: str | None,
    id_column: str | None,
    format: str | None,
    subject_column: str | None = None,
    *,
    in_parts: bool,
) -> "ReadOptions":
    from zhrel.reading.kinds import READERS
    from zhrel.reading.options import ReadOptions

    format = format and format.lower().lstrip(".")
    if format and format not in READERS:
        raise InputError(f"unknown input format {format!r}; choose from {', '.join(READERS)}")
    return ReadOptions(encoding, text_column, id_column, format, in_parts, subject_column)
