"""The BODACC's legal notices: a firm's trade in its own words, its insolvency, and the businesses it bought or sold.

Notices name people. Nothing is kept of one but its date, its kind, and the statement with people's names masked.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from textwrap import shorten

import httpx
import polars as pl

from extractors.model import Fact
from extractors.roles.people.roster import Roster
from kg.core.http import UnexpectedReply, service_client
from kg.core.settings import Settings
from kg.curation.privacy.masking import masked
from kg.sources.open_lists.opendatasoft import Record, among, entries, export
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source, in_batches
from kg.sources.registry.cleaning.identifiers import LA_POSTE
from ontologies.errors import ServiceError
from ontologies.text import fold
from ontologies.vocabulary import Vocabulary

FIELDS = [
    *("id", "dateparution", "typeavis", "familleavis", "parutionavisprecedent", "jugement"),
    *("listepersonnes", "listeetablissements", "listeprecedentproprietaire"),
]
FAMILIES = ("creation", "immatriculation", "modification", "vente", "collective")
NOTICE_PAGE = "https://www.bodacc.fr/pages/annonces-commerciales-detail/?q.id=id:"
BATCH = 100  # SIRENs in a query
MOST_FIRMS = 600_000  # a large department
UNREGISTERED = r"^[79]"  # legal categories that are in no trade register: public bodies, associations
EVENTS_FOR = timedelta(days=3 * 365)
LONGEST_STATEMENT = 600  # characters
BOUGHT, SOLD = "Achat ou reprise d'un fonds", "Vente ou apport d'un fonds"
_NO_STATEMENT = re.compile(
    r"\W*(?:(?:activite )?(?:non (?:precis|communiqu|renseign|indiqu)\w+|inconnue?)|neant|nc)?\W*"
)
_SIDE_BRANCH = re.compile(r"secondaire|complementaire")


class Bodacc(Source):
    key = "bodacc"
    name = "the BODACC"
    service = "BODACC"
    credit = Credit("BODACC (DILA)", "https://www.bodacc.fr/", "Licence Ouverte 2.0")
    url = (
        "https://bodacc-datadila.opendatasoft.com/api/explore/v2.1/catalog/datasets/annonces-commerciales/exports/json"
    )
    description = "The BODACC's notices, as an export."
    loss = "No stated activity, insolvency or sale."
    gives_leads = False

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        registered = firms.firms.filter(~pl.col("legal_category").fill_null("").str.contains(UNREGISTERED))
        sirens = registered.select("siren").collect()["siren"]
        if len(sirens) > MOST_FIRMS:
            raise ServiceError(f"The BODACC is asked about {MOST_FIRMS:,} firms at most, not {len(sirens):,}.")
        rows: list[ListRow] = []
        with service_client(self.service, settings) as client:
            for batch in in_batches(sirens, BATCH):
                standing = _standing(self._notices(client, among("registre", batch), settings))
                found = [row for notice in standing for row in _rows(notice) if row["siren"] in batch]
                statements = {row["siren"]: row for row in found if row["kind"] == "stated_activity"}
                rows += [*statements.values(), *(row for row in found if row["kind"] == "event")]
        return rows

    def check(self, settings: Settings) -> str:
        recent = f"{among('registre', [LA_POSTE])} and dateparution >= date'{date.today() - EVENTS_FOR}'"
        with service_client(self.service, settings) as client:
            if not self._notices(client, recent, settings):
                raise UnexpectedReply("It answers, but has no recent notice of La Poste.")
        return "It finds a firm's notices by its SIREN."

    def facts(self, rows: Sequence[ListRow], vocabulary: Vocabulary) -> Iterator[Fact]:
        """An event bears the date of its notice. That of a sole trader is a person's misfortune, and stays private."""
        oldest = str(date.today() - EVENTS_FOR)
        for row in rows:
            is_event = row["kind"] == "event"
            if not is_event or row["date"] >= oldest:
                value = f"{row['date']} : {row['text']}" if is_event else row["text"]
                evidence = self.evidence(NOTICE_PAGE + row["id"], row["text"], f"{row['date']}T00:00:00Z")
                yield Fact(row["siren"], row["kind"], value, evidence, "stated", personal=is_event and "person" in row)

    def _notices(self, client: httpx.Client, where: str, settings: Settings) -> list[Record]:
        where += f" and {among('familleavis', FAMILIES)}"
        return export(client, self.address(settings), self.service, FIELDS, where)


def _standing(notices: list[Record]) -> list[Record]:
    """Oldest first, without those that a later one cancels or corrects."""
    withdrawn = {notice["id"] for notice in notices if notice["typeavis"] == "annulation"}
    for notice in notices:
        is_retraction = any("retractation" in fold(_text(each, "famille")) for each in entries(notice["jugement"]))
        if notice["typeavis"] != "annonce" or is_retraction:
            withdrawn |= {
                f"{_text(earlier, 'nomPublication')[-1:]}{earlier.get('numeroParution')}{earlier.get('numeroAnnonce')}"
                for earlier in entries(notice["parutionavisprecedent"])
            }
    kept = (notice for notice in notices if notice["id"] not in withdrawn)
    return sorted(kept, key=lambda notice: (notice["dateparution"], notice["id"]))


def _rows(notice: Record) -> Iterator[ListRow]:
    """`registre` mixes a sale's two sides, so each firm's number is read from its own entry."""
    subjects, sellers = (
        _nested(notice, field, "personne") for field in ("listepersonnes", "listeprecedentproprietaire")
    )
    events = [(each, _text(ruling, "nature")) for ruling in entries(notice["jugement"]) for each in subjects]
    if notice["familleavis"] == "vente" and sellers:
        events += [*((each, BOUGHT) for each in subjects), *((each, SOLD) for each in sellers)]
    places = _nested(notice, "listeetablissements", "etablissement") if len(subjects) == 1 else []
    main = [place for place in places if not _SIDE_BRANCH.search(fold(_text(place, "qualiteEtablissement")))]
    statements = [(each, _statement(each, main, [*subjects, *sellers])) for each in subjects]
    day = str(date.fromisoformat(notice["dateparution"]))
    for kind, told in (("event", events), ("stated_activity", statements)):
        for party, text in told:
            if text:
                row = {"siren": _siren(party), "kind": kind, "text": text, "date": day, "id": notice["id"]}
                yield row if party.get("typePersonne") == "pm" else row | {"person": "yes"}


def _statement(party: Record, places: list[Record], parties: list[Record]) -> str:
    written = (_text(each, "activite") for each in (party, *places))
    if not (text := next((text for text in written if not _NO_STATEMENT.fullmatch(fold(text))), "")):
        return ""
    own = [
        name
        for field in ("denomination", "nomCommercial", "enseigne")
        for each in (party, *places)
        if (name := _text(each, field))
    ]
    people = [f"{_text(each, 'prenom')} {name}" for each in parties if (name := _text(each, "nom"))]
    return shorten(masked(text, Roster(people, own, texts=[text]), (), ()), LONGEST_STATEMENT, placeholder=" …")


def _nested(notice: Record, field: str, key: str) -> list[Record]:
    return [entry for holder in entries(notice[field]) for entry in entries(holder.get(key))]


def _siren(party: Record) -> str:
    """From the trade register, or for a craftsman from that of the crafts."""
    registers = (("numeroImmatriculation", "numeroIdentification"), ("inscriptionRM", "numeroIdentificationRM"))
    numbers = (_text(entry, key) for field, key in registers for entry in entries(party.get(field)))
    return re.sub(r"\D", "", next(numbers, ""))


def _text(record: Record, field: str) -> str:
    """Some notices are UTF-8 that was read as Latin-1: "clÃ´ture"."""
    text = value if isinstance(value := record.get(field), str) else ""
    with suppress(UnicodeError):
        text = text.encode("latin-1").decode()
    return " ".join(text.split())
