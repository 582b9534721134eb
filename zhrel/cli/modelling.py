"""`zhrel classify`, `models`, `train`, `evaluate` and `vectors`."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.cli import options
from zhrel.errors import InputError
from zhrel.folder import Kind, check_analyser, locate, read_config
from zhrel.schema import read_schema

if TYPE_CHECKING:
    from zhrel.datasets.corpus import Corpus

app = typer.Typer()

_INPUT, _MODELS, _WORDS, _RUN, _EXTRACTOR = "Input", "Models", "Words", "The run", "Your own extractor"
_MAX_SEED = 2**31 - 1

Layout = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Overrules the detected layout, as in table, doccano or duie.",
        rich_help_panel=_INPUT,
    ),
]
Language = Annotated[
    str | None, typer.Option(metavar="zh|en", help="Overrules the detected language.", rich_help_panel=_INPUT)
]
SkipBadRows = Annotated[
    bool, typer.Option("--skip-bad-rows", help="Report each bad row and go on without it.", rich_help_panel=_INPUT)
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="A Python file with a model of your own.", rich_help_panel=_MODELS),
]
Seed = Annotated[int, typer.Option(min=0, max=_MAX_SEED, metavar="N", help="The random seed.", rich_help_panel=_RUN)]


def _load_plugins(paths: list[Path] | None) -> None:
    from zhrel.models.registry import load_plugin

    for path in paths or ():
        load_plugin(path)


def _plugin_inputs(paths: list[Path] | None) -> list[str | Path]:
    from zhrel.models.registry import PLUGINS

    return [*(paths or ()), *os.environ.get(PLUGINS, "").split(os.pathsep)]


def _print(text: str) -> None:
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()


def _corpus(path: Path, layout: str | None, language: str | None, encoding: str | None, skip: bool) -> "Corpus":
    from zhrel.datasets.layouts import read_corpus
    from zhrel.display import say

    skipped = (lambda fault: say(f"skipped {fault}")) if skip else None
    corpus = read_corpus(path, layout=layout, language=language, encoding=encoding, skipped=skipped)
    say(f"{path}: {len(corpus.rows)} rows, layout {corpus.layout}, language {corpus.language}")
    return corpus


@app.command()
def classify(
    sentences: Annotated[
        list[str], typer.Argument(metavar="SENTENCE...", help="As in '<e1>叶莉</e1>是<e2>姚明</e2>的妻子'.")
    ],
    model: options.Model = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Give the N best labels on each line.")] = 1,
    ltp: options.Ltp = None,
    device: options.Device = "cpu",
    plugins: Plugins = None,
) -> None:
    """Name the relation between two marked entities: a label, a tab and its score."""
    from zhrel.datasets.marked import marked_pairs, read_marked
    from zhrel.display import say
    from zhrel.models.registry import load_model
    from zhrel.models.task import THRESHOLD

    rows = [read_marked(sentence) for sentence in sentences]
    _load_plugins(plugins)
    check_analyser(locate(model), ltp)
    loaded = load_model(locate(model), device)
    for prediction in loaded.predict(marked_pairs(rows, loaded.language, ltp)):
        best = sorted(prediction.scores.items(), key=lambda item: -item[1])[:top]
        _print("\t".join(f"{label}\t{score:.3f}" for label, score in best) + "\n")
        if best[0][1] < THRESHOLD:
            say(f"no label scores {THRESHOLD}: the model sees no relation here, or is unsure")


@app.command()
def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this model's settings.")] = None,
    plugins: Plugins = None,
) -> None:
    """List the models that `zhrel train --model` takes, or one model's settings."""
    from zhrel.models.registry import model_class, summaries

    _load_plugins(plugins)
    if name is None:
        width = max(map(len, listed := summaries()))
        _print("".join(f"{model:<{width}}  {summary}\n" for model, summary in listed.items()))
        return
    for setting, value in asdict(model_class(name).defaults).items():
        _print(f"{setting}={','.join(map(str, value)) if isinstance(value, tuple) else str(value).lower()}\n")


@app.command()
def train(
    train: Annotated[Path, typer.Option(metavar="FILE", help="Labelled sentences.", rich_help_panel=_INPUT)],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The model folder to write.")],
    model: Annotated[
        str, typer.Option(metavar="NAME", help="One that `zhrel models` lists.", rich_help_panel=_MODELS)
    ] = "multihead",
    dev: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Chooses the epoch. Default: a tenth of --train.", rich_help_panel=_INPUT),
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The most epochs.", rich_help_panel=_RUN)
    ] = None,
    seed: Seed = 0,
    seeds: Annotated[
        int,
        typer.Option(min=1, max=1000, metavar="N", help="Train N times: the mean and spread.", rich_help_panel=_RUN),
    ] = 1,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="See `zhrel models NAME`.", rich_help_panel=_MODELS),
    ] = None,
    vectors: Annotated[
        str | None,
        typer.Option(metavar="FILE|PACKAGE", help="word2vec, GloVe or a spaCy package.", rich_help_panel=_WORDS),
    ] = None,
    keep_vectors: Annotated[
        int,
        typer.Option(min=0, metavar="N", help="Keep the N commonest beside the corpus's own.", rich_help_panel=_WORDS),
    ] = 100_000,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME|DIR", help="A pretrained encoder in place of vectors.", rich_help_panel=_WORDS),
    ] = None,
    extractor: Annotated[
        bool | None,
        typer.Option(
            "--extractor/--classifier",
            help="Learn to find entities too, for `zhrel extract`. The default for doccano and DuIE files.",
            show_default=False,
            rich_help_panel=_EXTRACTOR,
        ),
    ] = None,
    per: Annotated[
        str | None,
        typer.Option(metavar="sentence|pair", help="How often multihead's Bi-LSTM runs.", rich_help_panel=_EXTRACTOR),
    ] = None,
    schema: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="TOML with roles, symmetry and qualifiers.", rich_help_panel=_EXTRACTOR),
    ] = None,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Don't start from the bundled weights.", rich_help_panel=_EXTRACTOR)
    ] = False,
    negative: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The label that means no relation.", rich_help_panel=_INPUT)
    ] = None,
    layout: Layout = None,
    language: Language = None,
    encoding: options.Encoding = None,
    skip_bad_rows: SkipBadRows = False,
    ltp: options.Ltp = None,
    device: options.Device = "cpu",
    plugins: Plugins = None,
) -> None:
    """Train a model on labelled sentences. The same command goes on with a run that was stopped."""
    from zhrel.display import say
    from zhrel.models.registry import model_class
    from zhrel.training.destination import Destination

    if bare := [change for change in changes or () if "=" not in change]:
        raise InputError(f"--set takes NAME=VALUE, not {bare[0]!r}. `zhrel models {model}` lists the settings.")
    Destination(out).check([train, dev, schema, vectors, encoder, ltp, *_plugin_inputs(plugins)])
    corpus = _corpus(train, layout, language, encoding, skip_bad_rows)
    held = _corpus(dev, layout, language, encoding, skip_bad_rows) if dev else None
    _load_plugins(plugins)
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
        from_bundled=not from_scratch,
        ltp=ltp,
        device=device,
    )
    try:
        outcome = workflow.train(chosen, corpus, held, out, range(seed, seed + seeds))
    except KeyboardInterrupt:
        say("stopped; the same command goes on from the last whole epoch")
        raise
    _print(outcome.summary() + "\n")
    commands = (
        "extract, classify and evaluate" if read_config(out)["kind"] != Kind.CLASSIFIER else "classify and evaluate"
    )
    say(f"wrote {out}, for zhrel {commands}")


@app.command()
def evaluate(
    model: Annotated[str, typer.Argument(metavar="DIR", help="A model folder, `multihead` or `accurate`.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Labelled sentences.")],
    answers: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write an id, a tab and a label for each row.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the confusion matrix, every wrong row and the scores.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the scores as JSON.")] = False,
    force: options.Force = False,
    layout: Layout = None,
    language: Language = None,
    encoding: options.Encoding = None,
    skip_bad_rows: SkipBadRows = False,
    ltp: options.Ltp = None,
    device: options.Device = "cpu",
    plugins: Plugins = None,
) -> None:
    """Score a model on a labelled file."""
    from zhrel.display import say
    from zhrel.evaluation import evaluate as evaluation
    from zhrel.evaluation import report as reporting
    from zhrel.writing.guard import spare_inputs
    from zhrel.writing.saving import check_output, write_whole

    folder = locate(model)
    corpus = _corpus(file, layout, language, encoding, skip_bad_rows)
    if not corpus.relations and not answers:
        raise InputError(f"{file}: has no labels to score. Give --answers OUT to label it.")
    inputs = [file, *options.model_inputs(model, ltp), *_plugin_inputs(plugins)]
    if answers:
        check_output(answers, "answers", inputs, force)
    if report and report.exists() and not report.is_dir():
        raise InputError(f"{report}: a file. --report names a folder.")
    if report:
        written = [report / name for name in (reporting.CONFUSION, reporting.MISTAKES, reporting.SCORES)]
        spare_inputs(written, inputs)
        if answers and answers.resolve() in map(Path.resolve, written):
            raise InputError(f"{answers}: the report needs this name. Give --answers another.")
    _load_plugins(plugins)
    result = evaluation.evaluate(folder, corpus, ltp, device)
    if answers:
        write_whole(answers, reporting.answer_lines(result, corpus).encode(errors="replace"))
    _print(reporting.as_json(result) if as_json else reporting.as_text(result))
    if not result.scores:
        say(f"{file} has no labels, so nothing is scored; the answers are in {answers}")
    elif report:
        reporting.write_report(result, report)
    elif not as_json:
        say("--report DIR writes the confusion matrix as a picture, and every wrong row")


@app.command()
def vectors(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files and folders, as for `zhrel extract`.")],
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE", help="word2vec's text format, or binary if it ends in .bin.")
    ],
    size: Annotated[int, typer.Option(min=2, max=4096, metavar="N", help="Dimensions.")] = 100,
    min_count: Annotated[int, typer.Option(min=1, metavar="N", help="Leave out rarer words.")] = 2,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the text.", rich_help_panel=_RUN)] = 10,
    seed: Seed = 0,
    workers: Annotated[
        int, typer.Option(min=1, metavar="N", help="Threads. Only 1 repeats exactly.", rich_help_panel=_RUN)
    ] = 1,
    dictionary: options.Dictionary = None,
    encoding: options.Encoding = None,
    text_column: options.TextColumn = None,
    force: options.Force = False,
) -> None:
    """Train word vectors on your own text, for `zhrel train --vectors`."""
    from zhrel.display import say
    from zhrel.reading.files import find_files, read_files
    from zhrel.reading.options import ReadOptions
    from zhrel.training.own_vectors import train_vectors
    from zhrel.writing.saving import check_output, is_stream

    files = find_files(paths)
    check_output(out, "vectors", [*paths, dictionary], force)
    if is_stream(out):
        raise InputError(f"{out}: --out names a file.")
    documents = read_files(files, ReadOptions(encoding, text_column))
    count = train_vectors(
        documents, out, size=size, epochs=epochs, min_count=min_count, seed=seed, workers=workers, dictionary=dictionary
    )
    say(f"wrote {count} vectors of {size} dimensions to {out}")
