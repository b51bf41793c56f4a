"""Discovered company sites, handed to the build, which attaches each to its firm once it is proven."""

from collections import defaultdict
from pathlib import Path

import polars as pl

from extractors.site import parse_pages, read_contacts
from kg.core.storage import Storage
from kg.core.tabular import read_table
from kg.core.tabular.writing import write_table
from kg.core.urls import bare_host
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten
from kg.sources.crawl import Archive
from kg.sources.discovery.results import Discoveries
from kg.sources.discovery.session import Session
from kg.sources.discovery.visiting import archived

COLUMNS = ["siren", "site", "profile"]
PAGES_READ = 12
Row = tuple[str | None, str | None, str | None]


def leads_file(workspace: Workspace) -> Path:
    return workspace.discovery / "leads.csv"


def read_leads(workspace: Workspace) -> list[Row]:
    path = leads_file(workspace)
    return read_table(path, COLUMNS, ["site"]).drop("row").rows() if path.exists() else []


def write_leads(workspace: Workspace, rows: list[Row]) -> None:
    if rows:
        table = pl.DataFrame(rows, schema=dict.fromkeys(COLUMNS, pl.String), orient="row")
        write_table(leads_file(workspace), table, excel=False)
    else:
        leads_file(workspace).unlink(missing_ok=True)


def offer_leads(session: Session, results: Discoveries) -> int:
    """Replaces this profile's rows with its relevant company sites, and returns their number."""
    archive = Archive(Storage.of(session.workspace, session.settings))
    urls = defaultdict(list)
    for page in results.pages:
        urls[bare_host(page.url)].append(page.url)
    before, judged = session.crawl_log.get("companies", {}), {}
    for site in (site for site in results.sites if site.relevant_pages):
        judged[site.home] = before.get(site.home)
        if not judged[site.home] or judged[site.home]["pages"] != site.pages:
            captures = (archived(archive, url) for url in sorted(urls[site.site], key=len)[:PAGES_READ])
            reading = read_contacts(parse_pages([capture.page for capture in captures if capture])[0])
            sirens = [found.value for found in reading.identifiers if found.role == "own"]
            judged[site.home] = {"pages": site.pages, "company": reading.kind == "company", "sirens": sirens}
    session.crawl_log.put("companies", judged)
    forgotten = Forgotten.of(session.workspace).sirens
    companies = {
        home: found["sirens"] or [None]
        for home, found in judged.items()
        if found["company"] and forgotten.isdisjoint(found["sirens"])
    }
    with session.workspace.deciding():
        rows = [row for row in read_leads(session.workspace) if row[2] != session.name]
        rows += [(siren, home, session.name) for home, sirens in companies.items() for siren in sirens]
        write_leads(session.workspace, rows)
    return len(companies)
