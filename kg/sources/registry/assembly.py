"""From clean rows to the registry's tables: mask, merge, select, and give each row its fate."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from kg.core.tabular import FAULT, ROW
from kg.graph.tables import ADDRESS, ESTABLISHMENTS, FIRMS, MANAGERS, POSITION
from kg.sources.registry.cleaning import NAME_SEPARATOR
from kg.sources.registry.masking import mask
from kg.sources.registry.merging import merge_firms, merge_places, with_declared_activity
from kg.sources.registry.parts import in_parts
from kg.sources.registry.selection import Selection
from kg.sources.registry.summary import Summary
from ontologies.places import places as known_places

FIRM_ADDRESSES = pl.Schema({"siren": pl.String(), **ADDRESS, **POSITION})


@dataclass(frozen=True)
class Registry:
    firms: pl.DataFrame
    establishments: pl.DataFrame
    managers: pl.DataFrame
    summary: Summary = field(default_factory=Summary)
    sources: list[dict[str, str]] = field(default_factory=list)  # name, url, licence
    # Where a file places a firm without giving a SIRET.
    firm_addresses: pl.DataFrame = field(default_factory=FIRM_ADDRESSES.to_frame)


def assemble(
    batches: Iterable[pl.DataFrame], selection: Selection, summary: Summary, folder: Path, sources: list[dict[str, str]]
) -> Registry:
    """Rows are clean, in order, with their `file`; `addition` marks those that only add to another row's record."""
    parts = [tables_of(rows, selection) for rows in in_parts(batches)]
    fates, firms, places, managers = (pl.concat(tables) for tables in zip(*parts, strict=True))
    summary.account_for(fates, folder)
    if firms.is_empty():
        summary.notes.append("No firm was kept. Check the area and the activity codes.")
    return Registry(
        firms.sort("siren"),
        places.drop_nulls("siret").sort("siret"),
        managers.sort(MANAGERS.names()),
        summary,
        sources,
        places.filter(pl.col("siret").is_null()).select(FIRM_ADDRESSES.names()).sort("siren"),
    )


def tables_of(rows: pl.DataFrame, selection: Selection) -> tuple[pl.DataFrame, ...]:
    """The rows' fates, then the firms, places and managers that are kept."""
    sound = rows.filter(pl.col(FAULT).is_null()) if rows[FAULT].null_count() < rows.height else rows
    if sound["addition"].any():
        founded = (~pl.col("addition")).any().over(pl.coalesce("siret", "siren"))
        sound = sound.filter(founded | pl.col("siret").is_null())
    sound = mask(sound)
    places = merge_places(sound)
    firms = with_declared_activity(merge_firms(sound), places)
    places = places.join(
        firms.select("siren", "head_siret", "firm_active", firm_in_trade=in_trade(selection)), on="siren"
    )
    places = judge_places(places, selection)
    alone = sound.filter(pl.col("siret").is_null(), ~pl.col("addition"))["siren"]
    firms = judge_firms(firms, places, alone, selection)
    fates = with_fates(rows, firms, places)

    firms, places = firms.filter(fate="kept"), finish_places(places.filter(fate="kept"))
    managers = sound.select("siren", "manager_siren", name="manager", role="manager_role").drop_nulls("name")
    managers = managers.join(firms, on="siren", how="semi").select(MANAGERS.names()).unique()
    return fates, finish_firms(firms, places), places.select(ESTABLISHMENTS.names()), managers


def in_trade(selection: Selection) -> pl.Expr:
    if not selection.naf:
        return pl.lit(not selection.only_listed)
    return selection.covers_activity(pl.col("activity_code"), pl.col("activity_2025"), pl.col("siren"))


def fate(listed: pl.Expr, selected: pl.Expr, is_open: pl.Expr, selection: Selection) -> pl.Expr:
    return (
        pl.when(listed | (selected & (is_open | selection.include_closed)))
        .then(pl.lit("kept"))
        .when(selected)
        .then(pl.lit("closed"))
        .otherwise(pl.lit("outside"))
    )


def judge_places(places: pl.DataFrame, selection: Selection) -> pl.DataFrame:
    is_open = pl.col("active").fill_null(True) & pl.col("firm_active").fill_null(True)
    places = places.with_columns(
        active=is_open, head_office=pl.coalesce(pl.col("siret") == pl.col("head_siret"), "head_office", False)
    )
    selected = pl.col("firm_in_trade") | in_trade(selection)
    if selection.has_area:
        selected &= pl.col("commune").is_in(selection.commune_codes).fill_null(False)
    listed = pl.col("siret").is_in(selection.identifiers) | (
        selection.lists_firm() & (pl.col("active") | pl.col("head_office"))
    )
    return places.with_columns(fate=fate(listed, selected, pl.col("active"), selection))


def judge_firms(firms: pl.DataFrame, places: pl.DataFrame, alone: pl.Series, selection: Selection) -> pl.DataFrame:
    """A firm is kept with any of its establishments; with none, only on a row of its own and where no area is asked."""

    def has_place(wanted: str) -> pl.Expr:
        return pl.col("siren").is_in(places.filter(fate=wanted)["siren"].implode())

    by_itself = pl.col("siren").is_in(alone.implode()) & in_trade(selection) & (not selection.has_area)
    is_open = pl.col("firm_active").fill_null(True)
    kept = selection.lists_firm() | has_place("kept")
    own = fate(kept, by_itself, is_open, selection)
    return firms.with_columns(
        fate=pl.when((own == "outside") & has_place("closed")).then(pl.lit("closed")).otherwise(own)
    )


def with_fates(rows: pl.DataFrame, firms: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """Of several rows for one kept record, the last counts as kept and the others as duplicates."""
    fates = pl.concat([firms.select("fate", key="siren"), places.select("fate", key="siret").drop_nulls()])
    key = pl.when(pl.col(FAULT).is_null()).then(pl.coalesce("siret", "siren"))
    return (
        rows.select("file", ROW, FAULT, "dropped", "addition", key=key)
        .drop_nulls(ROW)
        .join(fates, on="key", how="left", maintain_order="left")
        .with_columns(
            fate=pl.when(pl.col(FAULT).is_not_null())
            .then(pl.lit("rejected"))
            .when((pl.col("fate") == "kept") & ~pl.struct("key", "addition").is_last_distinct())
            .then(pl.lit("duplicate"))
            .otherwise(pl.col("fate").fill_null("outside"))
        )
        .drop("key", "addition")
    )


def names(column: str) -> pl.Expr:
    return pl.col(column).str.split(NAME_SEPARATOR).list.unique(maintain_order=True).fill_null([])


def finish_places(places: pl.DataFrame) -> pl.DataFrame:
    unnamed = places.filter(pl.col("town").is_null())["commune"].drop_nulls().unique()
    towns = {code: known_places().communes[code].name for code in unnamed}
    return places.with_columns(
        names("shop_names"),
        pl.col("restricted").fill_null(False),
        town=pl.coalesce("town", pl.col("commune").replace_strict(towns, default=None, return_dtype=pl.String)),
    )


def finish_firms(firms: pl.DataFrame, establishments: pl.DataFrame) -> pl.DataFrame:
    signs = (
        establishments.select("siren", "siret", "head_office", sign=pl.col("shop_names").list.first())
        .drop_nulls()
        .sort(~pl.col("head_office"), "siret")
        .unique("siren", keep="first")
        .select("siren", "sign")
    )
    restricted = pl.col("firm_restricted").fill_null(False)
    return (
        firms.join(signs, on="siren", how="left")
        .with_columns(names("trade_names"))
        .with_columns(
            pl.col("sole_trader").fill_null(False),
            name=pl.coalesce("legal_name", pl.col("trade_names").list.first(), "sign", "acronym"),
            staff_band="firm_staff_band",
            active=pl.col("firm_active").fill_null(True),
            created="firm_created",
            head_office="head_siret",
            restricted=restricted,
        )
        .select(FIRMS.names())
    )
