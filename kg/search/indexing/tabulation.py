"""Fills the columns from a snapshot's tables."""

import numpy as np
import polars as pl

from kg.graph.concepts import registry_edition, within
from kg.graph.tables import Tables
from kg.graph.triples.places import commune_centres
from kg.search.columns import Array, Columns
from kg.search.index import NOWHERE
from kg.search.indexing.rows import IndexRows
from ontologies.codes.schemes import EDITIONS
from ontologies.vocabulary import Vocabulary

UNKNOWN_SIZE = "NN"
_FACETS = {"naf": "activity", "naf2025": "activity", "cpf": "product", "rome": "job"}


def tabulate(tables: Tables, vocabulary: Vocabulary) -> Columns:
    rows = IndexRows(tables)
    sirens = rows.firms["siren"]
    centres = commune_centres(tables).select("commune", centre_lon="lon", centre_lat="lat")
    locations = rows.locations().select("siren", "commune", "lon", "lat")
    locations = locations.join(centres, on="commune", how="left", maintain_order="left").with_columns(
        lon=pl.coalesce("lon", "centre_lon"), lat=pl.coalesce("lat", "centre_lat")
    )
    communes = _communes(locations)
    concepts = _facet_concepts(rows, vocabulary)
    known = concepts.select("concept", "facet").unique().sort("concept")
    bands = rows.firms["staff_band"].fill_null(UNKNOWN_SIZE)
    return Columns(
        siren=sirens.cast(pl.Int64).to_numpy(),
        listed=sirens.is_in(rows.listed["siren"].implode()).to_numpy(),
        active=rows.firms["active"].fill_null(True).to_numpy(),
        has_site=sirens.is_in(rows.facts.filter(kind="website")["siren"].implode()).to_numpy(),
        size=_positions(bands),
        sizes=_texts(bands.unique().sort()),
        location_start=_starts(sirens, locations),
        location_commune=_positions(locations["commune"]),
        location_lon=locations["lon"].to_numpy(),
        location_lat=locations["lat"].to_numpy(),
        concept_start=_starts(sirens, concepts),
        concept=_positions(concepts["concept"]),
        concepts=_texts(known["concept"]),
        concept_facet=_texts(known["facet"]),
        communes=_texts(communes["commune"]),
        commune_firms=communes["firms"].to_numpy(),
        commune_centre=communes.select("centre_lon", "centre_lat").to_numpy(),
        commune_box=communes.select("west", "south", "east", "north").to_numpy(),
    )


def _communes(locations: pl.DataFrame) -> pl.DataFrame:
    lon, lat = pl.col("lon"), pl.col("lat")
    boxes = locations.group_by("commune").agg(
        pl.col("centre_lon", "centre_lat").first(),
        firms=pl.col("siren").n_unique(),
        west=lon.min(),
        south=lat.min(),
        east=lon.max(),
        north=lat.max(),
    )
    return boxes.with_columns(firms=pl.when(pl.col("commune") != NOWHERE).then("firms").otherwise(0)).sort("commune")


def _facet_concepts(rows: IndexRows, vocabulary: Vocabulary) -> pl.DataFrame:
    """Each firm's concepts of the finest official level; its activities in the edition that the registry uses."""
    direct = pl.concat([rows.declared(), rows.concept_facts().select("siren", "concept", "counterpart")])
    # Most firms have the same concepts as many others, so one firm is worked out for all that are alike.
    pair = pl.concat_str("concept", "counterpart", ignore_nulls=True)
    profiles = direct.group_by("siren").agg(profile=pair.sort().str.join(" ").hash())
    alike = profiles.select("siren", model=pl.col("siren").first().over("profile"))
    leaves = [(iri, concept.scheme) for iri, concept in vocabulary.concepts.items() if concept.is_leaf]
    schemes = pl.DataFrame(leaves, schema={"concept": pl.String, "scheme": pl.String}, orient="row")
    models = direct.join(alike, left_on="siren", right_on="model", how="semi")
    found, scheme = within(models, vocabulary).join(schemes, on="concept"), pl.col("scheme")
    found = found.filter(~scheme.is_in(EDITIONS) | (scheme == registry_edition(rows.firms.lazy())))
    found = found.select("concept", model="siren", facet=scheme.replace(_FACETS))
    return alike.join(found, on="model").sort("siren")


def _starts(sirens: pl.Series, items: pl.DataFrame) -> Array:
    starts = np.searchsorted(items["siren"].cast(pl.Int64).to_numpy(), sirens.cast(pl.Int64).to_numpy())
    return np.append(starts, len(items))


def _positions(values: pl.Series) -> Array:
    """Of each value among the sorted distinct ones."""
    return values.cast(pl.Enum(values.unique().sort())).to_physical().cast(pl.Int32).to_numpy()


def _texts(values: pl.Series) -> Array:
    return np.array(values.to_list(), dtype=str)
