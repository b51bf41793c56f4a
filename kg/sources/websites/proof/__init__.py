"""Whether a site is a firm's own. Each clue adds or takes points, which `site_proof.toml` gives, and is a reason."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from extractors.matching.firm_names import FirmName, trade_words
from extractors.matching.similarity import NameMatch, same_person
from extractors.model import SiteReading
from extractors.text.wordlists import data_table, split_words
from kg.core.urls import is_under
from kg.sources.open_lists.source import Source
from kg.sources.websites.firms import Firm
from kg.sources.websites.proof.naming import best_naming, host_bears
from kg.sources.websites.proof.place import AddressMatch, closest
from ontologies.places import name_key
from ontologies.relations import Relations

RULES = data_table("site_proof")
TRADES = {name: split_words(codes) for name, codes in RULES["trades"].items()}
ENOUGH: float = RULES["proof"]["enough"]
SCORE_MIDPOINT, SCORE_SLOPE = ENOUGH - 0.25, 0.8  # points move by halves, so no score is 0.5
CHAIN_TOWNS = 3
FRANCHISE_TOWNS = 2  # are enough, where the site gives another SIREN
MAIN_TRADES = 3  # of those that a site shows
SIRENS_NAMED = 3
WHOLESALE, RETAIL = "46", "47"
DIVISION, GROUP, CLASS = 2, 4, 5  # characters of a NAF code
_LOWER_CASE_WORD = re.compile(r"(?<![\w-])[a-zà-ÿ]{5,}")  # "grand" and "tours" are not the towns
_QUOTED = re.compile(r"(?:, but is at|[:,])? \{\}")
_LEGAL_PAGE = re.compile(r"mention|legal|cg[uv]|conditions", re.IGNORECASE)


class Clue(NamedTuple):
    points: float
    reason: str
    unquoted: str = ""  # the reason without the site's words, if it has any

    @classmethod
    def of(cls, table: str, name: str, detail: str = "") -> "Clue":
        """An entry of `site_proof.toml`, with what the site says."""
        points, reason = RULES[table][name.lower()]
        return cls(points, reason.format(detail), _QUOTED.sub("", reason))


_clue = partial(Clue.of, "proof")


@dataclass(frozen=True, slots=True)
class Proof:
    points: float
    reasons: tuple[str, ...]
    conclusive: bool = False  # it rests on the SIREN or the address, not only on a name in a town
    shared: bool = False  # a chain's site
    unquoted: tuple[str, ...] = ()  # the reasons as they may be kept of a stranger's site
    bears_name: bool = False
    promising: bool = False  # it may be proven by pages that were not read

    @property
    def accepted(self) -> bool:
        return self.points >= ENOUGH

    @property
    def score(self) -> float:
        """From 0 to 1; above 0.5 when accepted. It orders leads, and is not a measured probability."""
        return round(1 / (1 + math.exp(SCORE_SLOPE * (SCORE_MIDPOINT - self.points))), 3)


def prove(
    firm: Firm,
    reading: SiteReading,
    url: str,
    relations: Relations,
    blacklist: Collection[str] = (),
    listed_by: Source | None = None,
    as_proven: bool = False,
) -> Proof:
    """`listed_by` is an open list that gives this site for this very SIREN.

    `as_proven`: the site still gives a contact that it gave when it was last proven.
    """
    naming, their_name = best_naming(firm, reading, url)
    place, their_place = closest(firm, reading, place_names(reading))
    own, towns = own_sirens(reading), own_towns(reading)
    # A chain's site gives the franchisor's SIREN, and the shop name and address of each franchisee.
    branch = (
        firm.siren not in own
        and place >= AddressMatch.STREET
        and naming >= NameMatch.ALIKE
        and len(towns) >= (FRANCHISE_TOWNS if own else CHAIN_TOWNS)
    )
    clues = [
        *_siren(firm, reading, own, naming, branch),
        _clue(f"name_{naming.name}", their_name),
        _clue(f"place_{place.name}", their_place),
        *_trade(firm, reading, place, relations),
        *_kind(firm, reading, url, naming, blacklist),
    ]
    if names_a_manager(firm, reading):
        clues.append(_clue("manager"))
    if listed_by:
        clues.append(Clue(listed_by.lead_points, f"{listed_by.name} lists it under this SIREN"))
    if as_proven and not own and total(clues) < ENOUGH:
        clues.append(_clue("same_contacts"))
    clues.sort(key=lambda clue: -abs(clue.points))
    reasons = tuple(f"{clue.reason} ({clue.points:+g})" for clue in clues)
    unquoted = tuple(f"{clue.unquoted or clue.reason} ({clue.points:+g})" for clue in clues)
    shared = branch and (bool(own) or len(towns) > len(firm.premises))
    conclusive, bears_name = firm.siren in own or place >= AddressMatch.STREET, naming >= NameMatch.ALIKE
    # Its other pages may give the firm's street, as a second shop's or a branch's.
    promising = bears_name and place >= AddressMatch.DEPARTMENT and not own
    return Proof(total(clues), reasons, conclusive, shared, unquoted, bears_name, promising)


def total(clues: list[Clue]) -> float:
    return sum(clue.points for clue in clues)


def own_sirens(reading: SiteReading) -> set[str]:
    return {found.value for found in reading.identifiers if found.role == "own"}


def own_towns(reading: SiteReading) -> set[str | None]:
    return {address.commune for address in reading.addresses if address.role == "own"}


def names_a_manager(firm: Firm, reading: SiteReading) -> bool:
    return any(same_person(manager, person) for manager in firm.managers for person in reading.people)


def any_under(codes: Iterable[str], starts: tuple[str, ...]) -> bool:
    return any(code.startswith(starts) for code in codes)


def is_holder(firm: Firm) -> bool:
    """Whether it declares no trade but holding property or shares."""
    return all(code.startswith(TRADES["holders"]) for code in firm.activities)


def place_names(reading: SiteReading) -> str:
    """The text in which a town may be sought, less the towns of the host, the mediator and other parties."""
    text = name_key(_LOWER_CASE_WORD.sub("0", " ".join(reading.texts.values())))
    for town in {f"{a.postcode} {name_key(a.city)}" for a in reading.addresses if a.role == "other" and a.city}:
        text = text.replace(town, "0")
    return f" {text} "


def _siren(firm: Firm, reading: SiteReading, own: set[str], naming: NameMatch, branch: bool) -> Iterator[Clue]:
    if not firm.siren:
        return
    if firm.siren in own:
        is_supplier = any_under(firm.activities, TRADES["suppliers"]) and naming < NameMatch.ALIKE
        signs = is_supplier and not any_under(observed_trades(reading)[:MAIN_TRADES], TRADES["suppliers"])
        yield _clue("suppliers_siren" if signs else "own_siren", firm.siren)
    elif own:
        yield _clue("chains_siren" if branch else "other_siren", ", ".join(sorted(own)[:SIRENS_NAMED]))
    elif any(found.value == firm.siren for found in reading.identifiers):
        yield _clue("siren_shown" if naming >= NameMatch.WITHIN else "third_partys_siren")


def observed_trades(reading: SiteReading) -> list[str]:
    """The NAF codes that the site shows, best first."""
    return [assertion.code for assertion in reading.assertions if assertion.scheme == "naf"]


def other_trade(firm: Firm, reading: SiteReading, relations: Relations) -> bool:
    """Whether both have trades, and none of the site's is akin to one of the firm's."""
    pairs = [(ours, theirs) for ours in firm.activities for theirs in observed_trades(reading)]
    return bool(pairs) and not any(
        ours[:DIVISION] == theirs[:DIVISION] != RETAIL
        or ours[:GROUP] == theirs[:GROUP]
        or {ours[:DIVISION], theirs[:DIVISION]} == {WHOLESALE, RETAIL}
        or relations.same_family(ours, theirs)
        for ours, theirs in pairs
    )


def _named_after(firm: Firm, activity: str) -> bool:
    """Activity codes go out of date, but "Laborde Paysages" does gardens."""
    return any(
        word.removesuffix("s") in trade_words(activity) for name in firm.names for word in FirmName.of(name).words
    )


def _trade(firm: Firm, reading: SiteReading, place: AddressMatch, relations: Relations) -> Iterator[Clue]:
    observed = observed_trades(reading)
    on_other_street = place in (AddressMatch.OTHER_STREET, AddressMatch.CITY_OTHER_STREET)
    if same := [code for code in observed if any(code[:CLASS] == ours[:CLASS] for ours in firm.activities)]:
        yield _clue("same_trade", same[0])
    elif firm.activities and is_holder(firm) and firm.siren not in own_sirens(reading):
        if not any_under(observed, TRADES["like_holders"]):
            yield _clue("holder")
    elif observed and _named_after(firm, observed[0]) and not on_other_street:
        yield _clue("trade_in_name", observed[0])
    elif other_trade(firm, reading, relations):
        yield _clue("other_trade_at_its_address" if place is AddressMatch.ADDRESS else "other_trade", observed[0])


def _kind(firm: Firm, reading: SiteReading, url: str, naming: NameMatch, blacklist: Collection[str]) -> Iterator[Clue]:
    # A directory's page on a firm gives its name, address and SIREN just as its own site would.
    if is_under(url, blacklist) or reading.kind == "directory":
        signed = any(
            found.value == firm.siren and found.role == "own" and _LEGAL_PAGE.search(found.evidence.page)
            for found in reading.identifiers
        )
        if not signed and not host_bears(firm, url):
            yield _clue("directory")
    elif at_home := RULES["at_home"].get(reading.kind):
        fits = (firm.legal_category or "").startswith(split_words(at_home["categories"]))
        if not fits and not any_under(firm.activities, split_words(at_home["trades"])):
            yield _clue("other_kind_under_its_name" if naming >= NameMatch.WITHIN else "other_kind", reading.kind)
