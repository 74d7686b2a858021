"""A client of the HTTP API. It uses the standard library only, so that it imports quickly."""

from brain.client.transport import Client

__all__ = ["Client"]
