"""Typesets PDFs and makes poor scans of them, for the tests and the benchmarks.

The font is not embedded, so a scan needs a Chinese one on the machine, such as Noto Sans CJK.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter
from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

FONT = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(FONT))
GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
_CELL = ParagraphStyle("cell", fontName=FONT, fontSize=10.5, leading=15, wordWrap="CJK")
_BODY = ParagraphStyle("body", _CELL, leading=18, firstLineIndent=21, spaceAfter=4)


def table(rows: Iterable[Sequence[str]], widths: Sequence[float], style: Sequence[Any] = (GRID,), **more: Any) -> Any:
    cells = [[platypus.Paragraph(escape(text), _CELL) for text in row] for row in rows]
    return platypus.LongTable(cells, widths, style=style, spaceBefore=8, spaceAfter=8, **more)


def typeset(*parts: Any, columns: int = 1, size: tuple[float, float] = A4) -> bytes:
    """A PDF of paragraphs and tables."""
    data = io.BytesIO()
    width = (size[0] - 120) / columns
    frames = [platypus.Frame(60 + at * width, 70, width, size[1] - 140, 9, 0, 9, 0) for at in range(columns)]
    template = platypus.BaseDocTemplate(data, pagesize=size, pageTemplates=[platypus.PageTemplate(frames=frames)])
    template.build([platypus.Paragraph(escape(part), _BODY) if isinstance(part, str) else part for part in parts])
    return data.getvalue()


def excerpt(pdf: bytes, indices: Iterable[int]) -> bytes:
    source, pages, data = pdfium.PdfDocument(pdf), pdfium.PdfDocument.new(), io.BytesIO()
    pages.import_pages(source, list(indices))
    pages.save(data)
    return data.getvalue()


@dataclass(frozen=True)
class Scanner:
    dpi: int = 200
    degrees: float = 0
    blur: float = 0
    """In pixels."""
    noise: float = 0
    """In greys, of 255."""
    shadow: float = 0
    """The share of the light that is lost at the far corner."""
    quality: int = 90
    """Of JPEG."""

    def pictures(self, pdf: bytes) -> Iterator[Image.Image]:
        random = np.random.default_rng(0)
        for page in pdfium.PdfDocument(pdf):
            picture = page.render(self.dpi / 72).to_pil().convert("L")
            picture = picture.rotate(self.degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
            greys = np.asarray(picture.filter(ImageFilter.GaussianBlur(self.blur)), float)
            greys *= 1 - self.shadow * np.outer(*(np.linspace(0, 1, side) for side in greys.shape))
            yield Image.fromarray((greys + random.normal(0, self.noise, greys.shape)).clip(0, 255).astype(np.uint8))

    def scan(self, pdf: bytes) -> bytes:
        """A PDF with no text layer."""
        data = io.BytesIO()
        first, *rest = self.pictures(pdf)
        first.save(data, "PDF", save_all=True, append_images=rest, resolution=self.dpi, quality=self.quality)
        return data.getvalue()
