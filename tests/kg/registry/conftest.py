import pytest

from kg.registry import Selection, load_registry
from kg.settings import Settings
from tests.support.registry import write_csv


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
