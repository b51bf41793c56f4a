"""Invented firms, as SIRENE files and as the services that publish them.

`registry_services(firms)` is one WSGI application, and `service_settings(url)` points every setting at it.
"""

import csv
import io
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from flask import Flask, jsonify, request
from stdnum import luhn

from kg.registry.selection import SECTIONS
from ontologies.places import places
from ontologies.text import words
from tests.support.geocoder import add_ban_routes, serve_bytes


def siren(number):
    return f"0009{number:04}" + luhn.calc_check_digit(f"0009{number:04}")


def siret(firm, number=1):
    return f"{firm}{number:04}" + luhn.calc_check_digit(f"{firm}{number:04}")


@dataclass
class Branch:
    number: str | None = "1"
    street: str = "RUE DES PINS"
    postcode: str = "33210"
    town: str = "PUJOLS-SUR-CIRON"
    commune: str = "33343"
    shop_name: str | None = None
    naf: str | None = None  # the firm's, by default
    active: bool = True
    lon: float | None = None
    lat: float | None = None
    siret: str | None = None  # numbered by the firm, by default


@dataclass
class Firm:
    siren: str
    name: str = "CHARPENTES DU CIRON"  # first name, then surname, for a sole trader
    naf: str = "43.91A"
    branches: list[Branch] = field(default_factory=lambda: [Branch()])  # the head office first
    legal_category: str = "5499"
    active: bool = True
    restricted: bool = False
    managers: list[tuple[str, str, str]] = field(default_factory=list)  # first name, surname, role

    def __post_init__(self):
        for number, branch in enumerate(self.branches, 1):
            branch.siret = branch.siret or siret(self.siren, number)

    def hide(self, value, marker):
        return marker if self.restricted else value


def unit_row(firm):
    person = firm.legal_category == "1000"
    first_name, _, surname = firm.name.partition(" ")
    return {
        "siren": firm.siren,
        "statutDiffusionUniteLegale": "P" if firm.restricted else "O",
        "etatAdministratifUniteLegale": "A" if firm.active else "C",
        "denominationUniteLegale": None if person else firm.name,
        "prenomUsuelUniteLegale": firm.hide(first_name, "[ND]") if person else None,
        "nomUniteLegale": firm.hide(surname, "[ND]") if person else None,
        "categorieJuridiqueUniteLegale": int(firm.legal_category),
        "activitePrincipaleUniteLegale": firm.naf,
        "nomenclatureActivitePrincipaleUniteLegale": "NAFRev2",
        "nicSiegeUniteLegale": firm.branches[0].siret[9:],
    }


def establishment_rows(firm):
    return [
        {
            "siren": firm.siren,
            "siret": branch.siret,
            "statutDiffusionEtablissement": "P" if firm.restricted else "O",
            "etablissementSiege": branch is firm.branches[0],
            "etatAdministratifEtablissement": "A" if branch.active and firm.active else "F",
            "enseigne1Etablissement": firm.hide(branch.shop_name, "[ND]"),
            "numeroVoieEtablissement": firm.hide(branch.number, "[ND]"),
            "libelleVoieEtablissement": firm.hide(branch.street, "[ND]"),
            "codePostalEtablissement": firm.hide(branch.postcode, "[ND]"),
            "libelleCommuneEtablissement": branch.town,
            "codeCommuneEtablissement": branch.commune,
            "activitePrincipaleEtablissement": branch.naf or firm.naf,
            "nomenclatureActivitePrincipaleEtablissement": "NAFRev2",
        }
        for branch in firm.branches
    ]


def stock(firms):
    """Legal units and establishments, typed as in INSEE's Parquet files."""
    establishments = [row for firm in firms for row in establishment_rows(firm)]
    return [pl.DataFrame(rows, infer_schema_length=None) for rows in (list(map(unit_row, firms)), establishments)]


def write_csv(path: Path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_stock(folder: Path, firms):
    paths = [folder / "StockUniteLegale.csv", folder / "StockEtablissement.csv"]
    for table, path in zip(stock(firms), paths, strict=True):
        table.write_csv(path)
    return paths


HIDDEN = "[NON-DIFFUSIBLE]"


def branch_reply(firm, branch):
    line = " ".join(filter(None, [branch.number, branch.street, branch.postcode, branch.town]))
    return {
        "siret": branch.siret,
        "est_siege": branch is firm.branches[0],
        "etat_administratif": "A" if branch.active and firm.active else "F",
        "activite_principale": branch.naf or firm.naf,
        "statut_diffusion_etablissement": "P" if firm.restricted else "O",
        "adresse": firm.hide(line, HIDDEN),
        "code_postal": firm.hide(branch.postcode, HIDDEN),
        "commune": branch.commune,
        "libelle_commune": branch.town,
        "liste_enseignes": [firm.hide(branch.shop_name, HIDDEN)] if branch.shop_name else None,
        "longitude": firm.hide(branch.lon and str(branch.lon), HIDDEN),
        "latitude": firm.hide(branch.lat and str(branch.lat), HIDDEN),
    }


def firm_reply(firm, matching):
    person = firm.legal_category == "1000"
    signs = "".join(f" ({branch.shop_name})" for branch in firm.branches[:1] if branch.shop_name)
    managers = [
        {
            "prenoms": first,
            "nom": last,
            "qualite": role,
            "date_de_naissance": "1971-03",
            "type_dirigeant": "personne physique",
        }
        for first, last, role in firm.managers
    ]
    return {
        "siren": firm.siren,
        "nom_complet": firm.hide(firm.name + signs, HIDDEN) if person else firm.name + signs,
        "nom_raison_sociale": None if person else firm.name,
        "nature_juridique": firm.legal_category,
        "activite_principale": firm.naf,
        "etat_administratif": "A" if firm.active else "C",
        "statut_diffusion": "P" if firm.restricted else "O",
        "siege": branch_reply(firm, firm.branches[0]),
        "matching_etablissements": [branch_reply(firm, branch) for branch in matching],
        "dirigeants": managers,
    }


def allowed(name, value):
    return name not in request.args or value in request.args[name].split(",")


def matching_branches(firm):
    asked = request.args.get("q", "")
    if asked.isdigit() and len(asked) in (9, 14):  # a direct look-up ignores every filter
        return [branch for branch in firm.branches if branch.siret == asked] if asked[:9] == firm.siren else None
    section = next((letter for letter, divisions in SECTIONS.items() if int(firm.naf[:2]) in divisions), None)
    known = set(words(" ".join([firm.name, *(f"{branch.shop_name or ''} {branch.town}" for branch in firm.branches)])))
    fits = (
        set(words(asked)) <= known
        and allowed("activite_principale", firm.naf)
        and allowed("section_activite_principale", section)
        and allowed("tranche_effectif_salarie", "NN")
        and allowed("etat_administratif", "A" if firm.active else "C")
        and allowed("est_entrepreneur_individuel", str(firm.legal_category == "1000").lower())
    )
    branches = [
        branch
        for branch in firm.branches
        if allowed("code_commune", branch.commune)
        and allowed("departement", places().commune(branch.commune).department)
    ]
    return branches if fits and branches else None


def registry_services(firms, addresses=(), cap=10_000):
    """`firms` and `addresses` are read at each request, so a test may change them.

    `app.requests` lists what was asked. Each of `app.faults` (a Response, or None for no fault) answers one request.
    """
    app = Flask(__name__)
    app.requests, app.faults = [], []

    @app.before_request
    def record():
        app.requests.append(request.full_path)
        return app.faults.pop(0) if app.faults else None

    @app.get("/search")
    def search():
        page, size = request.args.get("page", 1, int), request.args.get("per_page", 10, int)
        limit = request.args.get("limite_matching_etablissements", 10, int)
        if size > 25 or page * size > cap or limit > 100 or 0 < len(request.args.get("q", "")) < 3:
            return jsonify(erreur="Paramètres invalides."), 400
        found = [(firm, branches) for firm in firms if (branches := matching_branches(firm)) is not None][:cap]
        skipped = (request.args.get("page_etablissements", 1, int) - 1) * limit
        results = [firm_reply(firm, branches[skipped:][:limit]) for firm, branches in found[(page - 1) * size :][:size]]
        if "minimal" in request.args:
            left_out = {"siege", "dirigeants", "matching_etablissements"} - set(
                request.args.get("include", "").split(",")
            )
            results = [{key: value for key, value in result.items() if key not in left_out} for result in results]
        return jsonify(
            results=results, total_results=len(found), page=page, per_page=size, total_pages=-(-len(found) // size)
        )

    @app.get("/stock/<int:part>")
    def stock_file(part):
        content = io.BytesIO()
        stock(firms)[part].write_parquet(content)
        return serve_bytes(content.getvalue())

    add_ban_routes(app, addresses)
    return app


def service_settings(url):
    """As keywords for `Settings`; prefix with ENSEIGNE_ and upper-case them for the command."""
    return {
        "registry_search_url": f"{url}/search",
        "registry_search_rate": 1000,
        "stock_units_url": f"{url}/stock/0",
        "stock_establishments_url": f"{url}/stock/1",
        "ban_url": f"{url}/ban/adresses-{{department}}.csv.gz",
        "geocoder_url": f"{url}/geocodage",
    }
