"""Lays what people decided over the tables: their corrections, and what they asked to be forgotten."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from kg.core.workspace import Workspace
from kg.curation.corrections import Correction, corrections
from kg.curation.corrections.applying import corrected, scrubbed
from kg.curation.corrections.originals import Originals
from kg.curation.corrections.site_pins import Decisions
from kg.curation.privacy.care_of import without_hosts
from kg.graph.tables import SITES, Frames
from kg.pipeline.context import Cleaning, CorrectedTables, RunContext, TableSet
from kg.pipeline.stages.decide import DecidedSites, corrected_firms, first_standing
from kg.pipeline.stages.gather import carried_over
from kg.vocabularies.recoding import counterpart_shown
from ontologies.vocabulary import Vocabulary


def screen(run: RunContext, tables: TableSet) -> TableSet:
    """The tables less what is forgotten, and less the people that addresses name as hosts."""
    return _without_hosts(tables.mapped(run.forgotten.removed_from))


def apply_corrections(run: RunContext, tables: TableSet, decided: DecidedSites) -> CorrectedTables:
    """The tables as corrected, less what is forgotten in the sites' facts and texts."""
    tables, vocabulary = _without_hosts(tables), run.vocabulary
    uncorrected = replace(tables, sites=decided.originals, facts=pl.concat([tables.facts, decided.earlier_links]))
    seconds = [pair for verdicts in decided.seconds for pair in verdicts.select("siren", "site").iter_rows()]
    originals = Originals(decided.firms, _original_rows(uncorrected, decided.firms), seconds)
    tables = _with_presumed_counterparts(tables, vocabulary)  # a correction may use either edition of NAF
    tables = tables.updated(corrected(tables.by_name(), decided.allowed_corrections(), vocabulary))
    tables = _scrubbed(_with_presumed_counterparts(tables, vocabulary), decided.corrections)
    facts, texts = run.forgotten.removed_from("facts", tables.facts), run.forgotten.removed_from("texts", tables.texts)
    return CorrectedTables(replace(tables, facts=facts, texts=texts), originals)


def recorrect(published: CorrectedTables, workspace: Workspace, vocabulary: Vocabulary) -> CorrectedTables:
    """A snapshot's tables under today's corrections. No page is read, so what was undone since waits for `apply`."""
    tables, originals = published.tables, published.originals
    decided, decisions = corrections(workspace, vocabulary), Decisions.of(workspace)
    firms = corrected_firms(tables.firms, decided, decisions)
    newly = _original_rows(tables, firms.keys() - originals.firms.keys())
    rows = {name: pl.concat([originals.frames[name], more]) for name, more in newly.items()}
    concerned = pl.col("siren").is_in(list(firms))
    verdicts = tables.sites.filter(concerned).to_dicts()
    standing = [first_standing([verdict], decisions) for verdict in verdicts]
    wrong = pl.col("siren").is_in([now["siren"] for was, now in zip(verdicts, standing, strict=True) if now != was])
    tables = replace(
        tables,
        sites=pl.concat([tables.sites.filter(~concerned), pl.DataFrame(standing, schema=SITES)]),
        facts=tables.facts.filter(~(wrong & ((pl.col("basis") == "observed") | (pl.col("kind") == "website")))),
        texts=tables.texts.filter(~wrong),
    )
    tables = _scrubbed(tables.updated(corrected(tables.by_name(), decided, vocabulary)), decided)
    return CorrectedTables(tables, Originals(originals.firms | firms, rows, originals.second_sites))


def set_aside(run: RunContext, tables: TableSet) -> tuple[TableSet, CorrectedTables]:
    """The firms whose archived pages are those published; and the published rows of the others.

    It keeps a crawl that was refused or rolled back out of the runs that only read the archive again.
    """
    published, archive = run.previous, run.sites.job.archive
    if not (published and run.since is None and run.workspace.archive_ahead.exists()):
        return tables, CorrectedTables()
    read = published.tables.read("sites").drop_nulls("digest").select("siren", "site", "digest")
    sirens = {
        siren
        for siren, site, digest in read.iter_rows()
        if (visit := archive.visit(site)) is None or visit.digest != digest
    }
    theirs, cleaning, originals = pl.col("siren").is_in(list(sirens)), Cleaning(run.forgotten), Originals.of(published)
    originals = originals.cleaned(cleaning.table, gone=originals.firms.keys() - sirens)
    held = recorrect(CorrectedTables(TableSet.of(published).filtered(theirs), originals), run.workspace, run.vocabulary)
    return tables.filtered(~theirs), replace(held, tables=cleaning.tables(held.tables))


def _without_hosts(tables: TableSet) -> TableSet:
    return tables.updated(without_hosts(tables.by_name()))


def _scrubbed(tables: TableSet, decided: list[Correction]) -> TableSet:
    return tables.updated(scrubbed(tables.by_name(), decided))


def _original_rows(tables: TableSet, sirens: Collection[str]) -> Frames:
    """Those of these firms' rows that the archive could not give again. A website's fact is there for its date."""
    own = tables.filtered(pl.col("siren").is_in(list(sirens)))
    given = carried_over(own.facts, own.addresses)
    links = own.facts.filter(kind="website").unique(["siren", "value"], keep="first", maintain_order=True)
    return {"sites": own.sites, "facts": pl.concat([given.facts, links]), "addresses": given.addresses}


def _with_presumed_counterparts(tables: TableSet, vocabulary: Vocabulary) -> TableSet:
    """For the activities that were certified or added by hand, and so have no site's words to choose by."""
    activities = tables.facts.filter(pl.col("counterpart").is_null(), kind="activity")["value"].unique()
    usual = {iri: found for iri in activities if (found := counterpart_shown(vocabulary, iri, "", ()))}
    presumed = pl.col("value").replace_strict(usual, default=None, return_dtype=pl.String)
    return replace(tables, facts=tables.facts.with_columns(pl.col("counterpart").fill_null(presumed)))
