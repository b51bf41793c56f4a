"""Removals and restrictions, carried out: in the graph, the index, the archive, the caches and old snapshots."""

import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from kg.core.cache import open_answers
from kg.core.files import write_text
from kg.core.progress import log, progress
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.urls import is_local, site_key, typed_url
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import FOLDER as ORIGINALS
from kg.curation.corrections.originals import keeps_originals, other_sites
from kg.curation.privacy.forgotten import Forgotten, remember
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Pending, Snapshot, all_snapshots, discard, pointed_snapshot
from kg.graph.tables import SCHEMAS
from kg.pipeline.context import Cleaning
from kg.pipeline.history import is_readable, prune_history, readable_snapshots, record_changes
from kg.pipeline.readings import Readings
from kg.pipeline.stages.publish import draft_copy, publish_draft
from kg.sources.crawl import Archive, DamagedArchiveError, Visit
from kg.sources.discovery.forgetting import forget_discovered
from kg.sources.geocode.cache import keep_only
from kg.sources.registry.summary import DROPPED_FIELDS, REJECTS
from kg.sources.websites.history import LEADS, MARKS, forget_proven
from kg.sources.websites.memory import SEARCHES, forget_searches
from ontologies.errors import EnseigneError

APPLIED = "removals.applied"  # the fingerprint of the list, as it was when every copy was last cleaned
_LEAD = re.compile(r"https?://\S+(?= \(\w+\))")  # as a verdict names one


def sites_of(snapshots: Iterable[Snapshot], sirens: Collection[str]) -> set[str]:
    """Those that these firms have or had, and the leads that were tried for them."""
    found: set[str] = set()
    for snapshot in snapshots:
        found.update(site for siren, site in other_sites(snapshot) if siren in sirens)
        for row in snapshot.tables.read("sites", pl.Series(list(sirens), dtype=pl.String)).iter_rows(named=True):
            said = " ".join([*(row["reasons"] or ()), *(row["rejected"] or ())])
            found.update(filter(None, [row["site"], row["withheld"], *_LEAD.findall(said)]))
    return found


def sites_of_others(snapshots: Iterable[Snapshot], sirens: Collection[str]) -> set[str]:
    """By `site_key`."""
    found: set[str] = set()
    for snapshot in snapshots:
        pairs = [*snapshot.table("sites").select("siren", "site").drop_nulls().collect().rows(), *other_sites(snapshot)]
        found.update(site_key(site) for siren, site in pairs if siren not in sirens)
    return found


def clean_archive(
    storage: Storage, cleaning: Cleaning, doomed: Collection[str], in_use: Collection[str], *, edit: bool
) -> tuple[int, list[Visit]]:
    """The number of sites deleted, and those whose pages were edited; `cleaning` learns their new digests."""
    archive, readings, forgotten, sirens = Archive(storage), Readings(storage), cleaning.forgotten, cleaning.sirens
    for folder in ("archive", "readings"):
        storage.sweep(folder)  # a killed build leaves half-written copies of pages
    visits, deleted, edited = list(archive.visits()), 0, []
    with progress("Cleaning the archive", len(visits)) as advance:
        for visit in visits:
            key = site_key(visit.site)
            if (
                key in doomed
                or any(map(forgotten.covers, (visit.site, visit.url)))
                or (sirens and key not in in_use and _may_be_theirs(visit.site, readings, sirens))
            ):
                archive.forget(visit.site)
                deleted += 1
            elif edit and forgotten.has_contacts and (after := _scrubbed(visit, archive, readings, forgotten)):
                edited.append(after)
                if visit.digest and after.digest:
                    cleaning.digests[visit.digest] = after.digest
            advance(1)
    return deleted, edited


def _may_be_theirs(site: str, readings: Readings, sirens: Collection[str]) -> bool:
    """A former site or a lead, which no snapshot ties to a firm. The copy of a folder costs nothing to make again."""
    if is_local(site):
        return True
    stored = readings.get(site)
    return stored is not None and any(found.value in sirens for found in stored.reading.identifiers)


def _scrubbed(visit: Visit, archive: Archive, readings: Readings, forgotten: Forgotten) -> Visit | None:
    """None if there was nothing to take out."""
    try:
        before = archive.captures(visit.site)
    except DamagedArchiveError:
        return None  # it has just been dropped
    after = [replace(capture, page=page) for capture in before if (page := forgotten.scrub_page(capture.page))]
    cleaned = replace(visit, reason=forgotten.clean(visit.reason))
    if (after, cleaned) == (before, visit):
        return None
    readings.forget(visit.site)  # first: after a kill, clean pages would not tell that it is still there
    return archive.save(cleaned, after)


def clean_caches(workspace: Workspace, cleaning: Cleaning, published: Snapshot | None) -> None:
    """What cannot be cleaned is deleted, and the next build makes it again."""
    shutil.rmtree(workspace.private, ignore_errors=True)
    if cleaning.sirens or cleaning.restrictions or cleaning.forgotten.names:
        _empty(workspace.registry, but=(REJECTS, DROPPED_FIELDS))  # they hold row numbers only
    _empty(workspace.observed)
    if workspace.websites.exists():
        forgotten = cleaning.forgotten
        forget_searches(workspace, cleaning.sirens, forgotten.covers if forgotten.has_contacts else None)
        _empty(workspace.websites, but=(LEADS, MARKS, SEARCHES, workspace.website_answers.name, "rejects.csv"))
        forget_proven(workspace, cleaning.sirens, cleaning.forgotten.covers)
        _clean_rejects(workspace.websites / "rejects.csv", cleaning)
        _clean_answers(workspace.website_answers, cleaning)
    clean_geocoding(workspace, published)


def clean_geocoding(workspace: Workspace, published: Snapshot | None) -> None:
    """The cache does not know whose an address is, so it keeps only those that the graph shows."""
    tables = [published.tables.read(name) for name in ("establishments", "addresses")] if published else []
    keep_only(workspace.geocode, tables)


def drop_pages(workspace: Workspace, archive: Archive, sites: Collection[str], published: Snapshot) -> None:
    """Of sole traders who left the graph: should they object later, no registry that we read might say so."""
    in_use = sites_of_others([published], ())
    for site in sites:
        if site_key(site) not in in_use:
            archive.forget(site)
    clean_geocoding(workspace, published)


def _empty(folder: Path, but: Collection[str] = ()) -> None:
    for path in folder.glob("*"):
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name not in but:
            path.unlink()


def _clean_rejects(path: Path, cleaning: Cleaning) -> None:
    with suppress(FileNotFoundError):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        cells = {cell.strip('"') for line in lines for cell in re.split("[,; ]", line)}
        if not cells.isdisjoint(cleaning.sirens) or any(map(cleaning.forgotten.covers, cells)):
            path.unlink()


def _clean_answers(path: Path, cleaning: Cleaning) -> None:
    """The last copy of each open list stays, since a build falls back on it when the list is down."""
    sirens, covers, lists = cleaning.sirens, cleaning.forgotten.covers, {}
    with suppress(EnseigneError), open_answers(path, since="") as answers:
        lists = {key: answers.get("list", key) for key in answers.keys_of("list")}
    path.unlink(missing_ok=True)
    for kept in lists.values():
        rows = (row for row in kept["rows"] if row["siren"] not in sirens)
        kept["rows"] = [row | {"site": ""} if covers(typed_url(row.get("site") or "") or "") else row for row in rows]
        clean = cleaning.forgotten.clean
        kept["rows"] = [row | {"text": clean(row["text"])} if "text" in row else row for row in kept["rows"]]
    with open_answers(path, since="") as answers:
        answers.put("list", lists)


def clean_snapshot(workspace: Workspace, snapshot: Snapshot, cleaning: Cleaning) -> None:
    """It keeps its tables, which are all that `diff` and `rollback` need."""
    cleaned = cleaning.snapshot(snapshot)
    for name, rows in cleaned.tables.by_name().items():
        snapshot.tables.write(name, rows)
    if keeps_originals(snapshot):
        cleaned.originals.save(snapshot)
    originals = (snapshot.folder / ORIGINALS).glob("[!.]*")
    snapshot.keep_only(workspace, [snapshot.vocabulary_path, *map(snapshot.tables.path, SCHEMAS), *originals])


@dataclass(frozen=True)
class Removal:
    """What a removal took out."""

    kinds: list[str]
    firms: int
    facts: int
    archived_sites: int
    snapshots: int

    def __str__(self) -> str:
        return (
            f"Forgotten ({', '.join(self.kinds)}): {self.firms:,} firms and {self.facts:,} facts left the graph, "
            f"{self.archived_sites:,} archived sites and {self.snapshots:,} snapshots were cleaned or deleted. "
            "Later builds keep it out."
        )


def request_restrictions(workspace: Workspace, settings: Settings, restrictions: Restrictions) -> None:
    """Puts on record those that a snapshot still shows, and removals that were listed by hand."""
    snapshots = readable_snapshots(workspace)
    unmet = restrictions.unmet_in(snapshots)
    if unmet:
        log.info(
            "Newly restricted, and to be masked in every copy: %d firms, %d establishments.",
            len(unmet.firms),
            len(unmet.establishments),
        )
    if unmet or (snapshots and not _is_applied(workspace)):
        held, sites = [snapshot.id for snapshot in all_snapshots(workspace)], sorted(sites_of(snapshots, unmet.firms))
        Pending(held, [], [], unmet.firms, unmet.establishments, sites, settings.storage).record(workspace)


def finish(workspace: Workspace, settings: Settings) -> Removal:
    """Carries out what is on record. Every step repeats harmlessly. The caller holds the build lock."""
    pending = Pending.of(workspace) or Pending()
    settings = settings.model_copy(update={"storage": pending.storage or settings.storage})
    for kind, value in dict.fromkeys(map(tuple, pending.entries)):
        remember(workspace, kind, value)
    cleaning = Cleaning(Forgotten.of(workspace), Restrictions(pending.firms, pending.establishments))
    for snapshot in all_snapshots(workspace):
        if not is_readable(snapshot):
            log.warning("Snapshot %s is damaged, so it cannot be cleaned, and is deleted.", snapshot.id)
            discard(workspace, snapshot)
    published = pointed_snapshot(workspace)
    archived = _clean_pages(workspace, settings, pending, cleaning, published)
    changes = {}
    if published and published.id in pending.snapshots:
        draft = draft_copy(workspace, settings, published, cleaning.snapshot(published))
        published = publish_draft(workspace, settings, draft)
        changes = published.manifest["changes"]
    prune_history(workspace, settings)
    for snapshot in all_snapshots(workspace):
        if snapshot != published:
            clean_snapshot(workspace, snapshot, cleaning)
    clean_caches(workspace, cleaning, published)
    if published:
        record_changes(workspace, settings, published)
    write_text(workspace.root / APPLIED, cleaning.forgotten.fingerprint)
    workspace.pending_removal.unlink(missing_ok=True)
    if workspace.leftovers.exists():
        log.warning(
            "Old files that a server has open could not be deleted. Nothing reads them any more: restart the server, "
            "or run any command once it has let go of them, and they go."
        )
    kinds = sorted({kind for kind, _ in pending.entries})
    firms, facts = changes.get("firms_removed", 0), changes.get("facts_removed", 0)
    return Removal(kinds, firms, facts, archived, len(set(pending.snapshots)))


def _is_applied(workspace: Workspace) -> bool:
    path, fingerprint = workspace.root / APPLIED, Forgotten.of(workspace).fingerprint
    return not fingerprint or (path.exists() and path.read_text(encoding="utf-8") == fingerprint)


def _clean_pages(
    workspace: Workspace, settings: Settings, pending: Pending, cleaning: Cleaning, published: Snapshot | None
) -> int:
    storage, snapshots = Storage.of(workspace, settings), all_snapshots(workspace)
    theirs = {*pending.sites, *sites_of(snapshots, cleaning.sirens)}
    doomed = set(map(site_key, theirs)) - sites_of_others([published] if published else [], cleaning.sirens)
    in_use = sites_of_others(snapshots, cleaning.sirens)
    edit = bool(pending.entries) or not _is_applied(workspace)
    deleted, edited = clean_archive(storage, cleaning, doomed, in_use, edit=edit)
    if published and (due := [visit for visit in edited if visit.digest and site_key(visit.site) in in_use]):
        readings = Readings.prepare(storage, published.vocabulary())
        for visit in due:
            readings.make(visit)  # for `explain` and the workbench
    if workspace.discovery.exists():
        forget_discovered(workspace, settings, doomed)
    return deleted + len(edited)
