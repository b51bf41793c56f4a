"""Large public files: kept in the user's cache, resumed after a cut, and never used unless whole."""

import hashlib
import io
import json
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import httpx
from filelock import FileLock

from kg.core.files import replace, write_text
from kg.core.http import reachable, service_client
from kg.core.progress import log, progress
from kg.core.settings import Settings
from ontologies.errors import InputError, ServiceError

MEGABYTE = 2**20
FOLDER_LENGTH = 8  # characters of the URL's hash
# Each header that tells a file's version, with the one that asks whether it has changed.
VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def cached_path(url: str, name: str, settings: Settings) -> Path:
    return settings.cache_dir / "downloads" / hashlib.sha256(url.encode()).hexdigest()[:FOLDER_LENGTH] / name


def download(
    url: str, name: str, settings: Settings, check: Callable[[Path], object], since: datetime | None = None
) -> Path:
    """A copy that was confirmed after `since` is used as it is. `check` raises InputError on a damaged file."""
    target = cached_path(url, name, settings)
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name("lock")):
        record = _version_file(target)
        if target.exists() and not _is_sound(target, check):
            target.unlink()
        if target.exists():
            if since and record.exists() and record.stat().st_mtime >= since.timestamp():
                return target
            if not reachable(url, settings):
                log.info("Offline: using the %s that was downloaded earlier.", name)
                return target
        with service_client(f"The download of {name}", settings) as client:
            for tries_left in range(settings.service_retries, -1, -1):
                try:
                    fetch(client, url, target, check)
                    break
                except (httpx.RemoteProtocolError, httpx.ReadError, httpx.ReadTimeout) as error:
                    if not tries_left:
                        raise ServiceError(f"The download of {name} was cut short. Run again to resume it.") from error
    return target


def peek(client: httpx.Client, url: str, size: int) -> bytes:
    """A file's first bytes, whether or not its host takes ranges."""
    with client.stream("GET", url, headers=_asking(0, size)) as reply:
        return next(reply.raise_for_status().iter_raw(size), b"")


def _asking(start: int, size: int) -> dict[str, str]:
    return {"Accept-Encoding": "identity", "Range": f"bytes={start}-{start + size - 1}"}


class RemoteFile(io.RawIOBase):
    """Each read is a request for a range."""

    def __init__(self, client: httpx.Client, url: httpx.URL, length: int) -> None:
        self.client, self.url, self.length, self.position = client, url, length, 0

    @classmethod
    def at(cls, client: httpx.Client, url: str) -> "RemoteFile | None":
        """None if the host takes no ranges. Redirects are followed once, so that every read is of one edition."""
        with client.stream("GET", url, headers=_asking(0, 1)) as reply:
            length = re.search(r"/(\d+)$", reply.raise_for_status().headers.get("Content-Range", ""))
        return cls(client, reply.url, int(length[1])) if length else None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self.position, io.SEEK_END: self.length}[whence]
        return self.position

    def read(self, size: int = -1) -> bytes:
        start = self.position
        end = self.length if size < 0 else min(start + size, self.length)
        if end <= start:
            return b""
        with self.client.stream("GET", self.url, headers=_asking(start, end - start)) as reply:
            if reply.raise_for_status().headers.get("Content-Range") != f"bytes {start}-{end - 1}/{self.length}":
                raise ServiceError("A file changed while it was being read. Run again.")
            self.position = end
            return reply.read()


def fetch(client: httpx.Client, url: str, target: Path, check: Callable[[Path], object]) -> None:
    """Brings `target` up to date, from where an earlier try stopped."""
    part = target.with_name(target.name + ".part")
    headers = {"Accept-Encoding": "identity"}
    start = part.stat().st_size if part.exists() else 0
    if start and (started := _version(part)):
        headers |= {"Range": f"bytes={start}-", "If-Range": next(iter(started.values()))}
    elif target.exists():
        headers |= {VALIDATORS[name]: value for name, value in _version(target).items()}
    with client.stream("GET", url, headers=headers) as reply:
        if reply.status_code == httpx.codes.NOT_MODIFIED:
            _version_file(target).touch()
            return
        if reply.status_code != httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:  # else the part was already whole
            _receive(reply.raise_for_status(), part, start)
    if not _is_sound(part, check):
        part.unlink()
        raise ServiceError(f"{target.name} arrived damaged or truncated, and was discarded. Run again to retry.")
    replace(part, target)
    write_text(_version_file(target), json.dumps(_version(part)))
    _version_file(part).unlink(missing_ok=True)


def _receive(reply: httpx.Response, part: Path, start: int) -> None:
    resumed = re.match(rf"bytes {start}-", reply.headers.get("Content-Range", ""))
    with part.open("ab" if resumed else "wb") as file:
        if not resumed:
            found = {name: reply.headers[name] for name in VALIDATORS if name in reply.headers}
            write_text(_version_file(part), json.dumps({k: v for k, v in found.items() if not v.startswith("W/")}))
        total = (file.tell() + int(reply.headers.get("Content-Length", 0))) // MEGABYTE
        with progress(f"Downloading {part.stem} (MB)", total or None) as advance:
            shown = 0
            for chunk in reply.iter_raw():
                file.write(chunk)
                advance(file.tell() // MEGABYTE - shown)
                shown = file.tell() // MEGABYTE


def _is_sound(path: Path, check: Callable[[Path], object]) -> bool:
    try:
        check(path)
    except InputError:
        return False
    return True


def _version_file(path: Path) -> Path:
    return path.with_name(path.name + ".json")


def _version(path: Path) -> dict[str, str]:
    record = _version_file(path)
    return json.loads(record.read_text(encoding="utf-8")) if record.exists() else {}
