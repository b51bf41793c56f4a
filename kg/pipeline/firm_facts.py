"""One firm's rows of facts, addresses and texts, from the reading of its site."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extractors.model import Address, Contact, Evidence, SiteReading, findings, is_own
from kg.curation.privacy.disclosure import CONTACT_KINDS, Disclosure, Identity
from kg.pipeline.branches import matching_branch

Row = dict[str, Any]
CANDIDATE = "address-without-town"  # kept only if the street is found in the firm's commune


@dataclass(frozen=True)
class FirmFacts:
    siren: str
    identity: Identity
    home: str  # the site's address
    branches: list[Row]  # its establishments, head office first, each with its address `line`
    reading: SiteReading
    shared: bool = False  # on a chain's site, only the contacts of this firm's branches are its own

    @cached_property
    def _rule(self) -> Disclosure:
        contacts = {
            (kind, value): found.surroundings
            for kind, value, found in findings(self.reading)
            if kind in CONTACT_KINDS and isinstance(found, Contact) and is_own(found)
        }
        return Disclosure(self.identity, self.home, self.reading, contacts)

    @cached_property
    def _addresses(self) -> dict[str, tuple[Address, Row | None]]:
        shown = [*self.reading.address_candidates, *self.reading.addresses]
        # With no number and no street word, "Nadia Vasseur, 33210 Preignac" was taken for a lieu-dit.
        shown = [found for found in shown if found.number or not self._rule.is_a_name(found.street or "")]
        matched = ((found, matching_branch(found, self.branches)) for found in shown if found.role == "own")
        return {found.text: (found, branch) for found, branch in matched if branch or not self.shared}

    def website(self, site: Row, fetched: str) -> Row:
        evidence = Evidence(
            site["url"], "; ".join(site["reasons"] or ()), fetched, site["source"], site["score"] or 1.0
        )
        return self._fact("website", site["url"], evidence) | {"basis": "listed" if site["trusted"] else "observed"}

    def facts(self) -> Iterator[Row]:
        for kind, value, finding in findings(self.reading):
            if kind in ("siren", "address") or not is_own(finding):
                continue
            fact = self._fact(kind, value, finding.evidence)
            if isinstance(finding, Contact):
                _, branch = self._addresses.get(finding.beside or "", (None, None))
                if self.shared and branch is None:
                    continue
                fact["siret"] = branch and branch["siret"]
            yield fact
        linked = set()
        for text, (address, branch) in reversed(self._addresses.items()):
            if branch is None:
                yield self._fact("address", text, address.evidence) | self._mark(address)
            elif branch["siret"] not in linked:
                linked.add(branch["siret"])
                yield self._fact("address", branch["line"], address.evidence) | {"siret": branch["siret"]}

    def addresses(self) -> Iterator[Row]:
        """Those that are no establishment's."""
        home = self.branches[0] if self.branches else {}
        for text, (address, branch) in self._addresses.items():
            if branch is not None:
                continue
            row = {name: getattr(address, name) for name in ("number", "street", "box", "postcode", "cedex", "commune")}
            row |= {"siren": self.siren, "value": text, "town": address.city, "supplement": address.supplement}
            yield row | ({name: home.get(name) for name in ("town", "commune")} if self._mark(address) else {})

    def texts(self) -> Iterator[Row]:
        for page, text in self.reading.texts.items():
            yield {"siren": self.siren, "page": self._rule.page(page), "text": self._rule.mask(text)}

    def _mark(self, address: Address) -> Row:
        return {"extractor": CANDIDATE} if address in self.reading.address_candidates else {}

    def _fact(self, kind: str, value: str, evidence: Evidence) -> Row:
        fact = {
            "siren": self.siren,
            "kind": kind,
            "value": value,
            "basis": "observed",
            "page": evidence.page,
            "quote": evidence.quote,
            "date": evidence.fetched,
            "extractor": evidence.extractor,
            "confidence": round(evidence.confidence, 2),
        }
        return self._rule.fact(fact)
