import pytest

from kg.core.settings import Settings
from kg.sources.open_lists import SOURCES
from kg.sources.websites.firms import Firm, Premises
from kg.sources.websites.web_search import SearchEngine, queries
from ontologies.errors import InputError, ServiceError
from tests.support.lead_services import KEY, asked_about

SIREN, SITE = "000912345", "http://a.example/"
CLIENTS = ["rge", "wikidata", "overpass", "searxng", "brave", "serper"]


@pytest.fixture
def ask(services):
    services.rge.append({"siret": f"{SIREN}00011", "site_internet": SITE})
    services.wikidata.append((SIREN, "Q1", SITE))
    services.osm.append({"ref:FR:SIREN": "000 912 345", "website": SITE})
    services.results["zinc"] = [SITE]

    def run(client, sirens=frozenset([SIREN]), query="zinc", key=KEY):
        if source := SOURCES.get({"overpass": "osm"}.get(client, client)):
            return [
                site
                for siren, site in source.leads(source.fetch(asked_about(sirens), Settings(**services.settings)))
                if siren in sirens
            ]
        return SearchEngine.of(Settings(**services.settings, search_provider=client, search_key=key)).results(query)

    return run


@pytest.mark.parametrize("client", CLIENTS)
def test_a_busy_service_is_asked_again(services, ask, client):
    services.faults[client] += [("", 429, {"Retry-After": "0"}), ("", 504)]
    assert ask(client) == [SITE] and len(services.asked) == 3


@pytest.mark.parametrize("reply", ["", '{"results": [{"ur', "<html>Maintenance</html>", "[]"])
@pytest.mark.parametrize("client", CLIENTS)
def test_an_empty_cut_or_strange_reply_is_an_outage(services, ask, client, reply):
    services.faults[client].append(reply)
    with pytest.raises(ServiceError):
        ask(client)


@pytest.mark.parametrize("client", CLIENTS)
def test_no_match_is_an_empty_answer(ask, client):
    assert ask(client, {"000999999"}, "slate") == []


@pytest.mark.parametrize("count", [450, 6000])
@pytest.mark.parametrize("client", ["wikidata", "overpass"])
def test_many_firms_are_asked_for_in_few_queries(services, ask, client, count):
    assert ask(client, {f"{int(SIREN) - n:09}" for n in range(count)}) == [SITE] and len(services.asked) <= 3


@pytest.mark.parametrize(
    ("client", "reply", "message"),
    [
        ("overpass", {"elements": [], "remark": "runtime error: timed out"}, "timed out"),
        ("searxng", {"results": [], "unresponsive_engines": [["one", "timeout"]]}, "did not answer"),
        ("searxng", ("", 403), "search.formats"),
        ("rge", '"siret","site_internet"\n"00091234500011","http://a.exa', "cut"),
        ("rge", "siret,site_internet,domaine\n00091234500011,http://a.exa", "cut"),
    ],
)
def test_a_failure_dressed_as_an_answer_is_named(services, ask, client, reply, message):
    services.faults[client].append(reply)
    with pytest.raises(ServiceError, match=message):
        ask(client)


@pytest.mark.parametrize("client", ["brave", "serper"])
def test_a_key_is_needed_and_never_shown(ask, client):
    with pytest.raises(InputError, match="ENSEIGNE_SEARCH_KEY"):
        ask(client, key=None)
    with pytest.raises(ServiceError) as failure:
        ask(client, key="wrong-key")
    assert "wrong-key" not in str(failure.value)


def test_a_name_stays_plain_words_in_a_query():
    firm = Firm(legal_name="DUPONT", trade_names=('!go "Zinc" -Plus',), premises=(Premises(code="75101"),))
    assert queries(firm) == ["go Zinc Plus Paris", "DUPONT Paris"]
