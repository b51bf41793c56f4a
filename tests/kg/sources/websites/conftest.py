from typing import NamedTuple

import pytest

from kg.core.clock import instant
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.curation.privacy.forgotten import Forgotten
from kg.graph.tables import empty
from kg.pipeline.opening import open_workspace
from kg.pipeline.readings import Readings
from kg.pipeline.sites import SiteJob, Sites
from kg.sources.open_lists import Listings, consult
from kg.sources.registry import Selection, load_registry
from kg.sources.websites.finder import find_websites
from ontologies.relations import Relations
from ontologies.vocabulary import load_vocabulary
from tests.support.lead_services import LeadServices
from tests.support.registry import write_stock
from tests.support.resolver import NameServer
from tests.support.web import Web


class Found(NamedTuple):
    verdicts: list
    listings: Listings


@pytest.fixture
def web(loopback):
    return Web(loopback)


@pytest.fixture
def dns():
    with NameServer() as server:
        yield server


@pytest.fixture
def services(loopback):
    return LeadServices(loopback)


@pytest.fixture
def workspace(tmp_path):
    return open_workspace(tmp_path / "workspace", create=True)


@pytest.fixture(scope="session")
def vocabulary():
    return load_vocabulary()


@pytest.fixture(scope="session")
def relations(vocabulary):
    return Relations(vocabulary)


@pytest.fixture
def find(web, services, workspace, vocabulary, relations, tmp_path):
    """`find(firms, **settings)` runs the sources and websites stages of a build, with its real crawler and extractors."""
    readings = Readings.prepare(Storage(str(workspace.root)), vocabulary)

    def run(firms, trusted=(), since=None, rge_files=(), previous=None, partial=False, **overrides):
        settings, since = Settings(**web.settings | services.settings | {"jobs": 1} | overrides), instant(since)
        registry = load_registry(write_stock(tmp_path, firms), Selection(), workspace.registry, settings)
        sites = Sites(SiteJob(readings, settings, Forgotten.of(workspace), since))
        before = previous.listings.facts if previous else empty("facts")
        listings = consult(
            registry, workspace, settings, vocabulary, files={"rge": rge_files}, previous_facts=before, since=since
        )
        verdicts = find_websites(
            registry, listings, trusted, workspace, settings, sites, relations, since, partial=partial
        )
        return Found(verdicts, listings)

    return run
