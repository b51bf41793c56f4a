"""One firm's facts, addresses and texts, from the reading of its site. Builds and `extract` both go through it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl

from extractors.matching.communes import Locality, same_town
from extractors.matching.streets import SAME_STREET, house_number, street_likeness
from extractors.model import Address, Basis, Contact, Evidence, Fact, FirmAddress, SiteReading, own_facts
from kg.curation.privacy.disclosure import CONTACT_KINDS, Disclosure, Identity
from kg.graph.tables import TEXT_PAGES, Frames, addresses_table, facts_table
from kg.graph.triples.registry import address_line
from kg.vocabularies.recoding import counterpart_shown
from ontologies.vocabulary import Vocabulary

Row = dict[str, Any]
CANDIDATE = "address-without-town"  # the extractor of an address that stands only if its street is in the commune
_FIRM = ("siren", "name", "legal_name", "acronym", "trade_names", "legal_category", "sole_trader")
_BRANCH = ("siret", "head_office", "shop_names", "number", "street", "supplement", "postcode", "town", "commune")


def firm_records(frames: Frames, sites: pl.DataFrame) -> pl.DataFrame:
    """Those rows of `sites`, each with its firm's names, its `managers` and its `branches`, head office first."""
    branches = (
        frames["establishments"]
        .join(sites, on="siren", how="semi")
        .sort(pl.col("head_office").fill_null(False).not_(), "siret")
        .group_by("siren")
        .agg(branches=pl.struct(*_BRANCH, line=address_line()))
    )
    people = frames["managers"].filter(pl.col("manager_siren").is_null()).group_by("siren").agg(managers="name")
    firms = sites.join(frames["firms"].select(_FIRM), on="siren")
    return firms.join(branches, on="siren", how="left").join(people, on="siren", how="left")


def site_tables(sites: Iterable[tuple[Row, SiteReading, str]], vocabulary: Vocabulary) -> Frames:
    """The facts, addresses and texts of firms, each given as its record, its site's reading and the date of that."""
    facts: list[Fact] = []
    addresses: list[FirmAddress] = []
    texts: list[Row] = []
    for record, reading, fetched in sites:
        firm = FirmFacts.of(record, reading)
        facts += [firm.website(record, fetched), *firm.recoded_facts(vocabulary)]
        addresses += firm.addresses()
        texts += firm.texts()
    return {
        "facts": facts_table(facts),
        "addresses": addresses_table(addresses),
        "texts": pl.DataFrame(texts, schema=TEXT_PAGES),
    }


@dataclass(frozen=True)
class FirmFacts:
    """What a site says of one firm: tied to its establishments, and with what is private set apart."""

    owner: str  # as in `Fact`
    identity: Identity
    home: str  # the site's address
    branches: list[Row]  # its establishments, head office first, each with its address `line`
    reading: SiteReading
    shared: bool = False  # on a chain's site, only the contacts of this firm's branches are its own

    @classmethod
    def of(cls, record: Row, reading: SiteReading) -> "FirmFacts":
        """From a row of `firm_records`."""
        branches = record["branches"] or []
        identity = Identity.of(record, branches, record["managers"] or ())
        return cls(record["siren"], identity, record["url"], branches, reading, bool(record["shared"]))

    @cached_property
    def _disclosure(self) -> Disclosure:
        contacts = {
            (kind, found.value): found.surroundings
            for kind in CONTACT_KINDS
            for found in self.reading.of_kind(kind)
            if found.role == "own"
        }
        return Disclosure(self.identity, self.home, self.reading, contacts)

    @cached_property
    def _addresses(self) -> dict[str, tuple[Address, Row | None]]:
        shown = [*self.reading.address_candidates, *self.reading.addresses]
        # With no number and no street word, "Nadia Vasseur, 33210 Preignac" was taken for a lieu-dit.
        shown = [found for found in shown if found.number or not self._disclosure.is_a_name(found.street or "")]
        matched = ((found, matching_branch(found, self.branches)) for found in shown if found.role == "own")
        return {found.text: (found, branch) for found, branch in matched if branch or not self.shared}

    def website(self, site: Row, fetched: str) -> Fact:
        """That the site is the firm's, with the reasons of its proof as the quotation."""
        evidence = Evidence(self.home, "; ".join(site["reasons"] or ()), fetched, site["source"], site["score"] or 1.0)
        basis: Basis = "listed" if site["trusted"] else "observed"
        return self._disclosure.masked_fact(Fact(self.owner, "website", self.home, evidence, basis))

    def facts(self) -> Iterator[Fact]:
        """Its fields, its concepts, then its addresses."""
        return map(self._disclosure.masked_fact, [*self._field_and_concept_facts(), *self._address_facts()])

    def recoded_facts(self, vocabulary: Vocabulary) -> Iterator[Fact]:
        """`facts`, each activity with its counterpart. Where a code splits, the site's words choose the successor."""
        texts = self.reading.texts.values()
        for fact in self.facts():
            if fact.kind == "activity":
                fact = replace(fact, counterpart=counterpart_shown(vocabulary, fact.value, fact.evidence.quote, texts))
            yield fact

    def addresses(self) -> Iterator[FirmAddress]:
        """Those that are no establishment's. One that gives no town is presumed to be in the head office's."""
        office = self.branches[0] if self.branches else {}
        for text, (found, branch) in self._addresses.items():
            if branch is None:
                address = FirmAddress.of(self.owner, text, found)
                if found in self.reading.address_candidates:
                    address = address._replace(town=office.get("town"), commune=office.get("commune"))
                yield address

    def texts(self) -> Iterator[Row]:
        """Rows of the texts table."""
        for page, text in self.reading.texts.items():
            yield {"siren": self.owner, "page": self._disclosure.page(page), "text": self._disclosure.mask(text)}

    def _field_and_concept_facts(self) -> Iterator[Fact]:
        for fact, finding in own_facts(self.reading, self.owner):
            if isinstance(finding, Contact):
                _, branch = self._addresses.get(finding.beside or "", (None, None))
                if branch:
                    yield replace(fact, siret=branch["siret"])
                elif not self.shared:
                    yield fact
            elif not isinstance(finding, Address):
                yield fact

    def _address_facts(self) -> Iterator[Fact]:
        linked = set()
        for text, (found, branch) in reversed(self._addresses.items()):
            if branch is None:
                townless = found in self.reading.address_candidates
                evidence = replace(found.evidence, extractor=CANDIDATE) if townless else found.evidence
                yield Fact(self.owner, "address", text, evidence)
            elif branch["siret"] not in linked:
                linked.add(branch["siret"])
                yield Fact(self.owner, "address", branch["line"], found.evidence, siret=branch["siret"])


def matching_branch(address: Address, branches: Sequence[Row]) -> Row | None:
    """The establishment at that address, if any. An address with no town is compared on its street alone."""
    scored = [(_agreement(address, branch), bool(branch["head_office"]), -rank) for rank, branch in enumerate(branches)]
    score, _, rank = max(scored, default=(0.0, False, 0))
    return branches[-rank] if score else None


def _agreement(address: Address, branch: Row) -> float:
    town = Locality(address.commune, address.postcode, address.city)
    if any(town) and not same_town(town, Locality(branch["commune"], branch["postcode"], branch["town"])):
        return 0
    numbers = house_number(address.number), house_number(branch["number"])
    if all(numbers) and numbers[0] != numbers[1]:
        return 0
    likeness = max(street_likeness(address.street, branch[line]) for line in ("street", "supplement"))
    return likeness + (numbers[0] == numbers[1]) if likeness >= SAME_STREET else 0
