"""Writes a snapshot's search index from its public rows and its pages' text. Nothing personal gets past here."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from tantivy import Document, Query

from extractors.matching.firm_names import name_words
from extractors.model import CONCEPT_KINDS
from kg.core.cache import Cache, file_digest, per_user
from kg.graph.concepts import declared_activities, registry_edition, within
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Tables, disclosed, public_page
from kg.graph.triples.places import commune_centres
from kg.search.columns import Array, Columns
from kg.search.index import COLUMNS, FIRMS, NOWHERE, SCHEMA, THESAURUS, open_tantivy
from kg.search.thesaurus import Thesaurus
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import EnseigneError
from ontologies.vocabulary import Vocabulary

MAIN_CONFIDENCE = 0.85  # from which a site is surely about a concept
_UNQUOTED = ("siren", "kind", "value", "counterpart", "basis", "confidence")


class IndexRows:
    """The public rows of these firms, or of all."""

    def __init__(self, tables: Tables, sirens: pl.Series | None = None) -> None:
        self.firms = tables.read("firms", sirens)
        # A person who withheld their name is found by identifier only, never by trade or place.
        self.listed = self.firms.filter(~(pl.col("restricted") & pl.col("name").is_null()).fill_null(False))
        self.establishments = tables.read("establishments", sirens)
        still_open = pl.col("active").fill_null(True)
        self.open = self._listed(self.establishments).filter(still_open | ~still_open.any().over("siren"))
        self.addresses = self._listed(tables.read("addresses", sirens))
        if sirens is None:  # the quotations of a whole region are large, and only cards show them
            facts = disclosed("facts", tables.scan("facts"), personal=False).select(_UNQUOTED)
            self.facts = self._listed(facts.collect())
        else:
            self.facts = self._listed(tables.shown("facts", False, sirens))

    def _listed(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(self.listed, on="siren", how="semi", maintain_order="left")

    def locations(self) -> pl.DataFrame:
        """Where each firm is, head office first. Cards and columns number them alike."""
        known = self.open.sort("siren", "head_office", "siret", descending=[False, True, False], nulls_last=True)
        others = self.addresses.sort("siren", "value")
        rows = pl.concat([known, others], how="diagonal").sort("siren", maintain_order=True)
        return rows.with_columns(pl.col("commune").fill_null(NOWHERE))

    def declared(self) -> pl.DataFrame:
        """The activities of the firms and of their open establishments."""
        return pl.concat([declared_activities(rows, "siren") for rows in (self.listed, self.open)]).unique()

    def concept_facts(self) -> pl.DataFrame:
        return self.facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)).rename({"value": "concept"})

    def concepts(self, vocabulary: Vocabulary) -> dict[str, pl.DataFrame]:
        """`siren` and `concept` for each concept field of the index."""
        facts = self.concept_facts()
        observed = facts.filter(pl.col("basis") != "certified")
        direct = {
            "declared": self.declared(),
            "certified": facts.filter(basis="certified"),
            "observed": observed,
            "main": observed.filter(pl.col("confidence").fill_null(1) >= MAIN_CONFIDENCE),
        }
        return {field: within(rows, vocabulary) for field, rows in direct.items()}


TEXT_PER_FIRM = 200_000  # characters, once the lines that its pages repeat are gone
_LEGAL_PAGE = r"(?i)/[^/]*(?:mentions?[-_]?l[eé]gal|confidentialit|privacy|\bcg[uv]\b|conditions-generales)[^/]*/?$"
_FIRM = ("siren", "name", "legal_name", "active", "staff_band", "legal_category", "created", "head_office")
_CONCEPTS = ("activity_code", "activity_scheme", "codes", "facts", "counterparts")
_CARD = (*_FIRM, *_CONCEPTS, "names", "locations", "contacts", "pages")
_LOCATION = ("siret", "head_office", "street", "postcode", "town", "commune", "country", "lon", "lat", "precision")
_TERMS = ("sirets", "communes", "streets", "declared", "certified", "observed", "main", "text")


def documents(tables: Tables, vocabulary: Vocabulary, sirens: pl.Series) -> Iterator[Document]:
    rows = IndexRows(tables, sirens)
    firms = rows.firms
    for part in (*_registry_parts(rows), *_concept_parts(rows, vocabulary), _pages(tables.read("texts", sirens))):
        firms = firms.join(part, on="siren", how="left", maintain_order="left")
    cards = pl.struct(_CARD).struct.json_encode().cast(pl.Binary)
    for siren, card, names, *terms in firms.select("siren", cards.alias("card"), "names", *_TERMS).iter_rows():
        document = Document()
        document.add_unsigned("siren", int(siren))
        document.add_bytes("card", card)
        spelt = [name_words(name) for name in names or ()]
        document.add_text("names", " ".join(dict.fromkeys(word for name in spelt for word in name)))
        for name in spelt:
            document.add_text("keys", "".join(name))
        for field, values in zip(_TERMS, terms, strict=True):
            for value in values or ():
                document.add_text(field, value)
        yield document


def _registry_parts(rows: IndexRows) -> Iterator[pl.DataFrame]:
    names = [rows.listed.select("siren", names=column) for column in ("name", "legal_name", "acronym")]
    names.append(rows.listed.select("siren", names="trade_names").explode("names"))
    names.append(rows.open.select("siren", names="shop_names").explode("names"))
    yield pl.concat(names).drop_nulls().unique(maintain_order=True).group_by("siren").agg("names")
    yield rows.establishments.group_by("siren").agg(sirets="siret")
    street = pl.concat_str("number", "street", separator=" ", ignore_nulls=True).replace("", None)
    located = rows.locations().with_columns(streets="street", street=street)
    yield located.group_by("siren").agg(
        pl.col("streets").drop_nulls(), locations=pl.struct(_LOCATION), communes=pl.col("commune").unique()
    )
    contacts = rows.facts.filter(pl.col("kind").is_in(["website", "phone", "email"]))
    contacts = contacts.sort("confidence", descending=True, maintain_order=True)
    contacts = contacts.unique(["siren", "kind", "siret"], keep="first", maintain_order=True)
    yield contacts.group_by("siren").agg(contacts=pl.struct("kind", "value", "siret"))


def _concept_parts(rows: IndexRows, vocabulary: Vocabulary) -> Iterator[pl.DataFrame]:
    for field, concepts in rows.concepts(vocabulary).items():
        yield concepts.group_by("siren").agg(pl.col("concept").alias(field))
    yield rows.declared().group_by("siren").agg(codes=pl.col("concept").sort())
    # The graph orders equally sure facts within a kind only, so that is all that the index may rely on.
    kind = pl.col("kind").cast(pl.Enum(CONCEPT_KINDS))
    facts = rows.concept_facts().sort(-pl.col("confidence"), kind, maintain_order=True)
    facts = facts.unique(["siren", "concept", "basis"], keep="first", maintain_order=True)
    yield facts.group_by("siren").agg(
        facts=pl.concat_list("concept", "basis", "quote", "page"),
        counterparts=pl.col("counterpart").filter(pl.col("basis") != "certified").drop_nulls(),
    )


def _pages(texts: pl.DataFrame) -> pl.DataFrame:
    """Menus and footers count once per site, on the first page that shows them. Legal notices tell of no trade."""
    texts = texts.filter(~pl.col("page").str.contains(_LEGAL_PAGE) | pl.col("siren").is_first_distinct())
    lines = texts.with_columns(pl.col("text").str.normalize("NFC").str.split("\n")).explode("text")
    lines = lines.filter(pl.col("text") != "").unique(["siren", "text"], keep="first", maintain_order=True)
    size = pl.col("text").str.len_chars()
    lines = lines.filter((size.cum_sum() - size).over("siren") < TEXT_PER_FIRM)
    pages = lines.group_by("siren", "page", maintain_order=True).agg(pl.col("text").str.join("\n"))
    pages = pages.with_columns(public_page())
    return pages.group_by("siren").agg(pl.col("text").str.head(TEXT_PER_FIRM), pages="page")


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


_HEAP = 200_000_000  # bytes
_THREADS = 2
_BATCH = 30_000  # firms, each page counting as `_PAGE` of them
_PAGE = 3


def write_index(snapshot: Snapshot, source: Snapshot | None, changed: pl.Series, cache_dir: Path | None = None) -> None:
    """With a `source` of the same vocabulary, its index is carried over and only the `changed` SIRENs are redone."""
    folder, vocabulary = snapshot.index_path, snapshot.vocabulary()
    folder.mkdir()
    if source:
        shutil.copytree(source.index_path / FIRMS, folder / FIRMS, copy_function=_share)
        shutil.copyfile(source.index_path / THESAURUS, folder / THESAURUS)
        _write_documents(snapshot, changed)
    else:
        (folder / FIRMS).mkdir()
        _write_thesaurus(snapshot, folder / THESAURUS, cache_dir)
        _write_documents(snapshot, None)
    tabulate(snapshot.tables, vocabulary).save(folder / COLUMNS)


def _write_thesaurus(snapshot: Snapshot, path: Path, cache_dir: Path | None) -> None:
    """It depends on the vocabulary alone, so a user's workspaces share it."""

    def make() -> bytes:
        Thesaurus.of(snapshot.vocabulary()).save(path)
        return path.read_bytes()

    entry = Cache.of(Thesaurus.__module__, file_digest(snapshot.vocabulary_path))
    path.write_bytes(per_user(cache_dir, "thesauri", entry, make) if cache_dir else make())


def _write_documents(snapshot: Snapshot, changed: pl.Series | None) -> None:
    try:
        writer = open_tantivy(snapshot.index_path / FIRMS, create=changed is None).writer(_HEAP, _THREADS)
        if changed is not None:
            writer.delete_documents_by_query(Query.term_set_query(SCHEMA, "siren", changed.cast(pl.Int64).to_list()))
        for sirens in _batches(snapshot.tables, changed):
            for document in documents(snapshot.tables, snapshot.vocabulary(), sirens):
                writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
    except ValueError as error:  # tantivy's only exception, a full disk included
        raise EnseigneError(f"The search index could not be written in {snapshot.index_path}: {error}") from error


def _batches(tables: Tables, only: pl.Series | None) -> Iterator[pl.Series]:
    firms = tables.scan("firms").select("siren")
    if only is not None:
        firms = firms.filter(pl.col("siren").is_in(only.implode()))
    pages = tables.scan("texts").group_by("siren").len()
    weight = 1 + _PAGE * pl.col("len").fill_null(0)
    rows = firms.join(pages, on="siren", how="left", maintain_order="left")
    for batch in rows.with_columns(batch=weight.cum_sum() // _BATCH).collect().partition_by("batch"):
        yield batch["siren"]


def _share(source: str, target: str) -> None:
    """A segment is never rewritten, so two snapshots can hold the same file."""
    if not source.endswith((".json", ".lock")):
        try:
            return os.link(source, target)
        except OSError:
            pass  # this file system has no hard links
    shutil.copyfile(source, target)
