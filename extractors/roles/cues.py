"""Cues: the wordings of `data/fr/roles/cues.toml` that say whose details follow. All match flattened text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from extractors.model import Role
from extractors.text.patterns import PatternFile, arranged

# These introduce the lines below them on any page. Other parties are also trades: a mediator has a site too.
TOLD_PLACE = "a place that it tells of"  # its address is not the owner's, but the phone beside it mostly is
LISTED_PARTIES = ("a partner", "a client", "a public service", "an emergency service", TOLD_PLACE)
# These have neither a mobile phone nor a free mailbox.
INSTITUTIONS = ("the host", "an insurer", "an authority", "a service provider")
# A firm states these among its own details: "inscrit à l'Ordre des...", "assurance décennale n°...".
CREDENTIALS = ("an insurer", "an authority", "a network")
# Named in passing: the next paragraph is no longer about them.
PASSING = ("a photographer", "a service provider")

_FILE = PatternFile("roles/cues")
HOSTS = _FILE.source(["<HOSTS>"])
TRADES = {party: re.compile(_FILE.source(wordings)) for party, wordings in _FILE.table["trades"].items()}
OWN_LINE = _FILE.compile("<OWN_LINE>")
NEW_TOPIC = _FILE.compile(r"[\d\W]{0,6}<NEW_TOPIC>")
REGISTRATION_LINE = re.compile(r"\n\W{0,3}(?:(?:n°|numero) ?(?:de |d')?)?(?:sire[nt]|immatric|rcs|tva).{0,30}\n?\Z")
ABROAD = _FILE.compile(r"\b<ABROAD>\b(?!.*\b(ovh|ionos|sas|sarl)\b.*\d{5})", re.S)
INSURER_DETAILS = _FILE.compile(r"\b\d{5} [a-z]|(\b<INSURERS>\b|[ai]n?ss?ur[ae]|mutuelle).*\Z")
COMPANY_WORDS = _FILE.compile(r"\b<COMPANY_WORDS>\b")
LISTING_PAGE = _FILE.compile("<LISTING_PAGE>")
BRANCHES_PAGE = _FILE.compile("<BRANCHES_PAGE>")


class Cue(NamedTuple):
    """One cue, at its place in a line."""

    role: Role
    party: str  # empty for the owner
    start: int
    end: int
    weak: bool = False  # a host's section has a publication director too


class CueFinder:
    """Finds the cues of many parties in one pass over a line."""

    def __init__(self, others: Sequence[tuple[str, str]], own: str, weakly_own: str) -> None:
        """`others` pairs each party with its wording. Wordings that start alike keep their order of precedence."""
        wordings = [((party, False), wording) for party, wording in others]
        body, self._meanings = arranged([*wordings, (("", False), own), (("", True), weakly_own)])
        self._pattern = re.compile(rf"(?<![a-z])(?:(?=[a-z1])|^|(?<=[.|;-] )){body}")

    def cues(self, flat: str) -> list[Cue]:
        """Every cue of a flattened line, in order."""
        found = []
        for match in self._pattern.finditer(flat):
            party, weak = self._meanings[(match.lastindex or 0) - 1]
            found.append(Cue("other" if party else "own", party, *match.span(), weak))
        return found


def _finder(pages: str) -> CueFinder:
    table, source = _FILE.table, _FILE.source
    others = [(party, source(wordings)) for place in ("anywhere", pages) for party, wordings in table[place].items()]
    return CueFinder(others, source(table["own"]), source(table["weakly_own"]))


ON_LEGAL_PAGES, ON_OTHER_PAGES = _finder("legal_pages"), _finder("other_pages")
