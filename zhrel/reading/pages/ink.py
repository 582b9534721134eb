"""What a picture's strokes show without being read: its slant, and its rules."""

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, ImageStat

from zhrel.reading.pages.page import Box

_MOST_SLANT = 12
"""In degrees."""


def _ink(picture: Image.Image) -> NDArray[np.uint8]:
    """What is darker than its surroundings, so that a shadow or a shaded cell is none."""
    grey = np.asarray(picture.convert("L"))
    smooth = cv2.GaussianBlur(grey, (3, 3), 0)
    return (cv2.morphologyEx(smooth, cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8)) > 24).astype(np.uint8)


def straightened(picture: Image.Image) -> Image.Image:
    """Dark on light, and turned to the angle at which its ink gathers in the fewest rows."""
    paper = ImageStat.Stat(picture.convert("L")).median[0]
    if paper < 80:
        picture, paper = ImageOps.invert(picture), 255 - paper
    ys, xs = np.nonzero(_ink(picture.crop((0, 0, picture.width, min(picture.height, 3000)))))
    if not len(ys):
        return picture
    some = np.random.default_rng(0).integers(len(ys), size=40_000)
    ys, xs = ys[some], xs[some]

    def gathering(degrees: float) -> float:
        rows = np.round(ys - xs * np.tan(np.radians(degrees))).astype(int)
        return float(np.square(np.bincount(rows - rows.min())).sum())

    rough = max(np.arange(-_MOST_SLANT, _MOST_SLANT, 0.25), key=gathering)
    angle = max(rough + np.arange(-0.25, 0.25, 0.025), key=gathering)
    if gathering(angle) < 1.03 * gathering(0):
        return picture
    return picture.rotate(angle, Image.Resampling.BICUBIC, expand=picture.height < 3000, fillcolor=(paper,) * 3)


def rules(picture: Image.Image, height: float) -> list[Box]:
    """Thin strokes that are too long for a character of lines of this height."""
    ink = _ink(picture)
    found = [Box(start, at, end, at) for start, end, at in _level_strokes(ink, round(2.2 * height))]
    return found + [Box(at, start, at, end) for start, end, at in _level_strokes(ink.T.copy(), round(1.1 * height))]


def _level_strokes(ink: NDArray[np.uint8], least: int) -> list[tuple[float, float, float]]:
    strokes = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, least | 1), np.uint8))
    # A scan breaks a rule here and there, and shifts it by a pixel.
    reach = least // 12
    strokes = cv2.dilate(strokes, np.ones((3, 2 * reach + 1), np.uint8))
    _, _, shapes, centres = cv2.connectedComponentsWithStats(strokes)
    return [
        (float(left + reach), float(left + length - reach), float(y))
        for (left, _, length, _, area), (_, y) in zip(shapes[1:], centres[1:], strict=True)
        if area / length < least / 3
    ]
