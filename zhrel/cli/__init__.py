"""The `zhrel` command. Each command imports its libraries when it runs, so that `--help` returns at once."""

import os
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from zhrel.cli import exporting, extracting, modelling, serving, training
from zhrel.errors import ZhrelError


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # As in `zhrel extract … | head`. Typer would exit with 1, and the final flush must not complain either.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None


app = typer.Typer(
    cls=_Commands,
    help="Chinese text in, knowledge triples out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for commands in (extracting, exporting, training, modelling, serving):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app(prog_name="zhrel")
    except (ZhrelError, OSError) as error:
        sys.exit(f"zhrel: {error}")
