"""Packs, searches and citations."""

from brain.api.route import Route
from brain.lookup import inspection, search
from brain.packs import context
from brain.retrieval import glossary

ROUTES = [
    Route("POST", "/context", context.context),
    Route("GET", "/packs/{id}", context.get_pack),
    Route("POST", "/search", search.search),
    Route("POST", "/inspect", inspection.inspect),
    Route("GET", "/glossary", glossary.list_glossary),
    Route("POST", "/glossary", glossary.add_to_glossary, writes=True),
    Route("DELETE", "/glossary/{id}", glossary.remove_from_glossary, writes=True),
]
