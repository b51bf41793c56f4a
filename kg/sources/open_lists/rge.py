"""ADEME's list of building firms that hold an RGE qualification: their sites, and what they are certified for."""

from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

import polars as pl

from extractors.model import Fact
from kg.core.http import service_client
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.tabular import read_table
from kg.core.tabular.cells import dates
from kg.core.urls import typed_url
from kg.sources.open_lists import ademe
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from kg.sources.registry.cleaning.identifiers import digits, siret_in
from ontologies.relations import Relations
from ontologies.vocabulary import Vocabulary

NAMED = "The RGE list"
MOST_QUERIES = 60  # past that, the whole list is lighter on the service
START, END = "lien_date_debut", "lien_date_fin"
# ADEME's columns, with what a spreadsheet may call them. An end date that is not recognised would make an expired
# qualification count.
HEADERS: dict[str, list[str]] = {
    "siret": [],
    "site_internet": ["site", "site web"],
    "email": ["e-mail", "courriel"],
    "domaine": [],
    "nom_qualification": ["qualification"],
    "organisme": [],
    "url_qualification": [],
    START: ["date début", "date de début", "début"],
    END: ["date fin", "date de fin", "fin"],
}


class Rge(Source):
    key = "rge"
    name = "the RGE list"
    service = "RGE list"
    credit = Credit(
        "Liste des entreprises RGE (ADEME)",
        "https://data.ademe.fr/datasets/liste-des-entreprises-rge-2",
        "Licence Ouverte 2.0",
    )
    url = "https://data.ademe.fr/data-fair/api/v1/datasets/liste-des-entreprises-rge-2/lines"
    description = "ADEME's list of RGE firms."
    loss = "No RGE qualification. Fewer sites are found."
    otherwise = "give an --rge file"

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        """One row for each qualification, and one for each mailbox's domain."""
        queries = ademe.firm_filters(firms)
        if len(queries) > MOST_QUERIES:
            queries = [""]
        found = []
        with service_client(self.service, settings) as client:
            for query in queries:
                for page in ademe.lines(client, self.address(settings), NAMED, list(HEADERS), query):
                    found += _of_firms(pl.DataFrame(page, dict.fromkeys(HEADERS, pl.String)), firms)
        return list({tuple(row.items()): row for row in found}.values())

    def check(self, settings: Settings) -> str:
        with service_client(self.service, settings) as client:
            next(ademe.lines(client, self.address(settings), NAMED, list(HEADERS), ademe.TRIAL, size=1))
        return "It takes a filter, and has the expected columns."

    def read_file(self, path: Path, firms: PublicFirms) -> list[ListRow]:
        table = read_table(path, HEADERS, required=["siret", ("domaine", "nom_qualification", "site_internet")])
        if unusable := table.filter(siret_in(digits(pl.col("siret"))).is_null())["row"].to_list():
            log.warning(
                "%s: %d rows are set aside, from row %d: their SIRET is missing, or damaged by a spreadsheet.",
                path.name,
                len(unusable),
                unusable[0],
            )
        return _of_firms(table.select(list(HEADERS)), firms)

    def facts(self, rows: Sequence[ListRow], vocabulary: Vocabulary) -> Iterator[Fact]:
        """The qualifications in force today, and the activity that each certifies."""
        relations = Relations(vocabulary)
        for row, start, end in _in_force(rows, date.today()):
            if not (field := row.get("domaine") or row.get("nom_qualification")):
                continue
            page = typed_url(row.get("url_qualification") or "")
            evidence = self.evidence(page, _quote(field, row, end), f"{start}T00:00:00Z")
            yield Fact(row["siren"], "qualification", f"RGE : {field}", evidence, "certified", row["siret"])
            if activity := relations.certified_activity(field):
                yield Fact(row["siren"], "activity", activity, evidence, "certified", row["siret"])


def _of_firms(table: pl.DataFrame, firms: PublicFirms) -> list[ListRow]:
    siret = siret_in(digits(pl.col("siret")))
    rows = table.with_columns(siret=siret, siren=siret.str.head(9)).rename({"site_internet": "site"})
    own = rows.filter(pl.col("siren").is_in(list(firms.sirens)))
    mailboxes = own["siren", "email"].unique(maintain_order=True).rows()
    return [*own.drop("email").to_dicts(), *(row for siren, email in mailboxes for row in mailbox_rows(siren, email))]


def _in_force(rows: Sequence[ListRow], today: date) -> Iterator[tuple[ListRow, date, date | None]]:
    """With the dates from which and until which each holds."""
    starts, ends = (dates(pl.Series([row.get(name) for row in rows], dtype=pl.String)) for name in (START, END))
    unreadable = 0
    for row, start, end in zip(rows, starts, ends, strict=True):
        if (row.get(START) and not start) or (row.get(END) and not end):
            unreadable += 1
        elif (start or today) <= today <= (end or today):
            yield row, start or today, end
    if unreadable:
        log.warning("%d RGE qualifications are set aside: their dates cannot be read.", unreadable)


def _quote(field: str, row: ListRow, end: date | None) -> str:
    named = ", ".join(filter(None, [row.get("nom_qualification"), row.get("organisme")]))
    return f"RGE : {field}" + (f" ({named})" if named else "") + (f", valable jusqu'au {end:%d/%m/%Y}" if end else "")
