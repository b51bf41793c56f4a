"""Which establishment a row of a list is. Clues add up in bits of evidence, weighed in `data/fr/linkage.toml`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import cos, hypot, inf, radians
from typing import Literal

import numpy as np
from rapidfuzz.distance import OSA

from extractors.matching.firm_names import COMPANY_FORMS, FirmName
from extractors.matching.name_alignment import telling, words_of
from extractors.matching.name_evidence import NameEvidence, Surroundings, name_evidence
from extractors.matching.rarity import Rarity
from extractors.matching.streets import Tolerance, same_street, street_key
from extractors.model import PostalAddress
from extractors.text.wordlists import data_table, split_words
from ontologies.places import Commune, places
from ontologies.text import words

Status = Literal["match", "ambiguous", "unknown"]
Point = tuple[float, float]  # longitude, latitude

_TABLE = data_table("linkage")
_RIVALS, _CLUES, _PREFERENCES, _VERDICTS, _METRES = (
    _TABLE[name] for name in ("rivals", "clues", "preferences", "verdicts", "metres")
)
_BITS, _SCORES = zip(*_VERDICTS["scale"], strict=True)
_PROPERTY_FORMS = frozenset(split_words(_TABLE["words"]["property_forms"]))
_SAME_STREET = Tolerance.TRAILING_WORDS | Tolerance.MISSING_WORDS
_OPENERS = {
    kind: {words(one)[0] for one in split_words(text)} for kind, text in data_table("streets")["in_text"].items()
}
_AREAS, _STREET_TYPES = _OPENERS["zone"] | _OPENERS["building"], _OPENERS["sure"] | _OPENERS["street"]
_HOUSE_NUMBER = re.compile(r"[1-9]\d*")
_METRES_A_DEGREE = 111_200
_ELSEWHERE = {"other_street", "far", "other_town"}
_NO_COUNTS = Rarity()


@dataclass(frozen=True)
class Listing:
    """What a row says of a business. Any part may be missing. Several names or lines are alternatives."""

    names: Sequence[str] = ()
    streets: Sequence[tuple[str | None, str]] = ()  # each with its house number
    communes: Collection[str] | None = None  # INSEE codes; None for anywhere, empty for a place that is not known
    point: Point | None = None
    phones: Collection[str] = ()  # as +33536490101
    sites: Collection[str] = ()  # with no scheme or www: dupont.example, pages.example/dupont
    activities: Collection[str] = ()  # NAF subclasses


@dataclass(frozen=True)
class Establishment:
    siren: str
    siret: str | None = None
    names: Sequence[str] = ()  # its firm's legal name first; then any acronym and trade names
    signs: Sequence[str] = ()
    number: str | None = None
    street: str | None = None
    supplement: str | None = None
    postcode: str | None = None
    commune: str | None = None
    point: Point | None = None  # only one that is the building's
    phones: Collection[str] = ()
    sites: Collection[str] = ()
    activity: str | None = None  # its NAF subclass
    active: bool = True
    head_office: bool = False

    @property
    def label(self) -> str:
        """Its sign, then its firm: "AU BON PAIN (MARTIN)"."""
        name = next(iter(self.names), self.siren)
        sign = next((sign for sign in self.signs if FirmName.of(sign).key != FirmName.of(name).key), None)
        return f"{sign} ({name})" if sign else name

    @property
    def town(self) -> str | None:
        commune = _commune(self.commune)
        return commune.name if commune else None

    @property
    def address(self) -> str:
        return PostalAddress(self.number, self.street, postcode=self.postcode, city=self.town).text


@dataclass(frozen=True)
class Link:
    establishment: Establishment
    bits: float  # the evidence that it is the row's
    standing: float  # the same, with what only counts against other candidates
    name: str | None  # its name that fits best
    clues: tuple[str, ...]  # "same_name" or "similar_name" or "other_name", then keys of [clues]

    @property
    def score(self) -> float:
        """Out of 100: 90 is enough for a match, and 65 is worth a look."""
        return round(float(np.interp(self.bits, _BITS, _SCORES)), 1)

    @property
    def is_plausible(self) -> bool:
        return bool(self.bits >= _VERDICTS["plausible"])

    @property
    def is_elsewhere(self) -> bool:
        return not _ELSEWHERE.isdisjoint(self.clues)


@dataclass(frozen=True)
class Verdict:
    """`match`: the first link is to the row's firm. `ambiguous`: one may be. `unknown`: none is close."""

    status: Status
    links: Sequence[Link] = ()  # the best first; a firm may have several
    close: Sequence[Link] = ()  # the firms that an ambiguous row may be

    @property
    def firms(self) -> list[Link]:
        """The best link to each firm."""
        best: dict[str, Link] = {}
        for link in self.links:
            best.setdefault(link.establishment.siren, link)
        return list(best.values())

    @property
    def siren(self) -> str | None:
        return self.links[0].establishment.siren if self.status == "match" else None

    @property
    def siret(self) -> str | None:
        """None too where the firm is sure, but the row fits several of its establishments, or none."""
        own = [link for link in self.links if link.establishment.siren == self.siren]
        own = [*own[:1], *(link for link in own[1:] if link.establishment.siret)]
        return own[0].establishment.siret if own and not own[0].is_elsewhere and _leads(own) else None


def decide(listing: Listing, candidates: Iterable[Establishment], rarity: Rarity = _NO_COUNTS) -> Verdict:
    """Between firms that fit about as well, it never chooses."""
    weighed = (weigh(listing, candidate, rarity) for candidate in candidates)
    links = sorted((link for link in weighed if link.bits >= _BITS[0]), key=_order)
    firms = Verdict("unknown", links).firms
    if firms and firms[0].bits >= _VERDICTS["sure"] and _leads(firms):
        return Verdict("match", links)
    holders = [link for link in firms if _holds_the_name(link, listing)]
    close = [link for link in firms if link.is_plausible] or (holders if len(holders) > 1 else [])
    return Verdict("ambiguous" if close else "unknown", links, close)


def _holds_the_name(link: Link, listing: Listing) -> bool:
    """Whether the row may just say too little, as "Couverture" does of COUVERTURE MARTIN."""
    known = {word.text for word in words_of(link.name or "")}
    typed = ({word.text for word in telling(words_of(name))} for name in listing.names)
    return not link.is_elsewhere and any(each and each <= known for each in typed)


def locate(listing: Listing, establishments: Iterable[Establishment], rarity: Rarity = _NO_COUNTS) -> Verdict:
    """Where an identifier gives the firm, and what is left to tell is which of its establishments."""
    links = [weigh(listing, one, rarity) for one in establishments]
    for at, link in enumerate(links):
        # A name that fits none must not hide what the address tells.
        standing = sum(_CLUES[clue][1] for clue in link.clues if clue in _CLUES)
        standing += _PREFERENCES["closed"] * (not link.establishment.active)
        standing += _PREFERENCES["own_sign"] * ("same_name" in link.clues)
        links[at] = Link(link.establishment, _BITS[-1], standing, link.name, ("same_identifier", *link.clues))
    return Verdict("match", sorted(links, key=_order))


def _order(link: Link) -> tuple[float, bool, bool, str]:
    one = link.establishment
    return -link.standing, not one.siret, not one.head_office, one.siret or one.siren


def _leads(links: Sequence[Link]) -> bool:
    return len(links) == 1 or links[0].standing - links[1].standing >= _VERDICTS["lead"]


def weigh(listing: Listing, candidate: Establishment, rarity: Rarity = _NO_COUNTS) -> Link:
    """The evidence for one candidate, whatever the others."""
    clues = [*_place_clues(listing, candidate), *_other_clues(listing, candidate)]
    preferred = {"closed": not candidate.active, "same_activity": "same_activity" in clues}
    if not (named := _best_name(listing, candidate, rarity)):
        is_known = not {"same_phone", "same_site"}.isdisjoint(clues)  # an address alone names nobody
        bits = _lead(clues, 0, 0 if is_known else _RIVALS["worst_name"])
        return Link(candidate, bits, bits + _preference(preferred), None, tuple(clues))
    typed, name = named
    ours, theirs = FirmName.of(typed), FirmName.of(name.name)
    forms, known = ours.forms & COMPANY_FORMS, theirs.forms & COMPANY_FORMS
    if listing.communes is None and not (listing.point or name.is_whole):
        clues.append("no_town")
    if name.is_whole and name.shared >= _RIVALS["rare_name"] and {"other_street", "far"}.intersection(clues):
        clues.append("rare_name")
    slip = None if name.is_whole else _as_a_slip(ours, theirs)
    least = -inf if slip is None else _lead(clues, inf, slip)
    if forms and known and forms.isdisjoint(_PROPERTY_FORMS) != known.isdisjoint(_PROPERTY_FORMS):
        clues.append("other_form")
    shared = max(name.shared + _RIVALS["whole_name_bonus"], _RIVALS["whole_name"]) if name.is_whole else name.shared
    bits = _lead(clues, shared, max(name.cost, _RIVALS["worst_name"]))
    preferred |= {"own_trade": name.names_trade, "legal_name": name.name in candidate.names[:1]}
    if name.is_whole:
        preferred |= {
            "whole_name": True,
            "both_names": name.is_double,
            "same_form" if forms else "no_form": forms == known,
        }
    likeness = "same_name" if name.is_whole else "similar_name" if name.shared else "other_name"
    return Link(candidate, bits, max(bits, least) + _preference(preferred), name.name, (likeness, *clues))


def _lead(clues: Sequence[str], shared: float, cost: float) -> float:
    """Over the stronger rival, for names that have `shared` in common and differences of that `cost`."""
    stranger = _RIVALS["stranger"] + shared + cost * _RIVALS["differences_to_a_stranger"]
    starts = stranger, _RIVALS["relative"] + cost
    return float(min(start + sum(_CLUES[clue][rival] for clue in clues) for rival, start in enumerate(starts)))


def _preference(holding: Mapping[str, bool]) -> float:
    return float(sum(_PREFERENCES[name] for name, holds in holding.items() if holds))


def _as_a_slip(typed: FirmName, known: FirmName) -> float | None:
    """What the differences cost, if one slip of the fingers explains them all."""
    as_spaced = any(OSA.distance(typed.spaced, one, score_cutoff=1) <= 1 for one in (known.spaced, known.whole))
    if not as_spaced and OSA.distance(typed.key, known.key, score_cutoff=1) > 1:
        return None
    is_made_up = bool(Counter(typed.key) - Counter(known.key))
    return float(_PREFERENCES["one_slip"][is_made_up] + _PREFERENCES["other_spacing"] * (not as_spaced))


def _best_name(listing: Listing, candidate: Establishment, rarity: Rarity) -> tuple[str, NameEvidence] | None:
    names = [name for name in (*candidate.names, *candidate.signs) if words_of(name)]
    typed = [name for name in listing.names if words_of(name)]
    if not (names and typed):
        return None
    street = frozenset(street_key(candidate.street or "").split())
    around = Surroundings(
        town_words(candidate.commune), _department_words(candidate.commune), street, candidate.activity, rarity
    )
    return max(((one, name_evidence(one, names, around)) for one in typed), key=lambda found: found[1].merit)


@lru_cache(maxsize=4096)
def town_words(code: str | None) -> frozenset[str]:
    commune = _commune(code)
    return frozenset(word for word in words(commune.name) if word.isalpha()) if commune else frozenset()


@lru_cache(maxsize=4096)
def _department_words(commune: str | None) -> frozenset[str]:
    code = _department(commune) or ""
    return frozenset(words(f"{code} {places().areas['department'].get(code, '')}"))


def _place_clues(listing: Listing, candidate: Establishment) -> Iterator[str]:
    found = [_street_clue(number, street, candidate) for number, street in listing.streets]
    if listing.point and candidate.point:
        metres = _metres(listing.point, candidate.point)
        found += [next((clue for clue in ("next_door", "nearby") if metres <= _METRES[clue]), None)]
        found += ["far"] if metres > _METRES["far"] else []
    # A corner shop has two streets, and a point may be wrong: the clue that speaks best for it stands.
    best = max(filter(None, found), key=lambda clue: _CLUES[clue], default=None)
    if listing.communes is not None and candidate.commune not in listing.communes:
        yield "other_town" if listing.communes else "unknown_town"
        # Every town has its rue Pasteur, but people do give the big town's name for its suburb's.
        if listing.communes and _department(candidate.commune) not in map(_department, listing.communes):
            return
    if best:
        yield best


def _commune(code: str | None) -> Commune | None:
    return places().commune(code) if code else None


def _department(code: str | None) -> str | None:
    commune = _commune(code)
    return commune.department if commune else None


def _street_clue(number: str | None, street: str, candidate: Establishment) -> str | None:
    likeness = _street_likeness(street, candidate.street) if candidate.street else None
    if (
        likeness in (None, "other")
        and candidate.supplement
        and _street_likeness(street, candidate.supplement) == "same"
    ):
        return "same_street"
    ours, theirs = (set(_HOUSE_NUMBER.findall(one or "")) for one in (number, candidate.number))
    if likeness == "same":
        return "same_address" if ours & theirs else "other_number" if ours and theirs else "same_street"
    if likeness == "similar":
        return "similar_address" if ours & theirs else "similar_street"
    are_streets = likeness and _is_a_street(number, street) and _is_a_street(candidate.number, candidate.street or "")
    return "other_street" if are_streets else None


def _is_a_street(number: str | None, line: str) -> bool:
    """An estate, a building or "Service comptabilité" contradicts no street."""
    first = street_key(line).partition(" ")[0]
    return first not in _AREAS and (bool(number) or first in _STREET_TYPES)


@lru_cache(maxsize=20_000)
def _street_likeness(one: str, other: str) -> str:
    if same_street(one, other, _SAME_STREET):
        return "same"
    return "similar" if same_street(one, other, _SAME_STREET | Tolerance.OTHER_TYPE) else "other"


def _metres(one: Point, other: Point) -> float:
    """Flat, which is exact enough within a town."""
    return _METRES_A_DEGREE * hypot((one[0] - other[0]) * cos(radians(one[1])), one[1] - other[1])


def _other_clues(listing: Listing, candidate: Establishment) -> Iterator[str]:
    if listing.phones and candidate.phones:
        yield "other_phone" if set(listing.phones).isdisjoint(candidate.phones) else "same_phone"
    if listing.sites and candidate.sites:
        pairs = ((f"{one}/", f"{other}/") for one in listing.sites for other in candidate.sites)
        yield "same_site" if any(one.startswith(other) for one, other in pairs) else "other_site"
    if listing.activities and candidate.activity:
        yield "same_activity" if candidate.activity in listing.activities else "other_activity"
