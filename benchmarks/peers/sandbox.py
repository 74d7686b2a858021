"""Where a peer runs: an empty folder, a PostgreSQL of its own, and none of the user's settings for it."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from brain.home import Home
from brain.runtime import databases

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
FETCH = "import sys, huggingface_hub as hub; hub.snapshot_download(sys.argv[1], allow_patterns=sys.argv[2:])"
MODEL_FILES = ("*.json", "vocab.txt", "model.safetensors")
WITHHELD = ("HINDSIGHT_", "MEM0_", "OPENAI_", "OPENROUTER_", "OTEL_", "OMP_", "PYTHONPATH")


@dataclass(frozen=True)
class Sandbox:
    home: Home
    database_url: str
    env: dict[str, str]


@contextmanager
def open_sandbox(venv: Path, *models: str) -> Iterator[Sandbox]:
    """The models are fetched first, so that the peer needs nothing beyond loopback."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(WITHHELD)}
    env |= {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    for model in models:
        subprocess.run([venv / "bin/python", "-I", "-c", FETCH, model, *MODEL_FILES], env=env, check=True)
    with TemporaryDirectory() as folder:
        home = Home(Path(folder).resolve())
        try:
            yield Sandbox(home, databases.start_postgres(home), env | {"HF_HUB_OFFLINE": "1"})
        finally:
            databases.stop(home)
