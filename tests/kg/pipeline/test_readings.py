"""A copy of the code is edited, and asked whether a stored reading is still fresh."""

import gzip
import os
import shutil
import subprocess
import sys

import pytest

from kg.core.cache import ROOT, Cache
from kg.core.storage import Storage
from kg.graph.snapshots import current_snapshot
from kg.pipeline.readings import Readings
from kg.sources.crawl.archive import Archive, reading_name

IS_FRESH = """
import sys
from kg.core.storage import Storage
from kg.pipeline.readings import Archive, Readings
storage = Storage(sys.argv[1])
print({Readings(storage, sys.argv[2]).is_fresh(visit) for visit in Archive(storage).visits() if visit.digest})
"""


def run(script, code, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)}, text=True)


@pytest.mark.parametrize(
    "edited, fresh",
    [
        (["extractors/data/fr/first_names.txt"], False),
        (["extractors/fields/phones.py"], False),
        (["kg/web/app.py", "kg/search/engine.py", "kg/pipeline/run.py", "kg/sources/crawl/fetcher.py"], True),
    ],
)
def test_an_edit_makes_readings_stale_only_if_it_bears_on_them(demo_workspace, tmp_path, edited, fresh):
    for package in ("kg", "extractors", "ontologies"):
        shutil.copytree(ROOT / package, tmp_path / package)
    for path in (tmp_path / name for name in edited):
        path.write_bytes(path.read_bytes() + b"\nzebulon = 1\n")
    vocabulary = current_snapshot(demo_workspace).manifest["vocabulary"]
    assert run(IS_FRESH, tmp_path, demo_workspace.root, vocabulary).strip() == str({fresh})


def test_a_reading_of_an_earlier_shape_is_read_again_from_the_pages(demo_copy, monkeypatch):
    storage = Storage(str(demo_copy.root))
    site = next(visit.site for visit in Archive(storage).visits() if visit.digest)
    with monkeypatch.context() as no_pages:
        no_pages.delattr(Archive, "pages")
        stored = Readings(storage).get(site)
    Cache("old").write(storage, reading_name(site), gzip.compress(b'{"reading": {"gone": []}, "fetched": ""}'))
    assert stored.reading.texts and Readings(storage).get(site).reading.texts == stored.reading.texts
