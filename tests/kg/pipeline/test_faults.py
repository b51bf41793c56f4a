"""After each fault the last snapshot still answers, decisions are intact, the message names the cause, and a rerun completes."""

import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from kg import Enseigne, EnseigneError
from kg.vocabularies.decisions import DecisionStore
from ontologies.codes.schemes import concept_iri
from ontologies.editing.decisions import Decision
from tests.support.build import CARPENTER, ROOFER, built, edit, inputs, triples, values
from tests.support.killing import reach, running

ROOFING = concept_iri("naf", "43.91B")
OLD, NEW = "05 36 49 01 01", "05 36 49 77 77"


@pytest.fixture
def graph(tmp_path):
    graph = built(tmp_path)
    DecisionStore(graph.workspace).record([Decision("accept", "mise hors d'eau", ROOFING, "reviewer")])
    edit(tmp_path / CARPENTER.domain / "contact.html", OLD, NEW)
    return graph


def still_serves(graph):
    assert [decision.phrase for decision in DecisionStore(graph.workspace).active()] == ["mise hors d'eau"]
    assert graph.search("Larrivet").hits
    return values(graph, CARPENTER, "schema:telephone")


def completes(graph):
    graph.build()
    assert still_serves(graph) == {"+33536497777"}
    assert graph.validate().conforms


def test_kills_at_random_points_of_a_build(graph):
    chance = random.Random(8)
    for stage in chance.sample(["vocabulary", "websites", "facts", "tables", "store", "index", "validation"], 4):
        with running("build", "-w", graph.root, "--verbose") as process:
            reach(process, stage)
            time.sleep(chance.uniform(0, 0.4))
        assert still_serves(graph) in ({"+33536490101"}, {"+33536497777"})
    completes(graph)
    assert all((folder / "manifest.json").exists() for folder in graph.workspace.snapshots.glob("*/"))


EDITOR = """
import itertools, sys
from kg.vocabularies.decisions import DecisionStore
from ontologies.editing.decisions import Decision
from kg.pipeline.opening import open_workspace
store = DecisionStore(open_workspace(sys.argv[1], create=True))
for number in itertools.count():
    store.record([Decision("accept", phrase := f"phrase {sys.argv[2]} {number}", sys.argv[3], "reviewer")])
    print(phrase, flush=True)
"""


def test_kills_at_random_points_of_a_vocabulary_edit(tmp_path):
    chance, confirmed = random.Random(8), set()
    for turn in "abcd":
        with subprocess.Popen(
            [sys.executable, "-c", EDITOR, tmp_path, turn, ROOFING], stdout=subprocess.PIPE, text=True
        ) as editor:
            confirmed.add(editor.stdout.readline().strip())
            time.sleep(chance.uniform(0, 0.2))
            editor.kill()
            confirmed.update(line.strip() for line in editor.stdout if line.endswith("\n"))
        assert confirmed <= {decision.phrase for decision in DecisionStore(Enseigne(tmp_path).workspace).active()}


def test_two_builds_at_once(graph, cli):
    with graph.workspace.building():
        assert "Another build is running" in cli("build", "-w", graph.root, ok=False).stderr
        assert still_serves(graph) == {"+33536490101"}
    completes(graph)


@pytest.mark.parametrize("pattern", ["index/**/*.idx", "store/*.sst"])
def test_a_cut_snapshot_file_is_named_and_rebuilt(graph, cli, pattern):
    victim = max(graph.snapshot.folder.glob(pattern), key=lambda path: path.stat().st_size)
    os.truncate(victim, 100)
    assert victim.name in cli("status", "-w", graph.root, ok=False).stderr
    completes(graph)


def test_cut_archives_readings_and_stage_files_are_made_again(graph):
    for pattern in ("archive/*/*.warc.gz", "readings/*/*", "observed/*.parquet", "registry/tables/*.parquet"):
        for path in list(graph.root.glob(pattern)) or pytest.fail(pattern):
            os.truncate(path, path.stat().st_size // 2)
    assert still_serves(graph) == {"+33536490101"}
    completes(graph)
    assert values(graph, ROOFER, "schema:telephone") == {"+33536490201"}


def test_applying_decisions_over_a_cut_archive_loses_no_fact(graph):
    os.truncate(next(graph.root.glob(f"archive/*/*{ROOFER.domain}.warc.gz")), 50)
    with pytest.raises(EnseigneError, match=ROOFER.domain):
        graph.apply()
    assert values(graph, ROOFER, "schema:telephone") == {"+33536490201"}
    completes(graph)


POISON = """
import os
from extractors.site import SiteReader
read = SiteReader.read
SiteReader.read = lambda self, pages: os._exit(9) if any(b"POISON" in page.body for page in pages) else read(self, pages)
"""


def test_a_page_that_kills_its_worker_is_named_and_skipped(cli, tmp_path):
    given = inputs(tmp_path, [CARPENTER, ROOFER])
    edit(tmp_path / CARPENTER.domain / "mentions-legales.html", "Hébergement", "POISON")
    (tmp_path / "sitecustomize.py").write_text(POISON)
    options = ["--registry", given["registry"], "--websites", given["websites"], "--jobs", 1]
    done = cli("build", "-w", tmp_path / "workspace", *options, PYTHONPATH=str(tmp_path))
    assert f"A worker died reading https://{CARPENTER.domain}/mentions-legales.html" in done.stderr
    graph = Enseigne(tmp_path / "workspace")
    assert values(graph, CARPENTER, "schema:telephone") and values(graph, ROOFER, "schema:telephone")
    assert any("died" in rejection["reason"] for rejection in graph.explain(CARPENTER.siren)["rejected"])


@pytest.fixture
def small_disk(tmp_path):
    """A real file system that can be resized."""
    (disk := tmp_path / "disk").mkdir()
    if not shutil.which("mount") or subprocess.call(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk]):
        pytest.skip("mounting a small disk needs root on Linux")
    yield disk, lambda size: subprocess.check_call(["mount", "-o", f"remount,size={size}", disk])
    subprocess.check_call(["umount", "--lazy", disk])


def test_a_full_disk(graph, cli, small_disk):
    disk, resize = small_disk
    graph = Enseigne(shutil.copytree(graph.root, disk / "workspace"))
    before = triples(graph.snapshot)
    for room in (20_000, 3_000_000, 9_000_000):
        resize(shutil.disk_usage(disk).used + room)
        assert "disk is full" in cli("build", "-w", graph.root, ok=False).stderr
        assert still_serves(graph) == {"+33536490101"} and triples(graph.snapshot) == before
    resize("200m")
    completes(graph)


def test_a_workspace_from_a_newer_release_is_left_alone(cli, tmp_path):
    (tmp_path / "workspace.json").write_text('{"format": 99}')
    for command in ("status", "build"):
        assert "newer format 99" in cli(command, "-w", tmp_path, ok=False).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["workspace.json"]
