"""`zhrel classify`, `models`, `evaluate` and `vectors`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from zhrel.cli import options
from zhrel.cli.model_options import (
    RUN,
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
from zhrel.errors import InputError
from zhrel.folder import check_analyser, locate

if TYPE_CHECKING:
    pass

app = typer.Typer()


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
    load_plugins(plugins)
    check_analyser(locate(model), ltp)
    loaded = load_model(locate(model), device)
    for prediction in loaded.predict(marked_pairs(rows, loaded.language, ltp)):
        best = sorted(prediction.scores.items(), key=lambda item: -item[1])[:top]
        print_out("\t".join(f"{label}\t{score:.3f}" for label, score in best) + "\n")
        if best[0][1] < THRESHOLD:
            say(f"no label scores {THRESHOLD}: the model sees no relation here, or is unsure")


@app.command()
def models(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Show this model's settings.")] = None,
    plugins: Plugins = None,
) -> None:
    """List the models that `zhrel train --model` takes, or one model's settings."""
    from zhrel.models.registry import model_class, summaries

    load_plugins(plugins)
    if name is None:
        width = max(map(len, listed := summaries()))
        print_out("".join(f"{model:<{width}}  {summary}\n" for model, summary in listed.items()))
        return
    for setting, value in asdict(model_class(name).defaults).items():
        print_out(f"{setting}={','.join(map(str, value)) if isinstance(value, tuple) else str(value).lower()}\n")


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
    against: Annotated[
        Path | None, typer.Option(metavar="ANSWERS", help="Test the difference from another run's --answers.")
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
    from zhrel.evaluation.answers import read_answers
    from zhrel.writing.guard import spare_inputs
    from zhrel.writing.saving import check_output, write_whole

    folder = locate(model)
    corpus = labelled_file(file, layout, language, encoding, skip_bad_rows)
    if not corpus.relations and not answers:
        raise InputError(f"{file}: has no labels to score. Give --answers OUT to label it.")
    if against and (not corpus.relations or len(corpus.rows) < 2):
        raise InputError(f"{file}: --against needs two labelled rows or more.")
    theirs = read_answers(against, corpus) if against else ()
    inputs = [file, against, *options.model_inputs(model, ltp), *plugin_inputs(plugins)]
    if answers:
        check_output(answers, "answers", inputs, force)
    if report and report.exists() and not report.is_dir():
        raise InputError(f"{report}: a file. --report names a folder.")
    if report:
        written = [report / name for name in (reporting.CONFUSION, reporting.MISTAKES, reporting.SCORES)]
        spare_inputs(written, inputs)
        if answers and answers.resolve() in map(Path.resolve, written):
            raise InputError(f"{answers}: the report needs this name. Give --answers another.")
    load_plugins(plugins)
    result = evaluation.evaluate(folder, corpus, ltp, device, theirs)
    if answers:
        write_whole(answers, reporting.answer_lines(result, corpus).encode(errors="replace"))
    print_out(reporting.as_json(result) if as_json else reporting.as_text(result))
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
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the text.", rich_help_panel=RUN)] = 10,
    seed: Seed = 0,
    workers: Annotated[
        int, typer.Option(min=1, metavar="N", help="Threads. Only 1 repeats exactly.", rich_help_panel=RUN)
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
