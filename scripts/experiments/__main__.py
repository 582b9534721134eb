"""Trains the models of docs/results.md, and writes its tables and plots."""

import json
import multiprocessing
import sys
import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from zhrel.errors import InputError, ZhrelError

from . import data
from .jobs import GROUPS
from .training import attempt

app = typer.Typer(help=__doc__, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

RUNS = "runs.jsonl"
Corpora = Annotated[Path | None, typer.Option(help="The folder with semeval/, finre/ and sanwen/.")]
Out = Annotated[Path, typer.Option(help=f"The folder for {RUNS}, the tables and the plots.")]


def _records(out: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (out / RUNS).read_bytes().splitlines()] if (out / RUNS).exists() else []


def _published() -> list[dict[str, Any]]:
    return _records(Path(__file__).resolve().parents[2] / "docs" / "results")


@app.command()
def prepare(names: list[str], corpora: Annotated[Path, typer.Option()]) -> None:
    """Analyse corpora (semeval, finre, sanwen) and cache them with their word vectors."""
    for name in names:
        data.prepare(name, corpora)


@app.command()
def run(
    groups: Annotated[list[str], typer.Argument(help=f"Among {', '.join(GROUPS)}; GROUP:NAME is one row of one.")],
    corpora: Corpora = None,
    out: Out = data.CACHE,
    device: str = "cpu",
    bfloat16: Annotated[bool, typer.Option(help="Quicker on a CPU with bf16 instructions, else slower.")] = False,
    workers: Annotated[int, typer.Option(min=1, help="Jobs at a time, each on one thread.")] = 1,
    encoder: Annotated[Path | None, typer.Option(help="A folder with BERT, in place of the hub's.")] = None,
    seconds: Annotated[float | None, typer.Option(help="Stop after this long. Finished jobs are kept.")] = None,
    again: Annotated[bool, typer.Option(help="Also run the jobs that docs/results.md has already.")] = False,
    tables: Annotated[bool, typer.Option(help="Score the answers, and write the tables and plots.")] = True,
) -> None:
    """Run the jobs that are not finished yet, in the order given."""
    chosen = [group.partition(":") for group in groups]
    if unknown := [group for group, _, _ in chosen if group not in GROUPS]:
        raise InputError(f"No group is named {unknown[0]}. The groups: {', '.join(GROUPS)}.")
    finished = [record["job"] for record in _records(out) + _published() * (not again)]
    named = (job for group, _, name in chosen for job in GROUPS[group] if name in ("", job.name))
    jobs = list({id(job): job for job in named}.values())
    pending = [job for job in jobs if asdict(job) not in finished]
    for corpus in {job.corpus for job in jobs}:
        if not data.cached(corpus).exists():
            data.prepare(corpus, corpora)
    out.mkdir(parents=True, exist_ok=True)
    started, done = time.monotonic(), 0
    with multiprocessing.get_context("spawn").Pool(workers) as pool:
        results = pool.imap_unordered(partial(attempt, device, encoder, bfloat16), pending)
        for _ in pending:
            try:
                record = results.next(seconds and max(started + seconds - time.monotonic(), 0))
            except multiprocessing.TimeoutError:
                break
            if isinstance(record, str):
                print(record, file=sys.stderr, flush=True)
                continue
            with (out / RUNS).open("a", encoding="utf-8") as file:
                file.write(json.dumps(record, ensure_ascii=False) + "\n")
            job, done = record["job"], done + 1
            print(f"{time.monotonic() - started:.0f} s: {job['group']}:{job['name']}", file=sys.stderr, flush=True)
    if done < len(pending):
        raise ZhrelError(f"{len(pending) - done} of {len(pending)} jobs did not finish. The same command runs them.")
    if tables:
        from .tables import write_tables

        write_tables(_published() + _records(out), list(dict.fromkeys(job.group for job in jobs)), out)


@app.command()
def publish(out: Out = data.CACHE) -> None:
    """Rewrite the tables and plots of docs/results.md, and docs/semeval/, from the finished jobs. Other runs stay."""
    from .tables import write_docs

    write_docs(_published() + _records(out))


if __name__ == "__main__":
    try:
        app()
    except ZhrelError as error:
        sys.exit(str(error))
