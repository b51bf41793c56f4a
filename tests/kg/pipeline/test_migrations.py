"""Workspaces as a release wrote them. The archives are never made again: every later release must open them."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from kg import Enseigne, EnseigneError
from kg.core import files
from kg.core.settings import load_settings
from kg.core.workspace import FORMAT, Workspace
from kg.graph.snapshots import all_snapshots, find_snapshot
from kg.pipeline.migrations import MIGRATIONS
from kg.pipeline.migrations.disclosure import reviewed
from kg.pipeline.migrations.stems import restem_crawls
from kg.sources.discovery.crawl_log import LogEntry
from kg.sources.discovery.keywords import keys_of
from kg.sources.discovery.reading import PageReading
from kg.sources.discovery.session import CRAWL_LOG_FILE, PROFILE_FILE, Session
from tests.support.build import CARPENTER, ROOFER, files_holding, triples, values

FIXTURES = Path(__file__).parents[2] / "fixtures"
# Three snapshots, less their stores and indexes. The potter objected before the last, and the garage was forgotten.
HISTORY = "workspace-format-1-history.tar.xz"
TILER, BAKER, POTTER, PLUMBER, GARAGE = "000960013", "000960021", "000960039", "000960047", "000960054"


def unpacked(name, folder):
    shutil.unpack_archive(FIXTURES / name, folder, **({"filter": "data"} if name == HISTORY else {}))
    return Enseigne(folder, jobs=1)


def decisions(graph):
    return {path: path.read_bytes() for path in (graph.root / "decisions").rglob("*") if path.is_file()}


def said_of(graph, siren, predicate):
    return {row["v"] for row in graph.query(f'SELECT ?v {{ ?f ens:siren "{siren}"; {predicate} ?v }}')}


def test_every_format_has_its_migration():
    assert list(MIGRATIONS) == list(range(2, FORMAT + 1))


def test_a_workspace_of_format_1_opens_whole_and_builds_on(tmp_path):
    graph = unpacked("workspace-format-1.zip", tmp_path)
    published, decided = (tmp_path / "snapshots" / "CURRENT").read_text().strip(), decisions(graph)
    assert graph.status()["counts"]["firms"] == 2
    assert (graph.snapshot.id, graph.workspace.format(), decisions(graph)) == (published, FORMAT, decided)
    for step in (graph.validate, graph.apply, graph.build):
        step()
        assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101", "+33536495555"}  # one is a correction
        assert values(graph, CARPENTER, "^ens:about/ens:basis") >= {"observed", "corrected"}
        assert values(graph, CARPENTER, "schema:faxNumber") == set()  # forgotten
        assert "43.91B" in values(graph, ROOFER, "ens:activity/skos:notation")
        assert graph.query('ASK { naf:43.91B skos:altLabel "mise hors d\'eau"@fr }')  # a reviewer's phrase
        assert ROOFER.siren in {hit.siren for hit in graph.search("roofers").hits}
        assert graph.search("Larrivet").hits[0].siren == CARPENTER.siren
        assert graph.diff("roofs").rows.filter(change="departure").is_empty()
        assert graph.explain(CARPENTER.siren)["rejected"]
        assert graph.validate().conforms


def test_history_and_decisions_survive_and_people_become_private(tmp_path):
    graph = unpacked(HISTORY, tmp_path)
    origins = sorted(path.name for path in tmp_path.glob("snapshots/*/"))
    assert files_holding(tmp_path / "snapshots", "Lavergnat")

    assert sorted({snapshot.origin for snapshot in all_snapshots(graph.workspace)}) == origins
    assert find_snapshot(graph.workspace, "january").id == origins[1]
    assert graph.diff("roofs").rows.select("change", "name").rows() == [("arrival", "TUILES NEUVES")]
    assert files_holding(tmp_path, "Lavergnat", "Linottes") == ["inputs/websites.csv"]
    for step in (lambda: None, graph.build, lambda: graph.rollback("january")):
        step()
        assert said_of(graph, BAKER, "schema:url") == {"http://fournil-des-quais.example/"}  # pinned
        assert said_of(graph, PLUMBER, "schema:url") == set()  # rejected
        assert said_of(graph, TILER, "schema:faxNumber") == {"+33536496199"}  # added
        assert said_of(graph, TILER, "ens:topic") == {"https://materials.example/slate"}  # a scheme of one's own
        assert said_of(graph, GARAGE, "rdfs:label") == said_of(graph, POTTER, "schema:url") == set()
        public = "\n".join(triples(graph.snapshot, personal=False)).lower()
        assert [word for word in ("kerbrizou", "ozvald", "639981122", "06 39 98", "lavergnat") if word in public] == []
        assert "+33639981122" in said_of(graph, TILER, "schema:telephone")  # the operator still sees it


@pytest.mark.parametrize("renames", [0, 1], ids=["before the swap", "during the swap"])
def test_an_upgrade_that_fails_loses_nothing_and_goes_on(tmp_path, monkeypatch, renames):
    graph, rename, left = unpacked("workspace-format-1.zip", tmp_path), files.replace, iter(range(renames))

    def failing(source, target):
        if source.is_dir() and next(left, None) is None:
            raise PermissionError("in use")
        rename(source, target)

    with monkeypatch.context() as patched, pytest.raises(EnseigneError, match=r"could not be upgraded: in use"):
        patched.setattr(files, "replace", failing)
        graph.status()
    assert Workspace(tmp_path).format() == 1
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101", "+33536495555"}
    assert not (tmp_path / "upgrade").exists()


def test_a_damaged_marker_says_how_to_mend_it(demo_copy):
    before = triples(Enseigne(demo_copy.root).snapshot)
    demo_copy.marker.write_text("{")
    with pytest.raises(EnseigneError, match="is damaged") as error:
        Enseigne(demo_copy.root).status()
    advice = json.dumps({"format": 1})
    assert advice in str(error.value)
    demo_copy.marker.write_text(advice)
    assert triples(Enseigne(demo_copy.root).snapshot) == before


def test_a_contact_that_was_private_stays_so(tmp_path):
    """Who the site's people were is no longer known, so today's rule cannot clear a mailbox."""
    unpacked("workspace-format-1.zip", tmp_path)
    tables = all_snapshots(Workspace(tmp_path))[0].tables
    facts = tables.read("facts")
    mailbox = facts.filter(kind="phone", basis="observed").head(1)
    mailbox = mailbox.with_columns(kind=pl.lit("email"), value=pl.lit("contact@toits.example"), personal=True)
    tables.write("facts", pl.concat([facts, mailbox]))
    assert reviewed(tables)["facts"].filter(value="contact@toits.example")["personal"].to_list() == [True]


def test_crawls_get_todays_stems_whatever_is_damaged(tmp_path):
    workspace, settings = Workspace(tmp_path), load_settings()
    for name in ("cut", "roofs"):
        (workspace.discovery / name).mkdir(parents=True)
        (workspace.discovery / name / PROFILE_FILE).touch()
    (workspace.discovery / "cut" / CRAWL_LOG_FILE).write_bytes(b"no database" * 100)
    old = PageReading("Toits", "fr", {"old-stem": 1.0}, {"old-stem": "couvreurs"})
    with Session(workspace, settings, "roofs") as session:
        session.crawl_log.record(LogEntry("http://toits.example/", "read", reading=old))
    (key,) = keys_of("couvreurs", "fr")
    for _ in ("once", "again, as after a kill"):
        restem_crawls(workspace, settings)
        with Session(workspace, settings, "roofs") as session:
            ((_, new),) = session.crawl_log.pages()
        assert (new.keywords, new.labels) == ({key: 1.0}, {key: "couvreurs"})


def test_a_damaged_snapshot_and_a_lost_marker_do_not_keep_the_workspace_shut(tmp_path):
    graph = unpacked("workspace-format-1.zip", tmp_path)
    [facts] = tmp_path.glob("snapshots/*/tables/facts.parquet")
    content = facts.read_bytes()
    facts.write_bytes(content[:4] + b"\xff" * 1000 + content[1004:])
    (tmp_path / "workspace.json").unlink()
    graph.build()
    assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101", "+33536495555"}
    with pytest.raises(EnseigneError, match="damaged"):
        graph.rollback()
