"""Every route under `/v1`. A use case takes the caller, then an `id` if its path has one, then its request."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query

from brain.access import admin, audit, tokens
from brain.access import explanations as decisions
from brain.access.caller import Caller
from brain.api.callers import caller_of
from brain.ask import answers
from brain.console import recent
from brain.console.viewer import excerpts
from brain.episodes import listing as episodes
from brain.evidence import listing as artifacts
from brain.graph import links, queries
from brain.ingest import removal, snapshots, understand
from brain.ingest.connections import accounts
from brain.ingest.connections import admin as connections
from brain.ingest.notes import migration
from brain.ingest.placement import moves
from brain.ingest.register import paths, uploads
from brain.ingest.sync import folders, relink, rescan
from brain.lookup import browsing, inspection, search
from brain.memory import listing as memories
from brain.memory.live import buffer, turns
from brain.memory.profiles import labels
from brain.memory.review import conflicts, explanations, inbox, proposals, resolutions, reviews
from brain.operations import evaluation, health, jobs, reindex
from brain.packs import context
from brain.retrieval import glossary
from brain.tables import catalogue, query
from brain.timeline import changes, resume, windows
from brain.verify import report


@dataclass(frozen=True, slots=True)
class Route:
    """Unless it `writes`, a route is held to the promise that hidden things have no effect on its answer."""

    method: Literal["GET", "POST", "PUT", "DELETE"]
    path: str
    use_case: Callable[..., Any]
    writes: bool = False


def router(routes: Iterable[Route]) -> APIRouter:
    api = APIRouter(prefix="/v1")
    for route in routes:
        tag = route.path.split("/")[1]
        api.add_api_route(
            route.path, _endpoint(route), methods=[route.method], tags=[tag], operation_id=route.use_case.__name__
        )
    return api


def _endpoint(route: Route) -> Callable[..., Any]:
    """The use case, with a signature that tells FastAPI where each argument comes from."""

    def add_source(parameter: inspect.Parameter) -> inspect.Parameter:
        if parameter.name == "caller":
            return parameter.replace(annotation=Annotated[Caller, Depends(caller_of)])
        if parameter.name == "request" and route.method in ("GET", "DELETE"):
            return parameter.replace(annotation=Annotated[parameter.annotation, Query()])
        return parameter

    @wraps(route.use_case)
    def endpoint(**arguments: object) -> object:
        return route.use_case(**arguments)

    signature = inspect.signature(route.use_case)
    parameters = list(map(add_source, signature.parameters.values()))
    endpoint.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return endpoint


ROUTES = [
    # Packs, searches and citations.
    Route("POST", "/context", context.context),
    Route("GET", "/packs/{id}", context.get_pack),
    Route("POST", "/ask", answers.ask),
    Route("POST", "/search", search.search),
    Route("POST", "/inspect", inspection.inspect),
    Route("GET", "/browse", browsing.browse),
    Route("GET", "/glossary", glossary.list_glossary),
    Route("POST", "/glossary", glossary.add_to_glossary, writes=True),
    Route("DELETE", "/glossary/{id}", glossary.remove_from_glossary, writes=True),
    # Tables.
    Route("GET", "/tables", catalogue.list_tables),
    Route("POST", "/query", query.query),
    # Verifying claims, and moving through time.
    Route("POST", "/verify", report.verify),
    Route("GET", "/timeline", windows.timeline),
    Route("POST", "/resume", resume.resume),
    Route("GET", "/changes", changes.changes),
    # Sources, and understanding them.
    Route("POST", "/artifacts", paths.register, writes=True),
    Route("GET", "/artifacts", artifacts.list_artifacts),
    Route("GET", "/artifacts/{id}", artifacts.get_artifact),
    Route("POST", "/artifacts/{id}/move", moves.move, writes=True),
    Route("GET", "/artifacts/{id}/preview", understand.preview),
    Route("POST", "/artifacts/{id}/snapshot", snapshots.snapshot, writes=True),
    Route("DELETE", "/artifacts/{id}", removal.forget, writes=True),
    Route("POST", "/uploads", uploads.offer, writes=True),
    Route("POST", "/uploads/folder", uploads.review_folder, writes=True),
    Route("POST", "/uploads/{id}/chunks", uploads.send_chunk, writes=True),
    Route("GET", "/folders", folders.list_folders),
    Route("POST", "/folders/watch", folders.watch, writes=True),
    Route("POST", "/relink", relink.relink, writes=True),
    Route("POST", "/sync", rescan.sync, writes=True),
    Route("POST", "/understand", understand.understand, writes=True),
    Route("POST", "/understand/progress", understand.progress),
    # Connected services.
    Route("POST", "/connections", connections.connect, writes=True),
    Route("GET", "/connections", connections.list_connections),
    Route("DELETE", "/connections/{id}", connections.disconnect, writes=True),
    Route("GET", "/connections/{id}/accounts", accounts.list_accounts),
    Route("POST", "/connections/{id}/accounts", accounts.link_account, writes=True),
    # Sessions, episodes and the graph.
    Route("GET", "/sessions", episodes.list_sessions),
    Route("GET", "/episodes", episodes.list_episodes),
    Route("GET", "/episodes/{id}", queries.get_episode),
    Route("GET", "/graph", queries.graph),
    Route("POST", "/trace", queries.trace),
    Route("POST", "/why", queries.why),
    Route("POST", "/links", links.add_link, writes=True),
    Route("DELETE", "/links/{id}", links.remove_link, writes=True),
    # Memories, their review, and the profiles of spaces.
    Route("GET", "/memories", memories.list_memories),
    Route("POST", "/memories", proposals.propose, writes=True),
    Route("GET", "/memories/inbox", inbox.inbox),
    Route("GET", "/memories/inbox/documents", inbox.list_documents),
    Route("POST", "/memories/review", reviews.review, writes=True),
    Route("GET", "/memories/{id}", explanations.get_memory),
    Route("GET", "/memories/{id}/revisions", explanations.list_revisions),
    Route("GET", "/memories/{id}/explain", explanations.explain_memory),
    Route("GET", "/conflicts", conflicts.list_conflicts),
    Route("POST", "/conflicts/{id}/resolve", resolutions.resolve, writes=True),
    Route("POST", "/turns", turns.process_turn, writes=True),
    Route("POST", "/reflections", turns.reflect, writes=True),
    Route("GET", "/buffers/{id}", buffer.get_buffer),
    Route("POST", "/buffers/{id}", buffer.add_to_buffer, writes=True),
    Route("DELETE", "/buffers/{id}", buffer.clear_buffer, writes=True),
    Route("GET", "/profiles", labels.list_profiles),
    Route("POST", "/profiles", labels.profile_spaces, writes=True),
    Route("POST", "/profiles/pin", labels.pin_label, writes=True),
    # The policy, tokens and the ledger.
    Route("GET", "/me", admin.whoami),
    Route("GET", "/spaces", admin.list_spaces),
    Route("GET", "/policy", admin.show_policy),
    Route("POST", "/policy", admin.amend_policy, writes=True),
    Route("GET", "/policy/export", admin.export_policy),
    Route("GET", "/policy/explain", decisions.explain),
    Route("GET", "/policy/who", decisions.who),
    Route("POST", "/tokens", tokens.create_token, writes=True),
    Route("GET", "/tokens", tokens.list_tokens),
    Route("DELETE", "/tokens/{id}", tokens.revoke_token, writes=True),
    Route("GET", "/audit", audit.list_entries),
    Route("GET", "/audit/verify", audit.verify_ledger),
    # Looking after a brain. Bundles are streamed, so `brain.api.bundles` has their routes.
    Route("GET", "/health", health.check_health),
    Route("POST", "/evaluate", evaluation.evaluate),
    Route("GET", "/jobs", jobs.list_jobs),
    Route("POST", "/jobs/retry", jobs.retry_jobs, writes=True),
    Route("GET", "/index", reindex.describe_index),
    Route("POST", "/reindex", reindex.reindex, writes=True),
    Route("POST", "/artifacts/{id}/migrate", migration.migrate, writes=True),
    # The use cases that the console adds to `/v1`.
    Route("POST", "/excerpt", excerpts.excerpt),
    Route("GET", "/recent-episodes", recent.recent_episodes),
]
