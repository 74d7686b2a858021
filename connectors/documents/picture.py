"""Screenshots, photographs and scans, by OCR. A region is in pixels from the top left corner of the upright picture."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PIL import Image, ImageOps

from connectors.base import Connector, Item, Note, Place, Section, Source, Unreadable, cite_by_name
from connectors.chunking import has_words
from connectors.documents import ocr
from connectors.locators import Span

MAX_PIXELS = 80_000_000

_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP")
_TOO_LARGE = f"the picture has more than {MAX_PIXELS:,} pixels"


class PictureConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        with _opened(source) as picture:
            if _pages(picture) > ocr.MAX_PAGES:
                raise Unreadable(f"the scan has more than {ocr.MAX_PAGES} pages; split it")
            found = [_section(picture, number) for number in range(1, _pages(picture) + 1)]
        yield from found
        if not any(has_words(block.text) for section in found for block in section.blocks):
            yield from (cite_by_name(source), Note("no text was found in it, so only its name is searchable"))

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Section]:
        spans = [Span.parse(place.locator) for place in places]
        if any(span.unit == "files" for span in spans):
            yield cite_by_name(source)
        with _opened(source) as picture:
            wanted = {span.first for span in spans if span.region and span.first <= _pages(picture)}
            found = [_section(picture, number) for number in sorted(wanted)]
        yield from found


@contextmanager
def _opened(source: Source) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(source.stream, formats=_FORMATS) as picture:
            yield picture
    except Image.DecompressionBombError as error:
        raise Unreadable(_TOO_LARGE) from error
    except (OSError, SyntaxError) as error:
        raise Unreadable("it is damaged, or is not a PNG, JPEG, WebP, TIFF or BMP picture") from error


def _pages(picture: Image.Image) -> int:
    """In other formats, further frames are an animation or a preview."""
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


def _section(picture: Image.Image, number: int) -> Section:
    picture.seek(number - 1)
    if picture.width * picture.height > MAX_PIXELS:
        raise Unreadable(_TOO_LARGE)
    upright = ImageOps.exif_transpose(picture).convert("RGBA")
    on_paper = Image.new("RGB", upright.size, "white")
    on_paper.paste(upright, mask=upright)
    page = {"pages": [number, number]} if _pages(picture) > 1 else {}
    return Section(ocr.read(on_paper, on_paper.size, page), flows=True)
