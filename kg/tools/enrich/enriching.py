"""Enriching a list: identify its firms, search for those that the graph lacks, and answer every row."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import polars as pl

from kg.core.clock import instant
from kg.core.http import reachable
from kg.core.identifiers import siren_of
from kg.core.settings import Settings
from kg.core.tabular.writing import table_format
from kg.core.urls import is_local
from kg.core.workspace import Workspace
from kg.curation.corrections.site_pins import Decisions
from kg.curation.site_lists import listed_site
from kg.graph.snapshots import NoSnapshotError, Snapshot, current_snapshot
from kg.graph.tables import empty
from kg.pipeline.attempt import started_at
from kg.pipeline.context import RunContext, TableSet
from kg.pipeline.opening import open_workspace
from kg.pipeline.run import ListedLeads, add_firms, annotate, search_firms, start_aside
from kg.pipeline.stages.gather import tells_more
from kg.pipeline.stages.registry import services_reachable
from kg.search.matching import Directory
from kg.sources.registry import Registry
from kg.sources.registry.combining import absent, joined, only, still_open
from kg.sources.websites.resolver import can_resolve
from kg.tools.enrich.answers import COLUMNS, Answers
from kg.tools.enrich.identifying import Identification, identify, with_establishment, without_record
from kg.tools.enrich.lookup import STARTED, FirmLookup, Held, opened_at
from kg.tools.enrich.sheet import Question, questions_of, read_list, write_enriched
from kg.vocabularies.official.importing import ensure_imported
from ontologies.errors import InputError
from ontologies.vocabulary import Vocabulary

Leads = list[tuple[str, str]]  # a SIREN and a site


@dataclass(frozen=True)
class Enrichment:
    rows: pl.DataFrame  # the added columns, row for row with the file

    def __str__(self) -> str:
        counts = self.rows["status"].value_counts().sort("count", "status", descending=[True, False])
        lines = [f"{len(self.rows):,} rows", *(f"  {count:>6,}  {status}" for status, count in counts.iter_rows())]
        if "not-searched" in counts["status"]:
            lines.append("The not-searched rows may well have a site: their notes say why none was sought.")
        if "unreachable" in counts["status"]:
            lines.append("Run the same command again later to retry the unreachable rows.")
        return "\n".join(lines)


def enrich(
    root: Path, settings: Settings, path: Path, output: Path | None, columns: Mapping[str, str], publish: bool = False
) -> Enrichment:
    """Unless `publish`, nothing of the list is written outside the output and the workspace's private folder."""
    if output and table_format(output) and output.resolve() == path.resolve():
        raise InputError(f"{output} is the file to enrich. Give another name after -o.")
    sheet = read_list(path, columns)
    questions = questions_of(sheet)
    if not Workspace(root).marker.exists() and not services_reachable(settings):
        raise InputError(f"{root} is not a workspace, and --offline forbids the registry's services. Pick one with -w.")
    workspace = open_workspace(root, create=True, settings=settings)
    with workspace.building():
        opened = None if publish else opened_at(workspace)
        # Either folder is among those that `forget` empties.
        stages = workspace.websites / "enrich" if publish else workspace.private
        aside, held = replace(workspace, stage_root=stages), Held() if publish else Held.of(workspace)
        sources = FirmLookup(aside, settings, _snapshot(workspace), started_at(stages / STARTED), held)
        identities = identify(questions, sources)
        answers = _answers(identities, _leads(identities, path, sources), sources, opened)
        _locate(identities, answers.records)
        cells = {
            question: answers.of(one if one.status or one.siren in answers.firms else without_record(one, sources))
            for question, one in identities.items()
        }
        enrichment = Enrichment(pl.DataFrame([cells[question] for question in questions], schema=COLUMNS))
        if output:
            write_enriched(path, sheet, enrichment.rows, output)
        if not sources.outage:  # else the next run goes on from the replies received
            for folder in [stages] if publish else [aside.registry, aside.websites]:
                shutil.rmtree(folder, ignore_errors=True)
    return enrichment


def _locate(identities: dict[Question, Identification], records: Registry) -> None:
    """Gives a SIRET to the rows that have a SIREN and an address."""
    located = [one for one in identities if one.siren and not one.siret and one.row.addresses]
    if located:
        directory = Directory.of_registry(records)
        identities |= {one: with_establishment(identities[one], one, directory) for one in located}


def _snapshot(workspace: Workspace) -> Snapshot | None:
    try:
        snapshot = current_snapshot(workspace)
    except NoSnapshotError:
        return None
    snapshot.check_intact()
    return snapshot


def _leads(identities: dict[Question, Identification], path: Path, sources: FirmLookup) -> Leads:
    """The file's own websites, less those out of reach. A cell that names no site gets a note in `identities`."""
    leads = []
    for question, identity in identities.items():
        if not (question.website and identity.siren):
            continue
        try:
            site = listed_site(question.website, path, sources.workspace)
        except InputError as error:
            note = f"its website cell is set aside: {str(error).rstrip('.')}"
            identities[question] = replace(identity, notes=(*identity.notes, note))
        else:
            if is_local(site) or reachable(site, sources.settings) or can_resolve(sources.settings):
                leads.append((identity.siren, site))
    return leads


def _answers(
    identities: dict[Question, Identification], leads: Leads, sources: FirmLookup, opened: datetime | None
) -> Answers:
    """With the active firms searched. `opened` dates the private folder; without it, they join the graph."""
    numbers = sorted({identity.number for identity in identities.values() if identity.siren})
    in_graph = sources.published(set(map(siren_of, numbers)))
    missing = absent(numbers, in_graph)
    records = joined(in_graph, sources.beyond_the_graph(missing))
    active = still_open(records)
    public = active.firms.filter(restricted=False)["siren"]
    shown = sources.snapshot.tables.read("sites", public) if sources.snapshot else empty("sites")
    settled = set(shown.filter(status="found")["siren"])
    kept = sources.held.verdicts_of(set(public) - settled)
    known = pl.concat([shown, kept]).unique("siren", keep="last")
    due = _worth_another_search(known, leads, sources.settings) | _pinned_since(kept, sources.workspace)
    if opened is None:
        added = sorted(_still_open(missing, records, active) - set(in_graph.firms["siren"]))
        if due := due | set(map(siren_of, added)):
            sources.snapshot = search_and_publish(sources, only(active, due), leads, added)
        return Answers(records, sources.snapshot, sources.settings.publish_personal)
    answers = Answers(records, sources.snapshot, sources.settings.publish_personal)
    due |= set(public) - set(known["siren"])
    if private := due | set(kept["siren"]):
        answers.take_search(*search_privately(sources, only(active, private), due, leads, shown, opened))
    return answers


def _still_open(numbers: list[str], records: Registry, active: Registry) -> set[str]:
    """Those that are active. An establishment that is unknown, unlike a closed one, stands for its firm."""
    firms_instead = [siren_of(number) for number in absent(numbers, records)]
    wanted = [*numbers, *firms_instead]
    return set(wanted) - set(absent(wanted, active))


def _worth_another_search(verdicts: pl.DataFrame, leads: Leads, settings: Settings) -> set[str]:
    """The firms whose search was cut short, and those with no site for which the list gives an untried lead."""
    unsettled = verdicts.filter(pl.col("status").is_in(["unreachable", "not-searched"]) & can_resolve(settings))
    tried = dict(verdicts.filter(pl.col("status") != "found").select("siren", "rejected").iter_rows())
    return {*unsettled["siren"]} | {
        siren
        for siren, site in leads
        if siren in tried and (is_local(site) or not any(line.startswith(f"{site} ") for line in tried[siren] or ()))
    }


def _pinned_since(verdicts: pl.DataFrame, workspace: Workspace) -> set[str]:
    """No build will apply these pins, since their firms are not in the graph."""
    pins = Decisions.of(workspace).pins
    return {siren for siren, site in verdicts.select("siren", "site").iter_rows() if pins.get(siren, site) != site}


def search_and_publish(sources: FirmLookup, firms: Registry, leads: ListedLeads, added: Sequence[str]) -> Snapshot:
    """The new snapshot. `added` are the SIRENs and SIRETs that later builds must keep."""
    run = _start(sources, set(firms.firms["siren"]), sources.settings)
    return add_firms(run, sources.snapshot, firms, leads, added)


def search_privately(
    sources: FirmLookup, firms: Registry, due: set[str], leads: ListedLeads, shown: pl.DataFrame, opened: datetime
) -> tuple[pl.DataFrame, pl.DataFrame, Vocabulary]:
    """The verdicts on `firms` that tell more than those `shown`, and their facts. Only the `due` are searched."""
    workspace, held = sources.workspace, sources.held
    # A cluster's workers could not reach the private folder.
    settings = sources.settings.model_copy(update={"storage": str(workspace.private), "scheduler": None})
    run = _start(sources, due, settings)
    held.save(workspace, run.vocabulary)  # before any page is, so that `review` knows whose the pages are
    if due:
        fresh = search_firms(run, only(firms, due), leads)
        held.verdicts = pl.concat([held.verdicts.join(fresh, on="siren", how="anti"), fresh])
        held.save(workspace, run.vocabulary)
    tables = TableSet(firms.firms, firms.establishments, firms.managers, held.verdicts_of(firms.firms["siren"]))
    tables = annotate(run.fetching_since(instant(opened)), tables).tables
    return tells_more(tables.sites, shown), tables.facts, run.vocabulary


def _start(sources: FirmLookup, sirens: set[str], settings: Settings) -> RunContext:
    if sources.snapshot is None:
        ensure_imported(settings, sources.workspace)
    return start_aside(sources.workspace, settings, sources.recipe, sirens, instant(sources.since))
