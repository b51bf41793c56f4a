"""First looks at leads: a few pages, read once for all the firms that come to the same site."""

import time
from collections import OrderedDict, defaultdict, deque
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from extractors.model import SiteReading
from kg.core.cache import AnswerCache
from kg.core.clock import instant
from kg.core.locks import KeyedLocks
from kg.core.urls import is_under, site_key
from kg.sources.crawl import Preview, Visit
from kg.sources.websites import strangers
from kg.sources.websites.leads import Lead
from kg.sources.websites.memory import Memory, SiteRecord, Term
from kg.sources.websites.verdicts import Visitor

FIRST_PAGES = 2  # the home page and the legal notice; the contact page follows if neither says whose the site is
KEPT = 1000  # readings, in memory only
MOST_OWNERS = 3  # a page that gives more SIRENs as its own is a list
NETWORK_SECONDS = 30  # a host's silence is its own if another host answered this shortly before it was asked
LASTING = timedelta(days=7)  # an outage that has lasted this long is no longer tried at every build


@dataclass(frozen=True)
class Look:
    preview: Preview
    reading: SiteReading | None
    record: SiteRecord
    cut_off: bool = False  # nothing else was answering either, so the fault may be our network's

    @property
    def is_bad_day(self) -> bool:
        """Its server says that it is in trouble, and has not been saying so for long."""
        return self.preview.answered and self.reading is None and not self.record.until


class Previews:
    """It also gathers the SIRENs that sites give as their own, each a lead for that firm."""

    def __init__(
        self, visitor: Visitor, memory: Memory, cache: AnswerCache, sirens: Collection[str], blacklist: Collection[str]
    ) -> None:
        self.cache = cache
        self.visitor, self.memory, self.sirens, self.blacklist = visitor, memory, sirens, blacklist
        self.last_answer = float("-inf")
        self._by_owner: defaultdict[str, list[Lead]] = defaultdict(list)
        self.untried: set[str] = set()  # the firms that have a lead which `leads_of` has not given yet
        self._looks: OrderedDict[str, Look] = OrderedDict()
        self._doubted: deque[tuple[float, Look]] = deque(maxlen=KEPT)  # cut off, and when
        self._turns = KeyedLocks()
        for record in memory.sites():
            self._note_owners(record)

    def leads_of(self, siren: str) -> list[Lead]:
        self.untried.discard(siren)
        return self._by_owner.get(siren, [])

    def heard(self) -> None:
        """Some host has answered, so those that were silent just before were silent of themselves."""
        self.last_answer = time.monotonic()
        while self._doubted:
            when, look = self._doubted.popleft()
            if when >= self.last_answer - NETWORK_SECONDS:
                self._keep(replace(look, cut_off=False))

    async def look(self, lead: Lead) -> Look:
        async with self._turns[key := site_key(lead.site)]:
            if look := self._looks.get(key):
                self._looks.move_to_end(key)
                return look
            if look := self._failed_already(lead.site):
                return look
            look = await self._fetch(lead.site)
            if look.cut_off and not lead.is_secret:
                self._doubted.append((time.monotonic(), look))
            elif not (look.preview.visit.forgotten or lead.is_secret):
                self._keep(look)
            return look

    def _keep(self, look: Look) -> None:
        key, preview = site_key(look.record.site), look.preview
        if look.reading is None and (preview.answered or preview.visit.status == "unreachable"):
            self.cache.put("failed", {key: [vars(preview.visit), preview.answered]})
        self._looks[key] = replace(look, preview=replace(preview, captures=[]))
        if len(self._looks) > KEPT:
            self._looks.popitem(last=False)
        self.memory.note_site(look.record)
        self._note_owners(look.record)

    def _failed_already(self, site: str) -> Look | None:
        """In this build, before it was stopped and resumed."""
        if not ((failure := self.cache.get("failed", site_key(site))) and (record := self.memory.site(site))):
            return None
        visit, answered = failure
        return Look(Preview(Visit(**visit), [], answered), None, record)

    async def _fetch(self, site: str) -> Look:
        started = time.monotonic()
        preview, reading = await self.visitor.preview(site, FIRST_PAGES, None)
        if reading and len(preview.captures) == FIRST_PAGES and not strangers.has_owner(reading):
            preview, reading = await self.visitor.preview(site, FIRST_PAGES + 1, preview)
        if preview.answered:
            self.heard()
        if reading is None:
            # Off the network, every host is silent, and some systems say of every name that it does not exist.
            was_down = (before := self.memory.site(site)) is not None and before.unread
            record, is_believed = (
                self._failure(site, preview),
                was_down or self.last_answer >= started - NETWORK_SECONDS,
            )
            cut_off = not is_believed and preview.visit.status == "unreachable"
            return Look(preview, None, record if is_believed else replace(record, until=""), cut_off)
        if hindrance := strangers.hindrance(preview.visit, reading):
            return Look(preview, reading, SiteRecord(site, Term.SHORT.until(site), hindrance, unread=True))
        is_listing = is_under(site, self.blacklist) or is_under(preview.visit.url, self.blacklist)
        return Look(preview, reading, strangers.summary(site, reading, is_listing))

    def _failure(self, site: str, preview: Preview) -> SiteRecord:
        """An outage is tried again at the next build; a server's refusal is not."""
        visit, before = preview.visit, self.memory.site(site)
        since = (before and before.down_since) or instant()
        is_an_answer = preview.turned_away or visit.status in ("absent", "robots")
        lasts = is_an_answer or since < instant(datetime.now(UTC) - LASTING)
        until = Term.SHORT.until(site) if lasts and visit.status != "refused" else ""
        return SiteRecord(site, until, visit.reason, unread=visit.status != "absent", down_since=since)

    def _note_owners(self, record: SiteRecord) -> None:
        lead = Lead(record.site, "siren")
        for siren in record.owners if len(record.owners) <= MOST_OWNERS else ():
            if siren in self.sirens and lead not in self._by_owner[siren]:
                self._by_owner[siren].append(lead)
                self.untried.add(siren)
