import docx
from documents import FIRST, SECOND, outline, read, saved, texts
from docx.oxml import parse_xml

from zhrel.text.blocks import blocks


def test_word_gives_runs_cells_and_insertions_but_no_header_or_deletion():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "内部资料"
    paragraph = document.add_paragraph("叶莉是姚")
    paragraph.add_run("明的").bold = True
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>同学</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>妻子。</w:t></w:r></w:ins>"))
    cells = document.add_table(1, 3).rows[0].cells
    cells[0].merge(cells[1]).text = "甲"
    cells[2].text = "乙"
    document.add_paragraph(SECOND)
    assert texts(saved(document), "a.docx") == [f"{FIRST}\n\n甲\t\t乙\n\n{SECOND}"]


def test_struck_and_hidden_text_is_not_read():
    document = docx.Document()
    document.styles.add_style("注", 2).font.hidden = True
    paragraph = document.add_paragraph("姚明出生于")
    paragraph.add_run("北").font.strike = True
    paragraph.add_run("京").font.double_strike = True
    paragraph.add_run("和").font.hidden = True
    paragraph.add_run("天津", style="注")
    paragraph.add_run("上海。", style="注").font.hidden = False
    assert texts(saved(document), "a.docx") == ["姚明出生于上海。"]


def test_word_gives_its_structure():
    document = docx.Document()
    document.add_heading("名册", 0)
    document.add_heading("运动员", 1)
    document.add_paragraph("篮球", style="List Bullet")
    table = document.add_table(3, 3)
    for row, words in zip(
        table.rows,
        [("推荐人", "姓名", "简介"), ("王强", "姚明", "生于上海。"), ("", "叶莉", "生于上海。")],
        strict=True,
    ):
        for cell, word in zip(row.cells, words, strict=True):
            cell.text = word
    table.cell(1, 0).merge(table.cell(2, 0))
    (read_back,) = read(saved(document), "a.docx")
    assert outline(read_back)[2:] == [
        ("item", "篮球"),
        ("header", ["推荐人", "姓名", "简介"]),
        *(("row", {"推荐人": "王强", "姓名": name, "简介": "生于上海。"}) for name in ("姚明", "叶莉")),
    ]
    assert [(row.subject, len(row.headings)) for row in blocks(read_back) if row.kind == "row"] == [
        ("姚明", 2),
        ("叶莉", 2),
    ]


def test_headings_that_word_numbers_itself_nest_like_typed_ones():
    document = docx.Document()
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    depths = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="chineseCounting"/><w:lvlText w:val="{mark}"/></w:lvl>'
        for depth, mark in enumerate(("%1、", "（%2）"))
    )
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {space} w:abstractNumId="90">{depths}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {space} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    for text, depth in (("子公司", 0), ("甲公司", 1), (FIRST, None), ("乙公司", 1), (SECOND, None)):
        settings = document.add_paragraph(text)._p.get_or_add_pPr()
        if depth is not None:
            settings.append(parse_xml(f'<w:numPr {space}><w:ilvl w:val="{depth}"/><w:numId w:val="90"/></w:numPr>'))
    (read_back,) = read(saved(document), "a.docx")
    *_, last = blocks(read_back)
    assert [read_back.text[start:end] for start, end in last.headings] == ["子公司", "乙公司"]
