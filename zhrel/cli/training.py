"""`zhrel train`."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.cli import options
from zhrel.cli.model_options import (
    EXTRACTOR,
    INPUT,
    MODELS,
    RUN,
    WORDS,
    Language,
    Layout,
    Plugins,
    Seed,
    SkipBadRows,
    labelled_file,
    load_plugins,
    plugin_inputs,
    print_out,
)
from zhrel.errors import InputError, ZhrelError
from zhrel.folder import Kind, read_config
from zhrel.schema import read_schema

if TYPE_CHECKING:
    from zhrel.datasets.corpus import Corpus
    from zhrel.reading.options import ReadOptions
    from zhrel.writing.guard import Inputs

app = typer.Typer()

_TABLE = "From a table of facts"


@app.command()
def train(
    more_texts: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    train: Annotated[Path | None, typer.Option(metavar="FILE", help="Labelled texts.", rich_help_panel=INPUT)] = None,
    out: Annotated[Path | None, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")] = None,
    facts: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="CSV or Excel: subject, relation and object.", rich_help_panel=_TABLE),
    ] = None,
    texts: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH...", help="Files and folders that state the facts.", rich_help_panel=_TABLE),
    ] = None,
    text_column: options.TextColumn = None,
    drafts: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Write the matches as labels to correct: .jsonl for doccano, .json for Label Studio.",
            rich_help_panel=_TABLE,
        ),
    ] = None,
    force: options.Force = False,
    model: Annotated[
        str, typer.Option(metavar="NAME", help="One that `zhrel models` lists.", rich_help_panel=MODELS)
    ] = "multihead",
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Chooses the epoch and the threshold.", rich_help_panel=INPUT),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most epochs.", rich_help_panel=RUN)
    ] = None,
    seed: Seed = 0,
    seeds: Annotated[
        int,
        typer.Option(min=1, max=1000, metavar="N", help="Train N times: the mean and spread.", rich_help_panel=RUN),
    ] = 1,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="See `zhrel models NAME`.", rich_help_panel=MODELS),
    ] = None,
    vectors: Annotated[
        str | None,
        typer.Option(metavar="FILE|PACKAGE", help="word2vec, GloVe or a spaCy package.", rich_help_panel=WORDS),
    ] = None,
    keep_vectors: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Keep the N commonest beside the corpus's own.", rich_help_panel=WORDS),
    ] = 100_000,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="A pretrained encoder in place of vectors.", rich_help_panel=WORDS),
    ] = None,
    extractor: Annotated[
        bool | None,
        typer.Option(
            "--extractor/--classifier",
            help="Learn to find entities too, for `zhrel extract`. The default for files of whole texts.",
            show_default=False,
            rich_help_panel=EXTRACTOR,
        ),
    ] = None,
    per: Annotated[
        str | None,
        typer.Option(metavar="sentence|pair", help="How often multihead's Bi-LSTM runs.", rich_help_panel=EXTRACTOR),
    ] = None,
    schema: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="TOML with roles, symmetry and qualifiers.", rich_help_panel=EXTRACTOR),
    ] = None,
    start: Annotated[
        str | None,
        typer.Option(
            metavar="default|accurate", help="accurate also reads BERT: better, and slower.", rich_help_panel=EXTRACTOR
        ),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Don't start from the bundled weights.", rich_help_panel=EXTRACTOR)
    ] = False,
    negative: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The label that means no relation.", rich_help_panel=INPUT)
    ] = None,
    layout: Layout = None,
    language: Language = None,
    encoding: options.Encoding = None,
    skip_bad_rows: SkipBadRows = False,
    ltp: options.Ltp = None,
    device: options.Device = "cpu",
    plugins: Plugins = None,
) -> None:
    """Train a model on labelled texts, or on a table of facts. The same command goes on with a run that was stopped."""
    from zhrel.display import say
    from zhrel.models.registry import model_class
    from zhrel.reading.options import ReadOptions
    from zhrel.training.destination import Destination

    if bare := [change for change in changes or () if "=" not in change]:
        raise InputError(f"--set takes NAME=VALUE, not {bare[0]!r}. `zhrel models {model}` lists the settings.")
    if more_texts and not texts:
        raise InputError(f"{more_texts[0]}: name the labelled file with --train, or texts with --texts.")
    if bool(train) == bool(facts) or bool(facts) != bool(texts) or (drafts and not facts):
        raise InputError("Give either --train FILE, or --facts FILE with --texts PATH… (and --drafts, if you like).")
    if not (out or drafts):
        raise InputError("Give --out DIR, the model folder to write.")
    if start not in (None, "default", "accurate") or (start and from_scratch):
        raise InputError("--start is default or accurate, and does not go with --from-scratch.")
    texts = [*(texts or ()), *(more_texts or ())]
    inputs = [train, facts, *texts, dev, schema, vectors, encoder, ltp, *plugin_inputs(plugins)]
    if out:
        Destination(out).check([*inputs, drafts])
    if facts:
        corpus = _matched(facts, texts, ReadOptions(encoding, text_column), skip_bad_rows, drafts, inputs, force)
    elif train:
        corpus = labelled_file(train, layout, language, encoding, skip_bad_rows)
    if not out:
        return
    held = labelled_file(dev, layout, language, encoding, skip_bad_rows) if dev else None
    load_plugins(plugins)
    model_class(model)

    from zhrel.training import lessons, workflow

    chosen = lessons.Options(
        model=model,
        settings={name.strip().replace("-", "_"): value for name, value in (c.split("=", 1) for c in changes or ())},
        epochs=epochs,
        vectors=vectors,
        keep_vectors=keep_vectors,
        encoder=encoder,
        negative=negative,
        extractor=extractor,
        per=per,
        schema=read_schema(schema) if schema else None,
        start=None if from_scratch else start or "default",
        ltp=ltp,
        device=device,
    )
    try:
        outcome = workflow.train(chosen, corpus, held, out, range(seed, seed + seeds))
    except KeyboardInterrupt:
        say("stopped; the same command goes on from the last whole epoch")
        raise
    print_out(outcome.summary() + "\n")
    for line in outcome.advice():
        say(line)
    commands = (
        "extract, classify and evaluate" if read_config(out)["kind"] != Kind.CLASSIFIER else "classify and evaluate"
    )
    threshold = read_config(out).get("threshold")
    say(f"wrote {out}, for zhrel {commands}" + f"; its threshold is {threshold}" * bool(threshold))


def _matched(
    table: Path,
    texts: list[str],
    reading: "ReadOptions",
    skip: bool,
    drafts: Path | None,
    inputs: "Inputs",
    force: bool,
) -> "Corpus":
    from zhrel.datasets.known import read_known
    from zhrel.display import say
    from zhrel.reading.files import find_files, is_notice, read_files
    from zhrel.training import table_of_facts
    from zhrel.writing.formats import write
    from zhrel.writing.saving import check_output, write_whole

    def report(problem: ZhrelError) -> None:
        if not (skip or is_notice(problem)):
            raise problem
        say(str(problem))

    format = "label-studio" if drafts and drafts.suffix.lower() == ".json" else "doccano"
    if drafts:
        check_output(drafts, format, inputs, force)
    facts = read_known(table, reading.encoding, say, skip)
    files = [file for file in find_files(texts, report) if Path(file).resolve() != table.resolve()]
    passages = table_of_facts.matched_passages(table, facts, read_files(files, reading, report))
    if drafts:
        write(format, table_of_facts.as_drafts(passages), written := BytesIO())
        write_whole(drafts, written.getvalue())
        say(f"wrote {drafts}, to correct in {format} and then give to --train")
    return table_of_facts.as_corpus(table, passages)
