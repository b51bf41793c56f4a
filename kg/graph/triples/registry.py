"""Firms, establishments with their addresses, managers and legal categories as triples."""

from collections.abc import Iterable, Iterator

import polars as pl

from extractors.iris import minted
from extractors.rdf import ADDRESS_PREDICATES, BAN_ID, BAN_PAGE, statement
from kg.graph.activities import establishment_activities
from kg.graph.concepts import declared_activities, declared_concepts, within
from kg.graph.iris import establishment_iri, firm_iri, manager_iri, place_iri
from kg.graph.triples.columns import describe, flag, joined, link, point_triples, term, text
from ontologies.codes.registry_labels import legal_category_label
from ontologies.namespaces import PREFIXES
from ontologies.rdf.statements import literal
from ontologies.vocabulary import Vocabulary


def address_line() -> pl.Expr:
    """An establishment's address on one line; null where the registry gives no part of it."""
    street = pl.concat_str("number", "street", separator=" ", ignore_nulls=True).replace("", None)
    town = pl.concat_str("postcode", pl.coalesce("town", "commune"), separator=" ", ignore_nulls=True).replace("", None)
    return pl.concat_str("supplement", street, town, "country", separator=", ", ignore_nulls=True).replace("", None)


def site_address_triples(establishments: pl.DataFrame, base: str) -> pl.Series:
    """An establishment that has a point and no address bears the point itself."""
    rows = establishments.with_columns(value=address_line())
    iris = [line and minted(base, "address", siret, line) for siret, line in rows.select("siret", "value").iter_rows()]
    rows = rows.with_columns(address=pl.Series(iris, dtype=pl.String))
    rows = rows.with_columns(bearer=pl.coalesce("address", establishment_iri(base) + pl.col("siret")))
    parts = [
        describe(rows, link("siret", establishment_iri(base)), ("org:siteAddress", link("address"))),
        describe(rows, link("address"), ("rdf:type", term("locn:Address"))),
        describe(
            rows,
            link("bearer"),
            ("ens:commune", link("commune", place_iri(base, "commune"))),
            ("rdfs:seeAlso", pl.when(pl.col("ban_id").str.contains(BAN_ID.pattern)).then(link("ban_id", BAN_PAGE))),
            *((predicate, text(name)) for name, predicate in ADDRESS_PREDICATES.items() if name in rows.columns),
        ),
        point_triples(rows, "bearer"),
    ]
    return joined(parts)


STATE_DIRECTORY = "https://annuaire-entreprises.data.gouv.fr/entreprise/"


def _status() -> pl.Expr:
    return pl.when("active").then(term("ens:Active")).otherwise(term("ens:Closed"))


def _older_activity() -> list[tuple[str, pl.Expr]]:
    older = ~pl.col("activity_scheme").is_in(["naf", "naf2025"]) & pl.col("activity_code").is_not_null()
    return [
        ("ens:activityCode", pl.when(older).then(text("activity_code"))),
        ("ens:activityNomenclature", pl.when(older).then(text("activity_scheme"))),
        ("ens:formerActivity", link("activity_former", PREFIXES["naf"])),
    ]


def firm_triples(firms: pl.DataFrame, vocabulary: Vocabulary, base: str) -> pl.Series:
    firm = link("siren", firm_iri(base))
    other_names = firms.select("siren", name=pl.concat_list(pl.col("trade_names").fill_null([]), "acronym"))
    enclosing = within(declared_activities(firms, "siren"), vocabulary)
    parts = [
        describe(
            firms,
            firm,
            ("rdf:type", term("rov:RegisteredOrganization")),
            ("rdfs:label", text(pl.coalesce("name", pl.format("SIREN {}", "siren")))),
            ("ens:siren", text("siren")),
            ("rov:legalName", text("legal_name")),
            ("ens:acronym", text("acronym")),
            ("rov:orgType", link("legal_category", PREFIXES["cj"])),
            ("rov:orgStatus", _status()),
            ("ens:staffBand", text("staff_band")),
            ("ens:sizeCategory", text("size_category")),
            ("schema:foundingDate", text("created", "xsd:date")),
            ("ens:soleTrader", flag("sole_trader")),
            ("ens:restricted", flag("restricted")),
            ("rdfs:seeAlso", link("siren", STATE_DIRECTORY)),
            *_older_activity(),
        ),
        describe(other_names.explode("name"), firm, ("skos:altLabel", text("name"))),
        describe(declared_concepts(firms, "siren"), firm, ("rov:orgActivity", link("concept"))),
        describe(enclosing, firm, ("ens:declaredWithin", link("concept"))),
    ]
    return joined(parts)


def with_firm(establishments: pl.DataFrame, firms: pl.DataFrame) -> pl.DataFrame:
    """Adds the firm's name and activity. Where no source names a head office, none is said not to be one."""
    owners = firms.select("siren", "name", firm_activity="activity_code", seat="head_office")
    known = pl.col("head_office") | pl.col("seat").is_not_null()
    return establishments.join(owners, on="siren").with_columns(pl.when(known).then("head_office")).drop("seat")


def establishment_triples(
    establishments: pl.DataFrame, firms: pl.DataFrame, vocabulary: Vocabulary, base: str
) -> pl.Series:
    firm, site = link("siren", firm_iri(base)), link("siret", establishment_iri(base))
    rows = with_firm(establishments, firms)
    elsewhere = firms.join(rows.filter("head_office"), left_on="head_office", right_on="siret", how="anti")
    name = pl.coalesce(pl.col("shop_names").list.first(), "name", pl.format("SIRET {}", "siret"))
    enclosing = within(establishment_activities(establishments, firms), vocabulary, "siret")
    parts = [
        describe(
            rows,
            site,
            ("rdf:type", term("org:Site")),
            ("rdfs:label", text(pl.concat_str(name, "town", separator=", ", ignore_nulls=True))),
            ("ens:siret", text("siret")),
            ("org:siteOf", firm),
            ("ens:headOffice", text("head_office", "xsd:boolean")),
            ("ens:status", _status()),
            ("ens:staffBand", text("staff_band")),
            ("schema:foundingDate", text("created", "xsd:date")),
            ("ens:restricted", flag("restricted")),
            *_older_activity(),
        ),
        describe(rows, firm, ("org:hasSite", site), ("org:hasRegisteredSite", pl.when("head_office").then(site))),
        describe(rows.select("siret", "shop_names").explode("shop_names"), site, ("schema:name", text("shop_names"))),
        describe(declared_concepts(rows, "siret"), site, ("ens:declaredActivity", link("concept"))),
        describe(enclosing, site, ("ens:establishmentDeclaredWithin", link("concept"))),
        describe(elsewhere, firm, ("ens:headOfficeSiret", text("head_office"))),
    ]
    return joined(parts)


def manager_triples(managers: pl.DataFrame, base: str) -> pl.Series:
    managers = managers.drop_nulls("name")
    iris = [manager_iri(base, siren, name) for siren, name in managers.select("siren", "name").iter_rows()]
    rows = managers.with_columns(manager=pl.Series(iris, dtype=pl.String))
    parts = [
        describe(rows, link("siren", firm_iri(base)), ("ens:manager", link("manager"))),
        describe(
            rows,
            link("manager"),
            ("rdf:type", term("ens:Manager")),
            ("rdfs:label", text("name")),
            ("ens:role", text("role")),
            ("ens:managerSiren", text("manager_siren")),
        ),
    ]
    return joined(parts)


def legal_category_triples(codes: Iterable[str]) -> Iterator[str]:
    for code in codes:
        category = PREFIXES["cj"] + code
        yield statement(category, "skos:notation", literal(code))
        for language in ("fr", "en"):
            if label := legal_category_label(code, language):
                yield statement(category, "rdfs:label", literal(label, language))
