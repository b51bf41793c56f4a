"""The invented town: its firms, and the files that a real build would be given for them."""

import csv
import io
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from stdnum import luhn

from kg.core.files import write_text
from kg.pipeline.recipe import Recipe
from ontologies.places import Commune, places

HERE = Path(__file__).parent
PAGES = {"index": "Accueil", "contact": "Contact", "mentions-legales": "Mentions légales"}
TEMPLATE = Environment(loader=FileSystemLoader(HERE / "templates"), autoescape=True).get_template("page.html")


@dataclass(frozen=True)
class Shop:
    siret: str
    number: int
    street: str
    commune: Commune
    phone: str
    lon: float
    lat: float

    @property
    def postcode(self) -> str:
        return self.commune.postcodes[0]


@dataclass(frozen=True)
class DemoFirm:
    siren: str
    name: str
    legal_name: str
    naf: str
    shops: list[Shop]
    fax_number: str
    domain: str = ""
    tagline: str = ""
    about: str = ""
    services: Iterable[str] = ()
    hours: str = ""
    manager: str = ""
    mailbox: str = ""
    fax: bool = False
    sole_trader: bool = False
    restricted: bool = False
    closed: bool = False

    def pages(self) -> dict[str, str]:
        return {f"{page}.html": TEMPLATE.render(firm=self, page=page, pages=PAGES) for page in PAGES}


def _with_check_digit(digits: str) -> str:
    return digits + str(luhn.calc_check_digit(digits))


def firms() -> list[DemoFirm]:
    """No real SIREN begins with 0009, and 05 36 49 numbers are set aside for fiction."""
    town = tomllib.loads((HERE / "town.toml").read_text(encoding="utf-8"))
    found = []
    for rank, entry in enumerate(town["firms"], 1):
        siren = _with_check_digit(f"0009{rank:04}")
        shops = [
            Shop(
                _with_check_digit(f"{siren}{branch:04}"),
                number,
                street,
                places().communes[code],
                f"05 36 49 {rank:02} {branch:02}",
                round(town["communes"][code]["lon"] + number * 0.0002, 6),
                round(town["communes"][code]["lat"] + (len(street) - 18) * 0.0006, 6),
            )
            for branch, (number, street, code) in enumerate(entry.pop("at"), 1)
        ]
        legal_name = entry.pop("legal", entry["name"].upper())
        found.append(DemoFirm(siren, legal_name=legal_name, shops=shops, fax_number=f"05 36 49 {rank:02} 99", **entry))
    return found


def write_inputs(folder: Path) -> Recipe:
    town = firms()
    for firm in town:
        for name, page in (firm.pages() if firm.domain else {}).items():
            _write(folder / "sites" / firm.domain / name, page)
    sites = ({"siren": firm.siren, "site": f"sites/{firm.domain}"} for firm in town if firm.domain)
    return Recipe(
        registry=(_write_table(folder / "registry.csv", registry_rows(town), ","),),
        websites=(_write_table(folder / "websites.csv", sites, ","),),
        ban=(_write_table(folder / "adresses-33.csv", ban_rows(town), ";"),),
    )


def registry_rows(town: list[DemoFirm]) -> Iterator[dict[str, Any]]:
    for rank, firm in enumerate(town):
        first_name, _, surname = firm.legal_name.partition(" ") if firm.sole_trader else ("", "", "")
        for shop in firm.shops:
            address = {"numeroVoie": shop.number, "libelleVoie": shop.street.upper(), "codePostal": shop.postcode}
            yield {
                "siret": shop.siret,
                "etablissementSiege": str(shop is firm.shops[0]).lower(),
                "statutDiffusionEtablissement": "P" if firm.restricted else "O",
                "etatAdministratifEtablissement": "F" if firm.closed else "A",
                "etatAdministratifUniteLegale": "C" if firm.closed else "A",
                "denominationUniteLegale": "" if firm.sole_trader else firm.legal_name,
                "nomUniteLegale": "[ND]" if firm.restricted else surname,
                "prenomUsuelUniteLegale": first_name,
                "categorieJuridiqueUniteLegale": "1000" if firm.sole_trader else ("5499", "5710")[rank % 2],
                "dateCreationUniteLegale": f"{1987 + rank * 7 % 38}-{rank % 12 + 1:02}-01",
                "trancheEffectifsUniteLegale": "NN" if firm.sole_trader else ("02", "01", "03", "11")[rank % 4],
                "activitePrincipaleUniteLegale": firm.naf,
                "nomenclatureActivitePrincipaleUniteLegale": "NAFRev2",
                "activitePrincipaleEtablissement": firm.naf,
                "enseigne1Etablissement": "" if firm.name.upper() == firm.legal_name else firm.name.upper(),
                **{f"{name}Etablissement": "[ND]" if firm.restricted else value for name, value in address.items()},
                "codeCommuneEtablissement": shop.commune.code,
                "libelleCommuneEtablissement": shop.commune.name.upper(),
            }


def ban_rows(town: list[DemoFirm]) -> Iterator[dict[str, Any]]:
    for shop in (shop for firm in town for shop in firm.shops):
        yield {
            "id": f"{shop.commune.code}_demo_{shop.number:05}",
            "numero": shop.number,
            "rep": "",
            "nom_voie": shop.street,
            "code_postal": shop.postcode,
            "code_insee": shop.commune.code,
            "nom_commune": shop.commune.name,
            "lon": shop.lon,
            "lat": shop.lat,
        }


def _write_table(path: Path, rows: Iterable[dict[str, Any]], separator: str) -> Path:
    listed, output = list(rows), io.StringIO()
    writer = csv.DictWriter(output, list(listed[0]), delimiter=separator, lineterminator="\n")
    writer.writeheader()
    writer.writerows(listed)
    _write(path, output.getvalue())
    return path


def _write(path: Path, text: str) -> None:
    """A file that is already there stays, so that a second demo builds on what the user tried."""
    if not path.exists():
        write_text(path, text)
