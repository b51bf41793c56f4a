import shutil
from itertools import pairwise

import pytest
from s3fs import S3FileSystem

from kg import Enseigne
from tests.support.build import triples
from tests.support.cluster import dask_cluster, eventually, s3_server
from tests.support.killing import running
from tests.support.town import Town

AREA = ["Pujols-sur-Ciron", "33227", "33030"]
OPTIONS = [word for commune in AREA for word in ("--commune", commune)]


@pytest.fixture
def town(loopback):
    return Town(loopback)


def alone(town, folder):
    graph = triples(Enseigne(folder / "alone", **town.settings).build(communes=AREA), dates=False)
    town.web.hits.clear()
    return graph


def test_a_cluster_with_a_shared_folder_gives_the_same_graph_and_stays_polite(town, cli, tmp_path):
    expected = alone(town, tmp_path)
    with dask_cluster(tmp_path) as (address, _):
        options = ["--scheduler", address, "--storage", tmp_path / "shared", "-w", tmp_path / "spread"]
        cli("build", *OPTIONS, *options, **town.environment | {"ENSEIGNE_CRAWL_DELAY": "0.3"})
    assert triples(Enseigne(tmp_path / "spread").snapshot, dates=False) == expected
    assert list(tmp_path.glob("shared/archive/*/*.warc.gz")) and not (tmp_path / "spread" / "archive").exists()
    for host in {hit.host for hit in town.web.hits}:
        paths = town.web.paths(host)
        assert len(paths) == len(set(paths)), "two workers visited one host"
        starts = sorted(hit.started for hit in town.web.hits if hit.host == host)
        assert min((later - earlier for earlier, later in pairwise(starts)), default=1) > 0.15


@pytest.mark.skipif(not shutil.which("weed"), reason="SeaweedFS, the S3 server, is not installed")
def test_on_s3_the_graph_is_the_same_even_if_a_worker_is_killed(town, tmp_path):
    expected = alone(town, tmp_path)
    with s3_server(tmp_path) as aws, dask_cluster(tmp_path, aws) as (address, workers):
        files = S3FileSystem(key="key", secret="secret", endpoint_url=aws["AWS_ENDPOINT_URL"], use_listings_cache=False)
        eventually(lambda: files.mkdir("bucket") or True)
        options = ["--scheduler", address, "--storage", "s3://bucket/graph", "-w", tmp_path / "spread"]
        with running("build", *OPTIONS, *options, **town.environment | aws | {"ENSEIGNE_CRAWL_DELAY": "0.3"}) as build:
            eventually(lambda: len({hit.host for hit in town.web.hits}) > 5 or build.poll() is not None)
            workers[0].kill()
            said = build.stderr.read()
            assert build.wait() == 0, said
        assert len([name for name in files.find("bucket/graph/archive") if name.endswith(".warc.gz")]) > 10
    assert triples(Enseigne(tmp_path / "spread").snapshot, dates=False) == expected
