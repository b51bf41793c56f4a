"""From clean rows to the registry's tables: mask, merge, select, and give each row its fate."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import polars as pl

from extractors.model import Fact
from kg.core.tabular import FAULT, ROW
from kg.graph.tables import ACTIVITY, ADDRESS, ESTABLISHMENTS, FIRMS, MANAGERS, POSITION
from kg.sources.registry.cleaning import ESTABLISHMENT_VALUES, FIRM_ACTIVITY, FIRM_VALUES, NAME_SEPARATOR
from kg.sources.registry.masking import mask
from kg.sources.registry.selection import Selection
from kg.sources.registry.summary import Summary
from ontologies.places import places as known_places

FIRM_ADDRESSES = pl.Schema({"siren": pl.String(), **ADDRESS, **POSITION})
UNPACKED_ROWS = 300_000  # past that, a registry is assembled in parts


@dataclass(frozen=True)
class Registry:
    """The firms of a selection, as a snapshot's tables."""

    firms: pl.DataFrame
    establishments: pl.DataFrame
    managers: pl.DataFrame
    summary: Summary = field(default_factory=Summary)
    sources: list[dict[str, str]] = field(default_factory=list)  # name, url, licence
    # Where a file places a firm without giving a SIRET.
    firm_addresses: pl.DataFrame = field(default_factory=FIRM_ADDRESSES.to_frame)
    # What only the search service says, undated. It may speak of firms that were not kept.
    facts: Sequence[Fact] = ()


def assemble(
    batches: Iterable[pl.DataFrame], selection: Selection, summary: Summary, folder: Path, sources: list[dict[str, str]]
) -> Registry:
    """Rows are clean, in order, with their `file`; `addition` marks those that only add to another row's record."""
    parts = [_tables_of(rows, selection) for rows in _in_parts(batches)]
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


def _tables_of(rows: pl.DataFrame, selection: Selection) -> tuple[pl.DataFrame, ...]:
    """The rows' fates, then the firms, places and managers that are kept."""
    sound = rows.filter(pl.col(FAULT).is_null()) if rows[FAULT].null_count() < rows.height else rows
    if sound["addition"].any():
        founded = (~pl.col("addition")).any().over(pl.coalesce("siret", "siren"))
        sound = sound.filter(founded | pl.col("siret").is_null())
    sound = mask(sound)
    places = _merge_places(sound)
    firms = _with_declared_activity(_merge_firms(sound), places)
    places = places.join(
        firms.select("siren", "head_siret", "firm_active", firm_in_trade=_in_trade(selection)), on="siren"
    )
    places = _judge_places(places, selection)
    alone = sound.filter(pl.col("siret").is_null(), ~pl.col("addition"))["siren"]
    firms = _judge_firms(firms, places, alone, selection)
    fates = _with_fates(rows, firms, places)

    firms, places = firms.filter(fate="kept"), _finish_places(places.filter(fate="kept"))
    managers = sound.select("siren", "manager_siren", name="manager", role="manager_role").drop_nulls("name")
    managers = managers.join(firms, on="siren", how="semi").select(MANAGERS.names()).unique()
    return fates, _finish_firms(firms, places), places.select(ESTABLISHMENTS.names()), managers


def _in_trade(selection: Selection) -> pl.Expr:
    if not selection.naf:
        return pl.lit(not selection.only_listed)
    return selection.covers_activity(pl.col("activity_code"), pl.col("activity_2025"), pl.col("siren"))


def _fate(listed: pl.Expr, selected: pl.Expr, is_open: pl.Expr, selection: Selection) -> pl.Expr:
    return (
        pl.when(listed | (selected & (is_open | selection.include_closed)))
        .then(pl.lit("kept"))
        .when(selected)
        .then(pl.lit("closed"))
        .otherwise(pl.lit("outside"))
    )


def _judge_places(places: pl.DataFrame, selection: Selection) -> pl.DataFrame:
    is_open = pl.col("active").fill_null(True) & pl.col("firm_active").fill_null(True)
    places = places.with_columns(
        active=is_open, head_office=pl.coalesce(pl.col("siret") == pl.col("head_siret"), "head_office", False)
    )
    selected = pl.col("firm_in_trade") | _in_trade(selection)
    if selection.has_area:
        selected &= pl.col("commune").is_in(selection.commune_codes).fill_null(False)
    listed = pl.col("siret").is_in(selection.identifiers) | (
        selection.lists_firm() & (pl.col("active") | pl.col("head_office"))
    )
    return places.with_columns(fate=_fate(listed, selected, pl.col("active"), selection))


def _judge_firms(firms: pl.DataFrame, places: pl.DataFrame, alone: pl.Series, selection: Selection) -> pl.DataFrame:
    """A firm is kept with any of its establishments; with none, only on a row of its own and where no area is asked."""

    def has_place(wanted: str) -> pl.Expr:
        return pl.col("siren").is_in(places.filter(fate=wanted)["siren"].implode())

    by_itself = pl.col("siren").is_in(alone.implode()) & _in_trade(selection) & (not selection.has_area)
    is_open = pl.col("firm_active").fill_null(True)
    kept = selection.lists_firm() | has_place("kept")
    own = _fate(kept, by_itself, is_open, selection)
    return firms.with_columns(
        fate=pl.when((own == "outside") & has_place("closed")).then(pl.lit("closed")).otherwise(own)
    )


def _with_fates(rows: pl.DataFrame, firms: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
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


def _names(column: str) -> pl.Expr:
    return pl.col(column).str.split(NAME_SEPARATOR).list.unique(maintain_order=True).fill_null([])


def _finish_places(places: pl.DataFrame) -> pl.DataFrame:
    unnamed = places.filter(pl.col("town").is_null())["commune"].drop_nulls().unique()
    towns = {code: known_places().communes[code].name for code in unnamed}
    return places.with_columns(
        _names("shop_names"),
        pl.col("restricted").fill_null(False),
        town=pl.coalesce("town", pl.col("commune").replace_strict(towns, default=None, return_dtype=pl.String)),
    )


def _finish_firms(firms: pl.DataFrame, establishments: pl.DataFrame) -> pl.DataFrame:
    signs = (
        establishments.select("siren", "siret", "head_office", sign=pl.col("shop_names").list.first())
        .drop_nulls()
        .sort(~pl.col("head_office"), "siret")
        .unique("siren", keep="first")
        .select("siren", "sign")
    )
    return (
        firms.join(signs, on="siren", how="left")
        .with_columns(_names("trade_names"))
        .with_columns(
            pl.col("sole_trader").fill_null(False),
            name=pl.coalesce("legal_name", pl.col("trade_names").list.first(), "sign", "acronym"),
            staff_band="firm_staff_band",
            active=pl.col("firm_active").fill_null(True),
            created="firm_created",
            head_office="head_siret",
            restricted=pl.col("firm_restricted").fill_null(False),
        )
        .select(FIRMS.names())
    )


def _latest(name: str) -> pl.Expr:
    return pl.col(name).drop_nulls().last()


def _superseded(rows: pl.DataFrame, key: Sequence[str], column: str, dependents: Sequence[str]) -> pl.DataFrame:
    """Blanks what went with a value that a later row replaced, such as the point of a former address."""
    value = pl.col(column).str.to_lowercase()
    current = value.is_null() | (value == value.drop_nulls().last().over(key))
    return (
        rows.with_columns(current=current)
        .with_columns(pl.when("current").then(pl.col(dependents)).name.keep())
        .drop("current")
    )


def _merge_places(rows: pl.DataFrame) -> pl.DataFrame:
    """One record for each establishment, whose later rows update it field by field; and,
    with a null SIRET, the address that a file gives for a firm alone."""
    key = ["siren", "siret"]
    rows = rows.filter(pl.coalesce("siret", *ADDRESS).is_not_null()).select(*key, *ESTABLISHMENT_VALUES)
    repeated = rows.select(pl.coalesce("siret", "siren").is_duplicated()).to_series()
    if not repeated.any():
        return rows
    updates = rows.filter(repeated).with_columns(area=pl.coalesce("country", "commune"))
    for column, dependents in (
        ("area", [*ADDRESS, *POSITION]),
        ("street", ["number", "supplement", "former_commune", *POSITION]),
        ("number", [*POSITION]),
        ("activity_code", [*ACTIVITY]),
    ):
        updates = _superseded(updates, key, column, dependents)
    updates = updates.with_columns(pl.when(pl.col("lon") == _latest("lon").over(key)).then("ban_id").alias("ban_id"))
    return pl.concat([rows.filter(~repeated), updates.group_by(key).agg(map(_latest, ESTABLISHMENT_VALUES))])


def _merge_firms(rows: pl.DataFrame) -> pl.DataFrame:
    rows = rows.select("siren", *FIRM_VALUES)
    repeated = rows["siren"].is_duplicated()
    updates = _superseded(rows.filter(repeated), ["siren"], "firm_activity_code", FIRM_ACTIVITY)
    return pl.concat([rows.filter(~repeated), updates.group_by("siren").agg(map(_latest, FIRM_VALUES))])


def _with_declared_activity(firms: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    """The legal unit's activity, else the head office's, else the commonest among its open establishments."""
    undeclared = firms.filter(pl.col("firm_activity_code").is_null()).select("siren", "head_siret")
    is_open = pl.col("active").fill_null(True)
    best = (
        places.select("siren", "siret", "active", *ACTIVITY)
        .drop_nulls("activity_code")
        .join(undeclared, on="siren")
        .sort(
            pl.col("siret").eq_missing(pl.col("head_siret")),
            is_open.sum().over("siren", "activity_code"),
            pl.len().over("siren", "activity_code"),
            "siret",
            descending=[True, True, True, False],
        )
        .unique("siren", keep="first")
        .select("siren", *ACTIVITY)
    )
    return firms.join(best, on="siren", how="left").with_columns(
        pl.coalesce(f"firm_{name}", name).alias(name) for name in ACTIVITY
    )


def _in_parts(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Parts that each hold whole firms, in order. They wait compressed in memory, not on disk: none is masked yet."""
    batches = iter(batches)
    first: list[pl.DataFrame] = []
    for batch in batches:
        first.append(batch)
        if sum(rows.height for rows in first) > UNPACKED_ROWS:
            break
    else:
        yield pl.concat(first)
        return
    packed: dict[object, list[bytes]] = defaultdict(list)
    for batch in chain((first.pop(0) for _ in range(len(first))), batches):
        for check_digit, rows in batch.group_by(pl.col("siren").str.tail(1).alias("check_digit")):
            rows.write_ipc(content := io.BytesIO(), compression="lz4")
            packed[check_digit].append(content.getvalue())
    while packed:
        yield pl.concat(map(pl.read_ipc, packed.popitem()[1]))
