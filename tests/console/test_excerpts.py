import base64
import io
import json

import pypdfium2 as pdfium
import pytest
from openpyxl import load_workbook
from PIL import Image

from brain.demo.writers import write_pdf
from brain.errors import Conflict, NotFound
from tests.harness import MARCH, quotes

PASSWORD = "correct horse battery"


def excerpt(client, id, **locator):
    return client.post("/excerpt", artifact_id=id, locator=locator)


def cells(shown, **wanted):
    return {(cell["row"], cell["left"]): cell["text"] for cell in shown["grid"] if wanted.items() <= cell.items()}


def picture(page):
    return Image.open(io.BytesIO(base64.b64decode(page["image"].partition(",")[2]))).convert("RGB")


def test_a_grid_has_its_header_and_nothing_that_is_secret_hidden_or_on_another_sheet(brain):
    rows = [(f"Site {n}", None if n == 20 else n, PASSWORD, "unseen column") for n in range(2, 40)]
    rows[19] = ("Unseen row", 21, PASSWORD, None)
    path = brain.workbook("a.xlsx", Sites=[("Site", "Desks", "Password", "Note"), *rows], Pay=[("Salary", 9)])
    book = load_workbook(path)
    book["Sites"].row_dimensions[21].hidden = book["Sites"].column_dimensions["D"].hidden = True
    book.save(path)
    [table] = brain.register(brain.write("b.csv", f"Site;Password\nOslo;{PASSWORD}\n"))
    id, ana = brain.load(path), brain.user("ana", read="/acme")
    brain.owner.post(f"/artifacts/{id}/move", sheet="Pay", space="/hr")

    shown = excerpt(ana, id, sheet="Sites", range="A20:C20")
    assert cells(shown, cited=True) == {(20, 1): "Site 20", (20, 3): "[secret]"}
    assert cells(shown, kind="header") == {(1, 1): "Site", (1, 2): "Desks", (1, 3): "Password"}
    assert {row for row, _ in cells(shown)} == {1, *range(12, 30)} - {21}
    assert not any(word in json.dumps(shown).lower() for word in ("horse", "unseen", "salary"))
    assert cells(excerpt(ana, table["id"], rows=[2, 2]), cited=True) == {(2, 1): "Oslo", (2, 2): "[secret]"}
    with pytest.raises(NotFound):
        excerpt(ana, id, sheet="Pay", range="A1:B1")
    [_, entry] = brain.owner.get("/audit", event="excerpt")["entries"]
    assert len(entry["detail"]["citations"]) == len(shown["passages"]) == 18


def test_a_page_is_marked_at_the_passage_and_is_drawn_only_with_what_was_checked(brain):
    halves = [f"The {bird} stood by the lake and waited for the boats to come in. " * 14 for bird in ("heron", "crane")]
    pages = {"Birds": halves, "Login": ["Use password=Xk29fLq8Zr77 to get in."]}
    write_pdf(plain := brain.write("plain.pdf"), "Notes", MARCH, pages)
    with pdfium.PdfDocument(plain) as document:
        screenshot = pdfium.PdfImage.new(document)
        screenshot.set_bitmap(pdfium.PdfBitmap.from_pil(Image.new("RGB", (8, 8), "red")))
        screenshot.set_matrix(pdfium.PdfMatrix().scale(500, 200))
        (first := document[0]).insert_obj(screenshot)
        first.gen_content()
        document.save(path := brain.write("notes.pdf"))
    id = brain.load(path)

    whole = excerpt(brain.owner, id, pages=[1, 1])
    [[upper], [lower]] = [excerpt(brain.owner, id, **each["locator"])["pages"] for each in whole["passages"]]
    assert 0.05 < upper["marks"][0][1] < upper["marks"][-1][1] <= lower["marks"][0][1] < lower["marks"][-1][3] < 0.6
    assert all(0.09 < left < right < 1 for left, _, right, _ in lower["marks"])
    drawn = picture(lower)
    assert (lower["left_out_pictures"], drawn.getpixel((100, 1700))) == (True, (255, 255, 255))
    assert drawn.convert("L").getextrema()[0] < 50

    secret = excerpt(brain.owner, id, pages=[2, 2])
    assert secret["pages"] == []
    assert "password=[secret]" in quotes(secret["passages"])[0]

    write_pdf(path, "Notes", MARCH, {"Birds": ["They have flown."]})
    with pytest.raises((Conflict, NotFound)):  # a worker may have read it again already
        excerpt(brain.owner, id, **whole["passages"][1]["locator"])
