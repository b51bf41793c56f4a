"""What the extractors made of each archived site, kept until its pages, the vocabulary or the extractors change."""

import gzip
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

import msgspec
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from extractors.model import Page, Rejection, SiteReading
from extractors.site import SiteReader
from kg.core.cache import Cache, cache_key, rules
from kg.core.storage import Storage
from kg.sources.crawl.archive import Archive, DamagedArchiveError, Visit, reading_name
from ontologies.vocabulary import Vocabulary

VOCABULARY = "readings/vocabulary.json"
TEXT_PER_SITE = 30_000  # characters kept for search, first pages first


@with_config(ConfigDict(extra="forbid"))  # or a reading of another shape would pass for an empty one
@dataclass(frozen=True)
class Stored:
    reading: SiteReading
    fetched: str  # when the home page last changed


_JSON = TypeAdapter(Stored)


@dataclass(frozen=True)
class Readings:
    """It holds only names, so that it travels to workers; they fetch the vocabulary from the storage."""

    storage: Storage
    vocabulary: str = ""  # its fingerprint, which those who only look at readings need not know
    # It travels too, or a worker with other library versions would store readings that never count as fresh.
    code: str = field(default_factory=lambda: rules(__name__))

    @classmethod
    def prepare(cls, storage: Storage, vocabulary: Vocabulary) -> "Readings":
        """Puts the vocabulary in the storage, so that any worker can make readings."""
        storage.write(VOCABULARY, msgspec.json.encode(vocabulary))
        return cls(storage, vocabulary.fingerprint)

    def cache(self, digest: str | None) -> Cache:
        """For the reading of the pages that have this digest."""
        return Cache(cache_key(self.code, digest, self.vocabulary))

    def is_fresh(self, visit: Visit) -> bool:
        """Whether the stored reading is of these pages, by today's rules, and whole."""
        return self.cache(visit.digest).read(self.storage, reading_name(visit.site)) is not None

    def get(self, site: str) -> Stored | None:
        """The last reading, fresh or not. One that is damaged, or of an earlier shape, is read again from the pages."""
        if content := Cache().read(self.storage, reading_name(site)):
            with suppress(ValidationError):
                return _JSON.validate_json(gzip.decompress(content))
        with suppress(DamagedArchiveError):
            if self.storage.size(reading_name(site)) is not None and (pages := Archive(self.storage).pages(site)):
                return self._stored(pages)
        return None

    def make(self, visit: Visit, fatal: frozenset[int] = frozenset()) -> None:
        """Reads the site and stores the result. `fatal` numbers the pages that killed a worker, to be skipped."""
        stored = self._stored(Archive(self.storage).pages(visit.site), fatal)
        content = gzip.compress(_JSON.dump_json(stored), compresslevel=1)
        self.cache(visit.digest).write(self.storage, reading_name(visit.site), content)

    def read(self, pages: list[Page]) -> SiteReading:
        return _reader(self).read(pages) if pages else SiteReading()

    def glance(self, pages: list[Page]) -> SiteReading:
        """The reading that would be stored of these pages."""
        return self._stored(pages).reading

    def forget(self, site: str) -> None:
        self.storage.delete(reading_name(site))

    def _stored(self, pages: list[Page], fatal: frozenset[int] = frozenset()) -> Stored:
        reading = self.read([page for number, page in enumerate(pages) if number not in fatal])
        reading.rejections += [
            Rejection("page", pages[number].name, "the process that read it died", pages[number].url)
            for number in fatal
        ]
        return Stored(replace(reading, mentions=[], texts=capped_texts(reading.texts)), pages[0].fetched)


@lru_cache(maxsize=1)
def _reader(readings: Readings) -> SiteReader:
    return SiteReader(stored_vocabulary(readings))


@lru_cache(maxsize=1)
def stored_vocabulary(readings: Readings) -> Vocabulary:
    return msgspec.json.decode(readings.storage.read(VOCABULARY) or b"", type=Vocabulary)


def capped_texts(texts: dict[str, str]) -> dict[str, str]:
    """The first pages' texts, up to `TEXT_PER_SITE` characters in all."""
    kept, room = {}, TEXT_PER_SITE
    for page, text in texts.items():
        # Whole lines only: half a name or mailbox would escape masking.
        if fitting := text if len(text) <= room else text[:room].rpartition("\n")[0]:
            kept[page] = fitting
            room -= len(fitting)
    return kept
