"""Files shared by every worker: a folder, or anything that fsspec reaches, such as S3."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from kg.core.files import replace
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from ontologies.errors import InputError

SCRATCH = ".part"


@cache
def _open(url: str) -> tuple[AbstractFileSystem, str]:
    try:
        # Other workers write too, so a remembered listing would soon be wrong.
        files, root = url_to_fs(url, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise InputError(f"The storage {url} cannot be used: {error}") from None
    return files, root.rstrip("/")


@dataclass(frozen=True)
class Storage:
    """Names are relative, with `/`. It holds only its URL, so it travels to other processes."""

    url: str

    @classmethod
    def of(cls, workspace: Workspace, settings: Settings) -> "Storage":
        return cls(settings.storage or str(workspace.root))

    def _locate(self, name: str) -> tuple[AbstractFileSystem, str]:
        files, root = _open(str(self.url))
        return files, f"{root}/{name}"

    def read(self, name: str) -> bytes | None:
        files, path = self._locate(name)
        try:
            return bytes(files.cat_file(path))
        except FileNotFoundError:
            return None

    def size(self, name: str) -> int | None:
        files, path = self._locate(name)
        try:
            return int(files.size(path))
        except FileNotFoundError:
            return None

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all. Nothing is synced to disk: what is kept here can be made again."""
        files, path = self._locate(name)
        if not isinstance(files, LocalFileSystem):
            files.pipe_file(path, content)  # object stores show an object only once it is complete
            return
        scratch = Path(f"{path}.{uuid.uuid4().hex[:8]}{SCRATCH}")
        scratch.parent.mkdir(parents=True, exist_ok=True)
        try:
            scratch.write_bytes(content)
            replace(scratch, Path(path))
        finally:
            scratch.unlink(missing_ok=True)

    def delete(self, name: str) -> None:
        files, path = self._locate(name)
        with suppress(FileNotFoundError):
            files.rm_file(path)

    def list(self, folder: str) -> list[str]:
        """Every file below a folder, sorted."""
        return [name for name in self._find(folder) if not name.endswith(SCRATCH)]

    def sweep(self, folder: str) -> None:
        """Removes what killed writers left. Call it only while nobody writes."""
        for name in self._find(folder):
            if name.endswith(SCRATCH):
                self.delete(name)

    def _find(self, folder: str) -> Iterator[str]:
        files, root = self._locate("")
        return (path.removeprefix(root) for path in sorted(files.find(root + folder)))
