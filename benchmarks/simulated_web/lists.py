"""The open lists, for this town alone: RGE, Wikidata, OpenStreetMap and AFNIC. They ignore their clients' filters."""

import csv
import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

import pyoxigraph
from aiohttp import web

from benchmarks.generator import write_csv
from benchmarks.simulated_web.chance import ASSUMED, invented_word
from benchmarks.simulated_web.firms import namesake, registry_row, wished_domain
from benchmarks.simulated_web.hosts import Host, World

ADDRESS, PORT = "127.0.0.1", 8080
URL = f"http://{ADDRESS}:{PORT}"
SOURCES = ("rge", "wikidata", "osm", "afnic", "guess")  # the others are switched off
SHARES = ASSUMED["lists"]
GUESSES_LISTED = 300
RGE_COLUMNS = (
    "siret nom_entreprise site_internet telephone email domaine nom_qualification organisme url_qualification "
    "lien_date_debut lien_date_fin"
).split()
AFNIC_HEADER = (
    "Nom de domaine;Pays BE;Departement BE;Ville BE;Nom BE;Sous domaine;Type du titulaire;Pays titulaire;"
    "Departement titulaire;Domaine IDN;Date de création;Date de retrait du WHOIS"
)


def guessable_names(world: World, folder: Path) -> set[str]:
    """No list can hold every name that the hash gives to a stranger. It holds those that a deep search could meet."""
    rows = (
        {"legal_name": firm.legal_name or " ".join(firm.person), "trade_name": firm.name, "sigle": firm.acronym}
        | {"postcode": firm.commune.postcodes[0], "town": firm.commune.name, "naf": firm.naf}
        | {"legal_category": registry_row(firm)["categorieJuridiqueUniteLegale"]}
        for firm in world.firms
    )
    table = write_csv(folder / "names.csv", rows)
    command = ["websites", "guess", table, "--format", "jsonl", "--limit", str(GUESSES_LISTED), "--offline"]
    lines = subprocess.run([sys.executable, "-m", "kg", *command], capture_output=True, check=True).stdout.splitlines()
    return {name for line in lines for name in json.loads(line)["candidates"] if name.endswith(".fr")}


def _fr_names(world: World, guessable: set[str]) -> set[str]:
    rng = Random(world.seed)
    padding = (f"{invented_word(rng).lower()}.fr" for _ in range(SHARES["afnic_padding"]))
    namesakes = (wished_domain(namesake(firm, rng), rng)[1] for firm in world.firms * SHARES["afnic_namesakes"])
    strangers = {name for name in {*guessable, *padding, *namesakes} if world.is_strangers(name)}
    own = {name for name in world.owners if rng.random() >= SHARES["newer_than_afnic"]}
    return {name for name in strangers | own if name.endswith(".fr")}


class OpenLists:
    def __init__(self, world: World, guessable: set[str]) -> None:
        self.world, self.fr_names = world, _fr_names(world, guessable)

    async def start(self) -> None:
        app = web.Application()
        routes = {"rge": self._rge, "wikidata": self._wikidata, "overpass": self._overpass, "afnic": self._afnic_page}
        app.add_routes(web.route("*", f"/{name}", answer) for name, answer in routes.items())
        app.add_routes([web.get("/wp-media/ftp/documentsOpenData/{name}", self._afnic)])
        await (runner := web.AppRunner(app, access_log=None)).setup()
        await web.TCPSite(runner, ADDRESS, PORT).start()

    def _listed(self, name: str) -> Iterator[Host]:
        return (host for host in self.world.sites() if host.draw(name) < SHARES[name])

    async def _rge(self, request: web.Request) -> web.Response:
        writer = csv.DictWriter(text := io.StringIO(), RGE_COLUMNS, quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(
            {"siret": host.owner.siret, "site_internet": f"http://www.{host.domain}", "lien_date_fin": "2099-01-01"}
            for host in self._listed("rge")
            if host.owner.naf.startswith("43")
        )
        return web.Response(text=f"\ufeff{text.getvalue()}", content_type="text/csv")

    async def _wikidata(self, request: web.Request) -> web.Response:
        store, direct = pyoxigraph.Store(), "http://www.wikidata.org/prop/direct/"
        for host in self._listed("wikidata"):
            item = f"<http://www.wikidata.org/entity/Q{int(host.owner.siren)}>"
            turtle = f'{item} <{direct}P1616> "{host.owner.siren}"; <{direct}P856> <{host.url}> .'
            store.load(turtle, pyoxigraph.RdfFormat.TURTLE)
        query = request.query.get("query") or (await request.post())["query"]
        answer = store.query(query).serialize(format=pyoxigraph.QueryResultsFormat.JSON)
        return web.Response(body=answer, content_type="application/sparql-results+json")

    async def _overpass(self, request: web.Request) -> web.Response:
        tags = [{"ref:FR:SIRET": host.owner.siret, "website": host.url} for host in self._listed("osm")]
        return web.json_response(
            {"elements": [{"type": "node", "id": at, "tags": each} for at, each in enumerate(tags)]}
        )

    async def _afnic_page(self, request: web.Request) -> web.Response:
        link = f"/wp-media/ftp/documentsOpenData/{self._edition}.zip"
        return web.Response(text=f'<a href="{URL}{link}">Noms de domaine en .fr</a>', content_type="text/html")

    async def _afnic(self, request: web.Request) -> web.Response:
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"{self._edition}.csv", "\n".join([AFNIC_HEADER, *_afnic_rows(self.fr_names), ""]))
        return web.Response(body=content.getvalue(), content_type="application/zip")

    @property
    def _edition(self) -> str:
        month = date.today().replace(day=1) + timedelta(days=31 * self.world.month - 1)
        return f"{month:%Y%m}_OPENDATA_A-NomsDeDomaineEnPointFr"


def _afnic_rows(names: Iterable[str]) -> Iterator[str]:
    return (f"{name};FR;59;LILLE;NUAGE DU NORD;{name.partition('.')[2]};;;;0;28-01-2022;" for name in sorted(names))
