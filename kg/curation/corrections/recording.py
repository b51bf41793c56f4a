"""Checks corrections against the firms that the workspace knows, then keeps them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.core.progress import log
from kg.core.workspace import Workspace
from kg.curation.corrections.applying import facts_by_firm
from kg.curation.corrections.correction import RETRACTIONS, Correction
from kg.curation.corrections.originals import keeps_originals
from kg.curation.corrections.site_pins import Ruling, settled_rulings, withdraw
from kg.curation.corrections.store import read_corrections, store
from kg.graph.snapshots import NoSnapshotError, Snapshot, current_snapshot
from ontologies.errors import InputError, Message
from ontologies.vocabulary import Vocabulary


def record(workspace: Workspace, given: Iterable[Correction]) -> list[Correction]:
    """Keeps the corrections if all are sound, and returns them as checked. They show from the next snapshot on."""
    graphs = _graphs(workspace)
    vocabulary = graphs[0].vocabulary()
    checked = [correction.checked(vocabulary) for correction in given]
    _check_known([each for each in checked if each.action not in RETRACTIONS], graphs, vocabulary)
    with workspace.deciding():
        overruled = _overruled(settled_rulings(workspace), checked)
        store(workspace, [*map(_as_correction, overruled), *checked], vocabulary)
        withdraw(workspace, overruled)
    if graphs[0].folder != workspace.private:
        for warning in _warnings(checked, graphs[0]):
            log.warning("%s", warning)
    return checked


def record_file(workspace: Workspace, path: Path, author: str) -> list[Correction]:
    """As `record`, for the rows of a table. `author` signs the rows that name none."""
    return record(workspace, read_corrections(path, known_vocabulary(workspace), author).values())


def known_vocabulary(workspace: Workspace) -> Vocabulary:
    """The vocabulary that the facts to correct were read with."""
    return _graphs(workspace)[0].vocabulary()


def _graphs(workspace: Workspace) -> list[Snapshot]:
    """The published graph, then the firms that `enrich` holds privately: at least one of the two."""
    private = [graph for graph in [Snapshot(workspace.private)] if graph.manifest_path.exists()]
    try:
        return [current_snapshot(workspace), *private]
    except NoSnapshotError:
        if not private:
            raise
        return private


def _check_known(checked: list[Correction], graphs: list[Snapshot], vocabulary: Vocabulary) -> None:
    sirens = pl.Series([correction.siren for correction in checked], dtype=pl.String)
    known = {
        number
        for graph in graphs
        for table, column in (("firms", "siren"), ("establishments", "siret"))
        for number in graph.tables.read(table, sirens)[column]
    }
    for correction in checked:
        if (number := correction.siret or correction.siren) not in known:
            raise InputError(Message("%(number)s is not in the graph, so nothing was recorded.", number=number))
        if "://" in correction.value and correction.kind in CONCEPT_KINDS and not vocabulary.concept(correction.value):
            raise InputError(
                Message("%(value)s is not a known concept, so nothing was recorded.", value=correction.value)
            )


def _overruled(rulings: list[Ruling], checked: list[Correction]) -> list[Ruling]:
    """The rejections of `websites reject` that these go against. They join the corrections, to be undone alike."""
    sites = {each.subject for each in checked if each.action != "reject"}
    return [ruling for ruling in rulings if ruling.decision == "reject" and _as_correction(ruling).subject in sites]


def _as_correction(ruling: Ruling) -> Correction:
    return Correction(ruling.siren, "reject", "website", ruling.site, "websites.csv", ruling.date)


def _warnings(checked: list[Correction], snapshot: Snapshot) -> Iterator[str]:
    """A correction is kept, since its fact may come later; but a mistyped value must not pass for one that is made."""
    sirens = pl.Series([correction.siren for correction in checked], dtype=pl.String)
    restricted = dict(snapshot.tables.read("firms", sirens).select("siren", "restricted").iter_rows())
    facts = facts_by_firm(snapshot.tables.read("facts", sirens))
    for correction in (each for each in checked if each.siren in restricted):
        own = facts[correction.siren]
        if restricted[correction.siren]:
            yield f"{correction.siren} is restricted in SIRENE: its correction waits until it no longer is."
        elif correction.action == "reject" and correction.spared(own, snapshot.vocabulary()) == own:
            yield (
                f"{correction.siren} has no {correction.kind} {correction.value} to reject today; what it declares in "
                "SIRENE is never corrected. The rejection is kept, and `enseigne explain` lists the firm's facts."
            )
    if any(each.action in RETRACTIONS for each in checked) and not keeps_originals(snapshot):
        yield "An earlier release made this graph: a website, or a fact from a list, comes back with the next build."
