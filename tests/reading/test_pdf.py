import io

import pytest
from documents import failure, outline, read
from PIL import Image
from printing import FONT, GRID, excerpt, table, typeset
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName
from reportlab.pdfgen.canvas import Canvas

from zhrel.reading import limits
from zhrel.reading.errors import ReadError
from zhrel.reading.files import read_bytes, read_files
from zhrel.reading.options import ReadOptions
from zhrel.text.sentences import split_sentences

SCAN = "scan"


def pdf(*pages, **options):
    """A page is a list of (x, y, text) in 12 points, or SCAN."""
    data = io.BytesIO()
    canvas = Canvas(data, A4, **options)
    for page in pages:
        canvas.setFont(FONT, 12)
        if page == SCAN:
            canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, *A4)
        else:
            for x, y, text in page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return data.getvalue()


def sentences(data):
    (document,) = read_bytes(data, "a.pdf")
    return [sentence.written for sentence in split_sentences(document.text)]


def test_a_sentence_runs_over_lines_and_pages_without_the_running_header():
    text = "青年作家林小雨在浙江省杭州市的一所中学里教了十年语文之后才开始写作，" * 3 + "她的丈夫是陈默。"
    furniture = [[(72, 800, "云河科技年度报告"), (280, 30, f"第 {number} 页")] for number in (1, 2)]
    data = pdf(
        [*furniture[0], (72, 130, "作者简介"), (72, 110, text[:37]), (72, 90, text[37:74])],
        [*furniture[1], (72, 760, text[74:]), (72, 740, "陈默是Mary Smith的学生")],
    )
    assert sentences(data) == ["作者简介", text, "陈默是Mary Smith的学生"]
    (document,) = read_bytes(data, "a.pdf")
    assert [name for _, name in document.places] == ["page 1", "page 2"]
    assert document.text[document.places[1][0] :].startswith(text[74:])


def test_table_cells_stay_apart():
    cells = [(72, 700, "林小雨"), (200, 700, "杭州"), (72, 680, "陈默"), (200, 680, "苏州")]
    assert sentences(pdf(cells)) == ["林小雨", "杭州", "陈默", "苏州"]


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (pdf(SCAN), "scanned"),
        (pdf([(72, 700, "密")], encrypt="secret"), "encrypted"),
        (pdf(SCAN)[:200], "damaged"),
    ],
    ids=["scanned", "encrypted", "damaged"],
)
def test_a_pdf_that_cannot_be_read_says_why(data, kind):
    with pytest.raises(ReadError) as caught:
        sentences(data)
    assert caught.value.kind == kind


HOLDERS = [
    ["股东名称", "股东性质", "持股比例(%)"],
    ["杭州云河股权投资合伙企业（有限合伙）", "境内非国有法人", "35.20"],
    ["林小雨", "境内自然人", "8.05"],
    ["苏州远山新材料科技股份有限公司", "国有法人", "3.10"],
]
LOOKS = {
    "grid": [GRID],
    "no frame": [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
    "level rules": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black"), ("LINEABOVE", (0, 0), (-1, 0), 0.5, "black")],
    "three rules": [
        (side, (0, row), (-1, row), 1, "black") for side, row in (("LINEABOVE", 0), ("LINEABOVE", 1), ("LINEBELOW", -1))
    ],
    "stripes": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", None])],
    "bare": [],
}


def by_column(header, *body):
    return [dict(zip(header, row, strict=True)) for row in body]


def rows(data):
    (document,) = read(data, "a.pdf")
    return [cells for kind, cells in outline(document) if kind == "row"]


@pytest.mark.parametrize("look", LOOKS)
def test_a_table_has_its_wrapped_names_whole_however_it_is_ruled(look):
    data = typeset("公司的股东如下：", table(HOLDERS, [120, 130, 100], LOOKS[look]), "上述股东之间没有关联关系。")
    assert rows(data) == by_column(*HOLDERS)
    assert sentences(data)[-1] == "上述股东之间没有关联关系。"


def test_a_merged_cell_stands_in_each_row_and_under_each_tier_of_the_header():
    cells = [["姓名", "任职单位", "持股比例", ""], ["", "", "直接", "间接"]]
    cells += [["陈默", "云河科技", "10", "5"], ["", "远山材料", "", "2"]]
    spans = [("SPAN", *span) for span in (((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 3)))]
    assert rows(typeset(table(cells, [80] * 4, [GRID, *spans]))) == by_column(
        ["姓名", "任职单位", "持股比例 直接", "持股比例 间接"], cells[2], ["陈默", "远山材料", "", "2"]
    )


@pytest.mark.parametrize("look", ["grid", "level rules"])
@pytest.mark.parametrize("repeated", [0, 1])
def test_a_table_runs_on_over_pages(look, repeated):
    cells = [HOLDERS[0], *([f"云河第{number}号股权投资合伙企业", "其他", f"0.{number}"] for number in range(10, 60))]
    data = typeset(table(cells, [120, 130, 100], LOOKS[look], repeatRows=repeated))
    assert rows(data) == by_column(*cells)
    (document,) = read(data, "a.pdf")
    assert len(document.places) == 3 and all(document.text.startswith("云河", at) for at, _ in document.places[1:])


def test_a_row_that_the_end_of_a_page_cuts_is_mended():
    career = "曾任云河科技有限公司工程师、总工程师，" * 12 + "现任公司董事。"
    cells = [["姓名", "职务", "简历"], ["林小雨", "监事", "无"], ["陈默", "董事", career]]
    style = [GRID, ("VALIGN", (0, 0), (-1, -1), "TOP")]
    data = typeset(table(cells, [60, 60, 200], style, splitInRow=1, splitByRow=0), size=(595, 330))
    assert rows(data) == by_column(*cells)


@pytest.mark.parametrize("columns", [2, 3])
def test_columns_are_read_one_after_another(columns):
    prose = [f"第{number}位作家在杭州的一所中学里教了十年语文，后来才开始写作，如今住在苏州。" for number in range(30)]
    assert sentences(typeset(*prose, columns=columns, size=(700, 420))) == prose


def test_columns_that_are_drawn_line_by_line_are_read_in_order():
    left, right = (
        "林小雨生于杭州，后来在一所中学教书，" * 4 + "完。",
        "陈默是建筑师，他设计的图书馆在苏州，" * 4 + "完。",
    )
    lines = [(x, 700 - at, text[at : at + 17]) for at in range(0, 74, 17) for x, text in ((72, left), (310, right))]
    assert sentences(pdf(lines)) == [left, right]


def test_a_field_at_the_top_of_every_page_is_no_running_header():
    pages = [
        [(72, 770, f"姓名：{name}"), (72, 750, f"出生日期：{year}年9月1日")]
        for name, year in (("陈默", 1980), ("林小雨", 1981))
    ]
    assert sentences(pdf(*pages)) == [text for page in pages for _, _, text in page]


def _clipped(canvas):
    path = canvas.beginPath()
    path.rect(0, 0, 10, 10)
    canvas.clipPath(path, stroke=0)


def _covered(canvas):
    canvas.rect(60, 640, 300, 30, stroke=0, fill=1)


def _annotated(canvas):
    corners = [70, 663, 200, 663, 70, 646, 200, 646]
    note = {"Subtype": PDFName("StrikeOut"), "Rect": PDFArray([70, 646, 200, 663]), "QuadPoints": PDFArray(corners)}
    canvas._addAnnotation(PDFDictionary(note))


BEFORE = {
    "white": lambda canvas: canvas.setFillGray(1),
    "transparent": lambda canvas: canvas.setFillAlpha(0),
    "no ink": lambda canvas: canvas.addLiteral("3 Tr"),
    "tiny": lambda canvas: canvas.setFontSize(0.3),
    "off the page": lambda canvas: canvas.translate(0, 900),
    "watermark": lambda canvas: canvas.rotate(-30),
    "clipped": _clipped,
    "black on black": _covered,
}
AFTER = {"covered": _covered, "struck": lambda canvas: canvas.line(72, 654, 170, 654), "struck in review": _annotated}


def with_second_line(before=None, after=None):
    data = io.BytesIO()
    canvas = Canvas(data, A4, initialFontName=FONT)
    canvas.drawString(72, 700, "陈默是建筑师。")
    if before:
        before(canvas)
    canvas.drawString(72, 650, "林小雨生于北京。")
    if after:
        after(canvas)
    canvas.save()
    return data.getvalue()


@pytest.mark.parametrize("way", [*BEFORE, *AFTER])
def test_hidden_and_struck_text_is_left_out(way):
    assert sentences(with_second_line(BEFORE.get(way), AFTER.get(way))) == ["陈默是建筑师。"]


def test_underlined_text_and_white_text_on_a_dark_cell_are_read():
    data = with_second_line(
        lambda canvas: (_covered(canvas), canvas.setFillGray(1)), lambda canvas: canvas.line(72, 698, 170, 698)
    )
    assert sentences(data) == ["陈默是建筑师。", "林小雨生于北京。"]


def test_a_page_that_unpacks_past_the_limit_is_refused_and_the_next_file_is_read(tmp_path):
    canvas = Canvas(str(tmp_path / "dense.pdf"), A4, pageCompression=0)
    canvas.addLiteral("BT " + "(A)Tj " * 4_000_000 + "ET")
    canvas.save()
    (tmp_path / "b.pdf").write_bytes(with_second_line())
    problems = []
    documents = read_files([str(tmp_path / name) for name in ("dense.pdf", "b.pdf")], ReadOptions(), problems.append)
    assert [document.text[:2] for document in documents] == ["陈默"]
    assert [problem.kind for problem in problems] == ["too-large"] and "page 1: over the limit" in str(problems[0])


@pytest.mark.parametrize("limit", ["PAGES", "PDF_CHARACTERS", "PDF_LINES", "PAGE_LINES"])
def test_a_pdf_past_a_limit_is_refused(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    assert "over the limit of 1 " in str(failure(pdf(*[[(72, 700, "陈默"), (72, 600, "林小雨")]] * 2), "a.pdf"))


def test_a_real_report_gives_its_shareholders_over_the_turn_of_a_page(corpora):
    found = rows(excerpt((corpora / "files/annual_603339_2019.pdf").read_bytes(), range(41, 45)))
    shares = [float(row["比例(%)"]) for row in found if "股东名称（全称）" in row]
    assert len(shares) == 10 and shares == sorted(shares, reverse=True)
