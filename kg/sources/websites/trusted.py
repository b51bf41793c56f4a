"""Sites taken on trust: those of `--websites` files, pinned ones and those vouched for.

Trust says whose the site was: each build checks that it still is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from datetime import date
from pathlib import Path

import polars as pl

from extractors.model import SiteReading
from kg.core.cache import cache_key, rules
from kg.core.identifiers import siren_of
from kg.core.progress import log
from kg.core.tabular import read_table
from kg.core.tabular.writing import write_table
from kg.core.urls import site_key, site_name
from kg.core.workspace import Workspace
from kg.curation.corrections.site_pins import Decisions
from kg.curation.site_lists import ListedSite, read_links
from kg.sources.crawl import Visit
from kg.sources.registry import Registry
from kg.sources.websites.firms import Firm, firms_in_batches
from kg.sources.websites.history import Marks
from kg.sources.websites.sharing import is_chains
from kg.sources.websites.takeovers import Doubt, digest, doubt_of, marks_of
from kg.sources.websites.verdicts import Read, ReadSites, SiteVerdict, remarks, status_of, withholding
from ontologies.errors import InputError
from ontologies.relations import Relations

VOUCHED_COLUMNS = ["siren", "site", "date", "marks"]
WARNINGS = 5
Chosen = Mapping[str, tuple[str, str]]  # SIREN -> its site, and "trusted" or "pinned"


@dataclass(frozen=True)
class Vouched:
    """The operator's word that a withheld site really is the firm's. It holds for the site as it then was."""

    siren: str
    site: str
    date: str
    marks: str  # parted by spaces

    def covers(self, reading: SiteReading, url: str) -> bool:
        return not set(self.marks.split()).isdisjoint(_marks(reading, url))


def vouched(workspace: Workspace) -> dict[tuple[str, str], Vouched]:
    """By SIREN and `site_key`."""
    if not (path := _file(workspace)).exists():
        return {}
    found = {}
    for row, siren, site, day, marks in read_table(path, VOUCHED_COLUMNS, VOUCHED_COLUMNS).iter_rows():
        try:
            if not siren or not site or not marks:
                raise InputError("it needs a SIREN, a site, and the marks that `enseigne websites vouch` writes.")
            name = site if Path(site).is_absolute() else site_name(site, path.parent)
            found[siren_of(siren), site_key(name)] = Vouched(siren_of(siren), name, day or "", marks)
        except InputError as error:
            raise InputError(f"{path}, row {row}: {error}") from None
    return found


def vouch(workspace: Workspace, siren: str, site: str, reading: SiteReading, url: str) -> None:
    """Notes the operator's word for the site as it now reads."""
    word = Vouched(siren, site, date.today().isoformat(), " ".join(_marks(reading, url)))
    with workspace.deciding():
        rows = [vars(each) for each in (vouched(workspace) | {(siren, site_key(site)): word}).values()]
        write_table(_file(workspace), pl.DataFrame(rows).sort("siren", "site"), excel=False)


def _marks(reading: SiteReading, url: str) -> list[str]:
    """A site that names nobody is known by its text."""
    return marks_of(reading, url) or [f"text:{digest(next(iter(reading.texts.values()), ''))}"]


def _file(workspace: Workspace) -> Path:
    return workspace.decisions / "vouched.csv"


def trusted_sites(
    files: Sequence[Path], restricted: Mapping[str, bool], decisions: Decisions, workspace: Workspace
) -> tuple[Chosen, list[ListedSite]]:
    """With the rows set aside. A pin wins, then the latest file, then its first row, then a site vouched for."""
    chosen = {siren: (site, "pinned") for siren, site in decisions.pins.items() if restricted.get(siren) is False}
    set_aside = []
    for link in (link for path in reversed(files) for link in read_links(path, workspace)):
        siren = link.siren or ""
        if link.fault:
            set_aside.append(link)
        elif siren not in restricted:
            set_aside.append(replace(link, site="", fault="this SIREN is not among the firms of this build"))
        elif restricted[siren]:
            set_aside.append(replace(link, site="", fault="the firm's record is restricted, so its site is not read"))
        elif decisions.rejects(siren, link.site):
            set_aside.append(replace(link, fault="you rejected this site"))
        elif site_key(chosen.setdefault(siren, (link.site, "trusted"))[0]) != site_key(link.site):
            set_aside.append(replace(link, fault=f"the firm already has the site {chosen[siren][0]}"))
    for word in vouched(workspace).values():
        if restricted.get(word.siren) is False and not decisions.rejects(word.siren, word.site):
            chosen.setdefault(word.siren, (word.site, "pinned"))
    return chosen, set_aside


def verdicts_on_trust(
    chosen: Chosen, registry: Registry, read: Read, workspace: Workspace, relations: Relations
) -> dict[str, SiteVerdict]:
    """A site that is parked or plainly someone else's is `withheld`: its verdict has neither site nor URL."""
    if not chosen:
        return {}
    trust = _Trust(read(site for site, _ in chosen.values()), Marks.of(workspace), vouched(workspace), relations)
    firms = (firm for batch in firms_in_batches(registry, list(chosen)) for firm in batch)
    verdicts = {firm.siren: trust.verdict(firm, *chosen[firm.siren]) for firm in firms}
    trust.marks.save()
    unread = sorted({(each.site, each.reasons[1]) for each in verdicts.values() if each.site and each.reasons[1:]})
    for site, reason in unread[:WARNINGS]:
        log.warning("%s: %s.", site, reason)
    if more := len(unread[WARNINGS:]):
        log.warning("%d more listed sites were not read in full; `enseigne explain SIREN` says why.", more)
    return verdicts


@dataclass(frozen=True)
class _Trust:
    sites: ReadSites
    marks: Marks
    vouched: Mapping[tuple[str, str], Vouched]
    relations: Relations

    def verdict(self, firm: Firm, site: str, source: str) -> SiteVerdict:
        siren = firm.siren
        if not (visit := self.sites.visits.get(site)):
            return SiteVerdict(siren, "not-searched", reasons=("its site has not been visited yet",))
        if visit.forgotten:
            return SiteVerdict(siren, "none-found")
        reason = "pinned by you" if source == "pinned" else "listed in your file, and taken on trust"
        doubt, shared = self._outcome(firm, visit) if visit.digest else (None, False)
        if visit.digest and not (doubt and doubt.passing):
            self.marks.entry(siren, site)["lost"] = doubt is not None
        elif self.marks.entry(siren, site).get("lost"):  # an outage does not give it back to the firm
            doubt = Doubt("it was parked or someone else's when it could last be read", lost=True, passing=False)
        if doubt and doubt.lost:
            why = withholding(site, "pinned" if source == "pinned" else "listed", doubt.reason)
            return SiteVerdict(siren, "unreachable" if doubt.passing else "none-found", rejected=(why,), withheld=site)
        if doubt:
            return SiteVerdict(siren, "unreachable", site, site, 1.0, source, (reason, doubt.reason))
        trusted = SiteVerdict(siren, status_of(visit), site, visit.url, 1.0, source, (reason, *remarks(visit)))
        return replace(trusted, shared=shared, stale_since=visit.stale_since)

    def _outcome(self, firm: Firm, visit: Visit) -> tuple[Doubt | None, bool]:
        """It is remembered, so that a rebuild loads only the readings that have changed."""
        siren, site = firm.siren, visit.site
        word = self.vouched.get((siren, site_key(site)))
        key = cache_key(rules(__name__), self.sites.version(site), firm, word)
        if (entry := self.marks.entry(siren, site)).get("key") == key:
            known, shared = entry["outcome"]
            return known and Doubt(*known), shared
        if not (reading := self.sites[site][1]):
            return None, False
        is_vouched = word is not None and word.covers(reading, visit.url)
        former = self.marks.former(siren, site)
        doubt = None if is_vouched else doubt_of(firm, reading, visit.url, self.relations, former)
        if not doubt and not is_vouched:
            self.marks.note(siren, site, marks_of(reading, visit.url))
        shared = not doubt and is_chains(firm, reading)
        entry.update(key=key, outcome=[doubt and astuple(doubt), shared])
        return doubt, shared
