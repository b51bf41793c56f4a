import csv

import pytest
from werkzeug.utils import redirect

from kg.core.storage import Storage
from kg.curation.corrections.site_pins import decide
from kg.sources.crawl import Archive
from ontologies.errors import InputError
from tests.support.lead_services import KEY
from tests.support.registry import Branch, Firm, siren
from tests.support.stand_ins import BAD_DAYS, DOMAIN, TAKEOVERS
from tests.support.web import page

FIRM = Firm(siren(1), "CHARPENTES LABORDE")
SITE = page("Charpentes Laborde", "<footer>Charpentes Laborde, 1 rue des Pins, 33210 Pujols-sur-Ciron</footer>")
NAMESAKE = page("Charpentes Laborde", "<footer>Charpentes Laborde, 4 rue Haute, 64000 Pau</footer>")
QUERY = "CHARPENTES LABORDE PUJOLS-SUR-CIRON"
LONG_AGO = "2020-01-01T00:00:00Z"


def table(path, *lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def outcome(found):
    return [(verdict.status, verdict.source, verdict.url) for verdict in found.verdicts]


def facts(found, kind):
    return dict(found.listings.facts.filter(kind=kind).select("siren", "value").iter_rows())


def licences(found):
    return [credit["licence"] for credit in found.listings.credits(verdict.source for verdict in found.verdicts)]


def test_a_guessed_namesake_is_turned_down_and_a_proven_firm_costs_no_more_crawls(web, find):
    web.site("charpenteslaborde.fr", {"/": NAMESAKE})
    own = web.site("www.charpentes-laborde.fr", {"/": SITE})
    web.site("laborde.com", {"/": NAMESAKE})
    found = find([FIRM, Firm(siren(2), "ZINC DU SUD")])
    assert outcome(found) == [("found", "guess", own), ("none-found", None, None)]
    assert "somewhere else" in found.verdicts[0].rejected[0] and web.paths("laborde.com") == []
    web.hits.clear()
    assert outcome(find([FIRM])) == [("found", "guess", own)] and web.paths("charpenteslaborde.fr") == []


def test_each_open_list_gives_leads_and_its_licence(web, services, find):
    firms = [Firm(siren(number), name) for number, name in enumerate(["ALPHA", "BRAVO", "DELTA"], 1)]
    sites = [web.site(f"{n}.example", {"/": page(f.name, f"SIREN {f.siren}")}) for n, f in enumerate(firms)]
    services.rge += [{"siret": f"{siren(9)}00011"}] * 2 + [
        {"siret": firms[0].branches[0].siret, "site_internet": "0.example", "domaine": "Isolation"}
    ]
    services.wikidata += [(firms[1].siren, "Q1", sites[1]), (firms[2].siren, "Q2", None)]
    services.osm.append({"ref:FR:SIRET": firms[2].branches[0].siret, "contact:website": "gone.example; 2.example"})
    found = find(firms)
    assert outcome(found) == [
        ("found", source, site) for source, site in zip(["rge", "wikidata", "osm"], sites, strict=True)
    ]
    assert facts(found, "wikidata")[firms[2].siren] == "http://www.wikidata.org/entity/Q2"
    assert facts(found, "qualification") == {firms[0].siren: "RGE : Isolation"}
    assert licences(found) == ["Licence Ouverte 2.0", "CC0 1.0", "ODbL 1.0"]
    without = find(firms, share_alike=False)
    assert without.verdicts[2].status == "none-found" and len(licences(without)) == 2


def test_the_rge_list_may_be_a_file(web, find, services, tmp_path):
    site = web.site("a.example", {"/": SITE})
    file = table(tmp_path / "rge.csv", "SIRET;Site internet;Domaine", f"{int(FIRM.branches[0].siret)};{site};Toiture")
    found = find([FIRM], rge_files=[file])
    assert outcome(found) == [("found", "rge", site)] and facts(found, "qualification") == {FIRM.siren: "RGE : Toiture"}
    assert "rge" not in dict(services.asked)


def test_a_restricted_firm_is_never_searched_or_crawled(web, services, find, tmp_path):
    trusted = table(tmp_path / "sites.csv", "siren,site", f"{FIRM.siren},{web.site('charpenteslaborde.fr', SITE)}")
    firms = [Firm(FIRM.siren, FIRM.name, restricted=True), Firm(siren(2), "ZINC DU SUD")]
    assert find(firms, [trusted], search_provider="searxng").verdicts[0].status == "restricted"
    assert web.hits == [] and FIRM.siren not in str(services.asked) and "LABORDE" not in str(services.asked)


def test_trusted_rows_need_no_proof_and_none_is_dropped_in_silence(web, find, workspace, tmp_path):
    site, dead = web.site("a.example", {"/": NAMESAKE}), web.dead("dead.example")
    rows = [f"{int(FIRM.siren)};a.example", f"{siren(2)};{dead}", f"{siren(3)};{site}", f"3,56E+13;{site}"]
    rows += [f"{FIRM.siren};=b()", f"{FIRM.siren};b.example", f"{FIRM.siren};{site}", f";{site}"]
    found = find([FIRM, Firm(siren(2))], [table(tmp_path / "sites.csv", "N° SIREN;Site web", *rows)])
    assert outcome(found) == [("found", "trusted", site), ("unreachable", "trusted", dead)]
    report = (workspace.websites / "rejects.csv").read_text(encoding="utf-8")
    assert [row["row"] for row in csv.DictReader(report.splitlines())] == ["4", "5", "6", "7", "9"]
    assert all(why in report for why in ("not among the firms", "damaged", "'=b()", "already has", "no SIREN"))


def test_rebuilds_honour_pins_and_rejections(web, find, workspace):
    other = web.site("other.example", {"/": NAMESAKE})
    web.site("charpenteslaborde.fr", redirect(web.site("a.example", {"/": SITE})))
    assert outcome(find([FIRM])) == [("found", "guess", "http://a.example/")]
    decide(workspace, FIRM.siren, "www.a.example", "reject")
    assert find([FIRM]).verdicts[0].status == "none-found"
    decide(workspace, FIRM.siren, other, "pin")
    assert outcome(find([FIRM])) == [("found", "pinned", other)]
    decide(workspace, FIRM.siren, other, "reject")
    assert find([FIRM]).verdicts[0].status == "none-found"


@pytest.mark.parametrize("service", ["rge", "wikidata", "overpass"])
def test_one_list_being_down_is_reported_with_the_sources_that_answered(dns, services, find, service):
    services.down.add(service)
    (verdict,) = find([FIRM], service_retries=0, **dns.settings).verdicts
    assert verdict.status == "none-found" and "503" in verdict.reasons[0]
    assert verdict.reasons[-1].startswith("sources that answered") and "guess" in verdict.reasons[-1]


@pytest.mark.parametrize(("source", "service"), [("wikidata", "wikidata"), ("search", "searxng")])
def test_the_outage_of_the_only_source_is_not_no_website(services, find, source, service):
    services.down.add(service)
    (verdict,) = find([FIRM], search_provider="searxng", service_retries=0, lead_sources=[source]).verdicts
    assert verdict.status == "unreachable" and "503" in verdict.reasons[0]


def test_a_list_that_is_down_is_replaced_by_its_last_copy(services, find):
    services.wikidata.append((FIRM.siren, "Q1", None))
    first = find([FIRM])
    services.down.add("wikidata")
    assert facts(find([FIRM], service_retries=0), "wikidata") == facts(first, "wikidata") != {}


def test_an_outage_removes_no_fact_even_when_the_last_copy_is_lost(services, find, workspace):
    services.rge.append({"siret": FIRM.branches[0].siret, "domaine": "Isolation des combles perdus"})
    first = find([FIRM])
    (workspace.websites / "memo.sqlite").unlink()
    services.down.add("rge")
    later = find([FIRM], service_retries=0, previous=first)
    assert len(first.listings.facts) == 2 and later.listings.facts.equals(first.listings.facts)
    assert "Licence Ouverte 2.0" in licences(later)
    services.down.clear()
    services.rge.clear()
    assert find([FIRM], previous=later).listings.facts.is_empty()


def test_a_source_that_sends_nonsense_fails_alone(services, find):
    services.faults["overpass"].append({"elements": ["?"]})
    services.wikidata.append((FIRM.siren, "Q1", None))
    found = find([FIRM])
    assert found.verdicts[0].status == "none-found" and "unknown form" in found.listings.outages[0]
    assert list(facts(found, "wikidata")) == [FIRM.siren]


@pytest.mark.parametrize(("robots", "status"), [(503, "unreachable"), ("User-agent: *\nDisallow: /", "robots")])
def test_a_listed_lead_that_cannot_be_read_is_not_no_website(web, services, find, robots, status):
    services.wikidata.append((FIRM.siren, "Q1", web.site("toits.example", {"/robots.txt": robots})))
    assert find([FIRM]).verdicts[0].status == status


def test_a_proven_site_that_is_down_stays_with_its_date(web, find):
    site = web.site("charpenteslaborde.fr", {"/": SITE})
    find([FIRM])
    web.dead("charpenteslaborde.fr")
    found = find([FIRM])
    assert outcome(found) == [("found", "guess", site)] and "pages kept from 20" in found.verdicts[0].reasons[-1]


def test_with_no_source_a_firm_is_not_searched(find):
    assert find([FIRM], lead_sources=[]).verdicts[0].status == "not-searched"


def test_search_keeps_only_what_was_proven_and_a_resumed_build_asks_nothing_again(web, services, find, workspace):
    services.results[QUERY] = [web.site("decoy.example", {"/": NAMESAKE}), own := web.site("a.example", {"/": SITE})]
    settings = {"search_provider": "brave", "search_key": KEY, "since": LONG_AGO}
    found = find([FIRM, Firm(siren(2), "ZINC DU SUD")], **settings)
    assert outcome(found) == [("found", "search", own), ("none-found", None, None)]
    assert [visit.site for visit in Archive(Storage(str(workspace.root))).visits()] == [own]
    stored = b"".join(file.read_bytes() for file in workspace.websites.iterdir()) + repr(found).encode()
    assert b"decoy" not in stored and KEY.encode() not in stored
    (workspace.websites / "proven.json").unlink()
    web.hits.clear()
    services.asked.clear()
    assert find([FIRM, Firm(siren(2), "ZINC DU SUD")], **settings).verdicts == found.verdicts
    assert (web.hits, services.asked) == ([], [])


def test_the_spending_cap_holds_across_a_resumed_build(services, find):
    firms = [FIRM, Firm(siren(2), "ZINC DU SUD")]
    for _ in range(2):
        found = find(firms, search_provider="searxng", search_max_queries=1, since=LONG_AGO)
        assert [verdict.status for verdict in found.verdicts] == ["none-found", "not-searched"]
    assert [name for name, _ in services.asked].count("searxng") == 1


def test_the_papers_rule_takes_the_first_result_off_the_blacklist(web, services, find, workspace):
    table(workspace.decisions / "blacklist.txt", "www.annuaire.example  # a directory")
    services.results["AU BEAU TOIT PUJOLS-SUR-CIRON"] = ["http://annuaire.example/1"] * 3 + ["http://fourth.example/"]
    services.results[QUERY] = ["http://annuaire.example/2", decoy := web.site("decoy.example", {"/": NAMESAKE})]
    firm = Firm(FIRM.siren, FIRM.name, branches=[Branch(shop_name="AU BEAU TOIT")])
    assert outcome(find([firm], search_provider="searxng", proof="paper")) == [("found", "search", decoy)]
    with pytest.raises(InputError, match="SEARCH_PROVIDER"):
        find([firm], proof="paper")


def test_a_directory_page_is_never_the_site_but_its_link_may_be(web, services, find, workspace):
    own = web.site("a.example", {"/": SITE})
    web.site("annuaire.example", {"/fiche": SITE.replace("<footer>", f'<p><a href="{own}">Site web</a></p><footer>')})
    table(workspace.decisions / "blacklist.txt", "annuaire.example")
    services.wikidata.append((FIRM.siren, "Q1", "http://annuaire.example/fiche"))
    assert outcome(find([FIRM])) == [("found", "link", own)]


def test_a_discovered_site_finds_its_firm_by_siren_or_by_name_and_town(web, find, workspace):
    sites = [web.site("a.example", {"/": SITE}), web.site("b.example", {"/": page("Au Zinc", f"SIREN {siren(2)}")})]
    table(workspace.discovery / "leads.csv", "siren,site", *(f",{site}" for site in sites))
    found = find([FIRM, Firm(siren(2), "DURAND"), Firm(siren(3), "CHARPENTES MOREAU")])
    assert outcome(found) == [*(("found", "discovery", site) for site in sites), ("none-found", None, None)]


def test_a_run_on_a_few_firms_visits_no_lead_that_names_no_firm(web, find, tmp_path):
    leads = table(tmp_path / "leads.csv", "siren,site", f",{web.site('toits.example', SITE)}")
    assert outcome(find([FIRM], lead_files=[leads], partial=True)) == [("none-found", None, None)]
    assert web.paths("toits.example") == []
    assert find([FIRM], lead_files=[leads]).verdicts[0].status == "found"


def test_a_site_held_by_its_address_is_not_also_a_namesakes_in_the_same_town(web, find):
    web.site("charpenteslaborde.fr", {"/": SITE})
    cousin = Firm(siren(2), FIRM.name, branches=[Branch("8", "ROUTE DE BARSAC")])
    assert [verdict.status for verdict in find([FIRM, cousin]).verdicts] == ["found", "none-found"]


def test_a_site_that_a_list_has_dropped_stays_proven_by_its_word(web, services, find):
    site = web.site("toits.example", page("Laborde", "<p>Charpentier à Pujols-sur-Ciron</p>"))
    assert find([FIRM]).verdicts[0].status == "none-found"
    services.wikidata.append((FIRM.siren, "Q1", site))
    first = find([FIRM]).verdicts[0]
    services.wikidata.clear()
    assert first.status == "found" and find([FIRM]).verdicts[0] == first


def test_a_site_that_search_gave_is_withheld_while_it_is_parked_then_comes_back_unsought(web, services, find):
    services.results[QUERY] = [site := web.site(DOMAIN, SITE)]
    assert outcome(find([FIRM], search_provider="searxng")) == [("found", "search", site)]
    web.site(DOMAIN, TAKEOVERS["broker"])
    parked = find([FIRM]).verdicts[0]
    assert (parked.status, parked.url, parked.withheld) == ("none-found", None, site)
    web.site(DOMAIN, SITE)
    assert outcome(find([FIRM])) == [("found", "search", site)]


def test_a_parking_page_is_not_proven_by_its_domain_and_a_lists_word(web, services, find):
    parked = page("Charpentes Laborde", "<p>Ce domaine est à vendre. Charpentier à Pujols-sur-Ciron</p>")
    services.wikidata.append((FIRM.siren, "Q1", web.site("toits.example", parked)))
    assert outcome(find([FIRM])) == [("none-found", None, None)]


def test_a_firm_whose_pinned_site_is_withheld_is_searched_for_another(web, find, workspace):
    decide(workspace, FIRM.siren, old := web.site(DOMAIN, TAKEOVERS["pizzeria"]), "pin")
    new = web.site("charpentes-laborde.fr", SITE)
    verdict = find([FIRM]).verdicts[0]
    assert (verdict.url, verdict.withheld) == (new, old) and "another SIREN" in verdict.rejected[0]


def test_a_challenge_on_a_first_build_is_an_outage_and_a_listed_address_stands(web, services, find, tmp_path):
    web.site("shield.example", BAD_DAYS["challenge"])
    site = web.site("charpentes-laborde.fr", redirect("http://shield.example/"))
    services.wikidata.append((FIRM.siren, "Q1", site))
    assert outcome(find([FIRM])) == [("unreachable", None, None)]
    listed = table(tmp_path / "sites.csv", "siren,site", f"{FIRM.siren},{site}")
    assert outcome(find([FIRM], [listed])) == [("unreachable", "trusted", site)]


def test_a_proven_site_that_drops_its_address_is_still_known_by_its_phone(web, find):
    phone = "<p>Tél. 05 56 76 41 28</p>"
    site = web.site("charpentes-laborde.fr", SITE + phone)
    find([FIRM])
    web.site("charpentes-laborde.fr", page("Charpentes Laborde", phone))
    assert outcome(find([FIRM])) == [("found", "guess", site)]


@pytest.mark.parametrize("answer", [503, BAD_DAYS["challenge"]], ids=["down", "challenge"])
def test_a_withheld_site_is_not_given_back_by_an_outage(web, find, workspace, answer):
    decide(workspace, FIRM.siren, site := web.site(DOMAIN, TAKEOVERS["broker"]), "pin")
    find([FIRM])
    web.site(DOMAIN, answer)
    verdict = find([FIRM], crawl_grace_days=0).verdicts[0]
    assert (verdict.url, verdict.withheld) == (None, site)
