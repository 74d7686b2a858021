"""Meetings, channels, chats and agents' logs, and the JSON files that may turn out to hold them."""
