"""Makes a page of a picture of one, so that its tables and columns are read as a PDF's are."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import mean, median

import numpy as np
from PIL import Image

from zhrel.reading.pages import ink, ocr
from zhrel.reading.pages.page import HAN, Box, Line, Page, bands, keeps_space

_LEGIBLE = 0.6
_SURE = 0.9
_MOST_LINES = 5000
_A4 = 595
_BODY = 10.5
"""In points: the usual size of type."""
_IN_A_NUMBER = re.compile(r"(?<=\d[,.]) (?=\d)")


def scanned_page(picture: Image.Image) -> Page:
    picture, found = _upright(picture)
    if not found:
        return Page(*picture.size, [], [], scanned=True)
    height = median(ocr.extent(corners)[1] for corners in found)
    rules = _apart_from_text(ink.rules(picture, height), found, height)
    walls = sorted(rule for rule in rules if rule.left == rule.right)
    read = [(ocr.read_line(picture, part), part) for line in found[:_MOST_LINES] for part in _parted(line, walls)]
    legible = [(words, corners) for words, corners in read if words.text and words.confidence >= _LEGIBLE]
    em = median([pitch for line in legible if (pitch := _pitch(*line))] or [0.8 * height])
    # A picture does not say how large it is.
    scale = _A4 / min(picture.size)
    scale = scale if 0.6 < em * scale / _BODY < 1.6 else _BODY / em
    lines = [
        line
        for words, corners in legible
        for line in _lines(words, corners * scale, _size(words, corners, em, height) * scale)
    ]
    lines = [replace(line, order=order) for order, line in enumerate(line for band in bands(lines) for line in band)]
    lost = sum(words.confidence < _LEGIBLE and _length(corners) > 4 for words, corners in read)
    page = Page(picture.width * scale, picture.height * scale, lines, [Box(*(x * scale for x in r)) for r in rules])
    page.scanned = not lines or lost > 0 or len(found) > _MOST_LINES
    return page


def _length(corners: ocr.Corners) -> float:
    """About the characters that it holds."""
    along, across = ocr.extent(corners)
    return along / max(1, across)


def _upright(picture: Image.Image) -> tuple[Image.Image, list[ocr.Corners]]:
    """The picture as it is held to be read, and its lines."""
    straight = ink.straightened(picture)
    found = ocr.find_lines(straight)
    if sum(_length(line) < 0.5 for line in found) > sum(_length(line) > 2 for line in found):
        straight = ink.straightened(picture.transpose(Image.Transpose.ROTATE_90))
        found = ocr.find_lines(straight)

    def confidence(turn: int) -> float:
        longest = sorted(found, key=_length)[-4:]
        return mean(ocr.read_line(straight, np.roll(line, turn, axis=0)).confidence for line in longest)

    if found and (sure := confidence(0)) < _SURE and confidence(2) > sure:
        size = np.array(straight.size, np.float32)
        return straight.transpose(Image.Transpose.ROTATE_180), [size - np.roll(line, 2, axis=0) for line in found]
    return straight, found


def _apart_from_text(rules: list[Box], found: list[ocr.Corners], height: float) -> list[Box]:
    """In a tight row, a character's stroke may blur into the rules above and below it."""
    starts, ends = np.min(found, axis=1), np.max(found, axis=1)
    tall = [rule.left for rule in rules if rule.bottom - rule.top > 2.5 * height]

    def is_stroke(rule: Box) -> bool:
        middle = rule.left, (rule.top + rule.bottom) / 2
        within = ((starts + np.array([height / 4, 0]) < middle) & (middle < ends - np.array([height / 4, 0]))).all(
            axis=1
        )
        return within.any() and all(abs(rule.left - x) > height / 8 for x in tall)

    return [rule for rule in rules if rule.top == rule.bottom or not is_stroke(rule)]


def _parted(corners: ocr.Corners, walls: Sequence[Box]) -> Iterator[ocr.Corners]:
    """Neighbouring cells may be found as one line, and a rule read as a 1."""
    (left, top), (right, bottom) = corners.min(axis=0), corners.max(axis=0)
    height = ocr.extent(corners)[1]
    through = (wall for wall in walls if wall.top < top + height / 10 and bottom - height / 10 < wall.bottom)
    cuts = [wall.left for wall in through if left < wall.left < right and wall.bottom - wall.top > 1.1 * height]
    clear = height / 12
    for start, end in pairwise([left - clear, *cuts, right + clear]):
        if not cuts or end - start > height / 2:
            first, last = ((x - left) / (right - left) for x in (start + clear, end - clear))
            upper, lower = corners[1] - corners[0], corners[2] - corners[3]
            yield corners[[0, 0, 3, 3]] + np.array([first * upper, last * upper, last * lower, first * lower])


def _pitch(words: ocr.Words, corners: ocr.Corners) -> float | None:
    """How far apart its Chinese characters stand, in pixels."""
    pairs = pairwise(zip(words.text, words.places, strict=True))
    steps = [right - left for (one, left), (other, right) in pairs if HAN.match(one) and HAN.match(other)]
    return mean(steps) * ocr.extent(corners)[0] if len(steps) > 2 else None


def _size(words: ocr.Words, corners: ocr.Corners, em: float, height: float) -> float:
    """Either measure is rough, so type is of the usual size unless both say otherwise."""
    ratio = median([1, ocr.extent(corners)[1] / height, (_pitch(words, corners) or em) / em])
    return em if abs(ratio - 1) < 0.13 else em * ratio


def _lines(words: ocr.Words, corners: ocr.Corners, size: float) -> Iterator[Line]:
    """Cut wherever the next character stands apart."""
    start, end = float(corners[[0, 3], 0].mean()), float(corners[[1, 2], 0].mean())
    baseline = float(corners[:, 1].mean()) + 0.35 * size
    idle = {space.start() for space in _IN_A_NUMBER.finditer(words.text)}
    line = None
    for at, (character, place) in enumerate(zip(words.text, words.places, strict=True)):
        if character == " ":
            continue
        middle, half = start + place * (end - start), size / (4 if character.isascii() else 2)
        new = Line(character, middle - half, middle + half, baseline, size, (middle - half, middle + half), 0)
        if line and (gap := (new.left - line.right) / size) < 1:
            spaced = words.text[at - 1] == " " and at - 1 not in idle and keeps_space(line.text[-1], character, gap)
            # A character's place is too rough to show a narrow gap.
            new = new if spaced or gap > 0.5 else replace(new, edges=(line.right, max(line.right, new.right)))
            new = line.joined(new, " " * spaced)
        elif line:
            yield line
        line = new
    assert line
    yield line
