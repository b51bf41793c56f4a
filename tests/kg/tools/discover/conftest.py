import pytest

from tests.support.discovery import Town


@pytest.fixture
def town(loopback, tmp_path):
    return Town(loopback, tmp_path / "workspace")
