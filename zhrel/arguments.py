"""Checks what a Python program passes, so that a wrong type is an error that says what to pass instead."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from types import UnionType
from typing import Any

from zhrel.errors import InputError

PATH = str | os.PathLike


def expect(value: object, kinds: type | UnionType, wanted: str, where: str = "") -> None:
    if not isinstance(value, kinds):
        raise _wrong(value, kinds, wanted, where)


def each(values: Any, kinds: type | UnionType, wanted: str) -> Iterator[Any]:
    """One value of these kinds or several, lazily. A dict or a table is refused: a loop gives only its keys."""
    if isinstance(values, kinds):
        return iter([values])
    if not isinstance(values, str | bytes | bytearray | memoryview | Mapping) and not _is_table(values):
        with suppress(TypeError):
            return _checked(iter(values), kinds, wanted)
    raise _wrong(values, kinds, wanted)


def names(values: Any, option: str) -> set[str]:
    return set(each(values.keys() if isinstance(values, Mapping) else values, str, f"a list of names as {option}"))


def _checked(values: Iterable[object], kinds: type | UnionType, wanted: str) -> Iterator[Any]:
    for index, value in enumerate(values):
        expect(value, kinds, wanted, f" (item {index})")
        yield value


def _is_table(value: object) -> bool:
    return hasattr(type(value), "columns")


def _wrong(value: object, kinds: type | UnionType, wanted: str, where: str = "") -> InputError:
    advice = _way_to_text(value) if issubclass(str, kinds) else ""
    return InputError(f"expected {wanted}, not {type(value).__name__}{where}{advice}")


def _way_to_text(value: object) -> str:
    if _is_table(value):
        return '; pass one column, as in table["text"]'
    if isinstance(value, Mapping):
        return '; pass one field, as in record["text"], or its .values()'
    if isinstance(value, float) and value != value:
        return '; this is an empty cell, which .fillna("") fills'
    return "; decode it first" if isinstance(value, bytes | bytearray) else ""
