"""Formatting that changes what a text means: striking, raising, links, checkboxes, comments and automatic numbers."""

import io

import docx
import pptx
import pytest
import xlwt
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from connectors import registry
from connectors.base import Passage, Source
from connectors.blocks import Kind
from connectors.text.prose import plain
from tests.connectors.reading import read
from tests.connectors.sheets import workbook

TARGET = "https://example.org/rates"
MEANING = f"£520 for 340^1 staff, 2nd of 10^6 m. [Rates]({TARGET})"
RUNS = [
    ("£", ""),
    ("450", "struck"),
    ("520 for 340", ""),
    ("1", "raised"),
    (" staff, 2", ""),
    ("nd", "raised"),
    (" of 10", ""),
    ("6", "raised"),
    ("m. ", ""),
    ("Rates", "link"),
]


def saved(file):
    file.save(buffer := io.BytesIO())
    return buffer.getvalue()


def word(*paragraphs, numbering=""):
    document = docx.Document()
    for xml in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    document.part.numbering_part.element.extend(parse_xml(f"<w:numbering {nsdecls('w')}>{numbering}</w:numbering>"))
    return document


def field(instruction, result="", data=""):
    marks = [f'<w:r><w:fldChar w:fldCharType="{step}">{{}}</w:fldChar></w:r>' for step in ("begin", "separate", "end")]
    code = f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return marks[0].format(data) + code + marks[1].format("") + result + marks[2].format("")


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def formatted_word():
    styles = {"": '<w:strike w:val="0"/>', "struck": "<w:dstrike/>", "raised": '<w:vertAlign w:val="superscript"/>'}
    runs = [run(text, styles[style]) for text, style in RUNS[:-1]]
    return saved(word("".join(runs) + field(f'HYPERLINK "{TARGET}"', run("Rates"))))


def blank_slide():
    deck = pptx.Presentation()
    return deck, deck.slides.add_slide(deck.slide_layouts[6]).shapes


def formatted_slide():
    deck, shapes = blank_slide()
    paragraph = shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    for text, style in RUNS:
        added = paragraph.add_run()
        added.text, added.hyperlink.address = text, TARGET if style == "link" else None
        added.font._element.attrib.update(
            {"struck": {"strike": "sngStrike"}, "raised": {"baseline": "30000"}}.get(style, {})
        )
    return saved(deck)


def formatted_page():
    tags = {"": "{}", "struck": "<i class=old>{}</i>", "raised": "<sup>{}</sup>", "link": f"<a href={TARGET}>{{}}</a>"}
    return "<style>.old { text-decoration: line-through }</style>" + "".join(tags[s].format(text) for text, s in RUNS)


@pytest.mark.parametrize(
    ("name", "build"), [("a.docx", formatted_word), ("a.pptx", formatted_slide), ("a.html", formatted_page)]
)
def test_formatting_means_the_same_in_every_document(name, build):
    reading = read(name, build())
    assert (reading.texts, reading.notes) == ([MEANING], ["left out: struck-out text"])
    items = registry.read(Source(name, reading.source.stream, include_hidden=True))
    assert next(item.text for item in items if isinstance(item, Passage)).startswith("£~~450~~520")


def test_markdown_is_quoted_with_its_marks_but_does_not_state_what_is_struck():
    [passage] = read("a.md", "| Item | Rate | Staff |\n|-|-|-|\n| ~~Van~~ | ~~450~~520 | 340<sup>1</sup> |").passages
    assert "~~450~~520" in passage.text
    assert [cell.text for cell in passage.rows[0].cells] == ["(struck out)", "520", "340^1"]
    assert plain("It is ~~450~~ 520 for 340[^1] or <del>9</del>10<sup>6</sup>.") == "It is 520 for 340 or 10^6."


def test_a_workbook_keeps_its_formatting_links_and_comments_out_of_its_values():
    book = workbook([["Item", "Rate", "Password"], ["Van", 520, "open sesame"], ["Car", 9], ["Bus", 7], ["Cab"]])
    sheet = book.active
    sheet["A2"].hyperlink = TARGET
    sheet["B2"].comment, sheet["C2"].comment = Comment("Ana:\nToo high", "Ana"), Comment("was swordfish", "Ana")
    sheet["A3"].font = sheet["B3"].font = sheet["B4"].font = Font(strike=True)
    old, mark = TextBlock(InlineFont(strike=True), "4"), TextBlock(InlineFont(vertAlign="superscript"), "1")
    sheet["B5"] = CellRichText(old, "34", mark)
    sheet["A9"].comment = Comment("Add trams", "Bo")
    reading = read("a.xlsx", saved(book))
    assert reading.texts[1:] == [
        f"Item: Van ({TARGET}) | Rate: 520 (Comment by Ana: Too high) | Password: [secret]",
        "Item: Bus | Rate: (struck out)",
        "Item: Cab | Rate: 34^1",
        "Comment by Bo: Add trams",
    ]
    assert [cell.value.value for cell in reading.passages[1].rows[0].cells] == ["Van", 520, "[secret]"]
    assert reading.notes == ["left out: struck-out text"]


def test_an_old_workbook_leaves_out_what_is_struck():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    sheet.write_rich_text(0, 0, ["Rate ", ("450", xlwt.easyfont("struck_out on")), ("520", xlwt.easyfont(""))])
    sheet.write(1, 0, "Gone", xlwt.easyxf("font: struck_out on"))
    assert read("a.xls", saved(book)).texts == ["Rate 520"]


def test_checkboxes_keep_their_state_and_a_finished_task_its_words():
    page = "<ol start=3><li><input type=checkbox checked><s>Backups</s><li><input type=checkbox>Audit</ol>"
    assert read("a.html", page).texts == ["3. [x] Backups\n4. [ ] Audit"]
    boxes = [f"<w:ffData><w:checkBox>{state}</w:checkBox></w:ffData>" for state in ("<w:checked/>", "")]
    document = word(*(field("FORMCHECKBOX", data=box) + run(" Audit") for box in boxes))
    assert read("a.docx", saved(document)).texts == ["[x] Audit\n[ ] Audit"]


def test_clauses_are_numbered_as_word_numbers_them():
    forms = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
    level = '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    levels = "".join(level.format(depth, *form) for depth, form in enumerate(forms))
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    instance = '<w:num w:numId="{}"><w:abstractNumId w:val="90"/>{}</w:num>'
    numbering = f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>'
    numbering += instance.format(90, "") + instance.format(91, restart)
    item = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="{}"/></w:numPr></w:pPr>' + run("Term")
    places = [(0, 90), (1, 90), (2, 90), (2, 90), (1, 90), (0, 90), (1, 90), (0, 91), (0, 91)]
    [text] = read("a.docx", saved(word(*(item.format(*place) for place in places), numbering=numbering))).texts
    assert text.split()[::2] == ["1.", "1.1", "(i)", "(ii)", "1.2", "2.", "2.1", "7.", "8."]


def test_headers_and_comments_follow_the_body_and_leave_its_paragraphs_their_numbers():
    document = docx.Document()
    document.add_comment(document.add_paragraph("The bonus is 10%.").runs, "Capped at 6%.", author="Ana")
    document.sections[0].header.paragraphs[0].text = "SOP-114"
    document.sections[0].footer.paragraphs[0].text = "Page 1 of 2"
    body, margins, comments = read("a.docx", saved(document)).passages
    assert (body.locator, margins.text) == ({"paragraphs": [1, 1]}, "Page header: SOP-114")
    assert (comments.blocks[0].kind, comments.text) == (
        Kind.COMMENT,
        "Comment by Ana on “The bonus is 10%.”: Capped at 6%.",
    )


@pytest.mark.parametrize(
    "boxes",
    [
        [(0, 0, 90), (0, 20, 40), (0, 40, 40), (50, 20, 40), (50, 40, 40), (0, 60, 90)],
        [(0, 0, 10), (20, 0, 70), (0, 20, 10), (20, 20, 70)],
    ],
    ids=["columns between wide boxes", "labelled rows"],
)
def test_a_slide_is_read_by_position(boxes):
    deck, shapes = blank_slide()
    for number, (left, top, width) in reversed(list(enumerate(boxes))):
        shapes.add_textbox(left, top, width, 15).text = f"Box{number}"
    assert read("a.pptx", saved(deck)).texts[0].split() == [f"Box{number}" for number in range(len(boxes))]


def test_a_chart_is_a_table_also_inside_alternate_content():
    deck, shapes = blank_slide()
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("2024", [0.25, None])
    data.add_series("2025", [0.5, 0.75])
    frame = shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, data).element
    namespace = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    frame.addprevious(
        wrapper := pptx.oxml.parse_xml(f'<AlternateContent xmlns="{namespace}"><Choice/></AlternateContent>')
    )
    wrapper[0].append(frame)
    assert read("a.pptx", saved(deck)).texts == ["2024 | 2025\nNorth | 2024: 25% | 2025: 50%\nSouth | 2025: 75%"]


def test_tags_and_aliases_head_the_first_words():
    page = "---\ntags: [kestrel, q2]\naliases:\n  - Crate plan\n---\n# Plan\nShip in June.\n# Later\nMore."
    headings = [passage.heading for passage in read("a.md", page).passages]
    assert headings == ["Plan · Tags: kestrel, q2 · Also called: Crate plan", "Later"]
