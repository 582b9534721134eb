import io
import os
import sys

import pytest
from documents import failure, outline, read, read_on
from PIL import Image, ImageOps
from printing import FONT, Scanner, excerpt, table, typeset
from rapidfuzz.distance import Levenshtein
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.files import find_files

PROSE = "叶莉是姚明的妻子。姚明出生于上海，曾经在休斯敦打了九个赛季的篮球，退役以后毕业于上海交通大学。"
HOLDERS = [["股东名称", "持股比例"], ["杭州云河股权投资合伙企业", "35.20%"], ["林小雨", "8.05%"]]
OFFICE = Scanner(dpi=150, degrees=1.5, blur=0.6, noise=8, shadow=0.3, quality=50)


def encoded(picture, format="PNG", **options):
    data = io.BytesIO()
    picture.save(data, format, **options)
    return data.getvalue()


BLANK = encoded(Image.new("L", (400, 100), 255))


@pytest.fixture(scope="module")
def line():
    """One line of print, cut out of its page."""
    picture = next(Scanner(dpi=130).pictures(typeset(PROSE[:9], size=(300, 200))))
    if picture.getextrema()[0] > 200 and not os.environ.get("CI"):
        pytest.skip("needs a Chinese font, such as Noto Sans CJK")
    return picture.crop((100, 110, 400, 180))


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)


def stamped(picture, *more):
    """A page of text, then a scan with a scanner's stamp."""
    data = io.BytesIO()
    canvas = Canvas(data, (600, 140), initialFontName=FONT)
    canvas.drawString(72, 70, "陈默是建筑师。")
    for each in (picture, *more):
        canvas.showPage()
        canvas.drawImage(ImageReader(each), 0, 0, 600, 140)
        canvas.drawString(480, 4, "由扫描软件创建")
    canvas.save()
    return data.getvalue()


def test_a_slanted_noisy_scan_keeps_its_text_its_table_and_its_facts(line, extractor):
    page = typeset(PROSE, table(HOLDERS, [100, 80]), size=(480, 300))
    said = []
    (scan,), (clean,) = read(OFFICE.scan(page), "a.pdf", progress=said.append), read(page, "a.pdf")
    assert Levenshtein.normalized_distance(scan.text, clean.text) < 0.03
    assert outline(scan)[-3:] == outline(clean)[-3:] and outline(clean)[-1][0] == "row"
    facts = set(map(str, extractor.extract(clean)))
    assert len(facts) >= 2 and set(map(str, extractor.extract(scan))) == facts
    assert said == ["OCR of page 1 (1 of 1 scans), in a.pdf"]


def _from_a_phone(picture):
    tags = Image.Exif()
    tags[0x0112] = 6
    return encoded(picture.rotate(90, expand=True), "JPEG", exif=tags)


def _transparent(picture):
    return encoded(Image.merge("LA", [Image.new("L", picture.size), ImageOps.invert(picture)]))


SAVED = {
    "from a phone": _from_a_phone,
    "on its side": lambda picture: encoded(picture.rotate(90, expand=True)),
    "upside down": lambda picture: encoded(picture.rotate(180)),
    "light on dark": lambda picture: encoded(ImageOps.invert(picture)),
    "transparent": _transparent,
    "16 bits": lambda picture: encoded(picture.convert("I").point(lambda grey: 1000 + grey * 250).convert("I;16")),
    "CMYK": lambda picture: encoded(picture.convert("CMYK"), "JPEG"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_picture_is_read_however_it_was_saved_or_named(line, way):
    assert [document.text for document in read(SAVED[way](line), "a.txt")] == [PROSE[:9]]


def test_a_long_screenshot_loses_no_line_where_it_is_cut(line):
    picture = Image.new("L", (300, 1400), 255)
    for top in range(820, 1100, 35):
        picture.paste(line.crop((0, 12, 300, 47)), (0, top))
    assert read(encoded(picture), "a.png")[0].text.count(PROSE[:9]) == 8


def test_a_scan_with_a_stamp_is_read_and_a_blank_one_is_named(line):
    (document,), problems = read_on(stamped(line, Image.new("L", (8, 8), 200)), "a.pdf")
    assert document.text.startswith("陈默是建筑师。") and document.text[document.places[1][0] :].startswith(PROSE[:9])
    assert problems == ["skipped a.pdf, page 3: scanned; OCR could not read all of it"]


def test_a_scans_own_text_layer_is_read_without_ocr(line, no_ocr):
    data = io.BytesIO()
    canvas = Canvas(data, (300, 70), initialFontName=FONT, initialFontSize=19)
    canvas.drawImage(ImageReader(line), 0, 0, 300, 70)
    canvas.drawString(62, 33, PROSE[:9], mode=3)
    canvas.save()
    assert read(data.getvalue(), "a.pdf")[0].text == PROSE[:9]


def test_without_the_extra_every_message_names_it(no_ocr, tmp_path):
    mixed = stamped(Image.new("L", (8, 8)))
    assert 'page 2: scanned; reading it needs the "ocr" extra' in read_on(mixed, "a.pdf")[1][0]
    for data, name in ((BLANK, "a.png"), (excerpt(mixed, [1]), "a.pdf")):
        with pytest.raises(MissingExtraError, match=r"\[ocr\]"):
            read(data, name)
    (tmp_path / "a.png").write_bytes(BLANK), (tmp_path / "b.txt").write_text("x")
    with pytest.warns(UserWarning, match=r"skipped .*a\.png.*\[ocr\]"):
        assert find_files([tmp_path]) == [str(tmp_path / "b.txt")]


def _in_curves():
    data = io.BytesIO()
    canvas = Canvas(data)
    for at in range(200):
        canvas.circle(72 + at % 20 * 12, 700 - at // 20 * 18, 5, stroke=0, fill=1)
    canvas.save()
    return data.getvalue()


def _unmapped():
    return typeset("陈默是建筑师").replace(b"UniGB-UCS2-H", b"Identity-H  ").replace(b"(GB1)", b"(Own)")


@pytest.mark.parametrize("made", [_in_curves, _unmapped])
def test_text_that_is_only_shapes_needs_ocr(made, no_ocr):
    with pytest.raises(MissingExtraError):
        read(made(), "a.pdf")


def test_a_picture_with_no_text_in_a_folder_is_no_failure(zhrel, folder, line):
    (folder / "logo.png").write_bytes(BLANK), line.save(folder / "scan.JPG")
    printed = zhrel("extract", ".", "-f", "text")
    assert printed.out == "叶莉-配偶-姚明\n" and "logo.png: a picture with no text" in printed.err


def test_too_many_scans_or_pixels_are_refused_before_any_ocr():
    said = []
    scans = stamped(*[Image.new("L", (8, 8))] * 3)
    assert "limit of 2 scanned pages" in str(failure(scans, "a.pdf", most_scans=2, progress=said.append))
    for size in ((limits.PICTURE_SIDE + 1, 1), (11_000, 11_000)):
        assert failure(encoded(Image.new("1", size)), "a.png", progress=said.append).kind == "too-large"
    assert not said


@pytest.mark.parametrize("data", [BLANK[:60], b"not a picture", b"\xff\xd8\xff\xe0 cut short"])
def test_a_damaged_picture_is_named(data):
    assert failure(data, "a.jpg").kind == "damaged"
