"""Enriching a list: identify its firms, search for those that the graph lacks, and answer every row."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kg.build import registry_stage as stage
from kg.build.attempt import saved_recipe, started_at
from kg.crawl.sites import is_local, site_name
from kg.enrich.answers import COLUMNS, Answers
from kg.enrich.identifying import Identity, identify, without_record
from kg.enrich.questions import Question, questions_of, read_list
from kg.enrich.sources import Annex, Sources
from kg.enrich.writing import write_enriched
from kg.graph.snapshots import NoSnapshotError, Snapshot, current_snapshot
from kg.registry import Registry
from kg.rights.forgotten import Forgotten
from kg.services import reachable
from kg.settings import Settings
from kg.spreadsheets import table_format
from kg.websites.leads.dns import can_resolve
from kg.workspace import Workspace
from ontologies.errors import InputError


@dataclass(frozen=True)
class Enrichment:
    rows: pl.DataFrame  # the added columns, row for row with the file

    def __str__(self) -> str:
        counts = self.rows["status"].value_counts().sort("count", "status", descending=[True, False])
        lines = [f"{len(self.rows):,} rows", *(f"  {count:>6,}  {status}" for status, count in counts.iter_rows())]
        if unsearched := len(self.rows.filter(status="none-found", searched="no")):
            lines.append(f"{unsearched:,} of the none-found rows were not searched, so they may well have a site.")
        if "unreachable" in counts["status"]:
            lines.append("Run the same command again later to retry the unreachable rows.")
        return "\n".join(lines)


def enrich(root: Path, settings: Settings, path: Path, output: Path | None, columns: Mapping[str, str]) -> Enrichment:
    if output and table_format(output) and output.resolve() == path.resolve():
        raise InputError(f"{output} is the file to enrich. Give another name after -o.")
    sheet = read_list(path, columns)
    questions = questions_of(sheet)
    if not (root / "workspace.json").exists() and not stage.services_reachable(settings):
        raise InputError(f"{root} is not a workspace, and --offline forbids the registry's services. Pick one with -w.")
    workspace = Workspace.open(root, create=True)
    with workspace.building():
        annex = Annex(workspace.root)
        since = started_at(annex.registry / "started")
        sources = Sources(annex, settings, saved_recipe(workspace), _snapshot(workspace), since)
        identities = identify(questions, sources, Forgotten.of(workspace).sirens)
        answers = Answers(*_completed(identities, sources, path.parent), settings.publish_personal)
        cells = {
            question: answers.of(one if one.status or one.siren in answers.firms else without_record(one, sources))
            for question, one in identities.items()
        }
        enrichment = Enrichment(pl.DataFrame([cells[question] for question in questions], schema=COLUMNS))
        if output:
            write_enriched(path, sheet, enrichment.rows, output)
        if not sources.outage:  # else the next run goes on from the replies received
            for folder in (annex.registry, annex.websites):
                shutil.rmtree(folder, ignore_errors=True)
    return enrichment


def _snapshot(workspace: Workspace) -> Snapshot | None:
    try:
        snapshot = current_snapshot(workspace)
    except NoSnapshotError:
        return None
    snapshot.check_intact()
    return snapshot


def _completed(
    identities: dict[Question, Identity], sources: Sources, folder: Path
) -> tuple[Registry, Snapshot | None]:
    """The records of the listed firms, and a graph in which the active ones have been searched."""
    numbers = sorted({identity.number for identity in identities.values() if identity.siren})
    in_graph = sources.published({number[:9] for number in numbers})
    missing = stage.absent(numbers, in_graph)
    records = stage.joined(in_graph, sources.beyond_the_graph(missing))
    active = stage.still_open(records)
    added = sorted(_held(missing, records, active) - set(in_graph.firms["siren"]))
    leads = [(siren, site) for siren, site in _leads(identities, sources.settings, folder) if siren]
    due = {number[:9] for number in added} | _worth_another_search(sources, active, {siren for siren, _ in leads})
    if not due:
        return records, sources.snapshot
    from kg.enrich.extending import extend  # the extractors are slow to import

    leads = [(siren, site) for siren, site in leads if siren in due]
    return records, extend(sources, saved_recipe(sources.annex), stage.only(active, due), added, leads)


def _held(numbers: list[str], records: Registry, active: Registry) -> set[str]:
    """Those that are active. An establishment that is unknown, unlike a closed one, stands for its firm."""
    firms_instead = [number[:9] for number in stage.absent(numbers, records)]
    wanted = [*numbers, *firms_instead]
    return set(wanted) - set(stage.absent(wanted, active))


def _leads(identities: dict[Question, Identity], settings: Settings, folder: Path) -> Iterator[tuple[str | None, str]]:
    """The file's own websites. A cell that is no address, or one out of reach, is left aside."""
    for question, identity in identities.items():
        if question.website and re.search(r"\w", question.website):
            with suppress(InputError):
                site = site_name(question.website, folder)
                if is_local(site) or reachable(site, settings) or can_resolve(settings):
                    yield identity.siren, site


def _worth_another_search(sources: Sources, active: Registry, with_leads: set[str]) -> set[str]:
    if sources.snapshot is None:
        return set()
    sites = sources.snapshot.tables.read("sites", active.firms.filter(restricted=False)["siren"])
    unsettled = pl.col("status").is_in(["unreachable", "not-searched"]) & can_resolve(sources.settings)
    has_lead = pl.col("siren").is_in(list(with_leads)) & (pl.col("status") != "found")
    return set(sites.filter(unsettled | has_lead)["siren"])
