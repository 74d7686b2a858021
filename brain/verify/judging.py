"""The stance of each statement towards a claim."""

from collections.abc import Sequence

from brain import inference
from brain.memory.values import clashes, read, unmatched
from brain.retrieval.ranking import relevances
from brain.retrieval.terms import terms_of
from brain.verify.cells import judge_cells
from brain.verify.figures import figures_in
from brain.verify.statements import Statement
from brain.verify.views import Stance

MOST_SCORED = 20
MOST_JUDGED = 8


def judge(claim: str, statements: Sequence[Statement]) -> dict[Statement, Stance]:
    """The statements that take a side, closest first."""
    counted = judge_cells(claim, statements)
    statements = [each for each in statements if not (each.cell and figures_in(each.cell.value))]
    near = sorted(dict.fromkeys(statements), key=lambda each: -_shared(claim, each))[:MOST_SCORED]
    scored = zip(near, relevances(claim, [f"{each.topic}: {each.text}" for each in near]), strict=True)
    closest = sorted(scored, key=lambda pair: -pair[1])[:MOST_JUDGED]
    return counted | {each: stance for each, score in closest if score > 0 and (stance := _stance(claim, each))}


def _shared(claim: str, statement: Statement) -> float:
    wanted = terms_of(" ".join(read(claim).words)).keys()
    return len(wanted & terms_of(f"{statement.topic} {statement.text}").keys()) / max(len(wanted), 1)


def _stance(claim: str, statement: Statement) -> Stance | None:
    ours, theirs = read(claim), read(statement.text)
    judged = inference.entailer().judge(statement.text, claim)
    if judged.entailment > 0.6 and not unmatched(ours, theirs):
        return Stance.SUPPORTS
    if judged.contradiction > 0.8 and _shared(claim, statement) > 0.7 and (not ours.values or clashes(ours, theirs)):
        return Stance.CONTRADICTS
    return None
