"""The open lists and three search providers, as one WSGI application.

services = LeadServices(loopback); services.wikidata.append((siren, "Q1", "http://a.example/"))
Settings(**services.settings) in a test; cli(..., **services.environment) for a command
"""

import csv
import io
import json
import re
from collections import defaultdict
from urllib.parse import urlencode

import polars as pl
import pyoxigraph
from flask import Flask, Response, jsonify, request

from kg.graph.tables import ESTABLISHMENTS, FIRMS
from kg.sources.open_lists.source import PublicFirms

KEY = "invented-key-1234"
RGE_COLUMNS = """siret nom_entreprise code_postal telephone email site_internet domaine nom_qualification organisme
url_qualification lien_date_debut lien_date_fin""".split()
DIRECTORY_FIELDS = ["nom", "siren", "siret", "code_insee_commune", "pivot", "site_internet", "adresse_courriel"]
NOTICE_FIELDS = """id dateparution typeavis familleavis registre commercant listepersonnes listeetablissements jugement acte
listeprecedentproprietaire parutionavisprecedent url_complete""".split()
PATHS = {name: f"/{name}" for name in ("rge", "rge_history", "bio", "administration", "bodacc", "wikidata", "overpass")}
PATHS |= {"searxng": "/searxng", "brave": "/brave", "serper": "/serper"}
QUERIES = ("q", "query", "qs", "where", "departements", "siret")


def asked_about(sirens=(), establishments=()):
    """Each establishment is a dict of its own columns and its firm's; `seat` is the firm's head office."""
    rows = [{"siren": row["siret"][:9], "head_office": True, "commune": "33343"} | row for row in establishments]
    firms = pl.LazyFrame([row | {"head_office": row.get("seat")} for row in rows], FIRMS).unique("siren")
    return PublicFirms(frozenset([*sirens, *(row["siren"] for row in rows)]), firms, pl.LazyFrame(rows, ESTABLISHMENTS))


def as_list(value):
    return value if isinstance(value, list) else [value]


def party(siren, **others):
    spaced = " ".join(re.findall(r"\d{3}", siren))
    return {"typePersonne": "pm", "numeroImmatriculation": {"numeroIdentification": spaced}} | others


def notice(number, day, family, parties, **others):
    usual = {"id": f"A20260001{number}", "dateparution": day, "typeavis": "annonce", "familleavis": family}
    return usual | {"listepersonnes": {"personne": parties}} | others


class LeadServices:
    def __init__(self, loopback):
        self.rge = []  # rows, by RGE_COLUMNS
        self.rge_history = []  # the same
        self.bio = []  # operators, each with a "department"
        self.administration = []  # records, by DIRECTORY_FIELDS
        self.bodacc = []  # made by `notice`
        self.wikidata = []  # (SIREN, item, site or None)
        self.osm = []  # tags; "lon" and "lat" place the object, by default in Pujols-sur-Ciron
        self.results = {}  # query, in any case -> URLs
        self.faults = defaultdict(list)  # service -> replies given before the true one
        self.down = set()
        self.asked = []  # (service, query)
        self.rge_page = self.bio_page = 2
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
        self.asked.append((request.endpoint, next(filter(None, map(request.args.get, QUERIES)), request.get_data())))
        if request.endpoint in self.down:
            return "", 503
        return self.faults[request.endpoint].pop(0) if self.faults[request.endpoint] else None

    def _rge(self):
        return self._data_fair(self.rge)

    def _rge_history(self):
        return self._data_fair(self.rge_history)

    def _data_fair(self, rows):
        """It refuses an unknown column, and a full last page has a link to an empty one."""
        assert request.args["format"] == "csv"
        columns = request.args["select"].split(",")
        if not set(columns) <= set(RGE_COLUMNS) or request.args.get("size", type=int) > 10_000:
            return "Impossible de sélectionner le champ", 400
        if query := request.args.get("qs"):
            column, terms = re.fullmatch(r"(\w+):(\w+\*|\(\w+\*(?: OR \w+\*)*\))", query).groups()
            rows = [row for row in rows if row.get(column, "").startswith(tuple(re.findall(r"(\w+)\*", terms)))]
        start, output = request.args.get("after", 0, int), io.StringIO("\ufeff")
        output.seek(1)
        writer = csv.DictWriter(output, columns, quoting=csv.QUOTE_ALL, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows[start : (end := start + self.rge_page)])
        following = f"{request.base_url}?{urlencode(request.args.to_dict() | {'after': end})}"
        link = {"Link": f"<{following}>; rel=next"} if end <= len(rows) else {}
        return Response(output.getvalue(), mimetype="text/csv", headers=link)

    def _bio(self):
        """Its total is text, unless it is 0. An operator may have no SIRET."""
        usual = {"siret": None, "siteWebs": [], "certificats": [], "productions": []}
        found = [
            {"id": number} | usual | operator
            for number, operator in enumerate(self.bio)
            if operator.get("department", "33") in request.args.get("departements", "").split(",")
            or operator.get("siret") == request.args.get("siret", "")
        ]
        start, size = request.args.get("debut", 0, int), min(request.args.get("nb", 20, int), self.bio_page)
        return jsonify(nbTotal=str(len(found)) if found else 0, items=found[start : start + size])

    def _administration(self):
        return self._export(self.administration, DIRECTORY_FIELDS)

    def _bodacc(self):
        """`registre` holds every number of a notice, the seller's too."""
        numbered = [
            each | {"registre": [found.replace(" ", "") for found in re.findall(r"\d{3} \d{3} \d{3}", str(each))]}
            for each in self.bodacc
        ]
        return self._export(numbered, NOTICE_FIELDS)

    def _export(self, records, known):
        """Opendatasoft's: a bare list, whose nested values are JSON within strings."""
        for condition in request.args["where"].split(" and "):
            if not re.fullmatch(r"dateparution >= date'[\d-]{10}'", condition):
                field, values = re.fullmatch(r"(\w+) in \((.+)\)", condition).groups()
                wanted = set(json.loads(f"[{values}]"))
                records = [each for each in records if wanted & {*as_list(each[field])}]
        if not set(fields := request.args["select"].split(",")) <= set(known):
            return jsonify(error_code="ODSQLError"), 400
        return [
            {name: json.dumps(value) if isinstance(value := each.get(name), list | dict) else value for name in fields}
            for each in records
        ]

    def _wikidata(self):
        store, direct = pyoxigraph.Store(), "http://www.wikidata.org/prop/direct/"
        for siren, item, site in self.wikidata:
            turtle = f'<http://www.wikidata.org/entity/{item}> <{direct}P1616> "{siren}"'
            store.load(turtle + (f"; <{direct}P856> <{site}> ." if site else " ."), pyoxigraph.RdfFormat.TURTLE)
        answer = store.query(request.args["query"]).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        return Response(answer, mimetype="application/sparql-results+json")

    def _overpass(self):
        statement = r'nwr\["([^"]+)"(?:~"([^"]+)")?\](?:\(([-\d.,]+)\))?\(if:([^;]+)\);'

        def is_asked(tags, key, pattern, box, condition):
            south, west, north, east = map(float, (box or "-90,-180,90,180").split(","))
            is_within = south <= tags.get("lat", 44.56) <= north and west <= tags.get("lon", -0.355) <= east
            has_site = any(site in tags for site in re.findall(r'is_tag\("([^"]+)"\)', condition))
            return key in tags and re.search(pattern, tags[key]) and is_within and has_site

        wanted = re.findall(statement, request.get_data(as_text=True))
        matching = [tags for tags in self.osm if any(is_asked(tags, *each) for each in wanted)]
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
