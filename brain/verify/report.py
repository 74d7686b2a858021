"""Find the evidence on a claim, weigh it, and report."""

from dataclasses import dataclass, replace
from datetime import datetime

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.claims.causes import extract_causes
from brain.claims.statements import Stance, Statement
from brain.evidence.citations import record_served
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quoter
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, Node
from brain.graph.walker import Walker, _dedupe_links
from brain.jobs.queue import refresh
from brain.memory.cautions import apply_cautions, find_cautions
from brain.memory.lineage import TIE_SOURCE, TIE_TARGET, select_ties
from brain.packs.warnings import collect_warnings
from brain.retrieval.coverage import Coverage, is_question, judge_coverage
from brain.retrieval.ranking import rank
from brain.store import tables as t
from brain.verify.attribution import SourcedStatement, Status, attribute_statements
from brain.verify.selection import find_answers, find_stances
from brain.verify.verdicts import Stances, assess_stability, decide_verdict, find_gaps
from brain.verify.views import Evidence, Missing, Report, Unread, Verification

MOST_PASSAGES = 10
MARGIN = 10.0
MOST_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Findings:
    """All that was read, and of it, what takes a side."""

    statements: list[SourcedStatement]
    stances: Stances

    def select_statements(self, status: Status) -> list[Statement]:
        return [sourced.statement for sourced in self.statements if sourced.status == status]

    def select_stances(self, status: Status) -> Stances:
        return {sourced: stance for sourced, stance in self.stances.items() if sourced.status == status}


def verify(caller: Caller, request: Verification) -> Report:
    """Check a claim against the sources, or find the evidence that answers a question."""
    with reading(caller, request.space, as_of=request.when) as view:
        quoter = Quoter(view)
        report = _build_report(view, quoter, request)
        shown = [*report.supporting, *report.contradicting, *report.superseded, *report.discounted, *report.later]
        cited = [evidence.citation for evidence in shown]
        cited += [link.citation for path in report.paths for link in path if link.citation]
        record_served(view, "verify", cited, claim=fingerprint(request.claim), verdict=report.verdict)
    refresh(quoter.drifted)
    return report


def _build_report(view: View, quoter: Quoter, request: Verification) -> Report:
    findings = _gather_findings(view, quoter, request.claim)
    live = findings.select_stances(Status.LIVE)
    walker = Walker(NodeFinder(view, quoter))
    paths = _trace_causes(view, walker, request) if Stance.SUPPORTS in live.values() else []
    # Evidence that takes a side has covered the claim, even if in other words.
    gaps = [] if live else find_gaps(request.claim, findings.select_statements(Status.LIVE))
    return Report(
        claim=request.claim,
        is_question=is_question(request.claim),
        when=request.when,
        verdict=decide_verdict(live.values()),
        supporting=_list_evidence(view, live, Stance.SUPPORTS),
        contradicting=_list_evidence(view, live, Stance.CONTRADICTS),
        superseded=_list_evidence(view, findings.select_stances(Status.SUPERSEDED)),
        discounted=_list_evidence(view, findings.select_stances(Status.DISCOUNTED)),
        later=_list_evidence(view, _find_later_stances(view, quoter, request.claim, request.when))
        if request.when
        else [],
        paths=paths,
        stopped_at=walker.stopped_at,
        inferred=_dedupe_links([link for path in paths for link in path if not link.observed]),
        missing=Missing(parts=gaps, sources=_list_unread_sources(view, quoter)),
        stability=assess_stability(live),
        warnings=collect_warnings(view, Quoter(view)),
    )


def _gather_findings(view: View, quoter: Quoter, claim: str) -> Findings:
    """What counts is judged apart from what does not, which would otherwise crowd it out."""
    ranking = rank(view, quoter, claim)
    hits = ranking.hits
    floor = max((hit.relevance for hit in hits), default=0) - MARGIN
    quotes = [hit.quote for hit in hits if hit.relevance >= floor][:MOST_PASSAGES]
    findings = Findings(attribute_statements(view, quoter, claim, quotes), {})
    if is_question(claim) and judge_coverage(ranking) is not Coverage.ANSWERED:
        return findings
    for status in Status:
        for statement, stance in _judge_statements(claim, findings.select_statements(status)).items():
            for sourced in findings.statements:
                if (sourced.statement, sourced.status) == (statement, status):
                    findings.stances[sourced] = stance
    return findings


def _judge_statements(claim: str, statements: list[Statement]) -> dict[Statement, Stance]:
    if is_question(claim):
        return dict.fromkeys(find_answers(claim, statements), Stance.SUPPORTS)
    return find_stances(claim, statements)


def _find_later_stances(view: View, quoter: Quoter, claim: str, when: datetime) -> Stances:
    now = _gather_findings(replace(view, as_of=None), quoter, claim).select_stances(Status.LIVE)
    return {
        sourced: stance for sourced, stance in now.items() if sourced.citation.time and sourced.citation.time > when
    }


def _trace_causes(view: View, walker: Walker, request: Verification) -> list[list[Link]]:
    effect = next((stated.effect for stated in extract_causes(request.claim)), request.claim)
    paths = walker.find_causes(Node.event(effect), request.depth) if request.depth else []
    cautions = find_cautions(view, {link.citation.artifact_id for path in paths for link in path if link.citation})

    def with_caution(link: Link) -> Link:
        return (
            link.model_copy(update={"citation": apply_cautions([link.citation], cautions)[0]})
            if link.citation
            else link
        )

    return [[with_caution(link) for link in path] for path in paths]


def _list_evidence(view: View, stances: Stances, only: Stance | None = None) -> list[Evidence]:
    """One statement for each passage and stance."""
    first: dict[object, SourcedStatement] = {}
    for sourced, stance in stances.items():
        if only in (None, stance):
            first.setdefault((sourced.wording, stance), sourced)
    return [_describe_evidence(view, sourced, stances[sourced]) for sourced in list(first.values())[:MOST_SHOWN]]


def _describe_evidence(view: View, sourced: SourcedStatement, stance: Stance) -> Evidence:
    memory = sourced.memory
    successors = (
        select_ties(view, *t.SUPERSEDING)
        .with_only_columns(TIE_SOURCE.statement)
        .distinct()
        .order_by(TIE_SOURCE.statement)
    )
    return Evidence(
        stance=stance,
        statement=sourced.statement.as_written,
        citation=sourced.citation,
        authority=sourced.authority,
        memory_id=memory.id if memory else None,
        until=memory.until if memory else None,
        replaced_by=list(view.db.scalars(successors.where(TIE_TARGET.memory_id == memory.id)))
        if memory and memory.until
        else [],
        caution=sourced.caution,
    )


def _list_unread_sources(view: View, quoter: Quoter) -> list[Unread]:
    return [
        Unread(artifact_id=artifact.id, uri=artifact.uri, reason=reason or "it could not be read just now")
        for artifact in sorted(quoter.drifted.values(), key=lambda artifact: artifact.uri)
        for _, reason in [availability_now(artifact, view.rights.policy)]
    ]
