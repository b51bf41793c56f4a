"""Whether a site is a firm's own. Each clue adds or takes points, and is kept as a reason."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from extractors.concepts.cooccurrence import FAMILIES
from extractors.matching.trades import trade_words
from extractors.model import SiteReading
from kg.core.urls import is_under
from kg.sources.websites.firms import Firm
from kg.sources.websites.names import FirmName
from kg.sources.websites.proof.naming import NameMatch, best_naming, host_bears, same_person
from kg.sources.websites.proof.place import AddressMatch, closest
from ontologies.places import name_key

ENOUGH = 5.0
CERTAIN = 12.0  # outweighs every other clue together
CHAIN_TOWNS = 3
NAMING = {
    NameMatch.SAME: (4.0, "the site bears the firm's name: {}"),
    NameMatch.WITHIN: (3.5, "the site's name is the firm's, give or take its trade or town: {}"),
    NameMatch.STATED: (3.0, "the site names the firm as its owner or publisher"),
    NameMatch.ALIKE: (2.5, "the site's name is like the firm's: {}"),
    NameMatch.PROMINENT: (2.0, "the site often repeats the firm's name"),
    NameMatch.PARTLY: (1.5, "the site shares part of the firm's name: {}"),
    NameMatch.MENTIONED: (1.0, "the site mentions the firm's name"),
    NameMatch.NONE: (0.0, "the site does not bear the firm's name"),
}
PLACE = {
    AddressMatch.ADDRESS: (3.0, "it gives the firm's address: {}"),
    AddressMatch.STREET: (2.0, "it gives the firm's street: {}"),
    AddressMatch.TOWN: (2.0, "it is in the firm's town, {}"),
    AddressMatch.OTHER_STREET: (1.0, "it is in the firm's town, on another street: {}"),
    AddressMatch.CITY_OTHER_STREET: (0.0, "it is in the firm's city, on another street: {}"),
    AddressMatch.NAMED: (1.0, "it names the firm's town, {}"),
    AddressMatch.CLAIMED: (0.5, "it claims the firm's town, but is at {}"),
    AddressMatch.NEARBY: (-0.5, "it names the firm's town, but is at {}"),
    AddressMatch.UNKNOWN: (-1.0, "no place can be compared"),
    AddressMatch.DEPARTMENT: (-1.0, "it is in another town of the department: {}"),
    AddressMatch.ELSEWHERE: (-3.0, "it is somewhere else: {}"),
}
# Hosts, web agencies and designers sign their customers' sites.
SUPPLIERS = ("58.2", "61", "62", "63", "70.21", "73.1", "74.1")
# A family's property company or holding often has the name and address of its business.
HOLDERS = ("64.20", "64.30", "66.30", "68.20", "68.32", "70.10")
# The legal categories and activities whose sites are rightly of another kind than "company".
AT_HOME = {"council": (("7",), ("84",)), "association": (("9",), ("94", "93", "88", "90")), "media": ((), ("58", "60"))}
_LOWER_CASE_WORD = re.compile(r"(?<![\w-])[a-zà-ÿ]{5,}")  # "grand" and "tours" are not the towns
_LEGAL_PAGE = re.compile(r"mention|legal|cg[uv]|conditions", re.IGNORECASE)

Clue = tuple[float, str]


@dataclass(frozen=True, slots=True)
class Proof:
    points: float
    reasons: tuple[str, ...]
    firm_ground: bool = False  # it rests on the SIREN or the address, not only on a name in a town
    shared: bool = False  # a chain's site

    @property
    def accepted(self) -> bool:
        return self.points >= ENOUGH

    @property
    def score(self) -> float:
        """From 0 to 1; above 0.5 when accepted. It orders leads, and is not a measured probability."""
        return round(1 / (1 + math.exp(0.8 * (ENOUGH - 0.25 - self.points))), 3)


def prove(
    firm: Firm,
    reading: SiteReading,
    url: str,
    blacklist: Collection[str] = (),
    listed_by: str = "",
    as_proven: bool = False,
) -> Proof:
    """`listed_by` names an open list that gives this site for this very SIREN.

    `as_proven`: the site still gives a contact that it gave when it was last proven.
    """
    text = place_names(reading)
    naming, their_name = best_naming(firm, reading, url)
    place, their_place = closest(firm, reading, text)
    own = {found.value for found in reading.identifiers if found.role == "own"}
    towns = {address.commune for address in reading.addresses if address.role == "own"}
    # A chain's site gives the franchisor's SIREN, and the shop name and address of each franchisee.
    branch = (
        firm.siren not in own
        and place >= AddressMatch.STREET
        and naming >= NameMatch.ALIKE
        and len(towns) >= (2 if own else CHAIN_TOWNS)
    )
    clues = [
        *_siren(firm, reading, own, naming, branch),
        (NAMING[naming][0], NAMING[naming][1].format(their_name)),
        (PLACE[place][0], PLACE[place][1].format(their_place)),
        *_trade(firm, reading, firm.siren in own, place),
        *_kind(firm, reading, url, naming, blacklist),
    ]
    if any(same_person(manager, person) for manager in firm.managers for person in reading.people):
        clues.append((2.0, "it names the firm's manager"))
    if listed_by:
        clues.append((2.5, f"{listed_by} lists it under this SIREN"))
    if as_proven and not own and sum(points for points, _ in clues) < ENOUGH:
        clues.append((3.0, "it gives the same contacts as when it was proven"))
    reasons = tuple(f"{reason} ({points:+g})" for points, reason in sorted(clues, key=lambda clue: -abs(clue[0])))
    shared = branch and (bool(own) or len(towns) > len(firm.premises))
    return Proof(sum(points for points, _ in clues), reasons, firm.siren in own or place >= AddressMatch.STREET, shared)


def place_names(reading: SiteReading) -> str:
    """The text in which a town may be sought, less the towns of the host, the mediator and other parties."""
    text = name_key(_LOWER_CASE_WORD.sub("0", " ".join(reading.texts.values())))
    for town in {f"{a.postcode} {name_key(a.city)}" for a in reading.addresses if a.role == "other" and a.city}:
        text = text.replace(town, "0")
    return f" {text} "


def _siren(firm: Firm, reading: SiteReading, own: set[str], naming: NameMatch, branch: bool) -> Iterator[Clue]:
    if not firm.siren:
        return
    supplier = any(code.startswith(SUPPLIERS) for code in firm.activities) and naming < NameMatch.ALIKE
    if firm.siren in own and supplier and not any(code.startswith(SUPPLIERS) for code in observed_trades(reading)[:3]):
        yield -CERTAIN, "its SIREN is there, but as the site's host or maker"
    elif firm.siren in own:
        yield CERTAIN, f"the site gives the SIREN {firm.siren} as its own"
    elif own and branch:
        yield -1.0, "the site gives another SIREN, but has several places, this firm's among them"
    elif own:
        yield -CERTAIN / 2, f"the site gives another SIREN as its own: {', '.join(sorted(own)[:3])}"
    elif any(found.value == firm.siren for found in reading.identifiers):
        yield (
            (2.0, "its SIREN is on the site") if naming >= NameMatch.WITHIN else (-3.0, "its SIREN is a third party's")
        )


def observed_trades(reading: SiteReading) -> list[str]:
    return [assertion.code for assertion in reading.assertions if assertion.scheme == "naf"]


def other_trade(firm: Firm, reading: SiteReading) -> bool:
    pairs = [(ours, theirs) for ours in firm.activities for theirs in observed_trades(reading)]
    return bool(pairs) and not any(
        ours[:2] == theirs[:2] != "47"
        or ours[:4] == theirs[:4]
        or {ours[:2], theirs[:2]} == {"46", "47"}
        or any(ours.startswith(family) and theirs.startswith(family) for family in FAMILIES)
        for ours, theirs in pairs
    )


def _named_after(firm: Firm, activity: str) -> bool:
    """Activity codes go out of date, but "Laborde Paysages" does gardens."""
    return any(
        word.removesuffix("s") in trade_words(activity) for name in firm.names for word in FirmName.of(name).words
    )


def _trade(firm: Firm, reading: SiteReading, identified: bool, place: AddressMatch) -> Iterator[Clue]:
    observed = observed_trades(reading)
    if same := [code for code in observed if any(code[:5] == ours[:5] for ours in firm.activities)]:
        yield 1.0, f"it shows the firm's trade, {same[0]}"
    elif not identified and firm.activities and all(code.startswith(HOLDERS) for code in firm.activities):
        if not any(code.startswith(("68", "55", "64", "66", "70")) for code in observed):
            yield -3.0, "the firm only holds property or shares, and the site is a business's"
    elif (
        observed
        and _named_after(firm, observed[0])
        and place not in (AddressMatch.OTHER_STREET, AddressMatch.CITY_OTHER_STREET)
    ):
        yield 0.5, f"it shows the trade that the firm is named after, {observed[0]}"
    elif other_trade(firm, reading):
        yield -1.0 if place is AddressMatch.ADDRESS else -1.5, f"it shows another trade, {observed[0]}"


def _kind(firm: Firm, reading: SiteReading, url: str, naming: NameMatch, blacklist: Collection[str]) -> Iterator[Clue]:
    # A directory's page on a firm gives its name, address and SIREN just as its own site would.
    if is_under(url, blacklist) or reading.kind == "directory":
        signed = any(
            found.value == firm.siren and found.role == "own" and _LEGAL_PAGE.search(found.evidence.page)
            for found in reading.identifiers
        )
        if not signed and not host_bears(firm, url):
            yield -2 * CERTAIN, "it is a directory, a social network or a blacklisted site"
    elif reading.kind in AT_HOME:
        categories, activities = AT_HOME[reading.kind]
        fits = (firm.legal_category or "").startswith(categories)
        if not fits and not any(code.startswith(activities) for code in firm.activities):
            yield -2.0 if naming >= NameMatch.WITHIN else -4.0, f"it is no firm's site: {reading.kind}"
