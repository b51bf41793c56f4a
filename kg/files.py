"""Files that a kill or a full disk never leaves half-written, and the package's data folders."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ontologies.errors import InputError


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
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def data_folder(name: str) -> Path:
    """`shapes` or `sparql`: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "_data" / name
    return installed if installed.is_dir() else package.parent / name
