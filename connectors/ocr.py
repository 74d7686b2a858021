"""Read the text in a picture with RapidOCR, whose models come inside its package.

The boxes that it finds are put into rows, and the rows, top to bottom, into passages whose regions do not overlap.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image

from connectors.chunking import PASSAGE_CHARS
from connectors.cleaning import clean
from connectors.locators import Region, enclosing

MAX_PAGES = 30  # a dense page takes over ten seconds, and the whole file has ten minutes
WORKING_PIXELS = 3_000_000

_LONGEST_SIDE = 16_000
_MODELS = {"Det": "PP-OCRv6_det_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile", "Rec": "PP-OCRv6_rec_small"}


@dataclass(frozen=True, slots=True)
class _Text:
    region: Region
    text: str


def read(picture: Image.Image, size: tuple[float, float]) -> Iterator[tuple[list[int], str]]:
    """The region and text of each passage. Regions are measured as if the picture had this `size`."""
    rows = _rows(_recognised(picture, size))
    lines = clean("\n".join(row.text for row in rows)).split("\n")
    groups: list[list[_Text]] = []
    for row, line in zip(rows, lines, strict=False):
        if not groups or sum(len(each.text) + 1 for each in groups[-1]) + len(line) > PASSAGE_CHARS:
            groups.append([])
        groups[-1].append(_Text(row.region, line))
    floor = 0
    for group in groups:
        left, top, right, bottom = enclosing(each.region for each in group)
        top, floor = max(top, floor), max(bottom, floor + 1)
        yield [left, top, right, floor], "\n".join(each.text for each in group)


def _recognised(picture: Image.Image, size: tuple[float, float]) -> list[_Text]:
    shrink = min(1, math.sqrt(WORKING_PIXELS / (picture.width * picture.height)), _LONGEST_SIDE / max(picture.size))
    picture = picture.resize((math.ceil(picture.width * shrink), math.ceil(picture.height * shrink)))
    if min(picture.size) < 8:
        return []
    result, scale = _engine()(picture), size[0] / picture.width
    found = []
    for index, text in enumerate(getattr(result, "txts", None) or ()):
        (left, top), (right, bottom) = result.boxes[index].min(axis=0) * scale, result.boxes[index].max(axis=0) * scale
        found.append(_Text((int(left), int(top), int(right) + 1, int(bottom) + 1), " ".join(text.split())))
    return found


def _rows(boxes: Sequence[_Text]) -> list[_Text]:
    """A box is in the row whose first box reaches below its middle."""
    rows: list[list[_Text]] = []
    for box in sorted(boxes, key=lambda each: each.region[1] + each.region[3]):
        if not rows or box.region[1] + box.region[3] > 2 * rows[-1][0].region[3]:
            rows.append([])
        rows[-1].append(box)
    ordered = (sorted(row, key=lambda each: each.region) for row in rows)
    return [_Text(enclosing(each.region for each in row), " ".join(each.text for each in row)) for row in ordered]


@cache
def _engine() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, on import
    import cv2
    from rapidocr import RapidOCR

    # Every thread reserves address space, and one thread always adds numbers up in the same order.
    cv2.setNumThreads(0)
    # A model that is named by its path is never downloaded.
    models = {
        f"{step}.model_path": str(files("rapidocr") / "models" / f"{name}.onnx") for step, name in _MODELS.items()
    }
    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,
        "Global.max_side_len": _LONGEST_SIDE,
        "Det.limit_side_len": 64,
        "Rec.rec_batch_num": 1,
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    }
    return RapidOCR(params=models | settings)
