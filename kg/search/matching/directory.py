"""The establishments that a row may be. It is held in memory, and made from public rows alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from threading import Lock
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from extractors.matching.linkage import Establishment, Listing, Verdict, decide
from extractors.matching.name_alignment import spelt, telling, words_of
from extractors.matching.rarity import Rarity
from extractors.matching.streets import house_number, street_key
from kg.core.urls import site_key
from kg.graph.snapshots import Snapshot
from kg.graph.tables import IS_NAMED, disclosed, empty
from kg.search.matching.rows import Row, read_row
from kg.search.matching.spellings import Spellings
from kg.sources.registry import Registry
from ontologies.codes.schemes import EDITIONS

Rows = NDArray[Any]  # positions among the establishments, or a flag for each

# How many candidates are weighed: in the row's town, in its street, at its number, and elsewhere.
_IN_TOWN, _IN_STREET, _AT_NUMBER, _ELSEWHERE = 14, 8, 10, 4
_OF_A_FIRM = 3  # in each of those, so that a chain does not hide its namesake
_LOOKED_AT = 2000  # to find those
_BY_CONTACT = 200
_ALIKE_ELSEWHERE = 0.6
_SHARE_OF_BEST = 0.4  # of its likeness, that a candidate in the town needs
_SAME_STREET = 80  # of 100; loosely, since the linkage decides
_PLACE = ("number", "street", "supplement", "postcode", "commune", "lon", "lat", "precision")
_OPENING = Lock()


class Directory:
    """Safe to share between threads."""

    def __init__(self, firms: pl.DataFrame, premises: pl.DataFrame, contacts: pl.DataFrame) -> None:
        """`premises` are establishments, and addresses with no SIRET. `contacts` are phones and sites, as facts."""
        self._rows = _establishments(firms, premises)
        borne = (
            self._rows.select("siren", name=pl.concat_list("names", "signs"))
            .with_row_index("row")
            .explode("name")
            .drop_nulls()
        )
        names = borne["name"].unique(maintain_order=True).to_frame().with_row_index("spelling")
        borne = borne.join(names, on="name", maintain_order="left")
        self._spellings = Spellings(names["name"])
        self._bearer, self._spelling = borne["row"].to_numpy(), borne["spelling"].to_numpy()
        words = borne.select("siren", "spelling").unique()
        words = words.select("siren", word=self._spellings.words.gather(words["spelling"])).explode("word")
        self.rarity = Rarity(dict(words.unique().group_by("word").len().iter_rows()), len(firms))
        self._firm = self._rows["siren"].rle_id().to_numpy()
        self._numbers = self._rows["number"].str.extract(r"([1-9]\d{0,4})").cast(pl.Int32).fill_null(0).to_numpy()
        self._communes, self._commune = _coded(self._rows["commune"])
        self.communes = frozenset(self._communes)
        self._contacts: defaultdict[str, list[tuple[str | None, str, str]]] = defaultdict(list)
        self._owners: defaultdict[str, set[str]] = defaultdict(set)
        for siren, siret, kind, value in contacts.select("siren", "siret", "kind", "value").iter_rows():
            value = site_key(value) if kind == "website" else value
            self._contacts[siren].append((siret, kind, value))
            self._owners[value.partition("/")[0]].add(siren)

    @classmethod
    def of_registry(cls, registry: Registry) -> "Directory":
        premises = pl.concat([registry.establishments, registry.firm_addresses], how="diagonal")
        return cls(registry.firms, premises, empty("facts"))

    def read(self, row: Row) -> Listing:
        return read_row(row, self.communes)

    def match(self, row: Row) -> Verdict:
        listing = self.read(row)
        return decide(listing, self.candidates(listing), self.rarity)

    def candidates(self, listing: Listing) -> list[Establishment]:
        """The few that are worth weighing."""
        likeness = np.zeros(len(self._rows), dtype=np.float32)
        for name in filter(words_of, listing.names):
            alike = self._spellings.likeness(name)[self._spelling]
            some = np.flatnonzero(alike)
            np.maximum.at(likeness, self._bearer[some], alike[some])
        there = np.ones(len(self._rows), dtype=bool)
        if listing.communes is not None:
            there = np.array([code in listing.communes for code in self._communes], dtype=bool)[self._commune]
        floor = _SHARE_OF_BEST * likeness.max(where=there, initial=0)
        rows = self._best(likeness, there & (likeness > floor), _IN_TOWN)
        rows += self._best(likeness, ~there & (likeness >= _ALIKE_ELSEWHERE), _ELSEWHERE)
        for number, street in listing.streets:
            in_street = self._in_street(street, there | (likeness >= _ALIKE_ELSEWHERE))
            at_number = in_street & (self._numbers == int(house_number(number)[:5] or -1))
            rows += self._best(likeness, in_street & there & (likeness > 0), _IN_STREET)
            rows += self._best(likeness, at_number & there, _AT_NUMBER)
            rows += self._best(likeness, at_number & ~there & (likeness >= _ALIKE_ELSEWHERE), _ELSEWHERE)
        contacts = [*listing.phones, *(site.partition("/")[0] for site in listing.sites)]
        if owned := [row for one in contacts for siren in self._owners.get(one, ()) for row in self._rows_of(siren)]:
            rows += sorted(owned, key=lambda row: (not there[row], -likeness[row], row))[:_BY_CONTACT]
        return self._take(rows)

    def establishments(self, siren: str) -> list[Establishment]:
        """The open ones first, from the head office."""
        return self._take(self._rows_of(siren))

    def starting_with(self, text: str, limit: int, of_a_firm: int = 1) -> list[Establishment]:
        """Those with a name that holds these words, the last of which may be unfinished. Names that start so lead."""
        if not (typed := telling(words_of(text))):
            return []
        keys = self._spellings.keys
        holding = pl.select(pl.all_horizontal(keys.str.contains(word.text, literal=True) for word in typed))
        starting, length = keys.str.starts_with(spelt(typed)).to_numpy(), keys.str.len_chars().to_numpy()
        rank = holding.to_series().to_numpy() * (starting + 1 / (1 + length))
        ranks = np.zeros(len(self._rows))
        np.maximum.at(ranks, self._bearer, rank[self._spelling])
        return self._take(self._best(ranks, ranks > 0, limit, of_a_firm))

    def _best(self, likeness: Rows, among: Rows, limit: int, of_a_firm: int = _OF_A_FIRM) -> list[int]:
        rows = np.flatnonzero(among)
        rows = rows[np.argsort(-likeness[rows], kind="stable")[:_LOOKED_AT]]
        found: list[int] = []
        taken = Counter[int]()
        for row, firm in zip(rows.tolist(), self._firm[rows].tolist(), strict=True):
            taken[firm] += 1
            if taken[firm] <= of_a_firm:
                found.append(row)
            if len(found) == limit:
                break
        return found

    @cached_property
    def _streets(self) -> tuple[list[str], Rows]:
        streets, codes = _coded(self._rows["street"])
        return list(map(street_key, streets)), codes

    def _in_street(self, street: str, among: Rows) -> Rows:
        keys, codes = self._streets
        alike = np.zeros(len(keys), dtype=bool)
        alike[codes[among]] = True
        some = [keys[code] for code in np.flatnonzero(alike)]
        alike[alike.copy()] = process.cdist([street_key(street)], some, scorer=fuzz.token_set_ratio)[0] >= _SAME_STREET
        flags: Rows = alike[codes]
        return flags

    def _rows_of(self, siren: str) -> range:
        sirens = self._rows["siren"]
        return range(sirens.search_sorted(siren, "left"), sirens.search_sorted(siren, "right"))

    def _take(self, rows: Iterable[int]) -> list[Establishment]:
        positions = np.array(list(dict.fromkeys(rows)), dtype=np.int64)
        return [self._establishment(**row) for row in self._rows[positions].iter_rows(named=True)]

    def _establishment(self, lon: float | None, lat: float | None, **row: Any) -> Establishment:
        own = [one[1:] for one in self._contacts.get(row["siren"], ()) if one[0] in (None, row["siret"])]
        phones, sites = ([value for kind, value in own if kind == wanted] for wanted in ("phone", "website"))
        return Establishment(
            **row, point=None if lon is None or lat is None else (lon, lat), phones=phones, sites=sites
        )


def _establishments(firms: pl.DataFrame, premises: pl.DataFrame) -> pl.DataFrame:
    """With one row at least for each firm. A person who withheld their name has nothing but a SIREN."""
    code = pl.when(pl.col("activity_scheme").is_in(EDITIONS)).then("activity_code")
    activity = pl.coalesce("activity_former", code, "activity_2025")
    owners = firms.select(
        "siren",
        names=pl.concat_list("name", "legal_name", "acronym", pl.col("trade_names").fill_null([])),
        firm_active=pl.col("active").fill_null(True),
        firm_activity=pl.when(IS_NAMED).then(activity),
    )
    premises = premises.join(firms.filter(IS_NAMED), on="siren", how="semi")
    premises = premises.select("siren", "siret", *_PLACE, "shop_names", "active", "head_office", activity=activity)
    rows = owners.join(premises, on="siren", how="left").select(
        *("siren", "siret", "number", "street", "supplement", "postcode", "commune"),
        pl.when(pl.col("precision").fill_null("housenumber") == "housenumber").then(pl.col("lon", "lat")).name.keep(),
        names=pl.col("names").list.drop_nulls().list.unique(maintain_order=True),
        signs=pl.col("shop_names").fill_null([]),
        activity=pl.coalesce("activity", "firm_activity"),
        active=pl.col("firm_active") & pl.col("active").fill_null(True),
        head_office=pl.col("head_office").fill_null(False),
    )
    order = "siren", ~pl.col("active"), ~pl.col("head_office"), "siret"
    return rows.sort(order, nulls_last=True, maintain_order=True).rechunk()


def _coded(values: pl.Series) -> tuple[list[str], Rows]:
    """The distinct values, and the position of each value among them."""
    values = values.fill_null("")
    distinct = values.unique().sort()
    return distinct.to_list(), values.cast(pl.Enum(distinct)).to_physical().to_numpy()


def open_directory(snapshot: Snapshot) -> Directory:
    """A snapshot never changes, so its directory is made once, by the first thread that needs it."""
    with _OPENING:
        return _directory_of(snapshot)


@lru_cache(maxsize=1)
def _directory_of(snapshot: Snapshot) -> Directory:
    snapshot.check_intact()
    tables = snapshot.tables
    facts = disclosed("facts", tables.scan("facts"), personal=False).select("siren", "siret", "kind", "value")
    facts = facts.filter(pl.col("kind").is_in(["phone", "website", "address"]))
    addresses = tables.scan("addresses").join(facts, on=["siren", "value"], how="semi").collect()
    premises = pl.concat([tables.read("establishments"), addresses], how="diagonal")
    return Directory(tables.read("firms"), premises, facts.filter(pl.col("kind") != "address").collect())
