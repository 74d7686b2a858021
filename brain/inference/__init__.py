"""Small local models: an embedder, a reranker and an entailer, on ONNX Runtime in int8.

Every command calls `prepare`, so the names that need NumPy and ONNX Runtime are imported on first use.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from brain.inference.cache import prepare

# Both libraries report home by default, and read these switches once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from brain.inference.models import (
        Embedder,
        Entailer,
        Judgement,
        Reranker,
        Vector,
        embedder,
        entailer,
        judge,
        reranker,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("brain.inference.models"), name)


__all__ = [
    "Embedder",
    "Entailer",
    "Judgement",
    "Reranker",
    "Vector",
    "embedder",
    "entailer",
    "judge",
    "prepare",
    "reranker",
]
