import pytest

from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.sources.crawl import Archive, visit_sites
from tests.support.web import Web


@pytest.fixture
def web(loopback):
    return Web(loopback)


@pytest.fixture
def archive(tmp_path):
    return Archive(Storage(str(tmp_path / "store")))


@pytest.fixture
def visit(web, archive):
    def run(site, since=None, forbidden=(), scrub=None, **settings):
        chosen = Settings(**web.settings | settings)
        return visit_sites([str(site)], archive, chosen, since, forbidden=forbidden, scrub=scrub)[str(site)]

    return run


@pytest.fixture
def read(visit, archive):
    """The paths of the pages that a visit leaves in the archive."""
    return lambda site, **settings: [
        "/" + page.url.split("/", 3)[3] for page in archive.pages(visit(site, **settings).site)
    ]
