"""Conditions on a registry record, as people type them: staff, creation date, legal form and distance.

Each is true, false, or null where the record cannot tell.
"""

import re
from calendar import monthrange
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from math import nan

import polars as pl

from extractors.matching.places import find_commune
from extractors.text.wordlists import data_table, split_words
from kg.search.request import LARGEST_RADIUS, point_in
from ontologies.codes.registry_labels import STAFF_RANGES, legal_categories_named, legal_category_label
from ontologies.errors import InputError
from ontologies.places import Point, centre_of, places
from ontologies.text import fold, tidy

COMMUNE_REACH = 5  # km from its centre, within which an address that has only a commune is taken to lie
WIDEST_GAP = 50  # km from an address to the nearest town hall
ROUND_STAFF = 10  # from here on bands start at round numbers, and "10-50" or "over 10" mean whole bands
METRES_PER_KM = 1000
_RANGES = data_table("ranges")
_IGNORED, _NOBODY = (split_words(_RANGES["words"][key]) for key in ("staff", "nobody"))
_HEADCOUNT = r"[0-9]{1,3}(?:[ ,][0-9]{3})|[0-9]{1,6}"
_DATE = r"[0-9]{4}(?:[-/][0-9]{1,2}){0,2}|(?:[0-9]{1,2}[-/.]){1,2}[0-9]{4}"
_RADIUS = re.compile(r"([0-9]+(?:[.,][0-9]{1,2}|\.[0-9]+)?) ?(km|m)?")
_EXACT = pl.col("lon").is_not_null() & pl.col("precision").ne_missing("municipality")


@dataclass(frozen=True, eq=False)
class Criterion:
    text: str
    column: str | None  # of `Territory.establishments`, if the test rests on one
    subject: str
    reading: str
    test: pl.Expr = field(repr=False)


def _subject(column: str, name: str) -> str:
    return f"{name} of the firm" if column.startswith("firm_") else name


def staff(text: str, column: str) -> Criterion:
    """From a range of employees that does not cut a band, or from a band's code."""
    typed = " ".join("0" if word in _NOBODY else word for word in fold(text).split() if word not in _IGNORED)
    fewest, most = STAFF_RANGES.get(typed) or _headcounts(typed, text)
    bands = [band for band, (start, _) in STAFF_RANGES.items() if fewest <= start and (most is None or start <= most)]
    if not bands:
        raise InputError(f"No number of employees is {text!r}.")
    test = pl.when(pl.col(column).is_in(list(STAFF_RANGES))).then(pl.col(column).is_in(bands))
    span = f"{fewest:,} employees or more" if most is None else f"{fewest:,} to {most:,} employees"
    return Criterion(
        text,
        column,
        _subject(column, "staff band"),
        f"{'no employee' if most == 0 else span} (band {', '.join(bands)})",
        test,
    )


def _headcounts(typed: str, text: str) -> tuple[int, int | None]:
    if not (found := _range(typed, _HEADCOUNT)):
        raise InputError(
            f"{text!r} is not a number of employees. Write 10-49, 10+, <10, 0, or a band's code such as 03."
        )
    kind, first, last = found[0], *(int(re.sub(r"\D", "", bound)) for bound in found[1:])
    starts = [start for start, _ in STAFF_RANGES.values()]
    first_is_round, last_is_round = (count in starts and count >= ROUND_STAFF for count in (first, last))
    fewest = 0 if kind in ("up_to", "below") else first + (kind == "above" and not first_is_round)
    most = None if kind in ("from", "above") else last - (kind == "below" or (last_is_round and kind != "exactly"))
    for edge in (fewest, most and most + 1):
        if edge and edge > 0 and edge not in starts:
            bands = ", ".join(
                f"{low}-{high}" if high else f"{low}+" if low else "0" for low, high in STAFF_RANGES.values()
            )
            raise InputError(f"The registry counts staff in bands, and {text!r} cuts one. Join whole ones: {bands}.")
    return fewest, most


def created(text: str, column: str) -> Criterion:
    """From a year, a month or a day, or a range of them. Days come before months, as in France."""
    if not (found := _range(fold(text), _DATE)):
        raise InputError(f"{text!r} is not a date. Write 2024, 2020-2024, 2020+, <2020, 03/2024 or since 15/03/2024.")
    kind, day = found[0], timedelta(days=1)
    try:
        (start, end), (_, last_end) = _period(found[1]), _period(found[2])
        first = None if kind in ("up_to", "below") else end + day if kind == "above" else start
        last = None if kind in ("from", "above") else start - day if kind == "below" else last_end
    except (ValueError, OverflowError):
        raise InputError(f"{text!r} has a date that does not exist. Write year-month-day or day/month/year.") from None
    if first and last and last < first:
        raise InputError(f"{text!r} ends before it starts.")
    reading = " ".join(f"{word} {bound}" for word, bound in (("from", first), ("up to", last)) if bound)
    test = pl.col(column).is_between(first or date.min, last or date.max)
    return Criterion(text, column, _subject(column, "creation date"), f"created {reading}", test)


def _period(text: str) -> tuple[date, date]:
    """The first and last days of a year, a month or a day."""
    parts = re.findall(r"[0-9]+", text)
    year, *rest = map(int, parts if len(parts[0]) == len("yyyy") else parts[::-1])
    if not rest:
        return date(year, 1, 1), date(year, 12, 31)
    month, *day = rest
    first, last = day * 2 or (1, monthrange(year, month)[1])
    return date(year, month, first), date(year, month, last)


def _range(typed: str, bound: str) -> tuple[str, str, str] | None:
    """The kind of range and its two bounds; a lone one is given twice."""
    for kind, wordings in _RANGES["wordings"].items():
        for wording in wordings:
            pattern = wording.replace("X", f"(?P<first>{bound})").replace("Y", f"(?P<last>{bound})")
            if found := re.fullmatch(pattern, tidy(typed)):
                return kind, found["first"], found.groupdict().get("last", found["first"])
    return None


def legal_form(text: str, column: str) -> Criterion:
    """From names, initials or codes, parted by commas."""
    starts: list[str] = []
    for name in [text] if legal_categories_named(text) else text.split(","):
        if not (found := legal_categories_named(name)):
            raise InputError(
                f"{name.strip()!r} is not a legal form. Give one such as SARL, SAS, SCI, association or sole trader, "
                "or INSEE's code, such as 54 or 5710."
            )
        starts += found
    reading = " or ".join(f"{legal_category_label(start, 'en')} ({start})" for start in dict.fromkeys(starts))
    return Criterion(text, column, "legal form", reading, pl.col(column).str.contains(f"^(?:{'|'.join(starts)})"))


@dataclass(frozen=True)
class Circle:
    text: str
    name: str
    centre: Point
    radius: float  # km

    @classmethod
    def parse(cls, near: str, radius: str | float | None) -> "Circle":
        if not near.strip() or radius is None:
            raise InputError("A distance needs both a place to be near and a radius.")
        return cls(near, *_centre(tidy(near)), _kilometres(radius))

    def criterion(self) -> Criterion:
        """Where only its commune places an establishment, the answer is unknown near the edge."""
        distance = self._from(_or_commune("lon"), _or_commune("lat"))
        test = pl.when(_EXACT | ((distance - self.radius).abs() > COMMUNE_REACH)).then(distance <= self.radius)
        return Criterion(self.text, None, "exact position", f"within {self.radius:g} km of {self.name}", test)

    def distance(self) -> pl.Expr:
        """In km, as the crow flies. The centre of a commune is nobody's address."""
        return pl.when(_EXACT).then(self._from(pl.col("lon"), pl.col("lat")))

    def communes(self) -> list[str]:
        """Those whose centre is inside."""
        centres = _centres(places().communes)
        return centres.filter(self._from(pl.col("lon"), pl.col("lat")) <= self.radius)["commune"].to_list()

    def require_france(self) -> None:
        """A point at sea is most often one whose longitude was given first."""
        if not replace(self, radius=self.radius + WIDEST_GAP).communes():
            raise InputError(f"No French commune is near {self.name}. The latitude comes first, as in 49.12,6.18.")

    def _from(self, lon: pl.Expr, lat: pl.Expr) -> pl.Expr:
        return pl.struct(lon=lon, lat=lat).map_batches(self._distances, pl.Float64)

    def _distances(self, points: pl.Series) -> pl.Series:
        from pyproj import Geod  # slow to load, and most lists need no distance

        lon, lat = (axis.fill_null(nan).to_list() for axis in points.struct.unnest())
        *_, metres = Geod(ellps="sphere").inv([self.centre.lon] * len(lon), [self.centre.lat] * len(lat), lon, lat)
        return pl.Series(metres, dtype=pl.Float64).fill_nan(None) / METRES_PER_KM


def _or_commune(axis: str) -> pl.Expr:
    def of_communes(codes: pl.Series) -> pl.Series:
        centres = _centres(codes.drop_nulls().unique())
        return codes.replace_strict(centres["commune"], centres[axis], default=None, return_dtype=pl.Float64)

    return pl.coalesce(axis, pl.col("commune").map_batches(of_communes, pl.Float64))


def _centres(codes: Iterable[str]) -> pl.DataFrame:
    rows = [(code, *centre) for code in codes if (centre := centre_of([code]))]
    return pl.DataFrame(rows, schema={"commune": pl.String, "lon": pl.Float64, "lat": pl.Float64}, orient="row")


def _centre(near: str) -> tuple[str, Point]:
    if point := point_in(near):
        return f"latitude {point.lat}, longitude {point.lon}", point
    try:
        commune = find_commune(near)
    except InputError as error:
        raise InputError(f"A distance is measured from a commune or from latitude,longitude. {error}") from None
    if not (centre := centre_of([commune.code])):
        raise InputError(f"No centre is known for {commune.label}: give latitude,longitude.")
    return f"the town hall of {commune.label}", centre


def _kilometres(radius: str | float) -> float:
    typed = _RADIUS.fullmatch(tidy(fold(str(radius))))
    km = float(typed[1].replace(",", ".")) / (METRES_PER_KM if typed[2] == "m" else 1) if typed else 0
    if not 0 < km <= LARGEST_RADIUS:
        raise InputError(
            f"The radius should be like 10, 2.5km or 500m, and at most {LARGEST_RADIUS} km, not {radius!r}."
        )
    return km
