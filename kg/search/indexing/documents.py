"""Rows of the tables as documents of the index."""

from collections.abc import Iterator

import polars as pl
from tantivy import Document

from extractors.matching.firm_names import name_words
from extractors.model import CONCEPT_KINDS
from kg.graph.tables import Tables, public_page
from kg.search.indexing.rows import IndexRows
from ontologies.vocabulary import Vocabulary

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
