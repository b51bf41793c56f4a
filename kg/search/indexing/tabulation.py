"""The index's columns, from the public rows of every firm."""

import numpy as np
import polars as pl

from extractors.matching.streets import street_key
from kg.graph.concepts import registry_edition, within
from kg.graph.tables import Tables
from kg.search.columns import NONE, Array, Columns, packed
from kg.search.identifiers import SIREN_DIGITS
from kg.search.index import HOLDERS, NOWHERE
from kg.search.indexing.rows import IndexRows
from ontologies.codes.schemes import EDITIONS
from ontologies.places import centre_of, places
from ontologies.vocabulary import Vocabulary

UNKNOWN_SIZE = "NN"
_FACETS = {"naf": "activity", "naf2025": "activity", "cpf": "product", "rome": "job"}
_ROUGH = ["locality", "municipality"]
_HEAD_OFFICE, _FIRMS_CODE, _NO_SIGN = 0.04, 0.02, 0.03
_STANDING = (
    1 + _HEAD_OFFICE * pl.col("head_office") + _FIRMS_CODE * pl.col("typical") + _NO_SIGN * pl.col("sign").is_null()
)


def tabulate(tables: Tables, vocabulary: Vocabulary) -> Columns:
    source = IndexRows(tables, vocabulary)
    rows = _with_points(source.results).with_columns(commune_at=_positions(source.results["commune"]))
    rows, streets = _with_streets(rows)
    communes = _communes(rows)
    concepts = _facet_concepts(source)
    known = concepts.select("concept", "facet").unique().sort("concept")
    bands = rows["staff_band"].fill_null(UNKNOWN_SIZE)
    keys = rows["key"].to_numpy()
    return Columns(
        key=keys,
        nic=_integers(rows["siret"].str.slice(SIREN_DIGITS)),
        listed=rows["listed"].to_numpy(),
        spare=rows["spare"].to_numpy(),
        standing=rows.select(_STANDING).to_series().to_numpy(),
        open=rows["open"].to_numpy(),
        holder=rows["key"].is_in(_holders(source).implode()).to_numpy(),
        has_site=rows["siren"].is_in(source.facts.filter(kind="website")["siren"].implode()).to_numpy(),
        size=_positions(bands),
        sizes=_texts(bands.unique().sort()),
        title_text=packed(rows["sign"].fill_null(rows["name"]).fill_null("")),
        commune=rows["commune_at"].to_numpy(),
        postcode=_ordinary_postcodes(rows),
        lon=rows["lon"].to_numpy(),
        lat=rows["lat"].to_numpy(),
        located=rows["located"].to_numpy(),
        street=_integers(rows["street_at"]),
        number=_integers(rows["number"].str.extract("([0-9]+)")),
        concept_start=np.append(np.searchsorted(concepts["key"].to_numpy(), keys), len(concepts)),
        concept=_positions(concepts["concept"]),
        concepts=_texts(known["concept"]),
        concept_facet=_texts(known["facet"]),
        communes=_texts(communes["commune"]),
        commune_firms=communes["firms"].to_numpy(),
        commune_box=communes.select("west", "south", "east", "north").to_numpy(),
        street_commune=streets["commune_at"].to_numpy(),
        street_key_text=packed(streets["street_key"]),
        street_name_text=packed(streets["street"]),
    )


def _holders(rows: IndexRows) -> pl.Series:
    pairs = rows.declared.select("concept", "counterpart").unique()
    holding = [not set(HOLDERS).isdisjoint(rows.vocabulary.enclosing(*pair)) for pair in pairs.iter_rows()]
    pairs = pairs.filter(pl.Series(holding, dtype=pl.Boolean))
    return rows.declared.join(pairs, on=pairs.columns, how="semi", nulls_equal=True)["key"]


def _ordinary_postcodes(rows: pl.DataFrame) -> Array:
    communes = filter(None, map(places().communes.get, rows["commune"].unique()))
    known = [commune.code + postcode for commune in communes for postcode in commune.postcodes]
    is_ordinary = (pl.col("commune") + pl.col("postcode")).is_in(known)
    return _integers(rows.select(pl.when(is_ordinary).then("postcode")).to_series())


def _with_points(rows: pl.DataFrame) -> pl.DataFrame:
    known = [(code, *centre) for code in rows["commune"].unique() if (centre := centre_of([code]))]
    schema = {"commune": pl.String, "centre_lon": pl.Float64, "centre_lat": pl.Float64}
    rows = rows.join(pl.DataFrame(known, schema, orient="row"), on="commune", how="left", maintain_order="left")
    return rows.with_columns(
        located=pl.col("lon").is_not_null() & ~pl.col("precision").is_in(_ROUGH).fill_null(False),
        lon=pl.coalesce("lon", "centre_lon"),
        lat=pl.coalesce("lat", "centre_lat"),
    )


def _with_streets(rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows with their street's position, and each commune's streets under their longest spelling."""
    spellings = rows["street"].drop_nulls().unique()
    keys = pl.DataFrame([spellings, pl.Series("street_key", map(street_key, spellings), pl.String)])
    rows = rows.join(keys.filter(pl.col("street_key") != ""), on="street", how="left", maintain_order="left")
    identity = ["street_key", "commune_at"]
    streets = rows.select(*identity, "street").drop_nulls().unique()
    streets = streets.sort(*identity, -pl.col("street").str.len_chars().cast(pl.Int32), "street")
    streets = streets.unique(identity, keep="first", maintain_order=True).with_row_index("street_at")
    return rows.join(streets.drop("street"), on=identity, how="left", maintain_order="left"), streets


def _communes(rows: pl.DataFrame) -> pl.DataFrame:
    lon, lat = pl.col("lon"), pl.col("lat")
    boxes = rows.group_by("commune").agg(
        firms=pl.col("siren").n_unique(),
        west=lon.min(),
        south=lat.min(),
        east=lon.max(),
        north=lat.max(),
    )
    return boxes.with_columns(firms=pl.when(pl.col("commune") != NOWHERE).then("firms").otherwise(0)).sort("commune")


def _facet_concepts(rows: IndexRows) -> pl.DataFrame:
    """Each row's concepts of the finest official level; its activities in the edition that the registry uses."""
    direct = pl.concat([rows.declared, rows.concept_facts.select(rows.declared.columns)])
    # Most rows have the same concepts as many others, so one is worked out for all that are alike.
    pair = pl.concat_str("concept", "counterpart", ignore_nulls=True)
    profiles = direct.group_by("key").agg(profile=pair.sort().str.join(" ").hash())
    alike = profiles.select("key", model=pl.col("key").first().over("profile"))
    leaves = [(iri, concept.scheme) for iri, concept in rows.vocabulary.concepts.items() if concept.is_leaf]
    schemes = pl.DataFrame(leaves, schema={"concept": pl.String, "scheme": pl.String}, orient="row")
    models = direct.join(alike, left_on="key", right_on="model", how="semi")
    found, scheme = within(models, rows.vocabulary, "key").join(schemes, on="concept"), pl.col("scheme")
    found = found.filter(~scheme.is_in(EDITIONS) | (scheme == registry_edition(rows.firms.lazy())))
    found = found.select("concept", model="key", facet=scheme.replace(_FACETS))
    return alike.join(found, on="model").sort("key")


def _integers(values: pl.Series) -> Array:
    return values.cast(pl.Int32, strict=False).fill_null(NONE).to_numpy()


def _positions(values: pl.Series) -> Array:
    """Of each value among the sorted distinct ones."""
    return values.cast(pl.Enum(values.unique().sort())).to_physical().cast(pl.Int32).to_numpy()


def _texts(values: pl.Series) -> Array:
    return np.array(values.to_list(), dtype=str)
