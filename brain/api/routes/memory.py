"""Memories, their review, and the profiles of spaces."""

from brain.api.route import Route
from brain.memory import listing
from brain.memory.live import buffer, turns
from brain.memory.profiles import labels
from brain.memory.review import conflicts, explanations, inbox, proposals, resolutions, reviews

ROUTES = [
    Route("GET", "/memories", listing.list_memories),
    Route("POST", "/memories", proposals.propose, writes=True),
    Route("GET", "/memories/inbox", inbox.inbox),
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
]
