import io
from zipfile import ZipFile

import pytest

from connectors.base import Unreadable
from connectors.office import COMPOUND_FILE
from tests.connectors.reading import read

RTF = rb"""{\rtf1\ansi\ansicpg1250{\fonttbl{\f0 Arial;}}{\header\pard SOP-7\par}
\pard {\b Staff:} 340{\super 1} in Plze\'f2, {\i at} {\strike 450}520{\v unseen}{\deleted 99}
{\*\atnauthor Ada}\chatn{\*\annotation\pard Too high.}\par
\pard Terms{\super\chftn}{\footnote\pard{\super\chftn}Net 30.}\par}"""
NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [("office", "office"), ("text", "text"), ("style", "style"), ("fo", "xsl-fo-compatible")]
)
LOOKS = {
    "bold": 'fo:font-weight="bold"',
    "italic": 'fo:font-style="italic"',
    "raised": 'style:text-position="super 58%"',
    "struck": 'style:text-line-through-style="solid"',
    "hidden": 'text:display="none"',
}
BODY = """<text:tracked-changes><text:changed-region text:id="c"><text:deletion><text:p>99</text:p></text:deletion>
</text:changed-region></text:tracked-changes>
<text:p>[bold Staff:] 340[raised 1] in Plzeň, [italic at] [struck 450]520[hidden unseen]<text:change text:change-id="c"
/><office:annotation><creator xmlns="http://purl.org/dc/elements/1.1/">Ada</creator><text:p>Too high.</text:p>
</office:annotation></text:p><text:p>Terms<text:note text:id="n"><text:note-citation>1</text:note-citation
><text:note-body><text:p>Net 30.</text:p></text:note-body></text:note></text:p>"""
CONFLUENCE = b"""Subject: Exported From Confluence\r
Content-Type: multipart/related; boundary="b"\r
\r
--b\r
Content-Type: text/html; charset=UTF-8\r
Content-Transfer-Encoding: quoted-printable\r
\r
<h1>Leave</h1><p>Caf=C3=A9 staff get 25 d=\r
ays.</p>\r
--b\r
Content-Type: application/octet-stream\r
\r
x\r
--b--"""


def odt(manifest="<manifest/>"):
    body, styles = BODY.replace("]", "</text:span>"), ""
    for name, look in LOOKS.items():
        body = body.replace(f"[{name} ", f'<text:span text:style-name="{name}">')
        styles += f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
    content = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body><office:text>{body}"
    page = "<style:master-page><style:header><text:p>SOP-7</text:p></style:header></style:master-page>"
    with ZipFile(data := io.BytesIO(), "w") as package:
        package.writestr("META-INF/manifest.xml", manifest)
        package.writestr("styles.xml", f"<office:document-styles {NAMESPACES}>{page}</office:document-styles>")
        package.writestr(
            "content.xml",
            f"<office:document-content {NAMESPACES}>{content}</office:text></office:body></office:document-content>",
        )
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content"), [("a.rtf", RTF), ("a.doc", RTF), ("a.odt", odt())], ids=["rtf", "doc", "odt"]
)
def test_a_document_reads_as_its_author_sees_it(name, content):
    reading = read(name, content)
    [text] = reading.texts
    [as_page] = read("a.html", "<p>Staff: 340<sup>1</sup> in Plzeň, at <s>450</s>520</p>").texts
    for shown in (as_page, "Comment by Ada: Too high.", "Page header: SOP-7", "Terms[^1]\n[^1]: Net 30."):
        assert shown in text
    assert [fused for fused in ("3401", "450520", "52099", "unseen") if fused in text] == []
    assert sorted(reading.notes) == ["left out: hidden text", "left out: struck-out text"]


def test_what_confluence_calls_a_word_file():
    reading = read("Leave+policy.doc", CONFLUENCE)
    assert (reading.texts, reading.about.title) == (["Café staff get 25 days."], "Leave")
    assert reading.notes == ["not read: pictures or embedded objects"]
    assert read("Leave.doc", CONFLUENCE.partition(b"ays.")[0]).notes == ["the document is cut short"]


def test_an_old_word_file_is_cited_by_name():
    reading = read("Leave.doc", COMPOUND_FILE)
    assert reading.texts == ["Leave.doc"]
    assert "save it again as .docx" in reading.notes[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rtf", b"Plain words", "not RTF"),
        ("a.doc", b"Plain words", "neither a Word document"),
        ("a.odt", odt()[:-30], "cut short"),
        ("a.odt", odt("<manifest><encryption-data/></manifest>"), "needs a password"),
    ],
    ids=["rtf", "doc", "cut", "locked"],
)
def test_a_bad_document_names_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(name, content)
