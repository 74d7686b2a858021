"""A model's own ONNX file, of any architecture, with the inputs that Hugging Face's exporters give it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from onnx import ModelProto, load_model

from brain.inference.manifest import INPUTS

MOST_TOKENS = 512  # a passage is shorter than this, and some models state two more positions than they can use


class Export:
    def __init__(self, config: Mapping[str, Any], file: Path) -> None:
        self._config = config
        self._file = file

    @property
    def max_tokens(self) -> int:
        return min(int(self._config.get("max_position_embeddings", MOST_TOKENS)), MOST_TOKENS)

    @property
    def labels(self) -> tuple[str, ...]:
        if not any(name.endswith("ForSequenceClassification") for name in self._config.get("architectures") or []):
            return ()
        names = self._config["id2label"]
        return tuple(names[str(index)].lower() for index in range(len(names)))

    def build(self) -> ModelProto:
        model = load_model(self._file)
        constants = {tensor.name for tensor in model.graph.initializer}
        inputs = {tensor.name for tensor in model.graph.input} - constants
        if "input_ids" not in inputs:
            raise ValueError("its ONNX file does not take input_ids")
        if unknown := sorted(inputs - INPUTS.keys()):
            raise ValueError(f"its ONNX file needs {unknown[0]}, and only a text's tokens can be given")
        return model
