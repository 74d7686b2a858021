"""Find the evidence on a claim, weigh it, and report."""

from dataclasses import dataclass, replace
from datetime import datetime

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.evidence.citations import record_served
from brain.evidence.origins import availability_now
from brain.evidence.quotes import Quoter
from brain.graph.causes import extract_causes
from brain.graph.nodes import NodeFinder
from brain.graph.views import Link, Node
from brain.graph.walker import Walker, _dedupe_links
from brain.jobs.queue import refresh
from brain.memory.cautions import apply_cautions, find_cautions
from brain.memory.lineage import TIE_SOURCE, TIE_TARGET, select_ties
from brain.packs.warnings import collect_warnings
from brain.retrieval.coverage import answers, is_question, unheard_share
from brain.retrieval.ranking import rank
from brain.store import tables as t
from brain.verify.attribution import Standing, Testimony, testimonies
from brain.verify.gaps import uncovered
from brain.verify.questions import answers_to
from brain.verify.stances import judge
from brain.verify.statements import Statement
from brain.verify.verdicts import Sides, stability_of, verdict_of
from brain.verify.views import Evidence, Missing, Report, Stance, Unread, Verification

MOST_PASSAGES = 10
MARGIN = 10.0
MOST_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Hearing:
    """All that was read, and of it, what takes a side."""

    heard: list[Testimony]
    sides: Sides

    def having(self, standing: Standing) -> Sides:
        return {each: stance for each, stance in self.sides.items() if each.standing == standing}


def verify(caller: Caller, request: Verification) -> Report:
    """Check a claim against the sources, or find the evidence that answers a question."""
    with reading(caller, request.space, as_of=request.when) as view:
        quoter = Quoter(view)
        report = _report(view, quoter, request)
        shown = [*report.supporting, *report.contradicting, *report.superseded, *report.discounted, *report.later]
        cited = [each.citation for each in shown] + [k.citation for path in report.paths for k in path if k.citation]
        record_served(view, "verify", cited, claim=fingerprint(request.claim), verdict=report.verdict)
    refresh(quoter.drifted)
    return report


def _report(view: View, quoter: Quoter, request: Verification) -> Report:
    hearing = _hear(view, quoter, request.claim)
    live = hearing.having(Standing.LIVE)
    walker = Walker(NodeFinder(view, quoter))
    paths = _causes(view, walker, request) if Stance.SUPPORTS in live.values() else []
    return Report(
        claim=request.claim,
        is_question=is_question(request.claim),
        when=request.when,
        verdict=verdict_of(live.values()),
        supporting=_shown(view, live, Stance.SUPPORTS),
        contradicting=_shown(view, live, Stance.CONTRADICTS),
        superseded=_shown(view, hearing.having(Standing.SUPERSEDED)),
        discounted=_shown(view, hearing.having(Standing.DISCOUNTED)),
        later=_shown(view, _since(view, quoter, request.claim, request.when)) if request.when else [],
        paths=paths,
        stopped_at=walker.stopped_at,
        inferred=_dedupe_links([link for path in paths for link in path if not link.observed]),
        missing=Missing(parts=_gaps(request.claim, hearing), sources=_unread(view, quoter)),
        stability=stability_of(live),
        warnings=collect_warnings(view, Quoter(view)),
    )


def _hear(view: View, quoter: Quoter, claim: str) -> Hearing:
    """What counts is judged apart from what does not, which would otherwise crowd it out."""
    ranking = rank(view, quoter, claim)
    hits = ranking.hits
    floor = max((hit.relevance for hit in hits), default=0) - MARGIN
    quotes = [hit.quote for hit in hits if hit.relevance >= floor][:MOST_PASSAGES]
    hearing = Hearing(testimonies(view, quoter, claim, quotes), {})
    if is_question(claim) and not answers(claim, hits, unheard_share(ranking.corpus, ranking.query)):
        return hearing
    for standing in Standing:
        heard = [each for each in hearing.heard if each.standing == standing]
        for said, stance in _stances(claim, [each.statement for each in heard]).items():
            hearing.sides.update({each: stance for each in heard if each.statement == said})
    return hearing


def _stances(claim: str, statements: list[Statement]) -> dict[Statement, Stance]:
    if is_question(claim):
        return dict.fromkeys(answers_to(claim, statements), Stance.SUPPORTS)
    return judge(claim, statements)


def _since(view: View, quoter: Quoter, claim: str, when: datetime) -> Sides:
    now = _hear(replace(view, as_of=None), quoter, claim).having(Standing.LIVE)
    return {each: stance for each, stance in now.items() if each.citation.time and each.citation.time > when}


def _causes(view: View, walker: Walker, request: Verification) -> list[list[Link]]:
    effect = next((each.effect for each in extract_causes(request.claim)), request.claim)
    paths = walker.find_causes(Node.event(effect), request.depth) if request.depth else []
    cautions = find_cautions(view, {link.citation.artifact_id for path in paths for link in path if link.citation})

    def with_caution(link: Link) -> Link:
        return (
            link.model_copy(update={"citation": apply_cautions([link.citation], cautions)[0]})
            if link.citation
            else link
        )

    return [[with_caution(link) for link in path] for path in paths]


def _gaps(claim: str, hearing: Hearing) -> list[str]:
    """Evidence that takes a side has covered the claim, even if in other words."""
    live = [each.statement for each in hearing.heard if each.standing == Standing.LIVE]
    return [] if hearing.having(Standing.LIVE) else uncovered(claim, live)


def _shown(view: View, sides: Sides, only: Stance | None = None) -> list[Evidence]:
    """One statement for each passage and stance."""
    first: dict[object, Testimony] = {}
    for each in (each for each, stance in sides.items() if only in (None, stance)):
        first.setdefault((each.wording, sides[each]), each)
    return [_evidence(view, each, sides[each]) for each in list(first.values())[:MOST_SHOWN]]


def _evidence(view: View, said: Testimony, stance: Stance) -> Evidence:
    memory = said.memory
    successors = (
        select_ties(view, *t.SUPERSEDING)
        .with_only_columns(TIE_SOURCE.statement)
        .distinct()
        .order_by(TIE_SOURCE.statement)
    )
    return Evidence(
        stance=stance,
        statement=said.statement.as_written,
        citation=said.citation,
        authority=said.authority,
        memory_id=memory.id if memory else None,
        until=memory.until if memory else None,
        replaced_by=list(view.db.scalars(successors.where(TIE_TARGET.memory_id == memory.id)))
        if memory and memory.until
        else [],
        caution=said.caution,
    )


def _unread(view: View, quoter: Quoter) -> list[Unread]:
    return [
        Unread(artifact_id=each.id, uri=each.uri, reason=reason or "it could not be read just now")
        for each in sorted(quoter.drifted.values(), key=lambda artifact: artifact.uri)
        for _, reason in [availability_now(each, view.rights.policy)]
    ]
