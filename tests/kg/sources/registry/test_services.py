from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from flask import Response

from kg.core.settings import Settings
from kg.sources.registry import Selection, load_registry, search_names
from ontologies.errors import ServiceError
from tests.support.registry import Branch, Firm, siren, siret

A, B, C = map(siren, range(1, 4))
PUJOLS = Selection(communes=["Pujols-sur-Ciron"])
PAU = {"postcode": "64000", "town": "PAU", "commune": "64445"}


def a_moment_ago():
    return datetime.now(UTC) - timedelta(seconds=1)


def many(count, **fields):
    return [Firm(siren(number), **fields) for number in range(1, count + 1)]


def test_a_town_gives_its_open_establishments_and_their_managers(live):
    branches = [Branch(**PAU), Branch("4 B", shop_name="TOITS", lon=-0.35, lat=44.56), Branch(active=False)]
    person = Firm(B, "ANNE PIN", branches=[Branch(shop_name="AU PAIN")], legal_category="1000")
    found = live(
        [Firm(A, branches=branches, managers=[("Luc", "PIN", "Gérant")]), person, Firm(C, active=False)]
    ).load()
    assert found.firms["name"].to_list() == ["CHARPENTES DU CIRON", "ANNE PIN"]
    assert found.establishments.select("siret", "number", "street", "lon").row(0) == (
        siret(A, 2),
        "4 B",
        "RUE DES PINS",
        -0.35,
    )
    assert found.managers.rows() == [(A, "Luc PIN", "Gérant", None)]
    assert str(found.summary.files[0]).startswith("Recherche d'entreprises: 4 rows read: 2 kept, 1 closed, 1 outside")


def test_a_town_with_no_firm_is_empty(live):
    assert live([]).load().firms.is_empty()


def test_the_cache_holds_no_birth_date_and_nothing_restricted(live, tmp_path):
    hidden = Firm(B, "ANNE SECRET", legal_category="1000", restricted=True, managers=[("Anne", "SECRET", "Gérant")])
    live([Firm(A, managers=[("Luc", "PIN", "Gérant")]), hidden]).load()
    cached = pl.read_parquet(tmp_path / "replies/*.parquet").write_csv()
    assert "Luc PIN" in cached
    assert not any(text in cached for text in ("SECRET", "1971", "NON-DIFFUSIBLE"))


def test_a_stopped_build_resumes_and_a_later_one_sees_changes(live):
    firms = many(60)
    app, started = live(firms, service_retries=0), a_moment_ago()
    app.faults += [None, None, Response(status=503)]
    with pytest.raises(ServiceError, match="503"):
        app.load(since=started)
    assert app.load(since=started).firms.height == 60
    assert len(app.requests) == 4
    firms[0].active, firms[1].restricted = False, True
    later = app.load(since=datetime.now(UTC))
    assert (later.firms.height, later.firms["restricted"].sum()) == (59, 1)


def test_busy_and_failing_replies_are_retried(live):
    app = live(many(2))
    app.faults += [Response(status=429, headers={"Retry-After": "0"}), Response(status=502)]
    assert app.load().firms.height == 2


@pytest.mark.parametrize("body", ["", '{"results": [{"sir', "{}", '{"results": [], "total_results": 3}'])
def test_an_empty_or_cut_reply_is_an_error_and_is_not_kept(live, body):
    app, started = live(many(3)), a_moment_ago()
    app.faults.append(Response(body))
    with pytest.raises(ServiceError, match="Recherche d'entreprises"):
        app.load(since=started)
    assert app.load(since=started).firms.height == 3


def test_a_large_area_comes_from_the_stock_unless_one_trade_is_asked(live):
    app, started = live([*many(2), Firm(C, naf="10.71C")]), a_moment_ago()
    assert app.load(Selection(departments=["33"], naf=["43.91"])).firms.height == 2
    app.requests.clear()
    for _ in range(2):
        assert app.load(Selection(departments=["33"]), started).firms.height == 3
    assert app.requests == ["/stock/1?", "/stock/0?"]


def test_listed_firms_come_even_when_closed_or_restricted(live):
    app = live([Firm(A, branches=[Branch(), Branch(**PAU)]), Firm(B, active=False), Firm(C, restricted=True)])
    found = app.load(Selection(sirens=[siret(A, 2), B, C, siren(9)]))
    assert found.firms.select("active", "restricted").rows() == [(True, False), (False, False), (True, True)]
    assert siret(A, 2) in found.establishments["siret"]


def test_names_are_searched_within_their_town(live, tmp_path):
    app = live([Firm(A), Firm(B, branches=[Branch(**PAU)])])
    wanted = [
        ("Charpentes du Ciron", "Pau", None),
        ("Charpentes", None, None),
        ("Zinc", "Pau", None),
        ("x", None, None),
    ]
    sirens, registry = search_names(wanted, tmp_path, app.settings)
    assert sirens == [[B], [A, B], [], []]
    assert registry.firms["siren"].to_list() == [A, B]


def test_names_are_found_in_corsica(live, tmp_path):
    app = live([Firm(A), Firm(B, branches=[Branch(postcode="20090", town="AJACCIO", commune="2A004")])])
    assert search_names([("Charpentes du Ciron", "Ajaccio", None)], tmp_path, app.settings)[0] == [[B]]


def test_offline_the_live_registry_is_refused(tmp_path):
    with pytest.raises(ServiceError, match="--offline"):
        load_registry([], PUJOLS, tmp_path, Settings(offline=True))


def test_recorded_replies_are_read_whole(live, shared, tmp_path):
    app = live([])
    paths = sorted((shared / "data/reference/sirene/recherche_entreprises").glob("*.json"))
    app.faults += [Response(path.read_bytes()) for path in paths]
    _, found = search_names([(path.stem, None, None) for path in paths], tmp_path, app.settings)
    assert (found.firms.height, found.summary.total("rejected")) == (24, 0)
    head = found.establishments.filter(siren="552032534", head_office=True)
    assert head.select("number", "street", "commune", "precision").rows() == [
        ("59", "RUE LA FAYETTE", "75109", "registry")
    ]
    assert "344366315" in found.managers["manager_siren"]
