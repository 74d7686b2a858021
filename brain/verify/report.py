"""Find the evidence on a claim, weigh it, and report."""

from dataclasses import replace
from datetime import datetime

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.claims.causes import extract_causes
from brain.claims.statements import Stance
from brain.evidence.citations import record_served
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quoter
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, Node
from brain.graph.walker import Walker, dedupe_links
from brain.jobs.queue import refresh
from brain.memory.cautions import apply_cautions, find_cautions
from brain.memory.lineage import TIE_SOURCE, TIE_TARGET, select_ties
from brain.packs.warnings import collect_warnings
from brain.retrieval.coverage import is_question
from brain.store import tables as t
from brain.verify.attribution import SourcedStatement, Status
from brain.verify.findings import Findings, gather_findings
from brain.verify.selection import find_closest
from brain.verify.verdicts import Stances, assess_stability, decide_verdict, find_gaps
from brain.verify.views import Evidence, Missing, Report, Unread, Verdict, Verification

MOST_SHOWN = 5


def verify(caller: Caller, request: Verification) -> Report:
    """Check a claim against the sources, or find the evidence that answers a question."""
    with reading(caller, request.space, as_of=request.when) as view:
        quoter = Quoter(view)
        report = _build_report(view, quoter, request)
        shown = [*report.supporting, *report.contradicting, *report.superseded, *report.discounted, *report.later]
        shown += report.closest
        cited = [evidence.citation for evidence in shown]
        cited += [link.citation for path in report.paths for link in path if link.citation]
        record_served(view, "verify", cited, claim=fingerprint(request.claim), verdict=report.verdict)
    refresh(quoter.changed)
    return report


def _build_report(view: View, quoter: Quoter, request: Verification) -> Report:
    findings = gather_findings(view, quoter, request.claim)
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
        reason=_explain_verdict(request.claim, findings),
        closest=_list_closest(view, request.claim, findings),
        supporting=_list_evidence(view, live, Stance.SUPPORTS),
        contradicting=_list_evidence(view, live, Stance.CONTRADICTS),
        superseded=_list_evidence(view, findings.select_stances(Status.SUPERSEDED)),
        discounted=_list_evidence(view, findings.select_stances(Status.DISCOUNTED)),
        later=_list_evidence(view, _find_later_stances(view, quoter, request.claim, request.when))
        if request.when
        else [],
        paths=paths,
        stopped_at=walker.stopped_at,
        inferred=dedupe_links([link for path in paths for link in path if not link.observed]),
        missing=Missing(parts=gaps, sources=_list_unread_sources(view, quoter)),
        stability=assess_stability(live),
        warnings=collect_warnings(view, Quoter(view)) + findings.warnings,
    )


def _explain_verdict(claim: str, findings: Findings) -> str:
    verdict = decide_verdict(findings.select_stances(Status.LIVE).values())
    if verdict == Verdict.DISPUTED:
        return "There is evidence on both sides."
    if verdict != Verdict.UNKNOWN:
        return findings.reason or "The evidence answers it."
    if findings.select_stances(Status.SUPERSEDED):
        return "The evidence on it no longer holds."
    if findings.select_stances(Status.DISCOUNTED):
        return "The evidence on it does not count."
    return findings.reason or f"Nothing that you may read {'answers' if is_question(claim) else 'is close to'} it."


def _list_closest(view: View, claim: str, findings: Findings) -> list[Evidence]:
    sides = findings.select_stances(Status.LIVE) or findings.stances
    if sides:
        return [_describe_evidence(view, *next(iter(sides.items())))]
    sources = {sourced.statement: sourced for sourced in findings.statements}
    closest = findings.closest or find_closest(claim, list(sources))[:1]
    return [_describe_evidence(view, sources[statement], None) for statement in closest]


def _find_later_stances(view: View, quoter: Quoter, claim: str, when: datetime) -> Stances:
    now = gather_findings(replace(view, as_of=None), quoter, claim).select_stances(Status.LIVE)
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


def _describe_evidence(view: View, sourced: SourcedStatement, stance: Stance | None) -> Evidence:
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
