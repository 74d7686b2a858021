"""Packs, searches and citations."""

from brain.api.route import Route
from brain.evidence import inspection
from brain.packs import context
from brain.retrieval import search

ROUTES = [
    Route("POST", "/context", context.context),
    Route("GET", "/packs/{id}", context.get_pack),
    Route("POST", "/search", search.search),
    Route("POST", "/inspect", inspection.inspect),
]
