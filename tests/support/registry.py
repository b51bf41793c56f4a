"""Invented firms, as SIRENE files and as the services that publish them.

`registry_services(firms)` is one WSGI application, and `service_settings(url)` points every setting at it.
Its search follows the source of Recherche d'entreprises (search-api and search-infra), faults included.
"""

import csv
import io
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
from flask import Flask, jsonify, request
from stdnum import luhn

from ontologies.codes.naf import edition_of, subclasses
from ontologies.codes.schemes import SCHEMES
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
    naf_2025: str | None = None  # the extra column of 2026; from 2027 `naf` itself holds a 2025 code
    staff_band: str | None = "NN"  # for the search's filter
    finances: dict | None = None  # by year, as the search gives them
    flags: tuple[str, ...] = ()  # its `complements` that are true

    def __post_init__(self):
        for number, branch in enumerate(self.branches, 1):
            branch.siret = branch.siret or siret(self.siren, number)

    def hide(self, value, marker):
        return marker if self.restricted else value


def nomenclature(code):
    return "NAF2025" if edition_of(code) == "naf2025" else "NAFRev2"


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
        "nomenclatureActivitePrincipaleUniteLegale": nomenclature(firm.naf),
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
            "nomenclatureActivitePrincipaleEtablissement": nomenclature(branch.naf or firm.naf),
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
SLICE = 100  # establishments in one document of the index, closed ones included
PLACE_FILTERS = {"code_commune", "code_postal", "departement", "epci"}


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


def open_branches(firm):
    return sum(branch.active for branch in firm.branches) if firm.active else 0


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
        "activite_principale_naf25": firm.naf_2025,
        "nombre_etablissements": len(firm.branches),
        "nombre_etablissements_ouverts": open_branches(firm),
        "etat_administratif": "A" if firm.active else "C",
        "statut_diffusion": "P" if firm.restricted else "O",
        "siege": branch_reply(firm, firm.branches[0]),
        "matching_etablissements": [branch_reply(firm, branch) for branch in matching],
        "dirigeants": managers,
        "finances": firm.finances,
        "complements": {"est_ess": False, "est_qualiopi": None} | dict.fromkeys(firm.flags, True),
    }


def slices(firm):
    return [firm.branches[start : start + SLICE] for start in range(0, len(firm.branches), SLICE)]


def looked_up(firms, number, page):
    """A number ignores every filter. Only a SIRET has a matching establishment, and only a SIREN is paged."""
    for firm in firms:
        if firm.siren == number:
            yield from ((firm, []) for _ in slices(firm)[page - 1 : page])
        elif firm.siren == number[:9]:
            yield from ((firm, [one]) for one in firm.branches if one.siret == number)


def searched(firms, asked, sections):
    """Each document that matches: a firm, and those of one slice of its establishments that match."""
    filters = {name: set(value.upper().split(",")) for name, value in asked.items()}
    terms = set(words(asked.get("q", "")))

    def allowed(name, value):
        return name not in filters or value in filters[name]

    def in_place(firm, branch):
        commune = places().commune(branch.commune)
        return (
            allowed("code_commune", branch.commune.lower())  # indexed in lower case, so never 2A or 2B
            and allowed("code_postal", firm.hide(branch.postcode, None))
            and allowed("departement", commune.department)
            and allowed("epci", commune.epci)
        )

    def named(firm):
        return words(" ".join([firm.name, *(f"{branch.shop_name or ''} {branch.town}" for branch in firm.branches)]))

    for firm in firms:
        person = firm.legal_category == "1000"
        if (
            not (person and firm.restricted)
            and allowed("est_entrepreneur_individuel", "TRUE" if person else "FALSE")
            and allowed("activite_principale", firm.naf)
            and allowed("section_activite_principale", sections.get(firm.naf[:2]))
            and allowed("tranche_effectif_salarie", firm.staff_band)
            and allowed("etat_administratif", "A" if firm.active else "C")
            and (not terms or terms <= set(named(firm)))
        ):
            for part in slices(firm):
                if matching := [branch for branch in part if in_place(firm, branch)]:
                    yield firm, matching if terms or filters.keys() & PLACE_FILTERS else []


def estimated(count):
    """A cardinality aggregation: exact for small counts, then out by a percent or so, the same way each time."""
    return count if count <= 3000 else round(count * (1 + (zlib.crc32(str(count).encode()) % 29 - 14) / 1000))


def refusal(asked, listed, cap):
    page, size = asked.get("page", 1, int), asked.get("per_page", 10, int)
    if size > 25 or page * size > cap or asked.get("limite_matching_etablissements", 10, int) > SLICE:
        return "Paramètres invalides."
    if 0 < len(asked.get("q", "")) < 3:
        return "3 caractères minimum pour les termes de la requête."
    valid = {
        "activite_principale": subclasses(listed).__contains__,
        "section_activite_principale": lambda letter: letter in SCHEMES[listed].sections.values(),
        "code_commune": re.compile(r"([013-9]\d|2[AB1-9])\d{3}").fullmatch,
    }
    for name, is_valid in valid.items():
        if name in asked and not all(map(is_valid, asked[name].split(","))):
            return f"Au moins un paramètre `{name}` est non valide."
    return None


def registry_services(firms, addresses=(), cap=10_000):
    """`firms` and `addresses` are read at each request, so a test may change them.

    `app.requests` lists what was asked. Each of `app.faults` (a Response, or None for no fault) answers one request.
    `app.listed` is the edition whose codes and section letters the search accepts, whatever codes the firms have.
    `app.estimate` turns a number of firms into `total_results`.
    """
    app = Flask(__name__)
    app.requests, app.faults = [], []
    app.listed, app.estimate = "naf", estimated

    @app.before_request
    def record():
        app.requests.append(request.full_path)
        return app.faults.pop(0) if app.faults else None

    def result(firm, matching):
        limit = request.args.get("limite_matching_etablissements", 10, int)
        reply = firm_reply(firm, sorted(matching, key=lambda branch: not branch.active)[:limit])
        if "minimal" in request.args:
            for key in {"siege", "dirigeants", "matching_etablissements", "complements", "finances"}:
                if key not in request.args.get("include", "").split(","):
                    del reply[key]
        return reply

    @app.get("/search")
    def search():
        asked = request.args
        if reason := refusal(asked, app.listed, cap):
            return jsonify(erreur=reason), 400
        if re.fullmatch(r"\d{9}|\d{14}", asked.get("q", "")):
            documents = list(looked_up(firms, asked["q"], asked.get("page_etablissements", 1, int)))
        else:
            documents = list(searched(firms, asked, SCHEMES[app.listed].sections))
        collapsed = {}
        for document in documents:
            collapsed.setdefault(document[0].siren, document)
        found = sorted(collapsed.values(), key=lambda document: -open_branches(document[0]))
        total = cap if len(documents) >= cap else app.estimate(len(found))
        page, size = asked.get("page", 1, int), asked.get("per_page", 10, int)
        results = [result(*document) for document in found[(page - 1) * size : page * size]]
        return jsonify(results=results, total_results=total, page=page, per_page=size, total_pages=-(-total // size))

    @app.get("/stock/<int:part>")
    def stock_file(part):
        content = io.BytesIO()
        stock(firms)[part].sort("siren").write_parquet(content, row_group_size=1000)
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
