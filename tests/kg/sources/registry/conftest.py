import pytest

from kg.core.settings import Settings
from kg.sources.registry import Selection, load_registry
from tests.support.registry import registry_services, service_settings, write_csv

PUJOLS = Selection(communes=["Pujols-sur-Ciron"])


@pytest.fixture
def load(tmp_path):
    """Each file is a path or a list of rows. Every load must account for every row."""

    def run(*files, columns=None, **selection):
        paths = [
            write_csv(tmp_path / f"{n}.csv", file) if isinstance(file, list) else file for n, file in enumerate(files)
        ]
        registry = load_registry(paths, Selection(**selection), tmp_path / "registry", Settings(), columns)
        for file in registry.summary.files:
            assert file.read == file.kept + file.closed + file.outside + file.duplicate + file.rejected
        return registry

    return run


@pytest.fixture
def live(loopback, tmp_path):
    def start(firms, cap=10_000, **overrides):
        app = registry_services(firms, cap=cap)
        given = service_settings(loopback(app)) | overrides
        app.settings = Settings(cache_dir=tmp_path / "cache", registry_search_cap=cap, **given)
        app.load = lambda selection=PUJOLS, since=None: load_registry(
            [], selection, tmp_path, app.settings, since=since
        )
        return app

    return start
