"""What the extractors made of each archived site, kept until its pages or the vocabulary change."""

import gzip
import tempfile
import zlib
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path

from pydantic import TypeAdapter

from extractors.model import Page, Rejection, SiteReading
from extractors.site import VERSION, SiteReader
from kg.core.storage import Storage
from kg.sources.crawl import Archive, Visit
from kg.sources.crawl.archive import reading_name
from ontologies.vocabulary import Vocabulary

FOLDER = "readings"
TEXT_PER_SITE = 30_000  # characters kept for search, first pages first


@dataclass(frozen=True)
class Stored:
    reading: SiteReading
    fetched: str  # when the home page last changed


_JSON = TypeAdapter(Stored)


@dataclass(frozen=True)
class Readings:
    """It holds only names, so that it travels to workers; they fetch the vocabulary from the storage."""

    storage: Storage
    vocabulary: str

    @classmethod
    def prepare(cls, storage: Storage, vocabulary: Vocabulary) -> "Readings":
        readings = cls(storage, vocabulary.fingerprint)
        with tempfile.TemporaryDirectory() as folder:
            vocabulary.save(copy := Path(folder, "vocabulary.json"))
            storage.write(f"{FOLDER}/vocabulary.json", copy.read_bytes())
        return readings

    def key(self, digest: str | None) -> str:
        return f"{digest} {self.vocabulary} {VERSION} {_release()}"

    def is_fresh(self, visit: Visit) -> bool:
        """Whether the stored reading is of these pages, and whole."""
        header, content = self._split(visit.site)
        return header == f"{self.key(visit.digest)} {zlib.crc32(content)}"

    def get(self, site: str) -> Stored | None:
        header, content = self._split(site)
        if not header.endswith(f" {zlib.crc32(content)}"):
            return None
        return _JSON.validate_json(gzip.decompress(content))

    def make(self, visit: Visit, fatal: frozenset[int] = frozenset()) -> None:
        """`fatal` numbers the pages that killed a worker: they are skipped, and the reading says so."""
        pages = Archive(self.storage).pages(visit.site)
        reading = self.read([page for number, page in enumerate(pages) if number not in fatal])
        reading.rejections += [
            Rejection("page", pages[number].name, "the process that read it died", pages[number].url)
            for number in fatal
        ]
        kept = replace(reading, mentions=[], texts=_capped(reading.texts))
        content = gzip.compress(_JSON.dump_json(Stored(kept, pages[0].fetched)), compresslevel=1)
        header = f"{self.key(visit.digest)} {zlib.crc32(content)}\n"
        self.storage.write(reading_name(visit.site), header.encode() + content)

    def read(self, pages: list[Page]) -> SiteReading:
        return _reader(self).read(pages) if pages else SiteReading()

    def forget(self, site: str) -> None:
        self.storage.delete(reading_name(site))

    def _split(self, site: str) -> tuple[str, bytes]:
        header, _, content = (self.storage.read(reading_name(site)) or b"").partition(b"\n")
        return header.decode(errors="replace"), content


@lru_cache(maxsize=1)
def _release() -> str:
    return version("enseigne")


@lru_cache(maxsize=1)
def _reader(readings: Readings) -> SiteReader:
    return SiteReader(stored_vocabulary(readings))


@lru_cache(maxsize=1)
def stored_vocabulary(readings: Readings) -> Vocabulary:
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "vocabulary.json")).write_bytes(readings.storage.read(f"{FOLDER}/vocabulary.json") or b"")
        return Vocabulary.load(copy)


def _capped(texts: dict[str, str]) -> dict[str, str]:
    kept, room = {}, TEXT_PER_SITE
    for page, text in texts.items():
        # Whole lines only: half a name or mailbox would escape masking.
        if fitting := text if len(text) <= room else text[:room].rpartition("\n")[0]:
            kept[page] = fitting
            room -= len(fitting)
    return kept
