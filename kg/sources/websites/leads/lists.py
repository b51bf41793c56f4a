"""Gathers the leads that lists give: the user's own tables, the open lists, and what discovery found."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from kg.core.cache import AnswerCache
from kg.core.http import reachable
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.urls import typed_url
from kg.core.workspace import Workspace
from kg.curation.site_lists import ListedSite, read_links
from kg.sources.websites.leads import Credit, Lead, osm, rge, wikidata
from ontologies.errors import ServiceError

Rows = list[dict[str, str]]
Download = Callable[[Collection[str], Settings], Rows]
OPEN_LISTS: list[tuple[Credit, str, Download]] = [
    (rge.SOURCE, "rge_url", rge.download),
    (wikidata.SOURCE, "wikidata_url", wikidata.download),
    (osm.SOURCE, "overpass_url", osm.download),
]


@dataclass
class Lists:
    leads: defaultdict[str, list[Lead]] = field(default_factory=lambda: defaultdict(list))  # by SIREN, best first
    unowned: list[Lead] = field(default_factory=list)  # leads that name no firm
    rows: dict[str, Rows] = field(default_factory=dict)  # by source
    sources: list[Credit] = field(default_factory=list)
    outages: list[str] = field(default_factory=list)
    set_aside: list[ListedSite] = field(default_factory=list)
    consulted: bool = False  # an open list answered in this build

    def add_file(self, path: Path, source: str, sirens: Collection[str], workspace: Workspace) -> None:
        for link in read_links(path, workspace, anonymous=True):
            if link.fault:
                self.set_aside.append(link)
            elif link.siren is None:
                self.unowned.append(Lead(link.site, source))
            elif link.siren in sirens:
                self.leads[link.siren].append(Lead(link.site, source))
            elif source == "leads":
                self.set_aside.append(
                    ListedSite(path, link.row, link.siren, "", "this firm is not searched in this build")
                )

    def add_rows(self, source: Credit, rows: Rows) -> None:
        self.sources.append(source)
        self.rows[source.key] = rows
        for row in rows:
            if url := typed_url(row.get("site") or ""):
                self.leads[row["siren"]].append(Lead(url, source.key, listed=True))


def gather(
    sirens: Collection[str], rge_files: Sequence[Path], workspace: Workspace, settings: Settings, memo: AnswerCache
) -> Lists:
    lists = Lists()
    for path in settings.lead_files:
        lists.add_file(path, "leads", sirens, workspace)
    for source, setting, download in OPEN_LISTS:
        wanted = source.key in settings.lead_sources and (settings.share_alike or not source.share_alike)
        if source is rge.SOURCE and rge_files:
            lists.add_rows(source, rge.read_files(rge_files, sirens))
        elif wanted and sirens:
            rows = _rows(source, getattr(settings, setting), download, sirens, settings, memo, lists)
            if rows is not None:
                lists.add_rows(source, rows)
    if "discovery" in settings.lead_sources and (discovered := workspace.discovery / "leads.csv").exists():
        lists.add_file(discovered, "discovery", sirens, workspace)
    return lists


def _rows(
    source: Credit,
    url: str,
    download: Download,
    sirens: Collection[str],
    settings: Settings,
    memo: AnswerCache,
    lists: Lists,
) -> Rows | None:
    """A list that is down, or out of reach offline, is replaced by its last copy."""
    if reachable(url, settings):
        question = hashlib.sha256(" ".join([url, *sorted(sirens)]).encode()).hexdigest()
        if (kept := memo.get("list", source.key)) and kept["question"] == question:
            lists.consulted = True
            return list(kept["rows"])
        try:
            log.info("Asking for leads: %s", source.name)
            rows = download(sirens, settings)
            memo.put("list", {source.key: {"question": question, "rows": rows}})
            lists.consulted = True
            return rows
        except ServiceError as error:
            log.warning("%s The build goes on without its news.", error)
            lists.outages.append(str(error).rstrip("."))
    kept = memo.get("list", source.key, however_old=True)
    return kept and [row for row in kept["rows"] if row["siren"] in sirens]
