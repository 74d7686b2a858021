"""A PDF's structure, found again from where its glyphs stand."""

import pytest
from pypdf.annotations import Link, Text
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject, TextStringObject

from connectors.blocks import Kind
from tests.connectors.pdf_files import drawn, pdf_writer, saved, text_at
from tests.connectors.reading import read

LEFT = ["Staff who work on a holiday", "are paid double their rate", "and keep the day of leave."]
RIGHT = ["Contractors who miss a shift", "are charged a fee of 80 euros", "and lose their next booking."]


def pdf(*pages):
    return read("a.pdf", saved(drawn(*pages)))


def rows(*table, lefts=(50, 250, 350, 450), top=700, pitch=14):
    cells = (
        (left, top - pitch * n, text) for n, row in enumerate(table) for left, text in zip(lefts, row, strict=False)
    )
    return "".join(text_at(*cell) for cell in cells if cell[2])


@pytest.mark.parametrize("turn", ["", "0 1 -1 0 760 0 cm "], ids=["upright", "sideways"])
@pytest.mark.parametrize(
    "page",
    [rows(*zip(LEFT, RIGHT, strict=True)), rows(*zip(RIGHT, strict=True), lefts=[250]) + rows(*zip(LEFT, strict=True))],
    ids=["row by row", "right column first"],
)
def test_columns_are_read_in_order(page, turn):
    [passage] = pdf(turn + page).passages
    assert [block.text for block in passage.blocks] == ["\n".join(LEFT), "\n".join(RIGHT)]


def test_accounts_keep_each_figure_with_its_label_and_year():
    table = rows(
        ["(In millions)", "2025", "2024"],
        ["Sales", "5,100", "4,800"],
        ["Gain on the sale of plant and"],
        ["equipment", "", "(12)"],
    )
    [passage] = pdf(table + text_at(225, 686, "$")).passages
    assert [row.text for row in passage.rows] == [
        "Sales | 2025: $5,100 | 2024: 4,800",
        "Gain on the sale of plant and equipment | 2024: (12)",
    ]
    assert [(cell.left, cell.value.value) for cell in passage.rows[1].cells[1:]] == [(3, -12)]


def test_a_grid_keeps_a_cell_of_several_lines_together():
    table = rows(["Site", "Owner", "Risk"], ["Oslo", "Ana", "Floods"], ["", "Berg", "And ice"], ["Bern", "Bo", "None"])
    level = "".join(f"45 {height} m 440 {height} l S " for height in (711, 697, 669, 655))
    upright = "".join(f"{left} 655 m {left} 711 l S " for left in (45, 245, 345, 440))
    assert (
        pdf(table + level + upright).passages[0].rows[0].text == "Site: Oslo | Owner: Ana Berg | Risk: Floods And ice"
    )


def test_a_table_has_its_header_on_every_page():
    first = rows(["Site", "Owner", "Desks"], ["Oslo", "Ana", "12"])
    later = [rows([site, "Bo", "7"], ["Rome", "", f"{len(site)}"]) for site in ("Bern", "Turin")]
    later[1] += text_at(250, 714, "and Cy")  # the end of a cell that the page break cut
    assert pdf(first, *later).passages[-1].rows[-1].text == "Site: Rome | Desks: 5"


def test_a_group_of_rows_keeps_its_label_over_a_page_break():
    first = rows(["Site", "Owner", "Desks"], ["Oslo", "Ana", "12"], ["", "Bo", "3"])
    [row, _] = pdf(first, rows(["", "Cy", "4"], ["Bern", "Di", "5"])).passages[-1].rows
    assert row.text == "Site: Oslo | Owner: Cy | Desks: 4"


def test_a_running_footer_is_given_once_and_outside_the_sentence():
    bodies = ["The term ends after more than", "forty days.", "Prices are fixed."]
    pages = [text_at(50, 600, body) + text_at(50, 30, f"Acme Ltd, page {n}") for n, body in enumerate(bodies, start=1)]
    assert pdf(*pages).texts == ["Page footer: Acme Ltd, page 1", "\n".join(bodies[:2]), bodies[2]]


@pytest.mark.parametrize("end", ["exceed 4% a year.", "Oslo rates by 4%."])
def test_a_sentence_that_a_page_break_cuts_is_one_passage(end):
    pages = [
        "Rent is due monthly, and is paid in euros.\nIt is reviewed yearly. A rise may not",
        f"{end} Fees are fixed.",
    ]
    before, sentence, after = read("a.pdf", saved(pdf_writer(*pages))).passages
    assert (before.text[-7:], sentence.text, after.text) == ("yearly.", f"A rise may not\n{end}", "Fees are fixed.")
    assert (sentence.locator["pages"], after.locator["pages"]) == ([1, 2], [2, 2])


def test_a_page_number_close_under_the_text_is_no_part_of_it():
    pages = ["Rent is due monthly.\nA rise may not\n18", "exceed 4% a year.\n19"]
    assert read("a.pdf", saved(pdf_writer(*pages))).texts == [
        "Rent is due monthly.",
        "A rise may not\nexceed 4% a year.",
    ]


def test_a_short_last_line_does_not_run_into_the_next_page():
    pages = ["Rent is due monthly, and is paid in euros.\nSigned in Oslo", "Fees are fixed."]
    assert read("a.pdf", saved(pdf_writer(*pages))).texts == pages


def test_a_number_that_counts_up_is_kept_unless_it_counts_pages():
    pages = [text_at(50, 760, f"Invoice {number}") + text_at(50, 600, "Pay now.") for number in (4471, 4472)]
    assert "Invoice 4472" in pdf(*pages).texts[1]


@pytest.mark.parametrize(
    ("text", "mended"),
    [
        ("See SUP-\n4471 in the north-\neast depot.", "See SUP-4471 in the north-east depot."),
        ("The informa-\ntion is com-\nplete.", "The information is complete."),
        ("A long-term deal, a long-\nterm commit-\nment.", "A long-term deal, a long-term commitment."),
    ],
)
def test_only_a_hyphen_that_breaks_a_word_goes(text, mended):
    assert read("a.pdf", saved(pdf_writer(text))).texts == [mended]


def test_strokes_and_superscripts_do_not_fuse_numbers():
    raised = "BT /F1 10 Tf 50 650 Td (Staff: 340) Tj /F1 6 Tf 4 Ts (1) Tj /F1 10 Tf 0 Ts (.) Tj ET "
    underline, gridline = "50 648 m 90 648 l S ", "20 653 m 400 653 l S "
    reading = pdf(text_at(50, 700, "450520 a day.") + "50 703 m 66.7 703 l S " + raised + underline + gridline)
    assert (reading.texts, reading.notes) == (["520 a day.\nStaff: 340^1."], ["left out: struck-out text"])


def test_fields_links_and_comments_are_read_in_their_places():
    writer = drawn(rows(["Terms:"], ["Insured:"], pitch=30) + text_at(50, 500, "See the rates."))
    fields = ArrayObject()
    for kind, base, value in [
        ("/Tx", 700, {"/V": TextStringObject("Net 75")}),
        ("/Btn", 670, {"/AS": NameObject("/Off")}),
    ]:
        box = ArrayObject(map(FloatObject, [150, base - 5, 300, base + 12]))
        entries = {
            "/Subtype": NameObject("/Widget"),
            "/FT": NameObject(kind),
            "/T": TextStringObject(kind),
            "/Rect": box,
        }
        widget = DictionaryObject({NameObject(key): entry for key, entry in (entries | value).items()})
        fields.append(writer.add_annotation(0, widget).indirect_reference)
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    writer.add_annotation(0, Link(rect=(86, 497, 115, 510), url="https://example.org/rates"))
    writer.add_annotation(0, Text(rect=(9, 9, 20, 20), text="Too long", title_bar="Ana"))
    [passage] = read("a.pdf", saved(writer)).passages
    assert [(block.kind, block.text) for block in passage.blocks] == [
        (Kind.DATA_ROW, "Terms: Net 75"),
        (Kind.DATA_ROW, "Insured: [ ]"),
        (Kind.PARAGRAPH, "See the [rates.](https://example.org/rates)"),
        (Kind.COMMENT, "Comment by Ana: Too long"),
    ]


def test_right_to_left_text_is_in_the_order_of_reading():
    glyphs = {"a": "س", "b": "لا", "c": "م", "d": "ي", "e": "و"}
    pairs = " ".join(f"<{code.encode().hex()}> <{text.encode('utf-16-be').hex()}>" for code, text in glyphs.items())
    letters = DecodedStreamObject()
    letters.set_data(f"begincmap {len(glyphs)} beginbfchar {pairs} endbfchar endcmap".encode())
    writer = drawn(text_at(400, 700, "ced ,25 (cba)"))
    writer.pages[0]["/Resources"]["/Font"]["/F1"][NameObject("/ToUnicode")] = writer._add_object(letters)
    assert read("a.pdf", saved(writer)).texts == ["(سلام) 25, يوم"]
