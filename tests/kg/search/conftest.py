import pytest

from tests.support.search import snapshot_of, town


@pytest.fixture(scope="session")
def indexed(tmp_path_factory):
    return snapshot_of(tmp_path_factory.mktemp("search"), town())
