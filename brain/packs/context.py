"""Build a pack, and fetch one again."""

from collections import defaultdict
from dataclasses import replace
from uuid import UUID, uuid4

from sqlalchemy import select

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.episodes.views import describe_episodes
from brain.errors import NotFound
from brain.evidence.citations import list_unquoted, record_served
from brain.evidence.excerpts import Excerpt, split_excerpts
from brain.evidence.fetches import FEW_ITEMS
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.jobs.queue import refresh
from brain.memory.views import collect_citations, describe_memories
from brain.messages import Reply
from brain.packs.budget import Envelope, count_tokens
from brain.packs.findings import Finding
from brain.packs.material import Material, fit_material
from brain.packs.memories import arrange_material
from brain.packs.names import name_sources
from brain.packs.quotations import Stretch, merge_stretches
from brain.packs.selection import MOST_UNQUOTED, gather_material
from brain.packs.views import ContextRequest, Pack, Tokens
from brain.packs.warnings import collect_warnings
from brain.retrieval.corpus import Corpus
from brain.retrieval.coverage import Coverage, find_missing_words
from brain.retrieval.query import Query
from brain.store import tables as t
from brain.store.postgres import among
from brain.tables.insights import find_again, look_into


class StoredContents(Reply):
    """What is stored of a pack. A passage's id stands for its digest, so an edited passage is not found again."""

    passages: list[tuple[UUID, float]]
    memories: list[UUID]
    episodes: list[UUID]
    tables: list[str] = []
    stretches: dict[UUID, list[Stretch]] = {}
    """What was quoted of each passage. One that is not here, such as one that replaced another, is quoted whole."""
    coverage: Coverage = Coverage.ANSWERED


def context(caller: Caller, request: ContextRequest) -> Pack:
    """A context pack: the decisions, constraints, open work and checked quotes that bear on a task, within a budget."""
    return build_pack(caller, request)


def build_pack(caller: Caller, request: ContextRequest, envelope: Envelope = str) -> Pack:
    with reading(caller, request.space, as_of=request.as_of) as view:
        quoter = Quoter(view)
        quoter.fetcher.most_items = FEW_ITEMS
        offered = _name_sources(view, gather_material(view, quoter, request))
        chosen = fit_material(offered, request.tokens, envelope)
        pack = _serve_pack(view, uuid4(), request, chosen, offered)
        kept = _list_contents(pack, chosen)
        stored = {"request": request.model_dump(mode="json"), "contents": kept.model_dump(mode="json")}
        view.db.add(t.Pack(id=pack.id, user=caller.user, token_id=caller.token_id, agent=caller.agent, **stored))
    refresh(quoter.changed)
    return pack


def get_pack(caller: Caller, id: UUID) -> Pack:
    """A pack that you were given before, less whatever you may no longer read or its sources no longer say."""
    with reading(caller) as view:
        row = view.db.scalar(select(t.Pack).where(t.Pack.id == id, t.Pack.user == caller.user))
        # The task is the person's own words, which their agents have no claim to.
        if row is None or (caller.agent and (row.token_id, row.agent) != (caller.token_id, caller.agent)):
            raise NotFound(f"there is no pack {id}")
        request = ContextRequest.model_validate(row.request)
        view.as_of = request.as_of
        offered = _name_sources(view, _reload_material(view, StoredContents.model_validate(row.contents), request))
        return _serve_pack(view, id, request, fit_material(offered, request.tokens), offered)


def _serve_pack(view: View, id: UUID, request: ContextRequest, chosen: Material, offered: Material) -> Pack:
    contents, text = chosen.write(offered)
    cited = [*contents.citations(), *(table.citation for table in contents.tables)]
    record_served(view, "pack", cited, pack=id, task=fingerprint(request.task))
    tokens = Tokens(budget=request.tokens, used=count_tokens(text))
    abstained = contents.coverage is not Coverage.ANSWERED
    return Pack(id=id, task=request.task, abstained=abstained, tokens=tokens, text=text, **dict(contents))


def _name_sources(view: View, material: Material) -> Material:
    memories = [*material.memories, *(side for conflict in material.conflicts for side in conflict.memories)]
    ids = {finding.quote.artifact.id for finding in material.findings}
    ids |= {cited.artifact_id for cited in collect_citations(memories)}
    ids |= {episode.artifact_id for episode in material.episodes}
    ids |= {table.artifact_id for table in material.tables}
    return replace(material, names=name_sources(view, ids))


def _list_contents(pack: Pack, chosen: Material) -> StoredContents:
    quoted = [(excerpt, finding.score) for finding in chosen.findings for excerpt in finding.everything]
    by_passage = defaultdict[UUID, list[Excerpt]](list)
    for excerpt, _ in quoted:
        by_passage[excerpt.quote.row.id].append(excerpt)
    return StoredContents(
        passages=list(dict.fromkeys((excerpt.quote.row.id, score) for excerpt, score in quoted)),
        memories=[memory.id for memory in pack.remembered()],
        episodes=[episode.id for episode in pack.episodes],
        tables=[table.id for table in pack.tables],
        stretches={id: merge_stretches(excerpts) for id, excerpts in by_passage.items()},
        coverage=pack.coverage,
    )


def _reload_material(view: View, kept: StoredContents, request: ContextRequest) -> Material:
    quoter = Quoter(view)
    scores = dict(sorted(kept.passages, key=lambda pair: pair[1]))
    passages = view.db.scalars(passages_of(view).where(among(t.Passage.id, scores)))
    memories = view.db.scalars(view.select(t.Memory).where(among(t.Memory.id, kept.memories)))
    episodes = view.db.scalars(view.select(t.Episode).where(among(t.Episode.id, kept.episodes)))
    order = [id for id, _ in kept.passages] + kept.memories + kept.episodes
    quotes = quoter.quote(sorted(passages, key=lambda row: order.index(row.id)))
    remembered = describe_memories(view, quoter, sorted(memories, key=lambda row: order.index(row.id)))
    gone = ["Some of what this pack first held is no longer available."] if len(quotes) < len(scores) else []
    findings = [_reload_finding(quote, scores[quote.row.id], kept) for quote in quotes]
    corpus, is_answered = Corpus(view), kept.coverage is Coverage.ANSWERED
    return replace(
        arrange_material(view, quoter, request, remembered, findings),
        episodes=describe_episodes(view, quoter, sorted(episodes, key=lambda row: order.index(row.id))),
        tables=[look_into(table, request.task) for table in find_again(view, kept.tables)],
        unquoted=list_unquoted(quoter, MOST_UNQUOTED),
        warnings=gone + collect_warnings(view, quoter),
        coverage=kept.coverage,
        missing_words=[] if is_answered else find_missing_words(corpus, Query.of(corpus, request.task)),
    )


def _reload_finding(quote: Quote, score: float, kept: StoredContents) -> Finding:
    whole = [(0, len(quote.passage.text))]
    stretches = kept.stretches.get(quote.row.id, whole)
    excerpts = [
        excerpt
        for excerpt in split_excerpts(quote)
        if any(start < excerpt.end and excerpt.start < end for start, end in stretches)
    ]
    return Finding(quote, score, tuple(excerpts))
