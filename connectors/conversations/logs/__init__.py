"""Conversation logs. A dialect turns one record into messages; a transcript turns messages into passages."""
