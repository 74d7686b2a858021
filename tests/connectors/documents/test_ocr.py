import io
import sys

import pytest
from PIL import Image, ImageDraw
from pypdf import PdfWriter

from connectors import catalogue, chunking, registry
from connectors.base import Unreadable
from connectors.documents import ocr, picture
from connectors.locators import BadLocator, Span, describe
from tests.connectors.pdf_files import drawn, saved, text_at
from tests.connectors.reading import read

LINES = ["Refunds take ten days", "Ask the finance team"]


def screenshot(form, lines=LINES, **options):
    image, buffer = Image.new("RGB", (480, 160), "white"), io.BytesIO()
    for index, line in enumerate(lines):
        ImageDraw.Draw(image).text((40, 30 + 60 * index), line, "black", font_size=28)
    image.save(buffer, form, **options)
    return buffer.getvalue()


@pytest.fixture
def without_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    catalogue.formats.cache_clear()
    yield
    catalogue.formats.cache_clear()


def test_each_passage_of_a_screenshot_has_its_own_region(monkeypatch):
    monkeypatch.setattr(chunking, "PASSAGE_CHARS", 30)
    reading = read("a.png", screenshot("PNG"))
    assert reading.texts == LINES
    second_line = Span.parse({"region": [100, 100, 110, 110]})
    assert [Span.parse(each.locator).overlaps(second_line) for each in reading.passages] == [False, True]


def test_a_scanned_page_is_cited_in_points(monkeypatch):
    monkeypatch.setattr(ocr, "WORKING_PIXELS", 200_000)
    reading = read("a.pdf", screenshot("PDF", resolution=144))
    [passage] = reading.passages
    assert (passage.text, passage.locator["pages"]) == ("\n".join(LINES), [1, 1])
    assert passage.locator["region"] == pytest.approx([20, 17, 160, 62], abs=8)
    assert reading.notes == ["read by OCR, which can misread: page 1"]


def test_a_page_with_only_a_rule_is_not_recognised(monkeypatch):
    pages = []
    monkeypatch.setattr(ocr, "read", lambda picture, size, page: pages.append(page) or [])
    read(
        "a.pdf",
        saved(drawn(text_at(50, 600, "Text"), "18 762 576 1 re f", "9 9 m 9 30 20 30 20 9 c 25 2 30 2 35 9 c f")),
    )
    assert pages == [{"pages": [3, 3]}]


def stamped_scan():
    writer = PdfWriter(clone_from=io.BytesIO(screenshot("PDF", resolution=144)))
    writer.pages[0].merge_page(drawn(text_at(5, 3, "Received 4 May", size=6)).pages[0])
    return saved(writer)


def test_a_scan_with_a_stamp_is_recognised(monkeypatch):
    monkeypatch.setattr(ocr, "WORKING_PIXELS", 200_000)
    assert read("a.pdf", stamped_scan()).texts[0].startswith("\n".join(LINES))


def test_a_scan_with_a_stamp_is_reported_if_it_cannot_be_recognised(without_extra):
    reading = read("a.pdf", stamped_scan())
    assert reading.texts == ["Received 4 May"]
    assert reading.notes[0].startswith("only the text stamped on a scan was read on page 1")


def test_a_picture_without_text_is_cited_by_name():
    assert read("logo.jpg", screenshot("JPEG", [])).texts == ["logo.jpg"]


def test_bad_and_oversized_pictures_name_their_cause(monkeypatch):
    with pytest.raises(Unreadable, match="damaged"):
        read("a.png", screenshot("PNG")[:200])
    monkeypatch.setattr(picture, "MAX_PIXELS", 100)
    with pytest.raises(Unreadable, match="pixels"):
        read("a.png", screenshot("PNG"))
    monkeypatch.setattr(ocr, "MAX_PAGES", 0)
    with pytest.raises(Unreadable, match="at most 0 pages"):
        read("a.pdf", screenshot("PDF"))


def test_without_the_extra_a_scan_names_it(without_extra):
    assert registry.kind_of("a.png") is None
    with pytest.raises(Unreadable, match=r"no text layer.*company-brain\[ocr\]"):
        read("a.pdf", screenshot("PDF"))


def test_regions_join_on_one_page_only():
    top, low, next_page = (
        Span.parse({"pages": [page, page], "region": [0, y, 9, y + 5]}) for page, y in [(1, 0), (1, 5), (2, 0)]
    )
    assert describe(top.join(low).locator) == "page 1, region 0,0,9,10"
    assert top.join(next_page).locator == {"pages": [1, 2]}
    assert (top.overlaps(low), top.overlaps(Span.parse({"pages": [1, 1]}))) == (False, True)
    assert Span.parse({"region": [1, 2, 3, 4]}).locator == {"region": [1, 2, 3, 4]}
    for bad in [{"region": [1, 2]}, {"region": [3, 2, 1, 4]}, {"region": [1, 2, 3, 4], "pages": [1, 2]}]:
        with pytest.raises(BadLocator):
            Span.parse(bad)
