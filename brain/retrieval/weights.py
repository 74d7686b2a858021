"""What each signal counts for, by the kind of passage.

Prose is best found by meaning, a row by its exact words, and a turn by the talk around it. The weights were fitted
together, also on one corpus that mixed all kinds, so that scores compare across them. `benchmarks/stages.py` shows what
each signal adds.
"""

from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from brain.retrieval.field import Scores


class Kind(IntEnum):
    PROSE = 0
    ROW = 1
    TURN = 2


# fmt: off
WEIGHTS = {
    #                             prose   row  turn
    "words":                      ( 1.1,  3.4,  0.0),
    "words nearby":               ( 3.4,  3.2,  1.9),
    "distinct words nearby":      ( 0.0,  0.0,  2.0),
    "meaning":                    ( 5.2,  3.2,  1.8),
    "meaning of the turn before": ( 0.0,  0.0,  0.9),
    "meaning of the turn after":  ( 0.0,  0.0,  0.5),
    "meaning of the document":    ( 0.0,  0.0,  3.0),
    "named document":             ( 4.0,  2.0,  2.0),
    "heading in that document":   ( 2.0,  0.0,  0.0),
    # Every vector of a document holds its name, so there a close one says less.
    "meaning in that document":   (-3.0,  0.0,  0.0),
    "heading":                    ( 0.0,  1.4,  0.0),
    "jargon in the heading":      ( 9.0,  0.0,  0.0),
    "label":                      ( 0.0,  3.0,  0.0),
    "speaker":                    ( 0.0,  0.0,  2.4),
    "time":                       ( 0.0,  0.0,  4.0),
    "length":                     ( 0.2,  1.9,  0.8),
    "tool output":                ( 0.0,  0.0, -3.2),
    "harness":                    ( 0.0,  0.0, -1.4),
}
# fmt: on


def weigh(signals: Mapping[str, Scores], kinds: NDArray[np.intp], names: Iterable[str] = WEIGHTS) -> Scores:
    return np.asarray(np.sum([np.take(WEIGHTS[name], kinds) * signals[name] for name in names], axis=0))
