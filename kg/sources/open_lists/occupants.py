"""Which firms the places of a list without SIRETs may be. These are only leads, so a doubt gives several."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from extractors.matching.firm_names import FirmName
from extractors.matching.linkage import Establishment, Listing, decide
from extractors.matching.rarity import Rarity
from extractors.matching.streets import house_number, street_key
from kg.sources.open_lists.area import Box
from kg.sources.open_lists.source import PublicFirms

MOST_FIRMS = 2  # for one place
MOST_BEARERS = 40  # of a word, for it to point to establishments
EXACT = ("housenumber", "registry")  # the precisions of a point that is the building's
PROPERTY = r"^(654|9110)"  # legal categories that are at an address without trading there


def occupants(listings: Sequence[Listing], firms: PublicFirms) -> Iterator[tuple[int, str]]:
    """Pairs of a listing's rank and a SIREN: by name first, then by address, as the registry lacks most shop signs."""
    by_commune, by_address = defaultdict(list), []
    for at, listing in enumerate(listings):
        for code in _communes(listing, firms):
            by_commune[code].append(at)
    names = firms.firms.select("siren", "name", "legal_name", "acronym", "trade_names", "legal_category")
    rows = firms.establishments.filter(pl.col("commune").is_in(list(by_commune))).join(names, on="siren")
    trading = rows.filter(
        pl.col("active").fill_null(True), ~pl.col("legal_category").fill_null("").str.contains(PROPERTY)
    )
    for (code,), local in sorted(trading.collect().partition_by("commune", as_dict=True).items()):
        town = _Town(local)
        for at in by_commune[code]:
            if named := town.by_name(listings[at]):
                yield from ((at, siren) for siren in named)
            else:
                by_address += [(at, siren) for siren in town.by_address(listings[at])]
    yield from by_address


def _communes(listing: Listing, firms: PublicFirms) -> Iterable[str]:
    if listing.communes or not listing.point:
        return listing.communes or ()
    point = Box(*listing.point, *listing.point)
    return [code for code, box in firms.area.communes.items() if box.meets(point)]


class _Town:
    """A commune's establishments, by the words of their names and by their addresses."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._by_word: defaultdict[str, list[Establishment]] = defaultdict(list)
        self._by_address: defaultdict[tuple[str, str], list[Establishment]] = defaultdict(list)
        for row in rows.sort("siret").iter_rows(named=True):
            one = Establishment(
                row["siren"],
                row["siret"],
                names=list(
                    filter(None, [row["legal_name"] or row["name"], row["acronym"], *(row["trade_names"] or ())])
                ),
                signs=row["shop_names"] or (),
                number=row["number"],
                street=row["street"],
                commune=row["commune"],
                point=(row["lon"], row["lat"]) if row["precision"] in EXACT else None,
                head_office=bool(row["head_office"]),
            )
            for word in _words([*one.names, *one.signs]):
                self._by_word[word].append(one)
            if address := _address(one.number, one.street):
                self._by_address[address].append(one)
        self._rarity = Rarity(Counter({word: len(bearers) for word, bearers in self._by_word.items()}), len(rows))

    def by_name(self, listing: Listing) -> list[str]:
        bearers = (self._by_word.get(word, []) for word in _words(listing.names))
        groups = [*(group for group in bearers if len(group) <= MOST_BEARERS), self._at(listing)[:MOST_BEARERS]]
        verdict = decide(listing, {one.siret: one for group in groups for one in group}.values(), self._rarity)
        plausible = [link.establishment.siren for link in verdict.firms if link.is_plausible]
        return [verdict.siren] if verdict.siren else plausible[:MOST_FIRMS]

    def by_address(self, listing: Listing) -> list[str]:
        sirens = sorted({one.siren for one in self._at(listing)})
        return sirens if len(sirens) <= MOST_FIRMS else []

    def _at(self, listing: Listing) -> list[Establishment]:
        addresses = filter(None, (_address(*line) for line in listing.streets))
        return [one for address in addresses for one in self._by_address.get(address, ())]


def _words(names: Iterable[str]) -> set[str]:
    return {word for name in map(FirmName.of, names) for word in (*name.words, name.key)}


def _address(number: str | None, street: str | None) -> tuple[str, str] | None:
    return (house_number(number), street_key(street)) if street and house_number(number) else None
