"""A client of the HTTP API. It uses the standard library only, so that it imports quickly."""

from brain.client.brain import Brain
from brain.client.discovery import connect
from brain.client.replies import Citation, Episode, Memory, Pack, Proposed, Verification
from brain.client.transport import Client, Json
from brain.errors import BrainError

__all__ = [
    "Brain",
    "BrainError",
    "Citation",
    "Client",
    "Episode",
    "Json",
    "Memory",
    "Pack",
    "Proposed",
    "Verification",
    "connect",
]
