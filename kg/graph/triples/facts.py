"""What websites, lists and corrections say of firms, as triples. The facts themselves go through the one emitter."""

from collections.abc import Iterator

import polars as pl

from extractors.model import CONCEPT_KINDS
from extractors.rdf import evidence_iri, fact_triples, statement
from kg.graph.concepts import within
from kg.graph.iris import establishment_iri, firm_iri
from kg.graph.tables import Rows, table_facts
from kg.graph.triples.columns import DIGITS, describe, flag, joined, link, text
from ontologies.namespaces import expand
from ontologies.rdf.statements import literal
from ontologies.vocabulary import Vocabulary

_TRUE = literal("true", datatype=expand("xsd:boolean"))
_INTEGER = expand("xsd:integer")


def ranked(facts: Rows) -> Rows:
    """Adds each fact's `rank` among the equally sure ones of its kind. Personal ones come last, and so leave no gap."""
    rank = pl.int_range(pl.len()).over("siren", "kind", "confidence")
    return facts.sort("personal", maintain_order=True).with_columns(rank=rank)


def ranked_fact_triples(facts: pl.DataFrame, base: str) -> Iterator[str]:
    for fact, rank in zip(table_facts(facts), facts["rank"], strict=True):
        yield from fact_triples(fact, base)
        if rank:
            yield statement(evidence_iri(fact, base), "ens:rank", literal(str(rank), datatype=_INTEGER))
        if fact.personal:
            yield statement(evidence_iri(fact, base), "ens:personal", _TRUE)


def roll_up_triples(facts: pl.DataFrame, held: pl.DataFrame, vocabulary: Vocabulary, base: str) -> pl.Series:
    """Links each firm to all that encloses the concepts of its facts, and each establishment for those `held` there."""
    of_firms, certified = facts.filter(pl.col("kind").is_in(CONCEPT_KINDS)), pl.col("basis") == "certified"
    firm, site = ("siren", firm_iri(base)), ("siret", establishment_iri(base))
    roll_ups = [
        ("ens:observedWithin", of_firms.filter(~certified), firm),
        ("ens:certifiedWithin", of_firms.filter(certified), firm),
        ("ens:establishmentObservedWithin", held.filter(~certified), site),
        ("ens:establishmentCertifiedWithin", held.filter(certified), site),
    ]
    return joined(
        describe(within(rows.rename({"value": "concept"}), vocabulary, key), link(key, start), (name, link("concept")))
        for name, rows, (key, start) in roll_ups
    )


def website_triples(sites: pl.DataFrame, facts: pl.DataFrame, base: str) -> pl.Series:
    """How the search for each firm's site ended, less what the evidence of its one website says already."""
    listed = pl.col("basis") == "listed"
    evidence = facts.filter(kind="website").filter(pl.col("siren").is_unique())
    evidence = evidence.select(
        "siren", "confidence", status=pl.lit("found"), url="value", source="extractor", trusted=listed
    )
    rows = sites.join(evidence, on=["siren", "status", "url", "source", "trusted"], how="left")
    firm, status = link("siren", firm_iri(base)), pl.col("status")
    score = pl.when(pl.col("score").ne_missing(pl.col("confidence"))).then("score").cast(pl.Decimal(scale=DIGITS))
    reasons = pl.col("reasons").list.eval(pl.element().str.replace_all("\n", " ")).list.join("\n").replace("", None)
    parts = [
        describe(
            rows,
            firm,
            ("ens:websiteStatus", pl.when(status != "not-searched").then(text(status))),
            ("ens:websiteScore", text(score, "xsd:decimal")),
            ("ens:websiteReasons", text(reasons)),
            ("ens:websiteLead", text("site")),
            ("ens:websiteDigest", text("digest")),
            ("ens:websiteShared", flag("shared")),
            ("ens:websiteStaleSince", text("stale_since", "xsd:date")),
        ),
        describe(
            rows.filter(pl.col("confidence").is_null()),
            firm,
            ("ens:websiteAddress", text("url")),
            ("ens:websiteSource", text("source")),
            ("ens:websiteTrusted", flag("trusted")),
        ),
    ]
    return joined(parts)


def withheld_triples(sites: pl.DataFrame, base: str) -> pl.Series:
    """That a firm's site is withheld. Its address is no longer the firm's, so no graph gives it."""
    return describe(sites.drop_nulls("withheld"), link("siren", firm_iri(base)), ("ens:websiteWithheld", pl.lit(_TRUE)))
