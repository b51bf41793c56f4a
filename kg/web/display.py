"""Values and links as pages show them. Templates reach this module as `display`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from urllib.parse import unquote, urlencode, urlsplit

import phonenumbers
from flask import request, url_for

from kg.core.http import is_loopback
from kg.web import context
from kg.web.language import language, number
from ontologies.codes import registry_labels as labels
from ontologies.places import places

APPROXIMATE = ("locality", "municipality")  # precisions that give the centre of a place, not an address
POINT_DIGITS = 5  # about a metre
METRES_IN_A_KM, SHORTEST_DISTANCE = 1000, 10


@dataclass(frozen=True)
class Paging:
    total: int
    size: int
    number: int

    @classmethod
    def asked(cls, total: int, size: int) -> "Paging":
        """The page of `?page=`, or the nearest that exists."""
        return cls(total, size, max(1, min(request.args.get("page", 1, type=int), ceil(total / size))))

    @property
    def last(self) -> int:
        return ceil(self.total / self.size)

    @property
    def rows(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)


def web_link(url: str | None) -> str | None:
    """An address from a site, if it is safe to follow."""
    return url if url and url.lower().startswith(context.WEB_SCHEMES) else None


def short_url(url: str) -> str:
    """An address to show. Its host stays as it is written, so that it cannot pass for another."""
    if not web_link(url):
        return url.rpartition("/")[2] if url.startswith("file:") else url
    host, slash, path = url.partition("://")[2].partition("/")
    return (host.removeprefix("www.") + slash + unquote(path)).rstrip("/")


def phone(digits: str) -> str:
    return str(phonenumbers.format_out_of_country_calling_number(phonenumbers.parse(digits, "FR"), "FR"))


def identifier(digits: str) -> str:
    """A SIREN or a SIRET, in its usual groups."""
    return " ".join(filter(None, (digits[:3], digits[3:6], digits[6:9], digits[9:])))


def town(code: str) -> str:
    return commune.name if (commune := places().commune(code)) else code


def registry_label(column: str, code: str | None) -> str | None:
    named = {
        "legal_category": labels.legal_category_label,
        "staff_band": labels.staff_band_label,
        "size_category": labels.size_category_label,
    }
    return named[column](code, language()) if code else None


def pieces(text: str, marks: Sequence[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """The text cut at its marks, each piece with whether it is marked."""
    done = 0
    for start, end in sorted(marks):
        if start >= done:
            yield from ((text[done:start], False), (text[start:end], True))
            done = end
    yield text[done:], False


def establishment_url(siret: str) -> str:
    return url_for("linked_data.description", name=f"establishment/{siret}")


def is_approximate(precision: str | None) -> bool:
    return precision in APPROXIMATE


def map_point(
    siret: str | None, label: str | None, detail: str | None, lon: float, lat: float, vague: bool
) -> dict[str, object]:
    """An establishment as `map.js` takes it. A `vague` one is at the centre of its town."""
    return {
        "label": label or f"SIRET {identifier(siret or '')}",
        "detail": detail,
        "href": siret and establishment_url(siret),
        "lon": round(lon, POINT_DIGITS),
        "lat": round(lat, POINT_DIGITS),
        "vague": vague,
    }


def distance(km: float) -> str:
    """To the nearest ten metres under a kilometre, which is as much as a geocoded address can tell."""
    metres = max(round(km * METRES_IN_A_KM, -1), SHORTEST_DISTANCE)
    return f"{number(metres)}\N{NBSP}m" if metres < METRES_IN_A_KM else f"{number(km)}\N{NBSP}km"


def map_tiles() -> str:
    """The URL pattern of the map's tiles; none if offline and beyond loopback."""
    settings = context.settings()
    host = urlsplit(settings.map_tiles).hostname
    return "" if settings.offline and host and not is_loopback(host) else settings.map_tiles


def search_url(parameters: Mapping[str, Sequence[str]]) -> str:
    return f"{url_for('search.search')}?{urlencode(parameters, doseq=True)}"


def varied(**changes: object) -> str:
    """This page's query string with some parameters replaced: by a value, a list of them, or None to drop one."""
    given = request.args.to_dict(flat=False) | changes
    return "?" + urlencode({name: value for name, value in given.items() if value not in (None, [""])}, doseq=True)
