"""Invented people, numbers and folders are planted in a build, then sought in every byte that may leave the machine."""

import gzip
import io
import shutil
import zipfile
from urllib.parse import quote, unquote

import polars as pl
import pytest

from kg import Enseigne
from kg.graph.snapshots import current_snapshot
from kg.graph.tables import as_written
from ontologies.text import fold
from tests.support.build import write_csv, write_site
from tests.support.endpoint import application

ROOFER, POTTER, BAKER = "000950014", "000950022", "000950030"
NAMES = ("pouliquen", "vasseur", "belhadj", "kerbrizou", "ozvald", "tregouet", "nadia", "mireille", "lestrade")
NUMBERS = ("39 98 11 22", "39981122", "39.98.33.44", "39983344", "49 30 77", "493077")
PATHS = ("file:", "confidentiels", "dossier-prive")
FOOTER = (
    "<footer>Toits Alpha, 3 rue Jean Jaurès, 33210 Langon. Tél. 05 36 49 30 01 – contact@toits-alpha.example</footer>"
)
ROOFER_PAGES = {
    "index.html": """<title>Toits Alpha – Couvreur à Langon</title><h1>Toits Alpha, couvreur à Langon</h1>
        <p>Fondée par Gérard Pouliquen, notre entreprise réalise la pose de gouttières en zinc.</p>
        <p>Mireille POULIQUEN vous accueille. Pouliquen, c'est trente ans de toiture, avec des fenêtres Velux.</p>
        <div class="avis"><p>« Un ramonage soigné » — Maëlys Trégouët, Preignac</p></div>""",
    "contact.html": """<h1>Contact</h1><p>Nadia Vasseur, secrétaire : 06 39 98 11 22 – nvasseur@toits-alpha.example</p>
        <h3>KARIM BELHADJ</h3><p>Zinguerie et couverture</p><p><a href="tel:+33639983344">06.39.98.33.44</a></p>
        <h2>Devis</h2><p>Devis de toiture : Ozvald Kerbrizou au 05 36 49 30 77, ou devis@toits-alpha.example</p>
        <p><a href="https://www.linkedin.com/in/nadia-vasseur-0000">LinkedIn</a>
        <a href="https://www.facebook.com/toitsalpha">Facebook</a></p>""",
    "gerard-pouliquen.html": "<h1>Le gérant</h1><p>Nous réalisons l'isolation des combles et le ramonage.</p>",
}
POTTER_PAGE = "<h1>Zoé Kerjean, céramiste</h1><p>Zoé Kerjean : 06 39 98 55 66, zkerjean@courrier.example</p>"
BAKER_PAGE = "<h1>Fournil Gamma, boulangerie</h1><p>Pain au levain. Tél. 05 36 49 30 30</p>"


def record(siret, **more):
    place = {"libelleVoieEtablissement": "RUE JEAN JAURES", "codePostalEtablissement": "33210"}
    return (
        {"siret": siret, "categorieJuridiqueUniteLegale": "5499", "libelleCommuneEtablissement": "LANGON"}
        | place
        | more
    )


@pytest.fixture(scope="module")
def graph(isolated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dossier-prive")
    write_site(folder / "toits-alpha.example", {name: page + FOOTER for name, page in ROOFER_PAGES.items()})
    write_site(folder / "zoe-ceramique.example", {"index.html": POTTER_PAGE})
    write_site(folder / "Clients confidentiels" / "pain", {"index.html": BAKER_PAGE})
    (folder / "Clients confidentiels" / "vide").mkdir()
    potter = {"nomUniteLegale": "KERJEAN", "prenomUsuelUniteLegale": "ZOE", "categorieJuridiqueUniteLegale": "1000"}
    registry = [
        record("00095001400019", denominationUniteLegale="TOITS ALPHA", dirigeant="Gérard Pouliquen"),
        record("00095002200012", **potter),
        record(
            "00095003000015", denominationUniteLegale="FOURNIL GAMMA", complementAdresseEtablissement="CHEZ M. LESTRADE"
        ),
        record("00095004800017", denominationUniteLegale="DELTA"),
    ]
    sites = {ROOFER: "toits-alpha.example", POTTER: "zoe-ceramique.example", BAKER: "Clients confidentiels/pain"}
    sites["000950048"] = "Clients confidentiels/vide"
    graph = Enseigne(folder / "workspace")
    graph.build(
        registry=write_csv(folder / "registry.csv", registry),
        websites=write_csv(folder / "sites.csv", ({"siren": siren, "site": site} for siren, site in sites.items())),
    )
    return graph


def readable(content):
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    elif content.startswith(b"PAR1"):
        content = pl.read_parquet(content).write_json().encode()
    elif content.startswith(b"PK"):
        book = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(book.read, book.namelist()))
    return fold(unquote(content.decode()))


def planted_in(text, planted=(*NAMES, *NUMBERS, *PATHS)):
    return [secret for secret in planted if secret in text]


def exported(graph, folder):
    files = [*graph.export(folder), *graph.export(folder, "parquet")]
    listed = graph.establishments().rows.write_json()
    return "\n".join([*(readable(path.read_bytes()) for path in files), fold(listed)])


def test_dumps_tables_and_lists_hold_no_one_and_no_path(graph, tmp_path):
    text = exported(graph, tmp_path)
    assert planted_in(text) == []
    kept = ["+33536493001", "devis@toits-alpha", "facebook.com/toitsalpha", "rue jean jaures", "+33536493030"]
    assert planted_in(text, kept) == kept
    assert "zoe kerjean : 06 39 98 55 66, zkerjean@courrier.example" in text
    assert graph.validate().conforms


def test_a_public_server_shows_no_one_and_no_path(graph):
    searches = [
        f"/search?q={words}&format={kind}"
        for words in ("toiture", "zinguerie", "ramonage", "isolation", "secretaire", "devis", "levain", "velux")
        for kind in ("json", "html", "csv", "xlsx", "geojson")
    ]
    firms = [
        f"/doc/company/{siren}{kind}" for siren in (ROOFER, BAKER, "000950048") for kind in ("", ".ttl", ".jsonld")
    ]
    sirets = current_snapshot(graph.workspace).tables.read("establishments")["siret"]
    firms += [*(f"/doc/establishment/{siret}" for siret in sirets), "/search/points"]
    everything = quote("SELECT ?o { ?s ?p ?o FILTER(!STRSTARTS(STR(?s), 'http://id.insee')) ?s ens:about [] }")
    others = ["/", "/overview", "/.well-known/void", "/sitemap-1.xml", "/search/suggestions?q=toits"]
    others += [f"/sparql?query={everything}", f"/reconcile/preview?id={BAKER}", "/dumps/graph.nt.gz"]
    with application(graph.workspace, public=True, rate_limit=0) as app:
        client = app.test_client()
        for path in [*searches, *firms, *others]:
            with client.get(path, headers={"Accept": "text/html,*/*;q=0.1"}) as response:
                assert response.status_code == 200, path
                assert planted_in(readable(response.data)) == [], path
        assert "Velux" in client.get("/search?q=velux&format=json").text
        for name in NAMES:
            assert client.get(f"/search?q={name}&format=json").json["total"] == 0, name


def test_the_operator_may_have_people_but_never_a_path(graph, tmp_path):
    text = exported(Enseigne(graph.workspace.root, publish_personal=True), tmp_path)
    assert planted_in(text, PATHS) == []
    people = ["nadia vasseur, secretaire", "+33639983344", "nvasseur@", "gerard-pouliquen.html", "in/nadia-vasseur"]
    assert planted_in(text, people) == people


def test_a_snapshot_made_under_the_first_rule_is_migrated_to_todays(graph, tmp_path):
    old = Enseigne(shutil.copytree(graph.workspace.root, tmp_path / "old"))
    snapshot = old.snapshot
    tables = snapshot.tables
    facts = as_written(tables.read("facts")).with_columns(personal=False, personal_quote=pl.lit(None, pl.String))
    branches = tables.read("establishments").with_columns(pl.col("supplement").str.replace(r"\[…\]", "M. LESTRADE"))
    card = {"siren": ROOFER, "page": "https://toits-alpha.example/", "text": "KARIM BELHADJ\nZinguerie\n06.39.98.33.44"}
    tables.write("texts", pl.DataFrame([card]))
    tables.write("establishments", branches)
    facts.write_parquet(tables.path("facts"))
    snapshot.seal(snapshot.manifest)
    old.workspace.set_format(1)
    assert planted_in(fold(facts.write_json()), NUMBERS)
    text = exported(old, tmp_path / "out")
    assert planted_in(text) == []
    assert "+33536493001" in text


def test_a_public_error_page_names_no_file(graph, tmp_path):
    copy = Enseigne(shutil.copytree(graph.workspace.root, tmp_path / "dossier-prive"))
    with application(copy.workspace, public=True) as app:
        shutil.rmtree(copy.snapshot.index_path)
        response = app.test_client().get("/search?q=toiture&format=json")
    assert response.status_code == 500
    assert planted_in(response.text) == []
