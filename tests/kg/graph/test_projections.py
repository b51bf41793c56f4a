"""The store is the source: tables and index follow from it, and without it nothing is published."""

import gzip
import shutil
from datetime import date

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from pyoxigraph import RdfFormat, Store

from kg import Enseigne
from kg.graph.export import EXPORTED_TABLES, dump
from kg.graph.projections import read_firms
from kg.graph.queries import app_query
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.graph.store import write_stores
from kg.graph.tables import SCHEMAS, addresses_table, conformed, empty, facts_table
from kg.graph.triples.render import renderer_of
from kg.graph.validation import validate_store
from kg.search.engine import search
from kg.search.index import open_index
from kg.search.indexing import write_index
from kg.search.ranking.queries import about
from kg.search.request import SearchRequest
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES
from tests.support.endpoint import application
from tests.support.search import LANGON, ZINC, firm, siren_of, siret_of, snapshot_of

PRIVATE = {"facts": ["personal_page", "personal_quote"], "sites": ["rejected", "withheld"]}
CARPENTER = "000900019"
CONCEPT_PAGE = f"/resource?iri={ZINC}"
NO_SIRENS = pl.Series(dtype=pl.String)


def rare_firms():
    """They fill the columns that neither the demo nor the real files do."""
    recoded = {"scheme": "naf2025", "activity_2025": "43.41H", "activity_former": "43.91B"}
    named = {"acronym": "TL", "trade_names": ["ZINC & CO"], "size_category": "PME", "created": date(1987, 3, 1)}
    facts = [
        {"kind": "hours", "value": "Tu 09:00-12:00"},
        {"kind": "email", "value": "odile@firm1.example", "personal": True},
        {"kind": "email", "value": "contact@firm1.example", "personal_quote": "Odile", "siret": siret_of(1)},
        {"kind": "hours", "value": "Mo 09:00-12:00", "personal_page": "https://firm1.example/odile"},
        {"kind": "activity", "value": ZINC, "basis": "certified"},
        {"kind": "address", "value": "B, Suisse"},
        {"kind": "address", "value": "BP 4, 33210 Langon CEDEX", "basis": "corrected", "page": None, "author": "Ana"},
    ]
    proven = firm(1, "TOITS", "43.41H", text='"Zinc"\n\\', facts=facts, shop="ZINGUEUR", **recoded, **named)
    proven["establishments"][0] |= {"shop_names": ["ZINGUEUR", "ATELIER"], "former_commune": "33999", "ban_id": "a_1"}
    proven["establishments"][0] |= {"staff_band": "03", "activity_2025": "43.41H", "activity_former": "43.91B"}
    box = {"value": facts[-1]["value"], "box": "BP 4", "cedex": "CEDEX", "commune": LANGON, "lon": -0.25, "lat": 44.5}
    proven["addresses"] = [{"siren": siren_of(1), **box}]
    proven["managers"] = [
        {"siren": siren_of(1), "name": "Odile Lacoste", "role": "Gérante"},
        *({"siren": siren_of(1), "name": "HOLDING", "role": role, "manager_siren": siren_of(2)} for role in "AB"),
    ]
    proven["addresses"].append(
        {"siren": siren_of(1), "value": facts[-2]["value"], "supplement": "B", "country": "Suisse"}
    )
    older = firm(2, "HOLDING", "45.2J", scheme="NAFRev1", active=False, head_office=siret_of(2, 7))
    nowhere = dict.fromkeys(("number", "street", "postcode", "town", "commune"))
    older["establishments"][0] |= nowhere | {"head_office": False, "precision": "registry", "created": date(2001, 2, 3)}
    unnamed = firm(3, None, restricted=True, towns=[], head_office=None)
    url, reasons = "https://firm1.example/", ["its SIREN: chez Odile (+4)", "a town (+1)"]
    reasons += ["it claims the town, but is at Odile L., Pau (+0.5)", f"{url}equipe/odile answered 404"]
    gone = "https://a.example/"
    verdicts = [
        {"status": "found", "url": url, "site": url, "score": 0.904, "source": "guess", "trusted": False},
        {"status": "unreachable", "url": url, "score": 1.0, "source": "pinned", "trusted": True, "withheld": gone},
        {"status": "restricted", "reasons": []},
    ]
    verdicts[0] |= {"shared": True, "stale_since": "2026-02-01", "digest": "d1", "rejected": ["a.example: Odile's"]}
    for one, verdict in zip(firms := [proven, older, unnamed], verdicts, strict=True):
        one["firms"][0] = {"trade_names": [], "sole_trader": False} | one["firms"][0]
        one["sites"] = [{"siren": one["firms"][0]["siren"], "shared": False, "reasons": reasons} | verdict]
        one["facts"] = [{"date": "2026-01-05T10:00:00Z", "extractor": "guess"} | fact for fact in one["facts"]]
    return firms


@pytest.fixture(scope="module")
def rare(tmp_path_factory):
    snapshot = snapshot_of(tmp_path_factory.mktemp("rare"), rare_firms())
    write_stores(snapshot, renderer_of(snapshot), None, NO_SIRENS, jobs=1)
    return snapshot


@pytest.fixture(scope="module")
def demo(demo_workspace):
    return current_snapshot(demo_workspace)


@pytest.fixture(scope="module")
def metz(shared, tmp_path_factory):
    sites, graph = shared / "data" / "websites", Enseigne(tmp_path_factory.mktemp("metz"))
    registry = [sites / "registry.csv", shared / "data/reference/sirene/metz_establishments.csv"]
    graph.build(registry=registry, websites=sites / "websites.csv")
    return graph.snapshot


def records_in(store):
    def select(name, **values):
        rows = store.query(app_query(name, **values), prefixes=PREFIXES)
        names = [variable.value for variable in rows.variables]
        return [{key: term.value for key, term in zip(names, row, strict=True)} for row in rows]

    return read_firms(select, sorted(row["firm"] for row in select("all-firms")))


def projected(snapshot, folder, personal=False):
    """A folder with the tables that the store alone gives, which lack the private columns and the pages' text."""
    copy, records = Snapshot(folder), records_in(Store.read_only(str(snapshot.store_path(personal))))
    rows = {
        "firms": [record.firm for record in records],
        "establishments": [row for record in records for row in record.establishments],
        "managers": [row for record in records for row in record.managers],
        "sites": [record.site for record in records],
        "texts": [],
    }
    for name, found in rows.items():
        copy.tables.write(name, pl.DataFrame(found, schema=SCHEMAS[name]))
    copy.tables.write("facts", facts_table(fact for record in records for fact in record.facts))
    copy.tables.write("addresses", addresses_table(address for record in records for address in record.addresses))
    return copy


@pytest.fixture(scope="module", params=["rare", "demo", "metz"])
def pair(request, tmp_path_factory):
    """A snapshot, and a folder with the tables that its public store gives."""
    snapshot = request.getfixturevalue(request.param)
    return snapshot, projected(snapshot, tmp_path_factory.mktemp("projected"))


def assert_same_rows(name, rebuilt, expected):
    """Rows may come in another order, but for the equally sure facts of one kind."""
    keys = ["siren", "kind", "confidence", "personal"] if name == "facts" else pl.exclude(pl.List(pl.String))
    assert_frame_equal(*(conformed(name, rows).sort(keys, maintain_order=True) for rows in (rebuilt, expected)))


@pytest.mark.parametrize("name", EXPORTED_TABLES)
def test_the_public_tables_are_rebuilt_from_the_store_alone(pair, name):
    snapshot, copy = pair
    rebuilt = copy.tables.read(name)
    assert_same_rows(name, rebuilt, snapshot.tables.shown(name, personal=False))
    assert all(rebuilt[column].is_null().all() for column in PRIVATE.get(name, ()))


def test_every_column_is_put_to_that_test(rare, demo):
    assert {*EXPORTED_TABLES, "texts"} == set(SCHEMAS)
    for name in EXPORTED_TABLES:
        tables = [name, "addresses", "establishments"] if name in ("addresses", "establishments") else [name]
        rows = pl.concat([each.tables.read(table) for each in (rare, demo) for table in tables], how="diagonal")
        assert [column for column in SCHEMAS[name] if rows[column].is_null().all()] == []


def test_the_personal_store_adds_people_and_nothing_of_the_rejected_leads(rare, tmp_path):
    tables = projected(rare, tmp_path, personal=True).tables
    for name in ("facts", "managers"):
        assert_same_rows(name, tables.read(name), rare.tables.shown(name, personal=True))
    assert [b"".join(dump(rare, personal)).count(b'#websiteWithheld> "true"') for personal in (False, True)] == [0, 1]
    assert b"odile" not in b"".join(dump(rare)).lower()
    assert b"a.example" not in b"".join(dump(rare, personal=True))


def test_a_kind_of_fact_that_is_not_registered_is_passed_over(rare):
    store = Store()
    store.load(b"".join(dump(rare)).replace(b"openingHours", b"paymentAccepted"), RdfFormat.N_TRIPLES)
    [record] = [record for record in records_in(store) if record.firm["siren"] == siren_of(1)]
    assert {fact.kind for fact in record.facts} == {"activity", "website", "email", "address"}


def test_the_rare_columns_fit_the_shapes(rare):
    assert (report := validate_store(rare.store_path(personal=True))).conforms, report


def test_an_index_of_the_rebuilt_tables_gives_the_same_results(pair):
    snapshot, copy = pair
    shutil.copy(snapshot.vocabulary_path, copy.vocabulary_path)
    copy.tables.write("texts", snapshot.tables.read("texts"))  # the one input that is private
    write_index(copy, None, NO_SIRENS)
    copy.seal(snapshot.manifest)
    for text in ("", "couvreur", "zinguerie près de Langon", "restaurant à Metz", "coiffeur", "avocat", "holding"):
        found, expected = (search(each, SearchRequest(text, limit=100)) for each in (copy, snapshot))
        assert found == expected
        assert text or found.total > 1


def test_a_concepts_firms_are_counted_as_a_search_finds_them(demo):
    found = search(demo, SearchRequest(filters={"activity": [ZINC]}))
    assert open_index(demo).count(about([ZINC])) == found.total > 0


def emptied(workspace, *folders):
    snapshot = current_snapshot(workspace)
    for folder in folders:
        shutil.rmtree(snapshot.folder / folder)
        if folder.startswith("store"):
            Store(snapshot.folder / folder).flush()
    if "tables" in folders:
        snapshot.tables.write("sites", empty("sites"))  # for the private notes of `explain`
    snapshot.seal(snapshot.manifest)
    return Enseigne(workspace.root)


def published(graph, folder):
    """Two pages, the dump and the export."""
    with application(graph.workspace) as app:
        client = app.test_client()
        pages = [client.get(path) for path in (f"/doc/company/{CARPENTER}.html", f"{CONCEPT_PAGE}&format=html")]
        files = [client.get("/dumps/graph.nt.gz").data, *(path.read_bytes() for path in graph.export(folder))]
    return [page.status_code == 200 and page.text for page in pages], [gzip.decompress(file) for file in files]


def test_with_the_store_emptied_nothing_is_published(demo_copy, tmp_path):
    graph = emptied(demo_copy, "store", "store-personal")
    assert published(graph, tmp_path / "export") == ([False, False], [b"", b""])
    with pytest.raises(InputError, match="not in the graph"):
        graph.explain(CARPENTER)


def test_with_the_tables_gone_all_is_published_as_before(demo_workspace, demo_copy, tmp_path):
    whole, graph = Enseigne(demo_workspace.root), emptied(demo_copy, "tables")
    pages, files = published(graph, tmp_path / "export")
    assert all(pages) and all(files)
    assert (pages, files) == published(whole, tmp_path / "whole")
    assert graph.explain(CARPENTER)["facts"] == whole.explain(CARPENTER)["facts"] != []
