"""Find what the sources say on a claim or a question, and which side each statement takes.

What counts is judged apart from what does not, which would otherwise crowd it out or lend it its words. The user's
model, if there is one, judges what counts and is within the ceiling. The local model judges the rest, and all of it if
the user's model fails.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from brain.access.transactions import View
from brain.claims.statements import Stance, Statement
from brain.evidence.quotes import Quote, Quoter
from brain.inference.llm import NoReply, configured_chat
from brain.retrieval.coverage import Coverage, is_question, judge_coverage
from brain.retrieval.ranking import Hit, rank
from brain.settings import settings
from brain.verify.attribution import SourcedStatement, Status, attribute_statements
from brain.verify.llm import ask_for_stances
from brain.verify.selection import find_answers
from brain.verify.verdicts import Stances, assess_premises, choose_readings, list_stances

MOST_PASSAGES = 10
MARGIN = 10.0


@dataclass(slots=True)
class Findings:
    """All that was read, and of it, what takes a side. `reason` is the judge's, for what counts."""

    statements: list[SourcedStatement]
    stances: Stances = field(default_factory=dict)
    reason: str | None = None
    closest: Sequence[Statement] = ()
    warnings: list[str] = field(default_factory=list)

    def select_statements(self, status: Status) -> list[Statement]:
        return [sourced.statement for sourced in self.statements if sourced.status == status]

    def select_stances(self, status: Status) -> Stances:
        return {sourced: stance for sourced, stance in self.stances.items() if sourced.status == status}

    def record(self, stances: dict[Statement, Stance], status: Status) -> None:
        for statement, stance in stances.items():
            for sourced in self.statements:
                if (sourced.statement, sourced.status) == (statement, status):
                    self.stances[sourced] = stance


def gather_findings(view: View, quoter: Quoter, claim: str) -> Findings:
    ranking = rank(view, quoter, claim)
    findings = Findings(attribute_statements(view, quoter, claim, select_quotes(ranking.hits)))
    if not is_question(claim):
        _judge_claim(claim, findings)
    elif judge_coverage(ranking) is Coverage.ANSWERED:
        for status in Status:
            found = find_answers(claim, findings.select_statements(status))
            findings.record(dict.fromkeys(found, Stance.SUPPORTS), status)
    return findings


def select_quotes(hits: Sequence[Hit]) -> list[Quote]:
    floor = max((hit.relevance for hit in hits), default=0) - MARGIN
    return [hit.quote for hit in hits if hit.relevance >= floor][:MOST_PASSAGES]


def _judge_claim(claim: str, findings: Findings) -> None:
    assessments = assess_premises(claim, _consult_llm(claim, findings))
    readings = choose_readings(claim, assessments)
    findings.record(list_stances(readings), Status.LIVE)
    if readings:
        findings.reason = next(iter(readings.values())).reason
    elif assessments and not findings.reason:
        closest = assessments[0]
        findings.reason, findings.closest = closest.doubt, closest.premise.citable
    for status in (Status.SUPERSEDED, Status.DISCOUNTED):
        assessments = assess_premises(claim, findings.select_statements(status), most=1)
        findings.record(list_stances(choose_readings(claim, assessments)), status)


def _consult_llm(claim: str, findings: Findings) -> list[Statement]:
    """Returns the live statements that are left for the local model."""
    chat, live = configured_chat(attempts=1), findings.select_statements(Status.LIVE)
    ceiling = settings().llm_ceiling.level
    withheld = {sourced.statement for sourced in findings.statements if sourced.classification.level > ceiling}
    sent = [statement for statement in live if statement not in withheld]
    if not (chat and sent):
        return live
    try:
        stances = ask_for_stances(chat, claim, sent)
    except NoReply as failure:
        findings.warnings.append(f"The local model judged this in place of {chat.model}: {failure}.")
        return live
    findings.record(stances, Status.LIVE)
    findings.reason = f"The model {chat.model} found {'a' if stances else 'no'} quote that settles it."
    return [statement for statement in live if statement in withheld]
