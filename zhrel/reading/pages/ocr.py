"""rapidocr's two networks: one finds the lines of a picture, and one reads a line."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageStat

from zhrel.runtime.threads import thread_count

_SHORT_SIDE = 1300
_AREA = 2_600_000
"""The pixels that are searched at once. Each million takes about 200 MB."""

Corners = NDArray[np.float32]
"""A line's x and y at its top left, top right, bottom right and bottom left."""


class Words(NamedTuple):
    text: str
    places: list[float]
    """The middle of each character, from 0 at the line's left to 1 at its right."""
    confidence: float


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Unless it is given their paths, rapidocr downloads the models that it finds missing or changed.
    models = files("rapidocr") / "models"
    return RapidOCR(
        params={
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_side_len": 32,
            "Det.max_candidates": 10_000,
            "Global.use_preprocess_img": False,
            "Global.use_vertical_padding": False,
            "Global.use_cls": False,
            "Global.use_rec": False,
            "Global.return_word_box": True,
            "Global.log_level": "critical",
            "EngineConfig.onnxruntime.intra_op_num_threads": thread_count(),
        }
    )


def find_lines(picture: Image.Image) -> list[Corners]:
    if all(darkest == lightest for darkest, lightest in ImageStat.Stat(picture).extrema):
        return []
    scale = min(2, _SHORT_SIDE / min(picture.size), 2 * _SHORT_SIDE / picture.width)
    scaled = picture.resize([max(32, round(side * scale)) for side in picture.size])
    back = np.divide(picture.size, scaled.size)
    found: list[Corners] = []
    for top, bottom in _strips(scaled):
        boxes = _engine()(scaled.crop((0, top, scaled.width, bottom))).boxes
        found += [] if boxes is None else list((boxes + np.array([0, top])) * back)
    return found


def _strips(picture: Image.Image) -> Iterator[tuple[int, int]]:
    """A long screenshot is cut between its lines."""
    top, most = 0, _AREA // max(picture.width, _SHORT_SIDE)
    while picture.height - top > most + 100:
        rows = np.asarray(picture.crop((0, top + most - 200, picture.width, top + most)).convert("L")).std(axis=1)
        bottom = top + most - 196 + int(np.convolve(rows, np.ones(9), "valid").argmin())
        yield top, bottom
        top = bottom
    yield top, picture.height


def extent(corners: Corners) -> tuple[float, float]:
    """Along the line, and across it."""
    return float(np.hypot(*(corners[1] - corners[0]))), float(np.hypot(*(corners[3] - corners[0])))


def read_line(picture: Image.Image, corners: Corners) -> Words:
    """One at a time, so that a line reads the same whatever stands beside it."""
    along, across = (max(4, round(side)) for side in extent(corners))
    anticlockwise = corners[[0, 3, 2, 1]].ravel().tolist()
    line = picture.transform((along, across), Image.Transform.QUAD, anticlockwise, Image.Resampling.BICUBIC)
    read = _engine().recognize_txt([np.asarray(line)[:, :, ::-1]])
    text, found = " ".join(read.txts[0].split()), read.word_results[0]
    steps = iter([step for word in found.word_cols for step in word])
    places: list[float] = []
    for character in text:
        places.append(places[-1] if character == " " else (next(steps) + 0.5) / found.line_txt_len)
    return Words(text, places, read.scores[0])
