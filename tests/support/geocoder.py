"""Invented addresses, as a BAN file and as the national geocoder."""

import csv
import gzip
import io
import zlib
from dataclasses import dataclass

from flask import abort, request, send_file

from ontologies.text import words

HEADER = ["id", "numero", "rep", "nom_voie", "code_postal", "code_insee", "nom_commune", "lon", "lat"]
HEADER += ["code_insee_ancienne_commune", "nom_ancienne_commune"]
RESULTS = ["longitude", "latitude", "result_score", "result_type", "result_id", "result_citycode", "result_status"]
RESULTS += ["result_score_next", "result_street", "result_postcode", "result_oldcitycode", "result_oldcity"]


@dataclass
class Address:
    number: int = 1
    street: str = "Rue des Pins"
    lon: float = -0.354
    lat: float = 44.562
    repetition: str = ""
    postcode: str = "33210"
    commune: str = "33343"
    town: str = "Pujols-sur-Ciron"
    former: str = ""
    former_name: str = ""
    importance: float = 0

    @property
    def street_id(self):
        return f"{self.commune}_{zlib.crc32((self.street + self.postcode + self.former).encode()) % 10000:04}"

    @property
    def id(self):
        return f"{self.street_id}_{self.number:05}_{self.repetition}".rstrip("_")


def ban_file(addresses):
    text = io.StringIO()
    rows = [
        [a.id, a.number, a.repetition, a.street, a.postcode, a.commune, a.town, a.lon, a.lat, a.former, a.former_name]
        for a in addresses
    ]
    csv.writer(text, delimiter=";").writerows([HEADER, *rows])
    return gzip.compress(text.getvalue().encode(), mtime=0)


def serve_bytes(content):
    """With an ETag, conditional requests and ranges, as file hosts do."""
    return send_file(io.BytesIO(content), "application/octet-stream", etag=str(zlib.crc32(content)), conditional=True)


def best_hit(text, citycode, postcode, addresses):
    """As the service does, it filters on a former code too, and gives the best of twins with the next one's score."""
    typed = set(words(text))
    eligible = [
        a for a in addresses if citycode in (None, "", a.commune, a.former) and postcode in (None, "", a.postcode)
    ]

    def score(a):
        known = set(words(f"{a.number} {a.street} {a.postcode} {a.town} {a.former_name}"))
        return 0.96 - 0.16 * (str(a.number) not in typed) - 0.05 * len(typed - known) + a.importance / 10

    streets = {a.street_id: a for a in sorted(eligible, key=score, reverse=True)[::-1] if set(words(a.street)) <= typed}
    if ranked := sorted(streets.values(), key=score, reverse=True):
        a, following = ranked[0], score(ranked[1]) if ranked[1:] else ""
        kind, id = ("housenumber", a.id) if str(a.number) in typed else ("street", a.street_id)
        details = [following, a.street, a.postcode, a.former, a.former_name]
        return [a.lon, a.lat, score(a), kind, id, a.commune, "ok", *details]
    for a in eligible:
        if set(words(a.town)) == typed:
            return [a.lon, a.lat, 0.95, "municipality", a.commune, a.commune, "ok", *[""] * 5]
    return [""] * 6 + ["not-found"] + [""] * 5


def add_ban_routes(app, addresses, filters=True):
    @app.get("/ban/adresses-<department>.csv.gz")
    def department_file(department):
        found = [address for address in addresses if address.commune.startswith(department)]
        return serve_bytes(ban_file(found)) if found else abort(404)

    @app.post("/geocodage/search/csv")
    def batch():
        rows = csv.DictReader(io.StringIO(request.files["data"].read().decode()))
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow([*rows.fieldnames, *RESULTS])
        for row in rows:
            asked = " ".join(row[column] for column in request.form.getlist("columns"))
            city, postcode = (row.get(request.form.get(name)) if filters else None for name in ("citycode", "postcode"))
            writer.writerow([*row.values(), *best_hit(asked, city, postcode, addresses)])
        return text.getvalue(), {"Content-Type": "text/csv; charset=utf-8"}
