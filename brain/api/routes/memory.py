"""Memories, their review, and the profiles of spaces."""

from brain.api.route import Route
from brain.memory import listing
from brain.memory.live import buffer, turns
from brain.memory.profiles import profiling
from brain.memory.review import conflicts, explaining, inbox, proposing, resolving, reviewing

ROUTES = [
    Route("GET", "/memories", listing.list_memories),
    Route("POST", "/memories", proposing.propose, writes=True),
    Route("GET", "/memories/inbox", inbox.inbox),
    Route("POST", "/memories/review", reviewing.review, writes=True),
    Route("GET", "/memories/{id}", explaining.get_memory),
    Route("GET", "/memories/{id}/revisions", explaining.list_revisions),
    Route("GET", "/memories/{id}/explain", explaining.explain_memory),
    Route("GET", "/conflicts", conflicts.list_conflicts),
    Route("POST", "/conflicts/{id}/resolve", resolving.resolve, writes=True),
    Route("POST", "/turns", turns.process_turn, writes=True),
    Route("POST", "/reflections", turns.reflect, writes=True),
    Route("GET", "/buffers/{id}", buffer.get_buffer),
    Route("POST", "/buffers/{id}", buffer.add_to_buffer, writes=True),
    Route("DELETE", "/buffers/{id}", buffer.clear_buffer, writes=True),
    Route("GET", "/profiles", profiling.list_profiles),
    Route("POST", "/profiles", profiling.profile_spaces, writes=True),
    Route("POST", "/profiles/pin", profiling.pin_label, writes=True),
]
