import polars as pl
import pytest

from kg.graph.store import write_stores
from kg.graph.tables import MANAGERS
from kg.graph.triples.render import renderer_of
from kg.pipeline.opening import open_workspace
from tests.support.browser import chromium, page  # noqa: F401
from tests.support.endpoint import application
from tests.support.pages import firms, shops
from tests.support.search import siren_of, snapshot_of


def published(folder, records, managers=()):
    snapshot = snapshot_of(folder, records)
    snapshot.tables.write("managers", pl.DataFrame(list(managers), schema=MANAGERS, orient="row"))
    write_stores(snapshot, renderer_of(snapshot), None, pl.Series(dtype=pl.String), jobs=1)
    snapshot.seal(snapshot.manifest | {"counts": {"firms": len(records)}})
    return open_workspace(folder)


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    managers = [(siren_of(1), "Odile Lacoste", "Gérante", None), (siren_of(2), "LACOSTE", "Président", siren_of(1))]
    return published(tmp_path_factory.mktemp("pages"), firms(), managers)


@pytest.fixture(scope="session")
def high_street(tmp_path_factory):
    return published(tmp_path_factory.mktemp("high-street"), shops())


@pytest.fixture(scope="module")
def app(workspace):
    with application(workspace, map_tiles="", removal_contact="retrait@enseigne.example") as served:
        yield served


@pytest.fixture
def site(app, loopback):
    return loopback(app)


@pytest.fixture(scope="module")
def shops_app(high_street):
    with application(high_street, map_tiles="") as served:
        yield served


@pytest.fixture
def shops_site(shops_app, loopback):
    return loopback(shops_app)
