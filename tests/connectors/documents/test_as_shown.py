"""What a program shows on opening a file, where the file itself keeps it somewhere unexpected."""

import io

import pptx
import pytest
from docx.oxml.parser import parse_xml
from openpyxl.chart import BarChart

from connectors.blocks import Kind
from connectors.documents.drawings import read_graphic
from connectors.office import RELATIONSHIP
from tests.connectors import sheets
from tests.connectors.reading import read

DRAWINGS = "http://schemas.openxmlformats.org/drawingml/2006"
RELATIONS = RELATIONSHIP.strip("{}")


def test_a_masters_text_is_given_once_and_its_prompts_never():
    deck = pptx.Presentation()
    for title in ("One", "Two"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
    box = slide.shapes.add_textbox(0, 0, 100, 100)
    box.text = "Draft figures"
    deck.slide_master.shapes.element.append(box.element)
    deck.save(data := io.BytesIO())
    assert read("a.pptx", data.getvalue()).texts == ["One\nDraft figures", "Two"]


def test_smartart_says_what_hangs_from_what():
    names = {"0": "", "3": "Bo", "2": "Ana", "1": "Board", "4": "Cy"}
    points = "".join(f'<pt modelId="{key}"><t><p><r><t>{name}</t></r></p></t></pt>' for key, name in names.items())
    links = "".join(f'<cxn srcId="{a}" destId="{b}" srcOrd="{b}"/>' for a, b in ("01", "13", "12", "24"))
    model = f"<model><ptLst>{points}</ptLst><cxnLst>{links}</cxnLst></model>".encode()
    graphic = parse_xml(f'<graphicData uri="{DRAWINGS}/diagram"><relIds/></graphicData>')
    texts = [block.text for block in read_graphic(graphic, lambda key: model, set())]
    assert texts == ["Board", "Board > Ana", "Ana > Cy", "Board > Bo"]


def test_a_sheets_text_box_is_read_and_its_other_drawings_are_named():
    book = sheets.workbook([["Grade", "Rate"], ["Senior", 520]])
    book.create_chartsheet("Plot").add_chart(BarChart())
    members = sheets.unzipped(sheets.saved(book))
    runs = '<r><t>Rates rise by </t></r><r><rPr strike="sngStrike"/><t>3</t></r><r><t>4%.</t></r>'
    members["xl/box.xml"] = (
        f"<wsDr><anchor><from><col>0</col><row>4</row></from><sp><txBody><p>{runs}</p></txBody></sp></anchor></wsDr>"
    )
    links = (
        f'<Relationship Id="{kind}" Type="{RELATIONS}/{kind}" Target="../box.xml"/>' for kind in ("drawing", "control")
    )
    members["xl/worksheets/_rels/sheet1.xml.rels"] = f"<Relationships>{''.join(links)}</Relationships>"
    reading = read("a.xlsx", sheets.zipped(members))
    assert (reading.texts[-1], reading.passages[-1].locator["range"]) == ("Rates rise by 4%.", "A5:A5")
    assert reading.notes == ["left out: struck-out text", "not read: ActiveX controls", "not read: charts"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<table><tr><td><b>Gericht</b><td>Kanton Bern<tr><td><b>Richterin</b><td>Ana</table>",
            "Gericht: Kanton Bern\n",
        ),
        ("<table><tr><td>Dear Ana,<br>see <a href=https://example.org/a>this</a> now.</table>", "Ana,\nsee [this]("),
        ("<ul><li><ul><li>Tea</ul></ul>", "\n- Tea"),
        (
            "<math><semantics><mi>x</mi><mn>2</mn><annotation>x^2</annotation></semantics></math>"
            "<i class=katex-html>x2</i>",
            "\nx^2\n",
        ),
        (
            "<table><tr><td><td colspan=2>Staff<td colspan=2>Guests<tr><td><td colspan=2>All<td>Day<td>Night"
            "<tr><td>Wifi<td>Yes<td>No<td>Yes<td>No<tr><td>Gym<td>No<td>Yes<td>No<td>No</table>",
            "Gym | Staff All: No",
        ),
    ],
    ids=["bold labels", "layout table", "nested list", "formula", "words under a header"],
)
def test_a_page_reads_as_it_shows(page, text):
    assert text in "\n{}\n".format(*read("a.html", page).texts)


def test_a_page_is_in_the_encoding_that_it_names():
    reading = read("a.html", '<meta charset="iso-8859-2"><p>Śląsk'.encode("iso-8859-2"))
    assert (reading.texts, reading.notes) == (["Śląsk"], [])


def test_rtf_keeps_its_forms_comments_and_no_page_numbers():
    rows = [("Gericht", "Kanton Bern"), ("Richterin", "Ana")]
    table = "".join(rf"\trowd\cellx99\cellx199\intbl{{\b {name}}}\cell {value}\cell\row " for name, value in rows)
    rtf = rf"{{\rtf1{{\footer\pard 1\par}}{table}\pard Due{{\*\annotation\pard Late.}}\par}}"
    [passage] = read("a.rtf", rtf).passages
    assert passage.text == "Gericht: Kanton Bern\nRichterin: Ana\nDue\nComment: Late."
    assert passage.blocks[-1].kind is Kind.COMMENT
