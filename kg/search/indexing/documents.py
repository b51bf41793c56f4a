"""A tantivy document for each establishment: the terms that find it, and the card that shows it."""

from collections.abc import Iterator
from typing import Any

import polars as pl
from tantivy import Document

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import within
from kg.graph.tables import Tables, public_page
from kg.search.identifiers import contact_keys
from kg.search.index import COUNTED, NAME_FIELDS
from kg.search.indexing.rows import IndexRows
from kg.search.names import name_terms
from ontologies.vocabulary import Vocabulary

MAIN_CONFIDENCE = 0.85  # from which a site is surely about a concept
TEXT_PER_FIRM = 200_000  # characters, once the lines that its pages repeat are gone
# A chain's branches share this many characters of its site, each keeping at least the start.
TEXT_FOR_BRANCHES, TEXT_PER_BRANCH = 2_000_000, 5_000
_LEGAL_PAGE = r"(?i)/[^/]*(?:mentions?[-_]?l[eé]gal|confidentialit|privacy|\bcg[uv]\b|conditions-generales)[^/]*/?$"
_SHOWN_CONTACTS = ("website", "phone", "email")
_FIRM = ("siren", "name", "names", "firm_active", "staff_band", "stated", "pages")
_ADDRESS = ("address", "postcode", "town", "commune", "country", "lon", "lat", "precision")
_ACTIVITY = ("activity_code", "activity_scheme", "codes", "facts", "counterparts")
_CARD = (*_FIRM, "siret", "signs", "head_office", "open", *_ADDRESS, *_ACTIVITY, *_SHOWN_CONTACTS)
_TERMS = ("identifiers", "declared", "certified", "observed", "main")


def documents(tables: Tables, vocabulary: Vocabulary, sirens: pl.Series) -> Iterator[Document]:
    rows = IndexRows(tables, vocabulary, sirens)
    pages = _pages(
        tables.read("texts", sirens).join(rows.firms.filter("listed"), on="siren", how="semi", maintain_order="left")
    )
    texts = dict(pages.select("siren", "text").iter_rows())
    table = rows.results
    stated = rows.facts.filter(kind="stated_activity").group_by("siren").agg(stated=pl.col("value").first())
    for part in (_names(rows), stated, pages.drop("text"), rows.firms.select("siren", "legal_category")):
        table = table.join(part, on="siren", how="left", maintain_order="left")
    for part in (_identifiers(rows), *_contact_parts(rows), *_concept_parts(rows)):
        table = table.join(part, on="key", how="left", maintain_order="left")
    # A site's words find the establishments that do what the firm does, or what the site shows.
    alike = pl.col("typical") | pl.col("facts").is_not_null()
    described = alike | pl.col("speaks_for_firm") | (pl.col("first") & ~alike.any().over("siren"))
    share = (TEXT_FOR_BRANCHES // described.sum().over("siren")).clip(TEXT_PER_BRANCH)
    table = table.with_columns(
        address=pl.concat_str("number", "street", separator=" ", ignore_nulls=True).replace("", None),
        signs="shop_names",
        stated=pl.when(described).then("stated"),
        activity_code=pl.when(pl.col("codes").is_not_null() | ~pl.col("listed")).then("activity_code"),
        text_length=pl.when(~described).then(0).when("first").then(TEXT_FOR_BRANCHES).otherwise(share),
    )
    card = pl.struct(_CARD).struct.json_encode().cast(pl.Binary).alias("card")
    used = (
        "key",
        "siren",
        "first",
        "listed",
        "spare",
        "commune",
        "legal_category",
        "contacts",
        "stated",
        "text_length",
    )
    for row in table.select(card, *used, *NAME_FIELDS, *_TERMS).iter_rows(named=True):
        yield _document(row, texts.get(row["siren"], []))


def _document(row: dict[str, Any], pages: list[str]) -> Document:
    document = Document()
    document.add_unsigned("key", row["key"])
    document.add_unsigned("siren", int(row["siren"]))
    document.add_bytes("card", row["card"])
    document.add_text("communes", row["commune"])
    for field in _TERMS:
        for value in row[field] or ():
            document.add_text(field, value)
    if not row["listed"]:
        return document
    for contact in row["contacts"] or ():
        for key in contact_keys(contact["kind"], contact["value"]):
            document.add_text("identifiers", key)
    if not row["spare"]:
        document.add_text("communes", COUNTED)
    _add_names(document, row)
    if row["stated"]:
        document.add_text("stated", row["stated"])
    if left := row["text_length"]:
        document.add_text("home", "".join(pages[:1])[:left])
    for text in pages:
        if left > 0:
            document.add_text("text", text[:left])
            left -= len(text)
        if row["first"]:
            document.add_bytes("pages", text.encode())
    return document


def _add_names(document: Document, row: dict[str, Any]) -> None:
    category = row["legal_category"] or ""
    forms = {category[: length + 1] for length in range(len(category))}
    terms = {field: [name_terms(name) for name in row[field] or ()] for field in NAME_FIELDS}
    for field, whole_field in NAME_FIELDS.items():
        # A shop with no sign goes by its firm's name. BM25 would also take every sign for long among empty fields.
        names, shown = terms[field], terms[field] or terms["names"]
        document.add_text(field, " ".join(dict.fromkeys(word for name in shown for word in name.words)))
        for name in names:
            document.add_text(whole_field, name.key)
            document.add_text(whole_field, name.spelling)
            document.add_text("heads", " ".join(name.head))
            forms |= name.forms
    for form in forms:
        document.add_text("forms", form)


def _names(rows: IndexRows) -> pl.DataFrame:
    listed = rows.firms.filter("listed")
    names = [listed.select("siren", names=column) for column in ("name", "legal_name", "acronym")]
    names.append(listed.select("siren", names="trade_names").explode("names"))
    return pl.concat(names).drop_nulls().unique(maintain_order=True).group_by("siren").agg("names")


def _identifiers(rows: IndexRows) -> pl.DataFrame:
    """The SIRET of an establishment that has no row, such as a closed one, leads to its firm's first."""
    own = rows.results.select("key", identifiers=pl.concat_list("siren", "siret")).explode("identifiers")
    others = rows.establishments.join(rows.results, on="siret", how="anti").select("siren", identifiers="siret")
    others = others.join(rows.results.filter("first").select("siren", "key"), on="siren")
    return pl.concat([own, others.select(own.columns)]).drop_nulls().group_by("key").agg("identifiers")


def _contact_parts(rows: IndexRows) -> Iterator[pl.DataFrame]:
    """A branch has its firm's site, but only the phone and mailbox that are given for it."""
    facts = rows.facts.filter(pl.col("kind").is_in([*_SHOWN_CONTACTS, "fax"])).with_row_index("order")
    general, results = facts.filter(pl.col("siret").is_null()), rows.results
    sites = pl.col("kind") == "website"
    held = [
        facts.join(results.select("siret", "key"), on="siret"),
        general.filter(~sites).join(results.filter("speaks_for_firm").select("siren", "key"), on="siren"),
        general.filter(sites).join(results.select("siren", "key"), on="siren"),
    ]
    contacts = pl.concat(held).sort(pl.col("siret").is_null(), -pl.col("confidence"), "order")
    yield contacts.group_by("key").agg(
        pl.col("value").filter(pl.col("kind") == kind).first().alias(kind) for kind in _SHOWN_CONTACTS
    )
    # What belongs to no establishment of this graph still finds its firm.
    others = facts.join(contacts, on="order", how="anti").join(
        results.filter("first").select("siren", "key"), on="siren"
    )
    yield pl.concat([contacts, others]).group_by("key").agg(contacts=pl.struct("kind", "value"))


def _concept_parts(rows: IndexRows) -> Iterator[pl.DataFrame]:
    facts = rows.concept_facts
    observed = facts.filter(pl.col("basis") != "certified")
    direct = {
        "declared": rows.declared,
        "certified": facts.filter(basis="certified"),
        "observed": observed,
        "main": observed.filter(pl.col("confidence").fill_null(1) >= MAIN_CONFIDENCE),
    }
    for field, concepts in direct.items():
        yield within(concepts, rows.vocabulary, "key").group_by("key").agg(pl.col("concept").alias(field))
    yield rows.declared.group_by("key").agg(codes=pl.col("concept").sort())
    # The graph orders equally sure facts within a kind only, so that is all that the index may rely on.
    kind = pl.col("kind").cast(pl.Enum(CONCEPT_KINDS))
    facts = facts.sort(-pl.col("confidence"), kind, maintain_order=True)
    facts = facts.unique(["key", "concept", "basis"], keep="first", maintain_order=True)
    yield facts.group_by("key").agg(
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
