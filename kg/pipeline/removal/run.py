"""Removals and restrictions, carried out: in the graph, the index, the archive, the caches and old snapshots."""

from dataclasses import dataclass

from kg.core.files import write_text
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.urls import site_key
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten, remember
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Pending, Snapshot, all_snapshots, discard, pointed_snapshot, prune
from kg.pipeline.history import is_readable, readable_snapshots, record_changes
from kg.pipeline.readings import Readings
from kg.pipeline.removal.copies import (
    Cleaning,
    clean_archive,
    clean_caches,
    clean_snapshot,
    sites_of,
    sites_of_others,
)
from kg.pipeline.stages.publish import draft_copy, publish_draft
from kg.sources.discovery.forgetting import forget_discovered

APPLIED = "removals.applied"  # the fingerprint of the list, as it was when every copy was last cleaned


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
    prune(workspace, settings.keep_snapshots)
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
