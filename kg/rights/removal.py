"""Removal on request: out of the graph, the index, the archive and old snapshots."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass

import phonenumbers
import polars as pl
from stdnum.fr import siren as sirens
from stdnum.fr import siret as sirets

from kg.build.pipeline import republish
from kg.build.readings import Readings
from kg.crawl import Archive
from kg.crawl.sites import host_of, is_local, is_under, site_key, typed_url
from kg.discover.forgetting import forget_discovered
from kg.graph.snapshots import Snapshot, all_snapshots, current_snapshot, pins
from kg.graph.tables import SCHEMAS
from kg.progress import progress
from kg.rights.forgotten import Forgotten, remember
from kg.rights.masking import MAILBOX
from kg.settings import Settings
from kg.sparql.statistics import FILE_NAME as STATISTICS_FILE
from kg.storage import Storage
from kg.workspace import Workspace
from ontologies.errors import InputError


@dataclass(frozen=True)
class Removal:
    kinds: list[str]
    firms: int
    facts: int
    archived_sites: int
    snapshots: int

    def __str__(self) -> str:
        return (
            f"Forgotten ({', '.join(self.kinds)}): {self.firms:,} firms and {self.facts:,} facts left the graph, "
            f"{self.archived_sites:,} archived sites and {self.snapshots:,} old snapshots were cleaned or deleted. "
            "Later builds keep it out."
        )


def identify(given: str) -> tuple[str, str]:
    """The kind of a value, and its usual spelling."""
    value = given.strip().removeprefix("mailto:").removeprefix("tel:")
    digits = re.sub(r"[\s.]", "", value)
    if "@" in value and MAILBOX.fullmatch(value):
        return "email", value.lower()
    if sirens.is_valid(digits) or sirets.is_valid(digits):
        return "siren", digits[:9]
    # Nine bare digits that fail their check are a mistyped SIREN, not a number without its zero.
    if re.fullmatch(r"[+0(][\d()/-]{9,}", digits) and phonenumbers.is_possible_number_string(value, "FR"):
        return "phone", digits
    if re.search(r"[^\W\d]|^[1-9]\d*(\.\d+){3}(:|$)", value) and (url := typed_url(value)):
        return "domain", host_of(url).removeprefix("www.")
    raise InputError(f"{given!r} is not a valid SIREN, domain, e-mail or phone number.")


def forget(workspace: Workspace, settings: Settings, values: Sequence[str]) -> Removal:
    """Safe to run again after an interruption: the request is recorded first, and every step repeats harmlessly."""
    identified = [identify(value) for value in values]
    with workspace.building():
        for given, (kind, value) in zip(values, identified, strict=True):
            if kind == "domain":
                _refuse_page_of_shared_host(workspace, given, value)
        remember(workspace, identified)
        forgotten, old = Forgotten.of(workspace), all_snapshots(workspace)
        doomed, in_use = _sites_of(old, forgotten)
        archived = _clean_archive(Storage.of(workspace, settings), forgotten, doomed, in_use)
        if workspace.discovery.exists():
            forget_discovered(workspace, settings, doomed)
        for stage in (workspace.observed, workspace.websites, *([workspace.registry] if forgotten.sirens else [])):
            shutil.rmtree(stage, ignore_errors=True)  # caches, which the next build makes again
        changes = republish(workspace, settings, afresh=True).manifest["changes"] if old else {}
        _clean_snapshots(workspace, forgotten)
    kinds = sorted({kind for kind, _ in identified})
    return Removal(kinds, changes.get("firms_removed", 0), changes.get("facts_removed", 0), archived, len(old))


def _refuse_page_of_shared_host(workspace: Workspace, given: str, domain: str) -> None:
    """One firm's page on a social network or a chain's site must not take every other firm's with it."""
    snapshots = all_snapshots(workspace)
    if not snapshots or not re.search(r"[/?:]", site_key(typed_url(given) or "")):
        return
    links = snapshots[-1].table("facts").filter(pl.col("kind").is_in(["website", "profile"]))
    firms = {siren for siren, url in links.select("siren", "value").collect().iter_rows() if is_under(url, {domain})}
    if len(firms) > 1:
        raise InputError(
            f"{given} is one part of {domain}, which {len(firms):,} firms use, so nothing was forgotten. Give the "
            f"firm's SIREN, or reject the link with `enseigne correct`; to forget it all, give {domain} alone."
        )


def _sites_of(snapshots: list[Snapshot], forgotten: Forgotten) -> tuple[set[str], set[str]]:
    """The sites that only forgotten firms have or had, and those that other firms still have."""
    theirs = pl.col("siren").is_in(list(forgotten.sirens))
    found = [snapshot.tables.read("sites").drop_nulls("site") for snapshot in snapshots]
    kept = set(map(site_key, found[-1].filter(~theirs)["site"])) if found else set()
    return {site_key(site) for rows in found for site in rows.filter(theirs)["site"]} - kept, kept


def _clean_archive(storage: Storage, forgotten: Forgotten, doomed: set[str], in_use: set[str]) -> int:
    archive, readings = Archive(storage), Readings(storage, "")
    for folder in ("archive", "readings"):
        storage.sweep(folder)  # a killed build leaves half-written copies of pages
    visits, touched = list(archive.visits()), 0
    with progress("Cleaning the archive", len(visits)) as advance:
        for visit in visits:
            key = site_key(visit.site)
            if (
                key in doomed
                or any(is_under(url, forgotten.domains) for url in (visit.site, visit.url))
                or (forgotten.sirens and key not in in_use and _may_be_theirs(visit.site, readings, forgotten))
            ):
                archive.forget(visit.site)
                touched += 1
            elif forgotten.has_contacts and archive.rewrite(visit.site, forgotten.scrub):
                readings.forget(visit.site)
                touched += 1
            advance(1)
    return touched


def _may_be_theirs(site: str, readings: Readings, forgotten: Forgotten) -> bool:
    """A former site or a lead, which no snapshot ties to a firm. The copy of a folder costs nothing to make again."""
    if is_local(site):
        return True
    stored = readings.get(site)
    return stored is not None and any(found.value[:9] in forgotten.sirens for found in stored.reading.identifiers)


def _clean_snapshots(workspace: Workspace, forgotten: Forgotten) -> None:
    """A pinned snapshot keeps its cleaned tables, which is what a comparison needs; the others go."""
    pinned = set(pins(workspace).values())
    for snapshot in all_snapshots(workspace):
        if snapshot == current_snapshot(workspace):
            continue
        if snapshot.id not in pinned:
            shutil.rmtree(snapshot.folder)
            continue
        for folder in snapshot.folder.glob("*/"):
            if folder != snapshot.tables.folder:
                shutil.rmtree(folder)
        for derived in (snapshot.folder / STATISTICS_FILE, snapshot.tables.discovered):
            derived.unlink(missing_ok=True)
        for name in SCHEMAS:
            snapshot.tables.write(name, forgotten.removed_from(name, snapshot.tables.read(name)))
        snapshot.seal(snapshot.manifest)
