"""Where a build's firms are, for the lists that are asked by place."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl

from ontologies.places import centre_of, places

# Degrees around a commune's town hall and its establishments: some 2 km, for those with a rough point or none.
MARGIN = 0.02
FARTHEST = 0.5  # degrees from the town hall; a point beyond is a mistake
MANY = 20  # establishments, from which a department is worth asking for whole


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def meets(self, other: "Box") -> bool:
        across = self.west <= other.east and other.west <= self.east
        return across and self.south <= other.north and other.south <= self.north

    @classmethod
    def around(cls, boxes: list["Box"]) -> "Box":
        wests, souths, easts, norths = zip(*boxes, strict=True)
        return cls(min(wests), min(souths), max(easts), max(norths))


@dataclass(frozen=True)
class Area:
    communes: dict[str, Box]  # by INSEE code
    departments: list[str]  # those that hold many of the establishments
    scattered: list[str]  # the SIRETs that are outside those departments
    present: frozenset[str]  # the SIRENs that have an establishment within them
    seated: frozenset[str]  # those whose head office is

    @classmethod
    def of(cls, establishments: pl.LazyFrame, seats: pl.LazyFrame) -> Self:
        rows = establishments.select("siret", "siren", "commune", "lon", "lat").collect()
        known = {code: commune for code in rows["commune"].drop_nulls().unique() if (commune := places().commune(code))}
        by_code = {code: commune.department for code, commune in known.items()}
        rows = rows.with_columns(
            department=pl.col("commune").replace_strict(by_code, default=None, return_dtype=pl.String)
        )
        is_main = pl.col("department").is_not_null() & (pl.len().over("department") >= MANY)
        main, boxes = rows.filter(is_main), {}
        for (code,), points in rows.select("commune", "lon", "lat").partition_by("commune", as_dict=True).items():
            if code in known and (centre := centre_of([code])):
                near = ((points["lon"] - centre.lon).abs() < FARTHEST) & ((points["lat"] - centre.lat).abs() < FARTHEST)
                lons, lats = (
                    [middle, *points.filter(near)[axis]] for middle, axis in zip(centre, ("lon", "lat"), strict=True)
                )
                boxes[known[code].code] = Box(
                    min(lons) - MARGIN, min(lats) - MARGIN, max(lons) + MARGIN, max(lats) + MARGIN
                )
        return cls(
            boxes,
            sorted(main["department"].unique()),
            sorted(rows.filter(~is_main)["siret"]),
            frozenset(main["siren"]),
            frozenset(main.join(seats.select("siret").collect(), on="siret")["siren"]),
        )

    def box_of(self, department: str) -> Box:
        """Around the part of it that is in the area."""
        return Box.around(
            [box for code, box in self.communes.items() if places().communes[code].department == department]
        )
