import pytest

from kg.build.readings import Readings
from kg.build.sites import Job, Sites
from kg.crawl.archive import instant
from kg.registry import Selection, load_registry
from kg.rights.forgotten import Forgotten
from kg.settings import Settings
from kg.storage import Storage
from kg.websites import find_websites
from kg.workspace import Workspace
from ontologies.vocabulary import load_vocabulary
from tests.support.lead_services import LeadServices
from tests.support.registry import write_stock
from tests.support.web import Web


@pytest.fixture
def web(loopback):
    return Web(loopback)


@pytest.fixture
def services(loopback):
    return LeadServices(loopback)


@pytest.fixture
def workspace(tmp_path):
    return Workspace.open(tmp_path / "workspace", create=True)


@pytest.fixture(scope="session")
def vocabulary():
    return load_vocabulary()


@pytest.fixture
def find(web, services, workspace, vocabulary, tmp_path):
    """`find(firms, **settings)` runs the websites stage of a build, with its real crawler and extractors."""
    readings = Readings.prepare(Storage(str(workspace.root)), vocabulary)

    def run(firms, trusted=(), since=None, rge_files=(), **overrides):
        settings, since = Settings(**web.settings | services.settings | {"jobs": 1} | overrides), instant(since)
        registry = load_registry(write_stock(tmp_path, firms), Selection(), workspace.registry, settings)
        sites = Sites(Job(readings, settings, Forgotten.of(workspace), since))
        return find_websites(registry, trusted, workspace, settings, sites.read, since, rge_files)

    return run
