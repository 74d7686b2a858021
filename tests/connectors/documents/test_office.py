import io
import zipfile

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image

from connectors import office, registry
from connectors.base import Passage, Source, Unreadable
from tests.connectors.reading import read

TRACKED = f"""<w:p {nsdecls("w")}><w:r><w:t xml:space="preserve">Leave is </w:t></w:r>
<w:del><w:r><w:delText>20</w:delText></w:r></w:del><w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom>
<w:ins><w:r><w:t>25</w:t></w:r></w:ins><w:sdt><w:sdtContent><w:r><w:t> days.</w:t></w:r></w:sdtContent></w:sdt></w:p>"""
ROWS = [("Service", "Seats", "Password"), ("Wiki", "12", "plain old words")]


def saved(file):
    buffer = io.BytesIO()
    file.save(buffer)
    return buffer.getvalue()


def fill(table):
    for row, values in zip(table.rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value


def handbook():
    document = docx.Document()
    document.add_heading("Handbook", 0)
    document.add_heading("Leave", 1)._p.addnext(parse_xml(TRACKED))
    document.add_paragraph().add_run("Unspoken").font.hidden = True
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_paragraph("Unspoken too", "Aside")
    document.add_paragraph("Ask first", "List Bullet")
    document.add_heading("Tools", 1)
    fill(document.add_table(2, 3))
    return saved(document)


def deck():
    presentation = pptx.Presentation()
    slides = [presentation.slides.add_slide(presentation.slide_layouts[1]) for _ in range(3)]
    for slide, title in zip(slides, ["Plan", "Unspoken", "Tools"], strict=True):
        slide.shapes.title.text = title
    slides[0].shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Ship in May"
    slides[0].notes_slide.notes_text_frame.text = "Mention the audit"
    slides[1].element.set("show", "0")
    fill(slides[2].shapes.add_table(2, 3, 0, 0, 90, 90).table)
    return saved(presentation)


def test_a_document_reads_as_if_its_changes_were_accepted():
    reading = read("a.docx", handbook())
    assert [(each.locator, each.heading, each.text) for each in reading.passages] == [
        ({"paragraphs": [3, 4]}, "Handbook > Leave", "Leave is 25 days.\n- Ask first"),
        (
            {"paragraphs": [6, 7]},
            "Handbook > Tools",
            "Service | Seats | Password\nService: Wiki | Seats: 12 | Password: [secret]",
        ),
    ]
    assert (reading.about.title, reading.notes) == ("Handbook", ["left out: hidden text"])


def test_slides_keep_their_numbers_notes_and_tables():
    reading = read("a.pptx", deck())
    assert [(each.locator, each.heading) for each in reading.passages] == [
        ({"slides": [1, 1]}, "Plan"),
        ({"slides": [3, 3]}, "Tools"),
    ]
    assert reading.texts[0] == "Plan\nShip in May\nNotes: Mention the audit"
    assert reading.texts[1].endswith("Service: Wiki | Seats: 12 | Password: [secret]")
    assert (reading.about.title, reading.notes) == ("Plan", ["left out: hidden slide 2"])


@pytest.mark.parametrize(("name", "build"), [("a.docx", handbook), ("a.pptx", deck)])
def test_hidden_content_comes_only_on_request_and_a_bad_file_names_its_cause(name, build, monkeypatch):
    content, other_zip = build(), io.BytesIO()
    items = registry.read(Source(name, io.BytesIO(content), include_hidden=True))
    assert any("Unspoken" in each.text for each in items if isinstance(each, Passage))
    with zipfile.ZipFile(other_zip, "w") as archive:
        archive.writestr("a.txt", "text")
    locked = office.COMPOUND_FILE + "EncryptionInfo".encode("utf-16-le")
    causes = {content[:900]: "cut short", other_zip.getvalue(): "is not a", b"text": "is not a", locked: "password"}
    for bad, cause in causes.items():
        with pytest.raises(Unreadable, match=cause):
            read(name, bad)
    monkeypatch.setattr(office, "MAX_UNPACKED", 1000)
    with pytest.raises(Unreadable, match="unpacks to more than"):
        read(name, content)


def test_a_lost_picture_costs_no_text():
    document, picture, damaged = docx.Document(), io.BytesIO(), io.BytesIO()
    Image.new("RGB", (2, 2)).save(picture, "PNG")
    document.add_paragraph("Still here").add_run().add_picture(picture)
    with zipfile.ZipFile(io.BytesIO(saved(document))) as whole, zipfile.ZipFile(damaged, "w") as archive:
        for name in (name for name in whole.namelist() if "media" not in name):
            archive.writestr(name, whole.read(name))
    reading = read("a.docx", damaged.getvalue())
    assert (reading.texts, reading.notes) == (["Still here"], ["not read: pictures"])
