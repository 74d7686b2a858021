"""OpenDocument text."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, tostring
from zipfile import ZipFile, is_zipfile

from defusedxml.ElementTree import fromstring  # type: ignore[import-untyped]

from connectors.base import About, Connector, Item, Source, Unreadable
from connectors.documents.rich_text import ASIDE
from connectors.documents.rich_text.html import read_document
from connectors.inline import is_page_number, write_comment
from connectors.office import DAMAGE, MAX_IN_MEMORY, check_contents
from connectors.text.dates import parse_time

_OFFICE, _STYLE, _TEXT, _FORMAT, _SVG = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "text", "xsl-fo-compatible", "svg-compatible")
)


class OpenDocumentConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        if not is_zipfile(source.stream):
            raise Unreadable("it is not an OpenDocument file, or is cut short")
        try:
            with ZipFile(source.stream) as package:
                check_contents(package, MAX_IN_MEMORY, "document")
                original, rewritten = _copy(package, {}), _copy(package, _rewrite(package))
                saved = parse_time(_parse(package, "meta.xml").findtext(".//{*}date"))
        except DAMAGE:
            raise Unreadable("the document is damaged") from None
        for item in read_document(source, original, rewritten, "odt"):
            if isinstance(item, About) and item.time is None:
                item = replace(item, time=saved, time_is_property=True)
            yield item


def _parse(package: ZipFile, name: str) -> Element:
    root: Element = fromstring(package.read(name)) if name in package.namelist() else Element("absent")
    return root


def _rewrite(package: ZipFile) -> dict[str, bytes]:
    """Its content and styles in anydoc's terms."""
    if _parse(package, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable("the document needs a password")
    content, styles = _parse(package, "content.xml"), _parse(package, "styles.xml")
    if (body := content.find(f"{_OFFICE}body/{_OFFICE}text")) is None:
        raise Unreadable("it is not an OpenDocument text")
    for properties in (*content.iter(f"{_STYLE}text-properties"), *styles.iter(f"{_STYLE}text-properties")):
        _restyle(properties)
    for comment in list(body.iter(f"{_OFFICE}annotation")):
        _make_footnote(comment)
    for margin in _read_margins(styles):
        SubElement(body, f"{_TEXT}p").text = margin
    for unseen in [*body.iter(f"{_SVG}title"), *body.iter(f"{_SVG}desc")]:
        unseen.text = ""
    return {"content.xml": tostring(content), "styles.xml": tostring(styles)}


def _copy(package: ZipFile, changes: dict[str, bytes]) -> bytes:
    """Without its pictures."""
    copy = BytesIO()
    with ZipFile(copy, "w") as written:
        for name in {*package.namelist(), *changes}:
            written.writestr(name, changes.get(name) or (package.read(name) if name.endswith(".xml") else b""))
    return copy.getvalue()


def _restyle(properties: Element) -> None:
    properties.attrib.pop(f"{_FORMAT}font-style", None)
    properties.attrib.pop(f"{_FORMAT}font-weight", None)
    if position := properties.get(f"{_STYLE}text-position"):
        properties.set(f"{_FORMAT}font-style", "normal" if position.startswith(("sub", "-", "0")) else "italic")
    if display := properties.get(f"{_TEXT}display"):
        properties.set(f"{_FORMAT}font-weight", "bold" if display == "none" else "normal")


def _make_footnote(comment: Element) -> None:
    author, tail = comment.findtext("{*}creator"), comment.tail
    text = _read_paragraphs(comment)
    comment.clear()
    comment.tag, comment.tail = f"{_TEXT}note", tail
    comment.set(f"{_TEXT}id", f"comment{id(comment)}")
    paragraph = SubElement(SubElement(comment, f"{_TEXT}note-body"), f"{_TEXT}p")
    paragraph.text = ASIDE + write_comment(author, text)


def _read_margins(styles: Element) -> list[str]:
    """Each different header and footer."""
    margins = []
    for margin in styles.iterfind(f".//{_STYLE}master-page/*"):
        kind = margin.tag.rpartition("}")[2].partition("-")[0]
        text = _read_paragraphs(margin)
        if kind in ("header", "footer") and not is_page_number(text) and margin.get(f"{_STYLE}display") != "false":
            margins.append(f"Page {kind}: {text}")
    return list(dict.fromkeys(margins))


def _read_paragraphs(parent: Element) -> str:
    for gap in (*parent.iter(f"{_TEXT}s"), *parent.iter(f"{_TEXT}tab"), *parent.iter(f"{_TEXT}line-break")):
        gap.text = " "
    return " ".join(" ".join("".join(paragraph.itertext()) for paragraph in parent.iter(f"{_TEXT}p")).split())
