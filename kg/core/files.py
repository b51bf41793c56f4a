"""Files that a kill or a full disk never leaves half-written, and the package's data folders."""

import os
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ontologies.errors import InputError

_IN_USE = {5, 32}  # Windows' errors for a file that another process, such as a server or an antivirus, has open
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 3)


def replace(source: Path, target: Path) -> None:
    """Renames over `target`, waiting a few seconds for its readers where the system needs them gone."""
    for pause in _PAUSES:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            time.sleep(pause)
    source.replace(target)


def allow_open_files(count: int) -> None:
    """Raises the process's limit on files and sockets, as far as it may. macOS starts at 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        allowed = count if hard == resource.RLIM_INFINITY else min(count, hard)
        if soft != resource.RLIM_INFINITY and soft < count:
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path that takes `path`'s place once the block has succeeded."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except FileExistsError:
        raise InputError(f"{path.parent} is a file, where a folder is needed.") from None
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def data_folder(name: str) -> Path:
    """`shapes` or `sparql`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name
