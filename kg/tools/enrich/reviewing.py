"""A restriction reaches the lists that `enrich` keeps privately, although no build takes their firms."""

from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.pipeline.attempt import saved_recipe
from kg.pipeline.stages import registry as stage
from kg.pipeline.stages.publish import sound_snapshot
from kg.tools.enrich.private import Held, drop, drop_if_old
from kg.tools.enrich.sources import FirmLookup


def review(workspace: Workspace, settings: Settings) -> None:
    """After a build. Drops all that is kept if one of its firms became restricted, or left the registry."""
    with workspace.building():
        drop_if_old(workspace)
        held = Held.of(workspace)
        sirens = sorted({*held.records.firms.filter(~pl.col("restricted"))["siren"], *held.verdicts["siren"]})
        if not sirens:
            drop(workspace)  # the replies to a run that was stopped early: nothing tells whose they are
        elif not _are_public(sirens, workspace, settings):
            log.info("A firm of an enriched list is no longer public, so what `enrich` had kept is deleted.")
            drop(workspace)


def _are_public(sirens: list[str], workspace: Workspace, settings: Settings) -> bool:
    """Those that the registry cannot be asked about today are taken to be."""
    with TemporaryDirectory(dir=workspace.private) as folder:
        recipe, now = saved_recipe(workspace), datetime.now(UTC)
        sources = FirmLookup(Workspace(Path(folder)), settings, recipe, sound_snapshot(workspace), now)
        in_graph = sources.published(sirens)
        records = stage.joined(in_graph, sources.beyond_the_graph(stage.absent(sirens, in_graph)))
    return not records.firms["restricted"].any() and sources.unasked.issuperset(stage.absent(sirens, records))
