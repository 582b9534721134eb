"""Draws the dev score of a recipe's epochs against the time that they took."""

import argparse
import json
from itertools import accumulate
from pathlib import Path

from matplotlib.figure import Figure

from zhrel.evaluation.plots import png


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what a recipe wrote; curve.png goes there")
    folder = parser.parse_args().folder
    epochs = [epoch for stage in json.loads((folder / "recipe.json").read_bytes())["stages"] for epoch in stage]
    figure = Figure(figsize=(5, 3), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(accumulate(epoch["seconds"] / 60 for epoch in epochs)), [epoch["dev"] for epoch in epochs], "o-")
    axes.set(xlabel="minutes of training", ylabel="dev F1", xlim=0)
    (folder / "curve.png").write_bytes(png(figure))


if __name__ == "__main__":
    main()
