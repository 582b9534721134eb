"""The pictures of training and evaluation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.ticker import MaxNLocator

MOST_LABELS = 60
_REST = "(the rest)"


def png(figure: Figure) -> bytes:
    figure.savefig(picture := BytesIO(), format="png", dpi=110)
    return picture.getvalue()


def font_for(text: str) -> str | None:
    """An installed font that has every character. Matplotlib's own has no Chinese."""
    needed = set(map(ord, text))
    fonts = sorted(font_manager.fontManager.ttflist, key=lambda font: (font.name != "DejaVu Sans", font.name))
    for name, file in {font.name: font.fname for font in fonts if not font.name.startswith("Last Resort")}.items():
        try:
            if needed <= FT2Font(file).get_charmap().keys():
                return name
        except (OSError, RuntimeError):
            continue
    return None


def learning_curve(runs: Mapping[str, Sequence[Mapping[str, float | None]]]) -> bytes:
    """The loss and the dev score of each run's epochs."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, field, title in zip(figure.subplots(1, 2), ("loss", "dev"), ("training loss", "dev score"), strict=True):
        for name, epochs in runs.items():
            if points := [(epoch["number"], epoch[field]) for epoch in epochs if epoch[field] is not None]:
                axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=name)
        axes.set(title=title if axes.lines else f"no {title}", xlabel="epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(alpha=0.3)
        if len(axes.lines) > 1:
            axes.legend()
    return png(figure)


def confusion_matrix(confusions: Counter[tuple[str, str]]) -> tuple[bytes, list[str]]:
    """The picture, from counts of (gold, predicted). With no font for the labels it numbers them, and gives the key."""
    totals: Counter[str] = Counter()
    for labels, count in confusions.items():
        totals.update(dict.fromkeys(labels, count))
    names = sorted(name for name, _ in totals.most_common(MOST_LABELS)) + [_REST] * (len(totals) > MOST_LABELS)
    places = {name: place for place, name in enumerate(names)}
    counts = np.zeros((len(names), len(names)), dtype=int)
    for (gold, predicted), count in confusions.items():
        counts[places.get(gold, -1), places.get(predicted, -1)] += count
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)

    side = 4 + 0.3 * len(names)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", fontsize=7, color=colour)
    font = font_for("".join(names))
    ticks = [name[:30] for name in names] if font else [str(place + 1) for place in range(len(names))]
    style: dict[str, Any] = {"fontfamily": font or "DejaVu Sans", "parse_math": False}
    axes.set_xticks(range(len(names)), ticks, rotation=90, **style)
    axes.set_yticks(range(len(names)), ticks, **style)
    axes.set(xlabel="predicted", ylabel="gold", title="Counts, shaded by their share of the row")
    return png(figure), [] if font else names
