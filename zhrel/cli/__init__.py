"""The `zhrel` command. Each command imports its libraries when it runs, so that `--help` returns at once."""

import os
import sys

import typer

from zhrel.cli import extracting, modelling, serving
from zhrel.errors import ZhrelError

app = typer.Typer(
    help="Chinese text in, knowledge triples out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (extracting, modelling, serving):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app(prog_name="zhrel")
    except BrokenPipeError:
        # The reader has gone, as in `zhrel extract … | head`; the final flush must not complain either.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ZhrelError, OSError) as error:
        sys.exit(f"zhrel: {error}")
