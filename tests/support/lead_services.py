"""The RGE list, Wikidata, Overpass and three search providers, as one WSGI application.

services = LeadServices(loopback); services.wikidata.append((siren, "Q1", "http://a.example/"))
Settings(**services.settings) in a test; cli(..., **services.environment) for a command
"""

import csv
import io
import re
from collections import defaultdict

import polars as pl
import pyoxigraph
from flask import Flask, Response, jsonify, request

from kg.sources.open_lists.source import PublicFirms

KEY = "invented-key-1234"
RGE_COLUMNS = ["siret", "nom_entreprise", "site_internet", "domaine", "lien_date_debut", "lien_date_fin"]
PATHS = {"rge": "/rge", "wikidata": "/wikidata", "overpass": "/overpass"}
PATHS |= {"searxng": "/searxng", "brave": "/brave", "serper": "/serper"}


def asked_about(sirens):
    return PublicFirms(frozenset(sirens), pl.LazyFrame(), pl.LazyFrame())


class LeadServices:
    def __init__(self, loopback):
        self.rge = []  # rows, by RGE_COLUMNS
        self.wikidata = []  # (SIREN, item, site or None)
        self.osm = []  # tags
        self.results = {}  # query, in any case -> URLs
        self.faults = defaultdict(list)  # service -> replies given before the true one
        self.down = set()
        self.asked = []  # (service, query)
        self.rge_page = 2
        app = Flask(__name__)
        app.before_request(self._fault)
        for name, path in PATHS.items():
            method = "POST" if name in ("overpass", "serper") else "GET"
            app.add_url_rule(path, name, getattr(self, f"_{name}"), methods=[method])
        self.url = loopback(app)

    @property
    def settings(self):
        return {f"{name}_url": self.url + path for name, path in PATHS.items()} | {"search_interval": 0}

    @property
    def environment(self):
        return {f"ENSEIGNE_{name.upper()}": str(value) for name, value in self.settings.items()}

    def _fault(self):
        self.asked.append((request.endpoint, request.args.get("q") or request.args.get("query") or request.get_data()))
        if request.endpoint in self.down:
            return "", 503
        return self.faults[request.endpoint].pop(0) if self.faults[request.endpoint] else None

    def _rge(self):
        assert request.args["format"] == "csv"
        start, output = request.args.get("after", 0, int), io.StringIO("\ufeff")
        output.seek(1)
        writer = csv.DictWriter(output, RGE_COLUMNS, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(self.rge[start : (end := start + self.rge_page)])
        link = {"Link": f"<{request.base_url}?format=csv&after={end}>; rel=next"} if end < len(self.rge) else {}
        return Response(output.getvalue(), mimetype="text/csv", headers=link)

    def _wikidata(self):
        store, direct = pyoxigraph.Store(), "http://www.wikidata.org/prop/direct/"
        for siren, item, site in self.wikidata:
            turtle = f'<http://www.wikidata.org/entity/{item}> <{direct}P1616> "{siren}"'
            store.load(turtle + (f"; <{direct}P856> <{site}> ." if site else " ."), pyoxigraph.RdfFormat.TURTLE)
        answer = store.query(request.args["query"]).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        return Response(answer, mimetype="application/sparql-results+json")

    def _overpass(self):
        wanted = re.findall(r'nwr\["([^"]+)"(?:~"([^"]+)")?\]\["([^"]+)"\];', request.get_data(as_text=True))
        matching = [
            tags
            for tags in self.osm
            if any(key in tags and site in tags and re.search(pattern, tags[key]) for key, pattern, site in wanted)
        ]
        return jsonify(elements=[{"type": "node", "id": number, "tags": tags} for number, tags in enumerate(matching)])

    def _found(self, query):
        return next((urls for known, urls in self.results.items() if known.lower() == query.lower()), [])

    def _searxng(self):
        results = [{"url": url, "title": "", "content": ""} for url in self._found(request.args["q"])]
        return jsonify(results=results, unresponsive_engines=[]) if request.args["format"] == "json" else ("", 403)

    def _brave(self):
        if request.headers.get("X-Subscription-Token") != KEY:
            return "", 422
        results = [{"url": url, "title": "", "description": ""} for url in self._found(request.args["q"])]
        return jsonify({"web": {"results": results}} if results else {})

    def _serper(self):
        if request.headers.get("X-API-KEY") != KEY:
            return "", 403
        return jsonify(organic=[{"link": url, "title": "", "snippet": ""} for url in self._found(request.json["q"])])
