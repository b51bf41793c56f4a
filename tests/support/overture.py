"""Overture's catalogue and its files of places: one for France, in a row group for each place, and one for Japan."""

import io

import pyarrow as pa
from flask import Flask, request, send_file
from pyarrow import parquet

RELEASE = "2026-12-16.0"
TEXTS = pa.list_(pa.string())
ADDRESS = pa.struct([(name, pa.string()) for name in ("freeform", "locality", "postcode", "region", "country")])
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "bbox": pa.struct([(name, pa.float32()) for name in ("xmin", "xmax", "ymin", "ymax")]),
        "names": pa.struct([("primary", pa.string()), ("common", pa.map_(pa.string(), pa.string()))]),
        "confidence": pa.float64(),
        "websites": TEXTS,
        "emails": TEXTS,
        "addresses": pa.list_(ADDRESS),
    }
)


def place(name, site, street=None, town="Pujols-sur-Ciron", postcode="33210", lon=-0.355, lat=44.562, **others):
    address = {"freeform": street, "locality": town, "postcode": postcode, "country": "FR"}
    box = {"xmin": lon, "xmax": lon, "ymin": lat, "ymax": lat}
    return {"bbox": box, "names": {"primary": name}, "websites": site and [site], "addresses": [address]} | others


class Overture:
    def __init__(self, loopback, places=()):
        self.places, self.sent, self.takes_ranges = list(places), 0, True
        app = Flask(__name__)
        app.get("/catalog.json", endpoint="catalogue")(lambda: {"type": "Catalog", "latest": RELEASE})
        app.get(f"/{RELEASE}/places/place/collection.json")(self._collection)
        app.get(f"/{RELEASE}/places/place/<int:part>/item.json")(self._item)
        app.get("/release/part-1.zstd.parquet")(self._file)
        self.settings = {"overture_url": f"{loopback(app)}/catalog.json"}

    def _collection(self):
        items = [{"rel": "item", "href": f"./{part}/item.json"} for part in (0, 1)]
        return {"links": [{"rel": "root", "href": "../../../catalog.json"}, *items]}

    def _item(self, part):
        box = [[122, 24, 146, 46], [-10, 40, 10, 52]][part]
        return {"bbox": box, "assets": {"aws": {"href": f"{request.host_url}release/part-{part}.zstd.parquet"}}}

    def _file(self):
        parquet.write_table(pa.Table.from_pylist(self.places, SCHEMA), file := io.BytesIO(), 1, compression="zstd")
        reply = send_file(io.BytesIO(file.getvalue()), "application/vnd.apache.parquet", conditional=self.takes_ranges)
        self.sent += reply.content_length
        return reply
