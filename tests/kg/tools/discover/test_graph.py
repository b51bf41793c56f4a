"""What discovery gives to the rest of Enseigne, and what it takes back on request."""

import pyshacl
import pytest
from rdflib import Graph
from werkzeug import Request, Response

from kg import Enseigne
from kg.core.files import data_folder
from kg.core.storage import Storage
from kg.curation.privacy.forgotten import remember
from kg.sources.crawl import Archive, visit_sites
from kg.sources.discovery.forgetting import forget_discovered
from kg.sources.discovery.leads import read_leads
from kg.sources.discovery.triples import published_lines
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES
from tests.support.discovery import article, names

BASE, SIREN = "http://localhost:8000/", "000900019"
LEGAL = (
    f"<footer>SARL Lacoste, SIREN {SIREN}, 4 rue des Lilas, 33210 Langon. Tél. 05 36 49 00 11. Devis gratuit.</footer>"
)


def street_with_a_company(town):
    start = town.street()
    town.firm("voisin", "roofer", ["http://lointain.example/"], LEGAL)
    return start


def conforms(lines):
    shapes = Graph().parse(data_folder("shapes") / "discovery.ttl")
    return pyshacl.validate(Graph().parse(data="".join(lines), format="nt"), shacl_graph=shapes)[0]


def test_a_profile_is_private_until_published_and_then_fits_its_shapes(town, tmp_path):
    (notes := tmp_path / "secret.txt").write_text("La toiture et la zinguerie.", encoding="utf-8")
    town.discover(town.street(), notes, name="p")
    assert published_lines(town.workspace, town.configured, BASE) == []
    town.discover(name="p", publish=True, max_pages=0)
    lines = published_lines(town.workspace, town.configured, BASE, {"http://www.voisin.example/a": SIREN})
    query = "SELECT ?home ?firm { ?source ens:homePage ?home OPTIONAL { ?source schema:about ?firm } } ORDER BY ?home"
    rows = Graph().parse(data="".join(lines), format="nt").query(query, initNs=PREFIXES)
    assert [tuple(value and str(value) for value in row) for row in rows] == [
        ("http://lointain.example/", None),
        ("http://voisin.example/", f"{BASE}id/company/{SIREN}"),
    ]
    assert "secret.txt" not in "".join(lines)
    assert conforms(lines)
    assert not conforms(line for line in lines if "#relevance" not in line)


def test_a_discovered_site_is_attached_to_its_firm_once_proven_and_starts_a_profile(town, tmp_path):
    town.discover(street_with_a_company(town), name="p")
    assert (SIREN, "http://voisin.example/", "p") in read_leads(town.workspace)
    assert not any("fournil" in site for _, site, _ in read_leads(town.workspace))
    registry = tmp_path / "firms.csv"
    registry.write_text(f"siren,denomination,code postal,ville\n{SIREN},LACOSTE,33210,Langon\n", encoding="utf-8")
    snapshot = Enseigne(town.workspace.root, **town.settings, lead_sources=["discovery"], jobs=1).build(
        registry=registry
    )
    assert snapshot.table("sites").select("siren", "url", "source").collect().rows() == [
        (SIREN, "http://voisin.example/", "discovery")
    ]

    alike = town.discover(firm=SIREN)
    assert (alike.profile.title.upper(), names(alike)) == ("LACOSTE", ["lointain"])
    with pytest.raises(InputError, match="no website"):
        town.discover(firm="000900027")


def test_a_site_marked_irrelevant_is_no_longer_a_lead(town):
    town.discover(street_with_a_company(town), name="p")
    town.discover(name="p", marks={"voisin.example": False})
    assert SIREN not in {siren for siren, _, _ in read_leads(town.workspace)}


def test_discovered_pages_do_not_replace_a_sites_archive(town):
    site = town.site("a.example", {"/": article("roofer", "A", ["/b"]), "/b": article("roofer", "B")})
    visit_sites([site], archive := Archive(Storage.of(town.workspace, town.configured)), town.configured)
    town.discover(site)
    assert (len(archive.pages(site)), len(list(archive.visits()))) == (2, 3)


@pytest.mark.parametrize(("kind", "value"), [("domain", "voisin.example"), ("siren", SIREN)])
def test_what_is_forgotten_leaves_no_trace_and_is_never_a_lead_again(town, kind, value):
    town.more_settings["discovery_revisit"] = 60
    town.discover(street_with_a_company(town), name="p")
    town.discover(name="p", monitor=True, max_seconds=0.1)
    remember(town.workspace, kind, value)
    forget_discovered(town.workspace, town.configured)
    files = [path for path in town.workspace.discovery.rglob("*") if path.is_file()]
    assert not [path for path in files if b"voisin" in path.read_bytes().lower()]
    assert not list(town.workspace.root.glob("archive/*/*voisin*"))
    assert "voisin" not in names(town.discover(name="p"))
    assert ("voisin" in names(town.discover(name="p", fresh=True))) == (kind == "siren")
    assert SIREN not in {siren for siren, _, _ in read_leads(town.workspace)}


def test_sites_absent_from_a_search_engines_results_are_marked(town, loopback):
    asked = []

    @Request.application
    def searxng(request):
        asked.append(request.args["q"])
        return Response('{"results": [{"url": "https://www.voisin.example/contact"}]}')

    assert {site.absent_from_search for site in town.discover(town.street(), name="p").sites} == {None}
    town.more_settings = {"search_provider": "searxng", "searxng_url": loopback(searxng)}
    for _ in range(2):
        absent = {site.site: site.absent_from_search for site in town.discover(name="p", query="couvreur").sites}
        assert (absent["voisin.example"], absent["lointain.example"]) == (False, True)
    assert asked == ["couvreur"]


def test_a_published_profile_names_no_one(town, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Nadia Kerbrizou pose la toiture. " * 9, encoding="utf-8")
    town.discover(notes, name="p", publish=True, max_pages=0)
    published = "".join(published_lines(town.workspace, town.configured, BASE)).lower()
    assert "toiture" in published
    assert "kerbrizou" not in published
