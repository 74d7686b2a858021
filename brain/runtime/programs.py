"""Programs from conda-forge, installed once into a cache that every home shares."""

import asyncio
import hashlib
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from brain.errors import Unavailable

CHANNEL = "conda-forge"


def install(specs: Sequence[str], *, cache: Path) -> Path:
    """Return the folder of the executables that `specs` name. Only the first call uses the network."""
    prefix = cache / "programs" / hashlib.sha256("\n".join(specs).encode()).hexdigest()[:12]
    finished = prefix / ".installed"
    if not finished.exists():
        _create_shared(prefix.parent)
        with FileLock(prefix.with_suffix(".lock")):
            if not finished.exists():
                _install_afresh(specs, prefix)
                finished.touch()
    return prefix / "bin"


def _install_afresh(specs: Sequence[str], prefix: Path) -> None:
    # Programs have their own path written into them, so they cannot be built aside and renamed.
    for leftover in prefix.parent.glob(f"{prefix.name}*/"):
        shutil.rmtree(leftover)
    print(f"Downloading {', '.join(specs)} from {CHANNEL} into {prefix} (once)", file=sys.stderr)
    try:
        with TemporaryDirectory(prefix=f"{prefix.name}-", dir=prefix.parent) as downloads:
            size = asyncio.run(_download(specs, prefix, Path(downloads)))
    except Exception as error:  # rattler's errors share no base class
        raise Unavailable(f"Could not install {', '.join(specs)} from {CHANNEL}: {error}") from error
    for path in (prefix, *prefix.rglob("*")):
        _share(path)
    print(f"Downloaded {size / 1e6:.0f} MB", file=sys.stderr)


async def _download(specs: Sequence[str], prefix: Path, downloads: Path) -> int:
    import rattler  # slow to import, and needed once

    packages = await rattler.solve(
        [CHANNEL],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads / "packages", show_progress=False)
    return sum(package.size or 0 for package in packages)


def _create_shared(folder: Path) -> None:
    if not folder.exists():
        _create_shared(folder.parent)
        folder.mkdir(exist_ok=True)
        _share(folder)


def _share(path: Path) -> None:
    """Let PostgreSQL's own account run what root installed, whatever root's umask."""
    if not path.is_symlink():
        mode = path.stat().st_mode
        path.chmod(mode | (0o055 if mode & 0o100 else 0o044))
