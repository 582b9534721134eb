"""PNG and JPEG files, read by OCR."""

from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image, ImageOps
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.decoding import peek
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.kinds import PNG, has_ocr
from zhrel.reading.options import ReadOptions
from zhrel.reading.pages.flow import document
from zhrel.reading.pages.page import SHORT_SIDE
from zhrel.reading.pages.ruled import take_ruled_tables

_AREA = 40_000_000


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    if not has_ocr():
        raise MissingExtraError(f"{source}: reading a picture", "ocr")
    from zhrel.reading.pages.scan import scanned_page

    try:
        picture = _opened(limits.within(file, source, limits.PICTURE), source)
    except (OSError, SyntaxError, ValueError):
        raise ReadError(f"{source}: damaged, or not a PNG or JPEG picture; open it and save it again") from None
    if options.progress:
        options.progress(f"OCR of {source}")
    page = scanned_page(picture)
    if not page.lines:
        raise ReadError(f"skipped {source}: a picture with no text that OCR can read", "skipped", reason="unclear")
    if page.scanned:
        yield ReadError(f"skipped part of {source}: too unclear for OCR", "skipped", reason="unclear")
    take_ruled_tables(page)
    yield document([page], source)


def _opened(file: BinaryIO, source: str) -> Image.Image:
    """As a viewer shows it, on white, and no larger than OCR needs. `Image.open` would apply limits of its own."""
    head, file = peek(file, len(PNG))
    picture: Image.Image = PngImageFile(file) if head == PNG else JpegImageFile(file)
    if picture.width * picture.height > limits.PIXELS or max(picture.size) > limits.PICTURE_SIDE:
        limit = f"{limits.PIXELS // 10**6} million pixels, and {limits.PICTURE_SIDE:,} on a side"
        raise ReadError(f"{source}: over the limit of {limit}; scale it down or split it", "too-large")
    scale = min(1, SHORT_SIDE / min(picture.size), (_AREA / picture.width / picture.height) ** 0.5)
    size = round(picture.width * scale), round(picture.height * scale)
    picture.draft("RGB", size)
    if picture.mode == "I;16":
        picture = picture.point(lambda value: value / 256)
    if picture.has_transparency_data:
        picture = picture.convert("RGBA")
        picture.paste("white", mask=ImageOps.invert(picture.getchannel("A")))
    picture = picture.convert("RGB")
    return ImageOps.exif_transpose(picture.resize(size))
