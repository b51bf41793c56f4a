"""A session is one profile with its crawl: a folder under the workspace's `discovery/`."""

import re
import uuid
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import bare_host, site_key, typed_url
from kg.core.workspace import Workspace, WorkspaceBusyError
from kg.sources.discovery.crawl_log import CrawlLog
from kg.sources.discovery.linkers import Linking
from kg.sources.discovery.profile import NOTHING, Profile, merged, suggest
from kg.sources.discovery.reading import PageReading
from ontologies.errors import InputError, Message
from ontologies.text import short_digest, words

PROFILE_FILE, CRAWL_LOG_FILE, FEED_FILE = "profile.toml", "crawl.sqlite", "alerts.atom"
LOCK_FILE = "crawl.lock"
LOCK_SECONDS = 0.5  # longer than `is_running` holds the lock
LONGEST_STEM = 30
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def name_for(examples: Sequence[str]) -> str:
    """A name for a new profile: the same for the same examples, in any order and spelling."""
    keys = sorted(set(map(site_key, examples)))
    hint = re.split(r"[\\/]", keys[0])[-1]
    stem = re.sub(r"[^a-z0-9-]", "", "-".join(words(hint)))[:LONGEST_STEM].strip("-") or "profile"
    return f"{stem}-{short_digest(repr(keys))[:8]}"


def names_in(workspace: Workspace) -> list[str]:
    found = (path.parent.name for path in workspace.discovery.glob(f"*/{PROFILE_FILE}"))
    return sorted(filter(_NAME.fullmatch, found))


def folder_of(workspace: Workspace, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a profile: use lower-case letters, digits and hyphens.")
    return workspace.discovery / name


def crawling(folder: Path) -> AbstractContextManager[object]:
    """The lock of a crawl, for a `with` block. The system frees it if the process dies."""
    try:
        return FileLock(folder / LOCK_FILE).acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise WorkspaceBusyError(Message("The profile %(name)s is already being crawled.", name=folder.name)) from None


class Session:
    """An open profile and its crawl log, for a `with` block. Others may read it and give feedback during a crawl."""

    def __init__(self, workspace: Workspace, settings: Settings, name: str) -> None:
        self.workspace, self.settings, self.name = workspace, settings, name
        self.folder = folder_of(workspace, name)
        self.profile_path = self.folder / PROFILE_FILE
        if not self.profile_path.exists():
            known = ", ".join(names_in(workspace)) or "none"
            raise InputError(f"There is no profile named {name}. This workspace has: {known}.")
        self.crawl_log = CrawlLog(self.folder / CRAWL_LOG_FILE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.crawl_log.close()

    @property
    def profile(self) -> Profile:
        return Profile.load(self.profile_path)

    @property
    def revision(self) -> tuple[int, str]:
        """Changes with the profile's file and with feedback."""
        return self.profile_path.stat().st_mtime_ns, self.crawl_log.get("revision", "")

    @property
    def is_running(self) -> bool:
        try:
            with FileLock(self.folder / LOCK_FILE, timeout=0):
                return False
        except Timeout:
            return True

    @cached_property
    def linking(self) -> Linking:
        profile = self.profile
        linking = Linking(profile.linker, profile.skos, self.workspace, self.settings)
        linking.known.update(self.crawl_log.concepts())
        return linking

    def examples(self) -> list[PageReading]:
        return [reading for _, reading in self.crawl_log.pages("example IS NOT NULL")]

    def update(self, **changes: Any) -> Profile:
        """Applies changes to the profile, then brings its terms in line with the examples and the feedback."""
        with self.workspace.deciding():
            profile = self.profile.changed(**changes)
            profile.concepts = {self._iri(name): weight for name, weight in profile.concepts.items()}
            edits = merged(profile, self.crawl_log.get("suggested", NOTHING), NOTHING)
            after = suggest(edits, *self._sources())
            profile = merged(edits, NOTHING, after)
            self.save_concepts()
            self.save(profile)
            self.crawl_log.put("suggested", after)
            self.crawl_log.put("revision", uuid.uuid4().hex)
        return profile

    def save(self, profile: Profile) -> None:
        if profile != self.profile:
            profile.save(self.profile_path, self.concept_labels())

    def concept_labels(self) -> dict[str, str]:
        return {iri: concept.label for iri, concept in self.crawl_log.concepts().items()}

    def save_concepts(self) -> None:
        """Records the concepts that the linker has met so far."""
        self.crawl_log.save_concepts(list(self.linking.known.values()))

    def mark(self, url: str, relevant: bool | None, *, whole_site: bool = False) -> None:
        """None withdraws a mark. The address of a site whose home page was not read stands for all its pages."""
        address = typed_url(url) or url
        entry = self.crawl_log.entry(address)
        if entry and entry.status == "moved":
            entry = self.crawl_log.entry(entry.reason)
        urls = [entry.url] if entry and entry.status == "read" else []
        if whole_site or (not urls and site_key(address) == bare_host(address)):
            urls = [page.url for page, _ in self.crawl_log.pages() if bare_host(page.url) == bare_host(address)]
        if not urls:
            raise InputError(Message("%(url)s is not among the pages read for %(name)s.", url=url, name=self.name))
        for page_url in urls:
            self.crawl_log.mark(page_url, relevant)
        self.update()

    def stop(self) -> None:
        """Asks the crawl, in whichever process it runs, to end."""
        self.crawl_log.put("stop", True)

    def _iri(self, name: str) -> str:
        if concept := self.linking.named(name):
            return concept.iri
        log.warning("The linker knows no concept %r, so it has no effect.", name)
        return name

    def _sources(self) -> tuple[list[list[PageReading]], list[list[PageReading]]]:
        """Wanted and unwanted. The marked pages of one site count as one source."""
        groups: dict[bool, defaultdict[str, list[PageReading]]] = {True: defaultdict(list), False: defaultdict(list)}
        for entry, reading in self.crawl_log.pages("example IS NOT NULL OR mark IS NOT NULL"):
            groups[entry.mark is not False][entry.example or bare_host(entry.url)].append(reading)
        return list(groups[True].values()), list(groups[False].values())
