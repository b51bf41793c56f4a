"""Registries as sets of firms: parts of one, and the union of two."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from kg.graph.snapshots import Snapshot
from kg.graph.tables import empty
from kg.sources.registry.assembly import Registry
from kg.sources.registry.summary import Summary

FRAMES = ("firms", "establishments", "managers", "firm_addresses")


def no_firms() -> Registry:
    return Registry(empty("firms"), empty("establishments"), empty("managers"))


def published(snapshot: Snapshot, sirens: Collection[str]) -> Registry:
    """These firms' records, as a snapshot holds them."""
    read = partial(snapshot.tables.read, sirens=pl.Series(list(sirens), dtype=pl.String))
    return Registry(read("firms"), read("establishments"), read("managers"), sources=snapshot.manifest["sources"])


def absent(numbers: Sequence[str], registry: Registry) -> list[str]:
    """Those of the SIRENs and SIRETs that the registry does not hold."""
    wanted = pl.Series(numbers, dtype=pl.String)
    held = pl.concat([registry.firms["siren"], registry.establishments["siret"]])
    return wanted.filter(~wanted.is_in(held.implode())).to_list()


def only(registry: Registry, sirens: Collection[str]) -> Registry:
    kept = pl.col("siren").is_in(list(sirens))
    return replace(registry, **{name: getattr(registry, name).filter(kept) for name in FRAMES})


def still_open(registry: Registry) -> Registry:
    registry = only(registry, registry.firms.filter("active")["siren"])
    return replace(registry, establishments=registry.establishments.filter("active"))


def joined(first: Registry, second: Registry, establishment_key: str = "siret") -> Registry:
    """The first, with the firms and establishments that only the second has."""
    frames = {}
    for name in FRAMES:
        ours, key = getattr(first, name), establishment_key if name == "establishments" else "siren"
        others = getattr(second, name).join(ours if key == "siret" else first.firms, on=key, how="anti")
        frames[name] = pl.concat([ours, others]).sort("siret" if key == "siret" else "siren", maintain_order=True)
    summary = Summary(first.summary.files + second.summary.files, first.summary.notes + second.summary.notes)
    sources = first.sources + [source for source in second.sources if source not in first.sources]
    return replace(first, **frames, summary=summary, sources=sources, facts=[*first.facts, *second.facts])
