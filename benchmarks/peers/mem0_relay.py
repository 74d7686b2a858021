"""Runs in mem0's own environment. Each line that it reads is a call, and it answers with the memories' ids."""

import json
import logging
import sys
import warnings

from mem0 import Memory  # type: ignore[import-not-found]

warnings.simplefilter("ignore", FutureWarning)
logging.disable(logging.WARNING)  # that it is offline, and has no spaCy

with Memory.from_config(json.loads(sys.argv[1])) as memory:
    for method, arguments in map(json.loads, sys.stdin):
        results = getattr(memory, method)(**arguments)["results"]
        print(json.dumps([result["id"] for result in results]), flush=True)
