import io

import pytest
from PIL import Image
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

from zhrel.reading.errors import ReadError
from zhrel.reading.files import read_bytes
from zhrel.text.sentences import split_sentences

pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
SCAN = "scan"


def pdf(*pages, **options):
    """A page is a list of (x, y, text) in 12 points, or SCAN."""
    data = io.BytesIO()
    canvas = Canvas(data, A4, **options)
    for page in pages:
        canvas.setFont("STSong-Light", 12)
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


def test_a_scanned_page_among_others_is_named():
    with pytest.warns(UserWarning, match="page 2: scanned"):
        assert sentences(pdf([(72, 700, "陈默是建筑师。")], SCAN)) == ["陈默是建筑师。"]


@pytest.mark.parametrize(
    ("data", "kind"),
    [(pdf(SCAN), "scanned"), (pdf([(72, 700, "密")], encrypt="secret"), "encrypted"), (pdf(SCAN)[:200], "damaged")],
    ids=["scanned", "encrypted", "damaged"],
)
def test_a_pdf_that_cannot_be_read_says_why(data, kind):
    with pytest.raises(ReadError) as caught:
        sentences(data)
    assert caught.value.kind == kind
