"""A snapshot's dump, rendered once into a temporary file that every download shares."""

import io
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from tempfile import SpooledTemporaryFile
from typing import Any

from kg.core.progress import log
from ontologies.errors import EnseigneError, Message

GZIP = 16 + zlib.MAX_WBITS
GZIP_LEVEL = 3
IN_MEMORY = 2**24  # bytes
CHUNK = 2**18


class Dump:
    """The file has no name, so it needs no right to the workspace and does not outlive the server."""

    def __init__(self, render: Callable[[], Iterable[bytes]]) -> None:
        self.size, self.complete, self.failed = 0, False, False
        self._file = SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._grown = threading.Condition()
        threading.Thread(target=self._write, args=(render,), daemon=True).start()

    def _write(self, render: Callable[[], Iterable[bytes]]) -> None:
        compressor = zlib.compressobj(GZIP_LEVEL, wbits=GZIP)
        try:
            for piece in render():
                self._append(compressor.compress(piece))
            self._append(compressor.flush())
            self.complete = True
        except Exception as error:
            log.error("The dump could not be rendered: %s", error)
        finally:
            with self._grown:
                self.failed = not self.complete
                self._grown.notify_all()

    def _append(self, content: bytes) -> None:
        with self._grown:
            self._file.seek(self.size)
            self.size += self._file.write(content)
            self._grown.notify_all()

    def wait(self, seconds: float | None = None, beyond: float = float("inf")) -> None:
        """Until it is complete or longer than `beyond` bytes, for that long at most."""
        with self._grown:
            self._grown.wait_for(lambda: self.complete or self.failed or self.size > beyond, seconds)
        if self.failed:
            raise EnseigneError(Message("The dump could not be rendered. The server's log says why."))

    def read(self, start: int, size: int) -> bytes:
        with self._grown:
            self._file.seek(start)
            return self._file.read(size)

    def follow(self) -> Iterator[bytes]:
        """Its bytes as they are written. After a failure the gzip trailer is missing, so the cut shows."""
        sent = 0
        while not (self.complete and sent == self.size):
            self.wait(beyond=sent)
            yield (chunk := self.read(sent, CHUNK))
            sent += len(chunk)


class DumpReader(io.RawIOBase):
    """One download's position in a complete dump. Waitress sends a seekable file without holding a thread."""

    def __init__(self, dump: Dump) -> None:
        self._dump, self._position = dump, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._dump.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        content = self._dump.read(self._position, len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)
