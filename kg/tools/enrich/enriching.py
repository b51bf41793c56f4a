"""Enriching a list: identify its firms, search for those that the graph lacks, and answer every row."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import polars as pl

from kg.core.http import reachable
from kg.core.identifiers import siren_of
from kg.core.settings import Settings
from kg.core.tabular.writing import table_format
from kg.core.urls import is_local
from kg.core.workspace import Workspace
from kg.curation.site_lists import listed_site
from kg.curation.site_pins import Decisions
from kg.graph.snapshots import NoSnapshotError, Snapshot, current_snapshot
from kg.graph.tables import empty
from kg.pipeline.attempt import started_at
from kg.pipeline.opening import open_workspace
from kg.pipeline.stages.registry import services_reachable
from kg.sources.registry import Registry
from kg.sources.registry.combining import absent, joined, only, still_open
from kg.sources.websites.guessing import can_resolve
from kg.tools.enrich.answers import COLUMNS, Answers
from kg.tools.enrich.identifying import Identification, identify, without_record
from kg.tools.enrich.lookup import STARTED, FirmLookup, Held, opened_at
from kg.tools.enrich.sheet import Question, questions_of, read_list, write_enriched
from ontologies.errors import InputError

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
            from kg.tools.enrich.searching import search_and_publish  # the extractors are slow to import

            sources.snapshot = search_and_publish(sources, only(active, due), leads, added)
        return Answers(records, sources.snapshot, sources.settings.publish_personal)
    answers = Answers(records, sources.snapshot, sources.settings.publish_personal)
    due |= set(public) - set(known["siren"])
    if private := due | set(kept["siren"]):
        from kg.tools.enrich.searching import search_privately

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
