"""Converted models on disk. A model's folder appears whole or not at all, and once it is there nothing is fetched."""

import hashlib
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from brain.errors import Unavailable
from brain.settings import settings

FORMAT = 1  # raise this when an older conversion can no longer be run; it makes every user download again


def prepare() -> None:
    """Fetch every model now, where the user sees it, so that no later job needs the network."""
    for name in (settings().embedder, settings().reranker, settings().entailer):
        converted(name)


def converted(name: str) -> Path:
    """The cached folder of a model, given its Hugging Face name or its own folder."""
    target = _folder(name)
    if not target.is_dir():
        try:
            _install(name, target)
        except OSError as error:
            raise Unavailable(f"Cannot store the model {name} in {target.parent}: {error}. Set BRAIN_CACHE.") from error
    return target


def is_cached(name: str) -> bool:
    return _folder(name).is_dir()


def _folder(name: str) -> Path:
    return settings().cache / "models" / _key(name)


def _key(name: str) -> str:
    """A folder is known by its files too, so that replacing its weights takes effect."""
    folder = Path(name).expanduser()
    files = [file for pattern in ("*.safetensors", "*.onnx*", "onnx/*.onnx*") for file in folder.glob(pattern)]
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
    digest = hashlib.sha256(repr((FORMAT, name, stamps)).encode()).hexdigest()[:12]
    return re.sub(r"[^\w.-]", "-", folder.name)[:80] + f"-{digest}"


def _install(name: str, target: Path) -> None:
    from filelock import FileLock

    from brain.inference.conversion import convert, fetch

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if target.is_dir():
            return
        prefix = f".partial-{target.name}-"
        for abandoned in target.parent.glob(f"{prefix}*"):  # by a process that was stopped as it downloaded
            shutil.rmtree(abandoned)
        with TemporaryDirectory(dir=target.parent, prefix=prefix) as scratch:
            staged = Path(scratch, "converted")
            convert(name, fetch(name, Path(scratch, "download")), staged)
            staged.rename(target)
