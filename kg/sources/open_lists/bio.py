"""Agence Bio's directory of organic operators: their sites, their certificate, and the products that it covers."""

from collections.abc import Iterator, Sequence
from typing import Any

import httpx

from extractors.model import Fact
from kg.core.http import require, service_client
from kg.core.settings import Settings
from kg.core.urls import typed_url
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.source import Credit, ListRow, PublicFirms, Source
from ontologies.errors import ServiceError
from ontologies.vocabulary import Vocabulary

Operator = dict[str, Any]

PAGE = 1000
FIELDS = ["siret", "siteWebs", "certificats", "productions"]
IN_FORCE, ORGANIC = "ENGAGEE", "AB"  # a certificate's state; a product's, as against "C1" to "C3" in conversion
LABEL = "Agriculture biologique"


class AgenceBio(Source):
    key = "bio"
    name = "Agence Bio's directory"
    service = "Agence Bio"
    credit = Credit(
        "Professionnels engagés en bio (Agence Bio)", "https://annuaire.agencebio.org/", "Licence Ouverte 2.0"
    )
    url = "https://opendata.agencebio.org/api/gouv/operateurs/"
    description = "Agence Bio's directory of organic operators."
    loss = "No organic certification. Fewer sites are found."

    def fetch(self, firms: PublicFirms, settings: Settings) -> list[ListRow]:
        queries = [{"departements": code} for code in firms.area.departments]
        queries += [{"siret": siret} for siret in firms.area.scattered]
        rows = []
        with service_client(self.service, settings) as client:
            for query in queries:
                for operator in self._operators(client, query, settings):
                    if (siret := "".join((operator.get("siret") or "").split()))[:9] in firms.sirens:
                        rows += [*_leads(siret[:9], operator), *_certified(siret, operator)]
        return rows

    def check(self, settings: Settings) -> str:
        with service_client(self.service, settings) as client:
            operators, _ = self._page(client, {"departements": "33", "nb": "1"}, settings)
        if not operators:
            raise ServiceError("It lists no operator in a department that has thousands.")
        return "It lists a department's operators, with the expected fields."

    def facts(self, rows: Sequence[ListRow], vocabulary: Vocabulary) -> Iterator[Fact]:
        """The certificate, and each product that is past its conversion and has a code of the CPF."""
        for row in rows:
            if "certifier" not in row:
                continue
            label = LABEL + (f" ({row['certifier']})" if row["certifier"] else "")
            page = typed_url(row["page"])
            if "code" not in row:
                yield Fact(row["siren"], "qualification", LABEL, self.evidence(page, label), "certified", row["siret"])
            elif product := vocabulary.by_code("cpf", row["code"]):
                evidence = self.evidence(page, f"{label} : {row['product']}")
                yield Fact(row["siren"], "product", product.iri, evidence, "certified", row["siret"])

    def _operators(self, client: httpx.Client, query: dict[str, str], settings: Settings) -> Iterator[Operator]:
        seen: set[int] = set()
        read, total = 0, 1
        while read < total:
            page, total = self._page(client, query | {"nb": str(PAGE), "debut": str(read)}, settings)
            new = [operator for operator in page if operator["id"] not in seen]
            if not new and read < total:
                raise ServiceError(f"{self.service} announced {total:,} operators, and stopped after {read:,}.")
            seen.update(operator["id"] for operator in new)
            read += len(page)
            yield from new

    def _page(self, client: httpx.Client, query: dict[str, str], settings: Settings) -> tuple[list[Operator], int]:
        answer = client.get(httpx.URL(self.address(settings)).copy_merge_params(query)).raise_for_status().json()
        require(["items", "nbTotal"], answer, f"{self.service}'s reply")
        for operator in answer["items"][:1]:
            require(FIELDS, operator, "An operator's record")
        return answer["items"], int(answer["nbTotal"])


def _leads(siren: str, operator: Operator) -> Iterator[ListRow]:
    """The official site first. The others are mostly shops and social pages."""
    sites = [site for site in operator.get("siteWebs") or () if site.get("active", True) and site.get("url")]
    for site in sorted(sites, key=lambda site: "officiel" not in str(site.get("typeSiteWeb")).lower()):
        yield {"siren": siren, "site": site["url"]}
    yield from mailbox_rows(siren, operator.get("email"))


def _certified(siret: str, operator: Operator) -> Iterator[ListRow]:
    """The directory keeps operators whose certificate has been stopped or suspended."""
    certificates = (each for each in operator.get("certificats") or () if each.get("etatCertification") == IN_FORCE)
    if not (held := next(certificates, None)):
        return
    states = {
        (product["code"], product["nom"]): _latest_states(product.get("etatProductions") or [])
        for product in operator.get("productions") or ()
    }
    known = set().union(*states.values())
    if known and ORGANIC not in known:  # all that it grows is still in conversion
        return
    row = {"siren": siret[:9], "siret": siret, "certifier": held.get("organisme") or "", "page": held.get("url") or ""}
    yield row
    yield from (row | {"code": code, "product": name} for (code, name), of in states.items() if code and ORGANIC in of)


def _latest_states(states: list[dict[str, Any]]) -> set[str]:
    """Those of the last year that was inspected."""
    years = [int(state.get("anneeReferenceControle") or 0) for state in states]
    return {state["etatProduction"] for state, year in zip(states, years, strict=True) if year == max(years)}
