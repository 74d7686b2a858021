"""What each signal counts for, by the kind of passage. `benchmarks/weights.py` fits them, and writes the file."""

from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from brain.retrieval.keys import Scores

FILE = Path(__file__).with_suffix(".json")


class Kind(IntEnum):
    PROSE = 0
    ROW = 1
    TURN = 2


class Weights(BaseModel):
    reranker: float
    first_stage: dict[str, dict[str, float]]
    """By the kind of passage, then by signal."""

    def weigh(self, signals: Mapping[str, Scores], kinds: NDArray[np.intp]) -> Scores:
        total = np.zeros(len(kinds))
        for signal, values in signals.items():
            by_kind = [self.first_stage[kind.name.lower()][signal] for kind in Kind]
            total += np.take(by_kind, kinds) * values
        return total


WEIGHTS = Weights.model_validate_json(FILE.read_text())
