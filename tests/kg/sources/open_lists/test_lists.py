import time

import pytest

from kg.core.http import service_client
from kg.core.settings import Settings
from kg.sources.open_lists import SOURCES, Listings
from kg.sources.open_lists.consulting import SourceReply
from kg.sources.open_lists.mailboxes import mailbox_rows
from kg.sources.open_lists.wikidata import Wikidata
from ontologies.errors import ServiceError
from ontologies.vocabulary import load_vocabulary
from tests.support.lead_services import LeadServices, asked_about

SIREN, SIRET, SITE = "000912345", "00091234500011", "http://a.example/"
ONE = asked_about(establishments=[{"siret": SIRET}])
TOWN = asked_about(establishments=[{"siret": f"{int(SIREN) + n:09}00011"} for n in range(3000)])
HELD = {"etatCertification": "ENGAGEE", "organisme": "Certifix", "url": "http://certifix.example/1"}


@pytest.fixture
def services(loopback):
    return LeadServices(loopback)


@pytest.fixture
def leads(services):
    def run(key, firms=ONE):
        rows = [row for row in SOURCES[key].fetch(firms, Settings(**services.settings)) if row["siren"] in firms.sirens]
        return list(Listings([SourceReply(SOURCES[key], rows)], None).leads())

    return run


def test_a_village_asks_ademe_for_its_firms_alone(services, leads):
    services.rge += [{"siret": SIRET, "site_internet": SITE, "email": "anne@b.example"}, {"siret": "1" * 14}]
    assert leads("rge") == [(SIREN, SITE, "rge"), (SIREN, "https://b.example/", "mailbox")]
    assert services.asked == [("rge", f"siret:({SIREN}*)")]


def test_a_town_asks_for_its_department_and_for_firms_seated_elsewhere(services, leads):
    branch = {"siret": "00000001900027", "head_office": False, "seat": "00000001900019"}
    town = asked_about(establishments=[*TOWN.establishments.collect().to_dicts(), branch])
    services.rge += [{"siret": SIRET, "site_internet": SITE, "code_postal": "33210"}]
    services.rge += [{"siret": "00000001900019", "site_internet": "http://b.example/", "code_postal": "75001"}]
    assert [site for _, site, _ in leads("rge", town)] == [SITE, "http://b.example/"]
    assert [query for _, query in services.asked] == ["code_postal:33*", "siret:(000000019*)"]


def test_past_rge_rows_give_the_latest_sites(services, leads):
    for year, site in [(2015, "old"), (2021, "new"), (2018, "mid"), (2020, "www.new")]:
        services.rge_history.append(
            {"siret": SIRET, "site_internet": f"{site}.example", "lien_date_fin": f"{year}-01-01"}
        )
    assert [site for _, site, _ in leads("rge_history")] == ["https://new.example/", "https://mid.example/"]


def test_overpass_is_asked_for_the_areas_box(services, leads):
    services.osm += [{"ref:FR:SIRET": SIRET, "website": SITE}]
    services.osm += [{"ref:FR:SIRET": SIRET, "website": "http://paris.example/", "lon": 2.3, "lat": 48.8}]
    assert leads("osm", TOWN) == [(SIREN, SITE, "osm")] and b'["website"]' not in services.asked[0][1]


def test_a_service_that_asks_for_a_pause_gets_it_and_one_more_try(services):
    services.down.add("wikidata")
    start = time.monotonic()
    with service_client("It", Settings(), pause=0.3) as client:
        client.get(f"{services.url}/wikidata")
    assert time.monotonic() - start >= 0.3 and len(services.asked) == 2


def test_wikidatas_former_address_stands_in_for_the_default_one(services, monkeypatch):
    services.wikidata.append((SIREN, "Q1", SITE))
    monkeypatch.setattr(Wikidata, "url", f"{services.url}/refused")
    monkeypatch.setattr("kg.sources.open_lists.wikidata.FORMER_URL", f"{services.url}/wikidata")
    assert Wikidata().fetch(ONE, Settings())[0]["site"] == SITE
    with pytest.raises(ServiceError):
        Wikidata().fetch(ONE, Settings(wikidata_url=f"{services.url}/mine"))


@pytest.mark.parametrize(
    ("mailboxes", "domains"),
    [
        ("Anne.Roux@Toits.example; devis@zinc.example.", ["toits.example", "zinc.example"]),
        ("a@groome.fr", ["groome.fr"]),
        ("a@orange.fr, b@hotmail.co.uk c@pro.wanadoo.fr;d@9business.fr e@gmial.com f@yandex.ru", []),
        ("non renseigné, @toits, a@b", []),
        (None, []),
    ],
)
def test_a_mailbox_gives_its_domain_unless_it_is_a_providers(mailboxes, domains):
    rows = list(mailbox_rows(SIREN, mailboxes))
    assert [row["site"] for row in rows] == domains and "@" not in str(rows)


@pytest.mark.parametrize("firms", [ONE, TOWN], ids=["by SIRET", "by department"])
def test_agence_bio_gives_the_official_site_first(services, leads, firms):
    sites = [("http://shop.example/", True, "Autre"), (SITE, True, "Site Officiel"), ("http://old.example/", False, "")]
    sites = [{"url": url, "active": active, "typeSiteWeb": {"nom": kind}} for url, active, kind in sites]
    services.bio += [{}, {}, {"siret": "1" * 14}, {"siret": SIRET, "siteWebs": sites}]
    assert [site for _, site, _ in leads("bio", firms)] == [SITE, "http://shop.example/"]


def test_agence_bio_stopping_short_is_an_outage(services, leads):
    services.faults["bio"].append({"nbTotal": "7", "items": []})
    with pytest.raises(ServiceError, match="announced 7"):
        leads("bio")


def product(code, *states):
    by_year = [{"etatProduction": state, "anneeReferenceControle": year} for year, state in states]
    return {"code": code, "nom": "Raisin", "etatProductions": by_year}


@pytest.mark.parametrize(
    ("state", "products", "kinds"),
    [
        ("ENGAGEE", [product("01.21.12", (2025, "C3"), (2026, "AB"))], ["qualification", "product"]),
        ("ENGAGEE", [product("GP.Commerce", (2026, "AB")), product("01.21.12", (2026, "C1"))], ["qualification"]),
        ("ENGAGEE", [product("01.21.12")], ["qualification"]),
        ("ENGAGEE", [product("01.21.12", (2024, "AB"), (2026, "C1"))], []),
        ("ARRETEE", [product("01.21.12", (2026, "AB"))], []),
    ],
)
def test_only_what_is_organic_today_is_certified(services, state, products, kinds):
    services.bio.append({"siret": SIRET, "certificats": [HELD | {"etatCertification": state}], "productions": products})
    facts = list(SOURCES["bio"].facts(SOURCES["bio"].fetch(ONE, Settings(**services.settings)), load_vocabulary()))
    assert [fact.kind for fact in facts] == kinds and all(fact.basis == "certified" for fact in facts)


def test_a_town_hall_gets_its_own_site_and_not_its_librarys(services, leads):
    def record(kind, site, **numbers):
        lists = {"pivot": [{"type_service_local": kind}], "site_internet": [{"valeur": f"http://{site}.example/"}]}
        return {"code_insee_commune": "33343"} | lists | numbers

    school = "00000001900019"
    services.administration += [record("bibliotheque", "books", siret=SIRET), record("mairie", "a")]
    services.administration += [record("ecole", "school", siret=school), record("cio", "desk", siret="00000001900027")]
    bodies = [
        {"siret": SIRET, "legal_category": "7210"},
        {"siret": school, "legal_category": "7331", "head_office": False},
    ]
    found = leads("administration", asked_about(establishments=bodies))
    assert [lead[:2] for lead in found] == [(SIREN, SITE), (school[:9], "http://school.example/")]


def test_the_directory_is_not_asked_about_companies(services, leads):
    assert leads("administration") == [] and not services.asked
