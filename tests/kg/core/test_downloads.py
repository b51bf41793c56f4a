from datetime import UTC, datetime, timedelta

import pytest
from flask import Flask, request

from kg.core.downloads import cached_path, download
from kg.core.settings import Settings
from ontologies.errors import InputError, ServiceError
from tests.support.geocoder import serve_bytes


def check(path):
    if not path.read_bytes().endswith(b"end"):
        raise InputError("damaged")


@pytest.fixture
def host(loopback, tmp_path):
    app = Flask(__name__)
    app.content, app.cuts, app.seen = b"a" * 5000 + b"end", 0, []

    @app.get("/")
    def file():
        reply = serve_bytes(app.content)
        app.seen.append((request.headers.get("Range"), reply.status_code))
        if app.cuts:
            app.cuts -= 1
            reply.response = [b"".join(reply.response)[:1000]]
        return reply

    url = loopback(app)

    def fetch(since=None, **settings):
        return download(url, "file", Settings(cache_dir=tmp_path, **settings), check, since)

    app.fetch = fetch
    return app


def test_a_cut_download_resumes_where_it_stopped(host):
    host.cuts = 2
    assert host.fetch().read_bytes() == host.content
    assert host.seen == [(None, 200), ("bytes=1000-", 206), ("bytes=2000-", 206)]


def test_a_file_that_changed_meanwhile_starts_again(host):
    host.cuts = 1
    with pytest.raises(ServiceError, match="cut short"):
        host.fetch(service_retries=0)
    host.content = b"b" * 4000 + b"end"
    assert host.fetch().read_bytes() == host.content


def test_a_copy_is_checked_for_changes_only_when_older_than_since(host):
    host.fetch()
    host.fetch(datetime.now(UTC) - timedelta(minutes=1))
    host.fetch(datetime.now(UTC) + timedelta(minutes=1))
    assert [status for _, status in host.seen] == [200, 304]


def test_a_damaged_download_never_replaces_a_good_copy(host):
    path = host.fetch()
    host.content = b"half"
    with pytest.raises(ServiceError, match="damaged or truncated"):
        host.fetch()
    assert path.read_bytes().endswith(b"end")


def test_a_copy_damaged_on_disk_is_fetched_again(host):
    host.fetch().write_bytes(b"a")
    assert host.fetch(datetime.now(UTC) - timedelta(minutes=1)).read_bytes() == host.content


def test_offline_the_last_copy_serves(tmp_path):
    settings, url = Settings(cache_dir=tmp_path, offline=True), "https://files.example/stock"
    with pytest.raises(ServiceError, match="--offline"):
        download(url, "file", settings, check)
    cached_path(url, "file", settings).write_bytes(b"end")
    assert download(url, "file", settings, check).read_bytes() == b"end"
