"""Conversations that other programs export: meetings, channels and chats."""
