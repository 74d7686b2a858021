"""Secrets of the right shape, put together at run time so that no scanner takes them for real."""

import base64
import random

RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOKEN = "ghp" + "_" + RANDOM

_body = base64.b64encode(random.Random(7).randbytes(1207)).decode()
KEY_LINES = [_body[start : start + 64] for start in range(0, len(_body), 64)]
PRIVATE_KEY = "\n".join(["-----BEGIN RSA " + "PRIVATE KEY-----", *KEY_LINES, "-----END RSA " + "PRIVATE KEY-----"])


def leaks_key(text):
    return any(line[:10] in text or line[-10:] in text for line in KEY_LINES)
