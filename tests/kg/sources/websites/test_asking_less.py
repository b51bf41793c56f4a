import threading
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.sources.crawl import Archive, visit_sites
from kg.sources.websites.memory import SEARCHES, Term, forget_searches
from tests.support.afnic import Afnic
from tests.support.build import files_holding
from tests.support.registry import Branch, Firm, siren
from tests.support.resolver import WITNESS
from tests.support.stand_ins import BAD_DAYS, TAKEOVERS
from tests.support.web import page

FIRM, OTHER = Firm(siren(1), "CHARPENTES LABORDE"), Firm(siren(2), "ZINC DU SUD")
GUESS = "charpenteslaborde.fr"
HERE, AWAY = "1 rue des Pins, 33210 Pujols-sur-Ciron", "4 rue Haute, 64000 Pau"
INNER = ["/ateliers", "/realisations", "/equipe", "/contact", "/mentions-legales"]


def site(legal, name="Charpentes Laborde", **others):
    pages = {path: page(path, f"<p>Page {path}</p>") for path in INNER}
    pages |= {f"/{path}": page(path, f"<p>{text}</p>") for path, text in others.items()}
    return pages | {"/": page(name, links=INNER), "/mentions-legales": page("Mentions légales", f"<p>{legal}</p>")}


def statuses(found):
    return [verdict.status for verdict in found.verdicts]


def archived(workspace):
    return [visit.site for visit in Archive(Storage(str(workspace.root))).visits()]


def days_later(days):
    return time_machine.travel(datetime.now(UTC) + timedelta(days=days))


def test_a_stranger_is_judged_on_two_pages_and_none_of_its_words_is_kept(web, find, workspace):
    web.site(GUESS, site(f"Éditeur : Charpentes Laborde, {AWAY}. Gérant : Octave Tremblay"))
    found = find([FIRM])
    assert statuses(found) == ["none-found"] and web.paths(GUESS) == ["/robots.txt", "/", "/mentions-legales"]
    assert archived(workspace) == [] == files_holding(workspace.websites, "Tremblay", "rue Haute")
    assert "somewhere else" in found.verdicts[0].rejected[0] and "Haute" not in repr(found.verdicts)


def test_a_proven_site_is_crawled_in_full_and_no_page_is_fetched_twice(web, find, workspace):
    web.site(GUESS, site(f"Éditeur : Charpentes Laborde, {HERE}"))
    assert statuses(find([FIRM])) == ["found"] and len(archived(workspace)) == 1
    assert sorted(web.paths(GUESS)) == sorted(["/robots.txt", "/", *INNER])


@pytest.mark.parametrize(
    "pages",
    [
        site("Tous droits réservés.", contact=f"Charpentes Laborde, {HERE}"),
        site("Siège : Charpentes Laborde, 2 rue Neuve, 33000 Bordeaux", ateliers=f"Notre atelier : {HERE}"),
    ],
    ids=["contact page", "second address"],
)
def test_a_site_whose_proof_lies_further_in_is_still_found(web, find, pages):
    web.site(GUESS, pages)
    assert statuses(find([FIRM])) == ["found"]


def test_a_stranger_that_an_earlier_build_archived_leaves_the_archive(web, find, workspace):
    visit_sites([web.site(GUESS, site(AWAY))], Archive(Storage(str(workspace.root))), Settings(**web.settings))
    find([FIRM], partial=True)
    assert len(archived(workspace)) == 1  # it may be the site of a firm that this run knows nothing of
    (workspace.websites / SEARCHES).unlink()
    find([FIRM])
    assert archived(workspace) == []


def test_a_promising_site_that_is_not_proven_leaves_the_archive(web, find, workspace):
    web.site(GUESS, site("Siège : Charpentes Laborde, 2 rue Neuve, 33000 Bordeaux"))
    assert statuses(find([FIRM])) == ["none-found"] and "/equipe" in web.paths(GUESS) and archived(workspace) == []


@pytest.mark.parametrize(
    "pages",
    [site(AWAY), site("Rien."), TAKEOVERS["broker"], 403, {"/robots.txt": "User-agent: *\nDisallow: /"}],
    ids=["elsewhere", "nowhere", "parked", "forbidding", "closed to robots"],
)
def test_next_month_nothing_is_asked_again_and_next_year_all_is(web, dns, find, pages):
    web.site(GUESS, pages)
    first = find([FIRM], **dns.settings)
    assert statuses(first) == ["none-found"] and len(dns.queries) >= 15
    web.hits.clear()
    dns.queries.clear()
    with days_later(31):
        assert find([FIRM], **dns.settings).verdicts == first.verdicts and (web.hits, dns.queries) == ([], [])
    web.site(GUESS, site(f"SIREN {FIRM.siren}"))
    with days_later(361):
        assert statuses(find([FIRM], **dns.settings)) == ["found"] and dns.queries


@pytest.mark.parametrize(("category", "names"), [("5499", 7), ("1000", 3)], ids=["company", "sole trader"])
def test_with_afnics_list_dns_is_asked_less_of_an_unlikely_firm(dns, find, loopback, tmp_path, category, names):
    listed = Afnic(loopback, tmp_path, ["autre.fr"]).settings | {"cache_dir": tmp_path / "cache", "dns_queries": 24}
    listed |= {"lead_sources": ["guess", "afnic"], "afnic_download_from": 1}
    find([Firm(siren(1), "OCTAVE LABORDE", legal_category=category)], **dns.settings | listed)
    assert len([name for name in dns.queries if name != WITNESS]) == names


def test_without_it_every_guess_is_asked_about(dns, find):
    find([Firm(siren(1), "OCTAVE LABORDE", legal_category="1000")], guesses=20, **dns.settings)
    assert len([name for name in dns.queries if name != WITNESS]) == 20


def test_answers_do_not_all_lapse_in_one_month():
    assert len({Term.LONG.until(f"{number}.fr")[:7] for number in range(200)}) >= 8


def test_a_guess_whose_server_is_in_trouble_is_an_outage_until_that_has_lasted(web, find):
    web.site(GUESS, 503)
    assert statuses(find([FIRM], crawl_retries=0)) == ["unreachable"]
    with days_later(8):
        assert statuses(find([FIRM], crawl_retries=0)) == ["none-found"]


def test_a_challenge_at_a_guessed_domain_is_reported_but_is_no_outage(web, find):
    web.site(GUESS, BAD_DAYS["challenge"])
    (verdict,) = find([FIRM]).verdicts
    assert verdict.status == "none-found" and "could not be checked: 1" in verdict.reasons[0]


def test_a_silent_guess_is_an_outage_only_if_no_other_site_answers(web, find):
    web.dead(GUESS)
    assert statuses(find([FIRM, OTHER])) == ["unreachable", "none-found"]
    web.site("zincdusud.fr", site(AWAY))
    assert statuses(find([FIRM, OTHER])) == ["none-found", "none-found"]
    assert statuses(find([FIRM, OTHER])) == ["none-found", "none-found"]  # though it is now the only site asked


def test_a_firm_that_moves_or_is_listed_has_its_strangers_judged_again(web, services, find):
    url = web.site(GUESS, page("Bienvenue", "<footer>33210 Pujols-sur-Ciron</footer>"))
    in_pau = Firm(FIRM.siren, FIRM.name, branches=[Branch("4", "RUE HAUTE", "64000", "PAU", "64445")])
    assert statuses(find([in_pau])) == statuses(find([FIRM])) == ["none-found"]
    assert web.paths(GUESS).count("/") == 2
    services.wikidata.append((FIRM.siren, "Q1", url))
    assert statuses(find([FIRM])) == ["found"]


def test_namesakes_share_one_look_at_a_stranger(web, find):
    web.site(GUESS, site("Rien."))
    find([FIRM, Firm(siren(2), FIRM.name)])
    assert web.paths(GUESS).count("/") == 1


@pytest.mark.parametrize("owner", [OTHER, Firm(siren(2), "AU ZINC"), Firm(siren(2), "SCI DES PINS", "68.20B")])
def test_a_strangers_siren_is_a_lead_for_its_firm_whichever_was_searched_first(web, find, owner):
    web.site(GUESS, site(f"Éditeur : SIREN {owner.siren}", name="Toits de Gascogne"))
    found = find([FIRM, owner], crawl_hosts=1)
    assert [(each.status, each.source) for each in found.verdicts] == [("none-found", None), ("found", "siren")]


def test_no_domain_is_guessed_for_a_property_company_unless_it_has_a_sign_or_is_asked_for(dns, find):
    company = Firm(siren(1), "SCI LABORDE", "68.20B", legal_category="6540")
    (verdict,) = find([company], **dns.settings).verdicts
    assert verdict.status == "not-searched" and "property companies" in verdict.reasons[0] and dns.queries == []
    assert statuses(find([company], partial=True)) == ["none-found"]
    company.branches[0].shop_name = "GITE DES PINS"
    assert statuses(find([company])) == ["none-found"]


def test_the_likeliest_firm_is_searched_first(web, find):
    web.site("annebrun.fr", site(AWAY))
    web.site("zincdusud.fr", site(AWAY))
    find([Firm(siren(1), "ANNE BRUN", legal_category="1000"), OTHER], crawl_hosts=1)
    assert web.hits[0].host == "zincdusud.fr"


def test_a_firm_goes_through_all_its_leads_while_anothers_host_hangs(web, find):
    reached, in_time = threading.Event(), []
    web.site("zincdusud.fr", {"/": lambda request: in_time.append(reached.wait(15)) or 404})
    web.site(GUESS, site(AWAY))
    web.site("laborde.com", {"/": lambda request: reached.set() or 404})
    find([FIRM, OTHER])
    assert in_time[0]


def test_afnics_list_answers_for_fr_and_gives_names_that_no_guess_would(web, dns, find, loopback, tmp_path):
    web.site(own := "atelier-etchebarne-bois.fr", site(f"SIREN {FIRM.siren}"))
    afnic = Afnic(loopback, tmp_path, [own])
    settings = dns.settings | afnic.settings | {"lead_sources": ["guess", "afnic"], "cache_dir": tmp_path / "cache"}
    assert statuses(find([Firm(FIRM.siren, "ETCHEBARNE")], **settings | {"afnic_download_from": 1})) == ["found"]
    assert sum(name.endswith(".fr") for name in dns.queries) <= 2


def test_a_dns_outage_is_not_no_website_and_is_not_remembered(dns, find):
    address = dns.names.pop(WITNESS)
    (verdict,) = find([FIRM], **dns.settings).verdicts
    assert verdict.status == "unreachable" and "DNS is down" in verdict.reasons[0]
    dns.names[WITNESS], dns.otherwise = address, lambda name: "SERVFAIL"
    assert statuses(find([FIRM], **dns.settings)) == ["unreachable"]
    dns.otherwise = lambda name: "SERVFAIL" if name == GUESS else "NXDOMAIN"
    assert statuses(find([FIRM], **dns.settings)) == ["none-found"]


@pytest.mark.parametrize("what", ["firm", "domain", "owner", "departure"])
def test_a_removal_strikes_out_what_concerns_it_and_no_more(web, dns, find, workspace, what):
    web.site(GUESS, site(f"{AWAY}. SIREN {siren(9)}"))
    find([FIRM, OTHER], **dns.settings)
    assert files_holding(workspace.websites, GUESS) == [SEARCHES]
    if what == "departure":
        find([OTHER], **dns.settings)
    else:
        sirens = {"firm": [FIRM.siren], "owner": [siren(9)]}.get(what, [])
        forget_searches(workspace, sirens, (lambda url: GUESS in url) if what == "domain" else None)
    assert files_holding(workspace.websites, GUESS, siren(9)) == []
    assert files_holding(workspace.websites, "zincdusud.fr") == [SEARCHES]
