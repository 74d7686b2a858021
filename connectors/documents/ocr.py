"""Read the text in a picture with RapidOCR, whose models come inside its package.

The boxes that it finds are put into rows, and each row is a block. Their regions do not overlap.
"""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from PIL import Image

from connectors.blocks import Block, Kind, clean_blocks
from connectors.locators import Locator, Region, enclosing

MAX_PAGES = 30  # a dense page takes over ten seconds, and the whole file has ten minutes
WORKING_PIXELS = 3_000_000

_LONGEST_SIDE = 16_000
_MODELS = {"Det": "PP-OCRv6_det_small", "Cls": "ch_ppocr_mobile_v2.0_cls_mobile", "Rec": "PP-OCRv6_rec_small"}


@dataclass(frozen=True, slots=True)
class _Text:
    region: Region
    text: str


def read(picture: Image.Image, size: tuple[float, float], page: Locator) -> list[Block]:
    """Its lines from top to bottom. Regions are measured as if the picture had this `size`."""
    blocks, floor = [], 0
    for row in _rows(_recognised(picture, size)):
        left, top, right, bottom = row.region
        top, floor = max(top, floor), max(bottom, floor + 1)
        blocks.append(Block(Kind.PARAGRAPH, page | {"region": [left, top, right, floor]}, row.text))
    return clean_blocks(blocks)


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
    for box in sorted(boxes, key=lambda box: box.region[1] + box.region[3]):
        if not rows or box.region[1] + box.region[3] > 2 * rows[-1][0].region[3]:
            rows.append([])
        rows[-1].append(box)
    ordered = (sorted(row, key=lambda box: box.region) for row in rows)
    return [_Text(enclosing(box.region for box in row), " ".join(box.text for box in row)) for row in ordered]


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
