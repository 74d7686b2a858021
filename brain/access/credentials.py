"""Encrypt the tokens of connected services, under a key that is never in the database.

The key is BRAIN_SECRET_KEY, or else a file in BRAIN_HOME that is made for the first token. Processes that do not share
a home must be given the same key.
"""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet, InvalidToken
from filelock import FileLock

from brain.home import Home
from brain.settings import settings
from connectors.sources.errors import BadCredentials

WRONG_KEY = "its token was encrypted under another key; give every API and worker the same BRAIN_SECRET_KEY"


def encrypt(token: str) -> bytes:
    if settings().secret_key is None:
        _ensure_key_file(Home.current())
    return _load_cipher().encrypt(token.encode())


def decrypt(credential: bytes) -> str:
    """Raises `BadCredentials`."""
    try:
        return _load_cipher().decrypt(credential).decode()
    except (InvalidToken, FileNotFoundError):
        raise BadCredentials(WRONG_KEY) from None


def _ensure_key_file(home: Home) -> None:
    with FileLock(home.key_file.with_suffix(".lock")):
        if not home.key_file.exists():
            home.write_private(home.key_file, f"{secrets.token_urlsafe(32)}\n")


def _load_cipher() -> Fernet:
    given = settings().secret_key
    key = given.get_secret_value() if given else Home.current().key_file.read_text().strip()
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(key.encode()).digest()))
