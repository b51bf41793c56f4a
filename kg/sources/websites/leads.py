"""Where a firm's website may be: lists, users' tables, discovery, and links from directories."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import polars as pl

from extractors.matching.firm_names import FirmName
from extractors.model import SiteReading
from kg.core.settings import Settings
from kg.core.urls import clean_url, host_of, is_local, is_under, typed_url
from kg.core.workspace import Workspace
from kg.curation.site_lists import ListedSite, read_links
from kg.sources.open_lists import SOURCES, Listings, is_chosen
from kg.sources.registry import Registry
from kg.sources.websites.firms import Firm, firms_of
from kg.sources.websites.verdicts import Read
from ontologies.errors import InputError
from ontologies.places import city_of
from ontologies.text import words

MAX_REFERRALS = 2
SHORTEST_NAME = 3  # letters, for a name to be looked for in a link
_INVITATION = re.compile(r"\bsite (?:web|internet|officiel)|\b(?:voir|visiter|visitez) (?:le|son|notre) site|\bwebsite")


@dataclass(frozen=True, slots=True)
class Lead:
    site: str
    source: str  # the key of an open list, or "leads", "discovery", "guess", "siren", "search" or "link"
    listed: bool = False  # a list gives this site for this very SIREN
    proven: bool = False  # an earlier build proved it

    @property
    def is_secret(self) -> bool:
        """Search providers forbid keeping their results, so those are not named until they are proven."""
        return self.source == "search" and not self.proven

    @property
    def is_speculative(self) -> bool:
        """Only a name ties it to the firm, so it is most often a stranger's, and its silence says nothing."""
        return not (self.listed or self.is_asked_for or self.source in ("siren", "search", "link"))

    @property
    def is_asked_for(self) -> bool:
        """The operator gave it, or it was once proven: every build tries it afresh."""
        return self.proven or self.source in ("leads", "discovery") or is_local(self.site)

    @property
    def label(self) -> str:
        return "a search result" if self.is_secret else f"{self.site} ({self.source})"


def lists_by_siren(source: str | None) -> bool:
    """Whether that source is an open list that gives each site for a very SIREN, so that its word counts."""
    return source in SOURCES and SOURCES[source].lead_points > 0


class KnownLeads:
    """The leads that need no guessing or searching: the user's own, then the open lists', then discovery's."""

    def __init__(self, registry: Registry, sirens: Collection[str], workspace: Workspace, partial: bool) -> None:
        self.registry, self.sirens, self.workspace, self.partial = registry, sirens, workspace, partial
        self.by_siren: defaultdict[str, list[Lead]] = defaultdict(list)  # best first
        self.set_aside: list[ListedSite] = []  # the rows of files that are not used
        self._unowned: list[Lead] = []

    def gather(self, given: Sequence[tuple[str, str]], listings: Listings, settings: Settings, read: Read) -> None:
        for siren, site in given:
            self.by_siren[siren].append(Lead(site, "leads"))
        for path in settings.lead_files:
            self._add_file(path, "leads")
        for siren, site, source in listings.leads():
            self.by_siren[siren].append(Lead(site, source, listed=lists_by_siren(source)))
        if is_chosen("discovery", settings) and (discovered := self.workspace.discovery / "leads.csv").exists():
            self._add_file(discovered, "discovery")
        if self._unowned:
            for siren, lead in _possible_owners(self._unowned, self.registry, read):
                self.by_siren[siren].append(lead)

    def _add_file(self, path: Path, source: str) -> None:
        for link in read_links(path, self.workspace, anonymous=True):
            if link.fault:
                self.set_aside.append(link)
            elif link.siren is None and not self.partial:  # a run on a few firms visits nobody else's site
                self._unowned.append(Lead(link.site, source))
            elif link.siren and link.siren in self.sirens:
                self.by_siren[link.siren].append(Lead(link.site, source))
            elif source == "leads":
                self.set_aside.append(replace(link, site="", fault="this firm is not searched in this build"))


def _possible_owners(leads: Sequence[Lead], registry: Registry, read: Read) -> Iterator[tuple[str, Lead]]:
    """The SIRENs that each site gives as its own; else the firms of its towns that share a word with its names."""
    sites = read(lead.site for lead in leads)
    wanted: defaultdict[tuple[str, str], list[Lead]] = defaultdict(list)
    for lead in leads:
        if lead.site not in sites.visits or not (reading := sites[lead.site][1]):
            continue
        yield from ((found.value, lead) for found in reading.identifiers if found.role == "own")
        towns = {address.commune for address in reading.addresses if address.role == "own" and address.commune}
        for town in towns | set(reading.towns):
            for word in _telling_words([*reading.names, *reading.people]):
                wanted[city_of(town), word].append(lead)
    cities = {city for city, _ in wanted}
    codes = [code for code in registry.establishments["commune"].drop_nulls().unique() if city_of(code) in cities]
    local = registry.establishments.filter(pl.col("commune").is_in(codes))["siren"].unique().to_list()
    for firm in firms_of(registry, local):
        for city in {city_of(premises.code) for premises in firm.premises if premises.code}:
            for word in sorted(_telling_words(firm.names)):
                yield from ((firm.siren, lead) for lead in wanted.get((city, word), ()))


def _telling_words(names: list[str]) -> set[str]:
    return {word for name in map(FirmName.of, names) for word in (*name.key_words, "".join(name.words))}


def referrals(firm: Firm, reading: SiteReading, blacklist: Collection[str]) -> list[Lead]:
    """A directory's or a social page's links that bear the firm's name; then, on a page about it, its "site web"."""
    keys = [key for name in firm.names if len(key := "".join(FirmName.of(name).key_words)) >= SHORTEST_NAME]
    about_it = any(key in _joined(" ".join(reading.texts.values())) for key in keys)
    named, invited = [], []
    for link, context in reading.links:
        url = _unwrapped(link)
        if url and not is_under(url, blacklist):
            if any(key in _joined(host_of(url)) or key in _joined(context) for key in keys):
                named.append(url)
            elif about_it and _INVITATION.search(" ".join(words(context))):
                invited.append(url)
    return [Lead(url, "link") for url in list(dict.fromkeys(named + invited))[:MAX_REFERRALS]]


def _joined(text: str) -> str:
    return "".join(words(text))


def _unwrapped(link: str) -> str | None:
    """Social sites send visitors through a page of their own: `/l.php?u=https://…`."""
    url = clean_url(link)
    targets = (values[0] for values in parse_qs(urlsplit(url or "").query).values())
    return next(filter(None, map(clean_url, targets)), url)


def blacklist(workspace: Workspace | None = None) -> frozenset[str]:
    """The domains that are never a firm's own site, as the workspace's own list leaves them."""
    domains = set(_lines(Path(__file__).with_name("blacklist.txt")))
    if workspace and (own := workspace.decisions / "blacklist.txt").exists():
        for line in _lines(own):
            if not (url := typed_url(line.lstrip("!*. "))):
                raise InputError(f"{own}: {line!r} is not a domain.")
            (domains.discard if line.startswith("!") else domains.add)(host_of(url).removeprefix("www."))
    return frozenset(domains)


def _lines(path: Path) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in path.read_text("utf-8-sig", errors="replace").splitlines())
    return [line for line in lines if line]
