"""Formats that give each triple as it is found."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from zhrel.records import Document
from zhrel.triples import Triple
from zhrel.writing.escaping import as_json

Result = tuple[Document, Sequence[Triple]]
"""Some triples and their document. A long document may come several times in a row."""

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def one_line(text: str) -> str:
    """With nothing that a terminal would act on."""
    return _CONTROL.sub(" ", text.replace("\r", "").replace("\n", ""))


def write_text(results: Iterable[Result], out: BinaryIO) -> None:
    for _, triples in results:
        lines = (one_line(str(triple)) + "\tcorrected" * triple.corrected for triple in triples)
        out.write("".join(f"{line}\n" for line in lines).encode())
        out.flush()


def _saved(triple: Triple) -> dict[str, Any]:
    """Lone strings have no name, so in a file only their digests tell them apart."""
    return triple.to_dict() | ({"digest": triple.digest} if triple.digest and not triple.source else {})


def write_jsonl(results: Iterable[Result], out: BinaryIO) -> None:
    for _, triples in results:
        out.write("".join(f"{as_json(_saved(triple))}\n" for triple in triples).encode())
        out.flush()


def write_table(results: Iterable[Result], out: BinaryIO) -> None:
    """For a terminal. The columns' widths are fixed, so that rows can be shown as they come."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(force_terminal=out.isatty())
    source = None
    for _, triples in results:
        if not triples:
            continue
        table = Table(box=None, expand=True, show_header=source is None, pad_edge=False)
        table.add_column("triple", ratio=2, overflow="fold")
        table.add_column("score", width=5)
        table.add_column("evidence", ratio=3, overflow="fold")
        for triple in triples:
            fact = Text(one_line(str(triple)), "bold")
            fact.append(
                "".join(f" {name}={one_line(value)}" for name, value in triple.qualifiers.items()), "dim not bold"
            )
            where = (
                triple.source if triple.source != source else "",
                triple.doc if triple.doc != triple.source else "",
            )
            evidence = Text(one_line(triple.evidence.text))
            if place := ", ".join(filter(None, (where[0], triple.evidence.place or where[1]))):
                evidence.append(f" ({one_line(place)})", "dim")
            table.add_row(fact, f"{triple.score:.2f}", evidence)
            source = triple.source
        with console.capture() as shown:
            console.print(table)
        out.write(shown.get().encode())
        out.flush()
