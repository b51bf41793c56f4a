"""A selection comes whole from Recherche d'entreprises, faults and all."""

import io
import json
from itertools import cycle

import polars as pl
import pytest
from flask import Flask, Response

from kg.sources.registry import Selection
from ontologies.errors import ServiceError
from tests.support.geocoder import serve_bytes
from tests.support.registry import Branch, Firm, registry_services, siren, siret, stock

PAU = {"postcode": "64000", "town": "PAU", "commune": "64445"}
AJACCIO = {"postcode": "20000", "town": "AJACCIO", "commune": "2A004"}
ROOFERS, HAIRDRESSERS, GARAGES, BAKERS = TRADES = [
    {"naf": "43.91B", "naf2025": "43.41H"},
    {"naf": "96.02A", "naf2025": "96.21G"},
    {"naf": "45.20A", "naf2025": "95.31G"},
    {"naf": "10.71C", "naf2025": "10.71H"},
]
# The edition of the service's firms, and that of the codes and letters which it accepts.
each_stage = pytest.mark.parametrize(
    ("data", "listed"), [("naf", "naf"), ("naf2025", "naf"), ("naf", "naf2025"), ("naf2025", "naf2025")]
)


def town(count, codes=("43.91B",), first=1, **place):
    numbers = range(first, first + count)
    return [Firm(siren(n), naf=code, branches=[Branch(**place)]) for n, code in zip(numbers, cycle(codes))]


def chain(size, here, closed=(), naf="10.71C", **place):
    branches = [Branch(**(place if n in here else PAU), active=n not in closed) for n in range(size)]
    return Firm(siren(9999), naf=naf, branches=branches)


def sirets(firms, commune=None):
    branches = (branch for firm in firms for branch in firm.branches)
    return {branch.siret for branch in branches if branch.active and commune in (None, branch.commune)}


def found(registry):
    return set(registry.establishments["siret"])


@pytest.mark.parametrize("error", [-30, 30])
def test_pages_are_read_to_their_end_whatever_the_total_says(live, error):
    app = live(firms := town(625))
    app.estimate = lambda count: count + error
    registry = app.load()
    assert (found(registry), registry.summary.notes) == (sirets(firms), [])


def test_a_page_that_is_empty_too_early_is_an_error(live):
    app = live(town(100))
    app.faults += [None, Response('{"results": [], "total_results": 100}')]
    with pytest.raises(ServiceError, match="left page 2 empty"):
        app.load()


def test_a_chain_has_every_branch_though_its_first_slice_holds_only_a_closed_one(live):
    firm = chain(601, here=[7, 150, 151, 420, 600], closed=[7])
    registry = live([firm]).load()
    assert found(registry) == sirets([firm], "33343") and len(found(registry)) == 4
    assert registry.summary.notes == []


def test_only_the_part_of_the_stock_that_holds_a_chain_is_read(live, loopback):
    firm = chain(250, here=[7, 150, 249])
    others = pl.select(siren=pl.int_range(10**8, 10**8 + 200_000).cast(pl.String))
    others = others.with_columns(siret=pl.col("siren").hash().cast(pl.String))
    pl.concat([stock([firm])[1], others], how="diagonal").write_parquet(content := io.BytesIO(), row_group_size=5000)
    host, sent = Flask(__name__), []

    @host.get("/")
    def file():
        sent.append((reply := serve_bytes(content.getvalue())).content_length)
        return reply

    assert found(live([firm], stock_establishments_url=loopback(host)).load()) == sirets([firm], "33343")
    assert sum(sent) < len(content.getvalue()) / 5


def test_a_stock_whose_host_takes_no_ranges_is_downloaded(live, loopback):
    firm = chain(250, here=[7, 150, 249])
    stock([firm])[1].write_parquet(content := io.BytesIO())
    app = live([firm], stock_establishments_url=loopback(Response(content.getvalue())))
    assert found(app.load()) == sirets([firm], "33343")


def test_a_branch_that_closed_since_the_stock_was_made_is_left_out(live, loopback):
    stale = loopback(registry_services([chain(250, here=[7, 150, 249])]))
    firm = chain(250, here=[7, 150, 249], closed=[150])
    assert found(live([firm], stock_establishments_url=f"{stale}/stock/1").load()) == sirets([firm], "33343")


@pytest.mark.parametrize("reply", [Response(status=503), Response("<html>", 206, {"Content-Range": "bytes 0-5/6"})])
def test_without_the_stock_the_summary_names_the_chains(live, loopback, reply):
    registry = live([chain(250, here=[7, 150])], stock_establishments_url=loopback(reply)).load()
    assert registry.establishments.height == 1 and siren(9999) in registry.summary.notes[0]


def test_with_no_area_a_firm_has_more_than_its_head_office(live):
    firms = [chain(3, here=[0]), *town(2)]
    assert found(live(firms).load(Selection(naf=["10.71C"]))) == sirets(firms[:1])


def test_records_that_keep_a_former_commune_s_code_are_found(live):
    firms = town(2, postcode="49120", town="LA JUMELLIERE", commune="49169")
    assert found(live(firms).load(Selection(communes=["49092"]))) == sirets(firms)


@each_stage
def test_a_trade_includes_establishments_whose_own_code_alone_matches(live, data, listed):
    firms = town(8, [trade[data] for trade in TRADES])
    firms.append(Firm(siren(9), naf=BAKERS[data], branches=[Branch(), Branch(naf=ROOFERS[data])]))
    app = live(firms)
    app.listed = listed
    wanted = {siret(siren(1)), siret(siren(5)), siret(siren(9), 2)}
    assert found(app.load(Selection(communes=["33343"], naf=["43.91"]))) == wanted


@each_stage
def test_a_trade_in_a_large_area_is_asked_in_the_edition_that_works(live, data, listed):
    app = live(town(40, [trade[data] for trade in TRADES]), cap=25)
    app.listed = listed
    for given in ("43.91", "43.41H"):
        assert app.load(Selection(departments=["33"], naf=[given])).firms.height == 10
    assert any(path.startswith("/stock") for path in app.requests) == (data != listed)


def test_a_service_half_recoded_gives_the_trade_in_both_editions(live):
    app = live(town(9, [*ROOFERS.values(), BAKERS["naf"]]), registry_route="search")
    assert app.load(Selection(departments=["33"], naf=["43.91"])).firms.height == 6


@each_stage
def test_ajaccio_is_whole_when_it_must_be_split_by_activity(live, data, listed):
    firms = town(60, [trade[data] for trade in TRADES], **AJACCIO)
    firms[0].branches[0].postcode, firms[1].restricted = "20184", True
    firms.append(chain(230, here=[3, 229], naf=BAKERS[data], **AJACCIO))
    neighbours = town(3, [ROOFERS[data]], 100, postcode="20167", town="ALATA", commune="2A006")
    # The letters of 2025 leave out the old division 45, so there the stock must name the garages.
    route = "auto" if (data, listed) == ("naf", "naf2025") else "search"
    app = live([*firms, *neighbours], cap=50, registry_route=route)
    app.listed = listed
    assert found(app.load(Selection(communes=["Ajaccio"]))) == sirets(firms, "2A004")


def test_the_corsican_departments_are_whole(live):
    firms = town(20, **AJACCIO) + town(20, first=21, postcode="20200", town="BASTIA", commune="2B033")
    firms += town(10, first=41, postcode="20137", town="PORTO-VECCHIO", commune="2A247")
    for firm in firms[::2]:
        firm.legal_category = "1000"
    registry = live(firms, cap=25, registry_small_area=10**6).load(Selection(departments=["2A", "2B"]))
    assert (found(registry), registry.summary.notes) == (sirets(firms), [])


def test_queries_are_split_first_in_ways_that_lose_nothing(live):
    firms = town(20, commune="33337") + town(40, first=21)
    for firm in firms[20:40]:
        firm.legal_category = "1000"
    registry = live(firms, cap=25, registry_route="search").load(Selection(departments=["33"]))
    assert (found(registry), registry.summary.notes) == (sirets(firms), [])


@each_stage
def test_a_section_too_large_is_split_by_subclass_or_else_by_postcode(live, data, listed):
    codes = [ROOFERS[data], {"naf": "43.22A", "naf2025": "43.22G"}[data]]
    firms = town(20, codes) + town(20, codes, first=21, postcode="33211")
    app = live(firms, cap=25, registry_route="search")
    app.listed = listed
    assert found(app.load()) == sirets(firms)


def test_what_a_split_misses_is_named_by_the_stock_and_read_from_the_service(live):
    firms = town(40, [ROOFERS["naf"], BAKERS["naf"]])
    firms.append(Firm(siren(41), naf="00.00Z", managers=[("Luc", "PIN", "Gérant")]))
    registry = live(firms, cap=25).load()
    assert found(registry) == sirets(firms)
    assert registry.managers["name"].to_list() == ["Luc PIN"]


@pytest.mark.parametrize("without", [{"registry_route": "search"}, {"stock_units_url": "http://127.0.0.1:1/"}])
def test_without_the_stock_a_split_by_activity_says_what_it_may_miss(live, without):
    registry = live(town(40, [ROOFERS["naf"], BAKERS["naf"]]), cap=25, **without).load()
    assert registry.firms.height == 40
    assert "without a current activity code" in registry.summary.notes[0]


def test_what_cannot_be_split_comes_from_the_stock_or_is_an_error(live):
    firms = town(30)
    assert found(live(firms, cap=25).load()) == sirets(firms)
    with pytest.raises(ServiceError, match=r"too many.*ROUTE=stock"):
        live(firms, cap=25, registry_route="search").load()


def test_parts_that_add_up_to_far_less_than_the_whole_are_not_taken_for_it(live):
    firms = town(30, ["00.00Z"]) + town(3, first=31)
    for firm in firms:
        firm.restricted, firm.staff_band = firm.naf == "00.00Z", None
    with pytest.raises(ServiceError, match="add up to only 3"):
        live(firms, cap=25, registry_route="search").load()


@pytest.mark.parametrize(("times", "needs_the_stock"), [(1, False), (3, True)])
def test_a_firm_given_twice_in_another_s_place_is_made_up_for(live, times, needs_the_stock):
    app = live(firms := town(26))
    app.faults += [None, Response(json.dumps({"results": [{"siren": siren(1)}], "total_results": 26}))] * times
    assert found(app.load()) == sirets(firms)
    assert ("/stock/0?" in app.requests) == needs_the_stock


def test_a_query_that_fills_its_last_page_is_split_whatever_the_total_says(live):
    firms = town(30)
    for firm in firms[::2]:
        firm.legal_category = "1000"
    app = live(firms, cap=25, registry_route="search")
    first = [{"siren": firm.siren} for firm in firms[:25]]
    app.faults.append(Response(json.dumps({"results": first, "total_results": 24})))
    assert found(app.load()) == sirets(firms)


def test_fewer_firms_than_announced_are_reported(live):
    app = live([], registry_route="search")
    app.faults.append(Response(json.dumps({"results": [{"siren": siren(1)}], "total_results": 2})))
    assert "gave 1 of the 2 firms" in app.load().summary.notes[0]
