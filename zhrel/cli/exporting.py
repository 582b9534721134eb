"""`zhrel export` and `zhrel entities`, which work from saved triples and load no model."""

import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os.path import isdir
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.cli import options
from zhrel.errors import InputError

if TYPE_CHECKING:
    from zhrel.triples import Triple

app = typer.Typer()

Saved = Annotated[
    list[str] | None,
    typer.Argument(metavar="TRIPLES.jsonl", help="What zhrel extract saved; - or nothing for standard input."),
]


@app.command()
def export(
    paths: Saved = None,
    output: options.Output = None,
    format: options.Format = None,
    force: options.Force = False,
    aliases: options.Aliases = None,
    per_document: options.PerDocument = None,
    merge: options.Merge = "auto",
    threshold: options.Threshold = None,
    relations: options.Relations = None,
    documents: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="For html, doccano and label-studio: the files, as extract had them."),
    ] = None,
) -> None:
    """Write saved triples in another format, or with other options."""
    from zhrel.jobs.reporting import Reporter
    from zhrel.reading.files import find_files, read_files
    from zhrel.reading.options import ReadOptions
    from zhrel.writing.formats import results_of, write
    from zhrel.writing.guard import spare_inputs
    from zhrel.writing.saving import check_output, draft, publish, scratch_beside

    say = Reporter().say
    output, to_file, format = options.destination(output, format)
    identity = options.identity(aliases, per_document, merge, format, say)
    triples = _saved(paths, threshold, options.names(relations, "--relations"), say, to_file)
    if to_file:
        check_output(to_file, format, [*(paths or ["-"]), aliases, *(documents or ())], force)
    elif not output and (redirected := Path("/dev/stdout")).is_file() and redirected.stat().st_size:
        spare_inputs([redirected], paths or ["-"])
    with _without_collecting(), ExitStack() as stack:
        results = results_of(format, triples, read_files(find_files(documents or ()), ReadOptions()))
        if to_file:
            publish(draft(stack.enter_context(scratch_beside(to_file)), to_file, format, results, identity), to_file)
        else:
            out = stack.enter_context(output.open("wb")) if output else sys.stdout.buffer
            write(format, results, out, identity)
            out.flush()


@app.command()
def entities(
    paths: Saved = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE.csv", help="Write here.")] = None,
    force: options.Force = False,
    aliases: options.Aliases = None,
    per_document: options.PerDocument = None,
    merge: options.Merge = "auto",
    threshold: options.Threshold = None,
) -> None:
    """List the names that are merged, parted or in doubt, as a CSV file to edit and give to --aliases."""
    from zhrel.graph.review import review
    from zhrel.jobs.reporting import Reporter
    from zhrel.reading.aliases import COLUMNS
    from zhrel.writing.lines import one_line
    from zhrel.writing.saving import check_output, write_whole
    from zhrel.writing.spreadsheets import write_rows

    say, output = Reporter().say, None if output == Path("-") else output
    identity = options.identity(aliases, per_document, merge, "csv", say)
    triples = _saved(paths, threshold, [], say, output)
    if output:
        if output.suffix.lower() in (".xlsx", ".xls"):
            raise InputError(f"{output}: the list is a CSV file, which Excel opens; end its name in .csv")
        check_output(output, "entities", [*(paths or ["-"]), aliases], force)
    with _without_collecting():
        rows = [list(map(one_line, row)) for row in review(identity.among(triples).resolution)]
    write_rows([COLUMNS, *rows], table := io.BytesIO())
    if output:
        write_whole(output, table.getvalue())
    else:
        sys.stdout.buffer.write(table.getvalue())
        sys.stdout.buffer.flush()


def _saved(
    paths: list[str] | None, threshold: float | None, relations: list[str], say: Callable[[str], None], to: Path | None
) -> Iterator["Triple"]:
    """Checks the options at once, and reads lazily."""
    from zhrel.reading.saved import load_triples
    from zhrel.writing.guard import spare_inputs

    options.check_threshold(threshold)
    if not paths and sys.stdin.isatty():
        raise InputError("give a file of saved triples, which `zhrel extract FILES -o triples.jsonl` writes")

    def kept() -> Iterator["Triple"]:
        found, sources, anything = set(), set(), False
        for triple in load_triples(paths or ["-"], say):
            found.add(triple.relation)
            sources.add(triple.source)
            if triple.score >= (threshold or 0) and (not relations or triple.relation in relations):
                anything = True
                yield triple
        if to:
            spare_inputs([to], (source for source in sources - {"-"} if not isdir(source)))
        if missing := sorted(set(relations) - found):
            say(f"no triple has the relation {', '.join(missing)}")
        elif not anything:
            say("no triple passes the options" if found else "there are no triples in the input")

    return kept()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A graph is millions of objects that all stay in use, and the collector would walk them again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
