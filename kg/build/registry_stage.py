"""The registry of a recipe. Files are read again only when they or the selection changed."""

import json
from dataclasses import asdict, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from kg.build.recipe import AREA, Recipe
from kg.files import replacing, write_text
from kg.registry import Registry, Selection, load_registry
from kg.registry.summary import FileSummary, Summary
from kg.settings import Settings

FRAMES = ("firms", "establishments", "managers", "firm_addresses")


def file_version(path: Path) -> dict[str, Any]:
    status = path.stat()
    return {"file": path.name, "bytes": status.st_size, "modified": status.st_mtime}


def registry_of(recipe: Recipe, folder: Path, settings: Settings, since: datetime) -> Registry:
    selection = Selection(
        **recipe.model_dump(include={*AREA, "naf", "sirens"}), include_closed=bool(recipe.include_closed)
    )
    selection.check()
    if not recipe.registry:
        return load_registry([], selection, folder, settings, since=since)
    from_files = _from_files(recipe, selection, folder, settings)
    if not recipe.live:
        return from_files
    return _merged(load_registry([], selection, folder / "live", settings, since=since), from_files)


def _from_files(recipe: Recipe, selection: Selection, folder: Path, settings: Settings) -> Registry:
    inputs = [asdict(selection), recipe.columns, [(str(path), file_version(path)) for path in recipe.registry]]
    key, record = json.dumps([version("enseigne"), *inputs]), folder / "tables" / "record.json"
    try:
        kept = json.loads(record.read_text(encoding="utf-8"))
        if kept["key"] == key:
            frames = {name: pl.read_parquet(record.with_name(f"{name}.parquet"), glob=False) for name in FRAMES}
            summary = Summary([FileSummary(**file) for file in kept["files"]], kept["notes"])
            return Registry(**frames, summary=summary, sources=kept["sources"])
    except (FileNotFoundError, ValueError, pl.exceptions.PolarsError):  # none yet, or damaged: read the files
        pass
    record.unlink(missing_ok=True)
    registry = load_registry(recipe.registry, selection, folder, settings, recipe.columns)
    for name in FRAMES:
        with replacing(record.with_name(f"{name}.parquet")) as scratch:
            getattr(registry, name).write_parquet(scratch)
    write_text(record, json.dumps({"key": key, **asdict(registry.summary), "sources": registry.sources}))
    return registry


def _merged(live: Registry, files: Registry) -> Registry:
    """The services are the more recent, so a firm that they know is taken from them alone."""
    frames = {
        name: pl.concat([getattr(live, name), getattr(files, name).join(live.firms, on="siren", how="anti")]).sort(
            "siren"
        )
        for name in FRAMES
    }
    summary = Summary(live.summary.files + files.summary.files, live.summary.notes + files.summary.notes)
    sources = live.sources + [source for source in files.sources if source not in live.sources]
    return replace(live, **frames, summary=summary, sources=sources)
