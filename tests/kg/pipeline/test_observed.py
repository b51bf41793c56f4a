from kg.core.storage import Storage
from kg.graph.tables import SCHEMAS
from kg.pipeline import observed
from kg.pipeline.readings import Readings
from tests.support.build import built


def test_workers_attach_the_same_facts_as_one_process(tmp_path, monkeypatch):
    graph = built(tmp_path)
    frames = {name: graph.snapshot.tables.read(name) for name in SCHEMAS}
    vocabulary = graph.snapshot.vocabulary()
    readings = Readings.prepare(Storage.of(graph.workspace, graph.settings), vocabulary)
    monkeypatch.setattr(observed, "FIRMS_PER_BATCH", 2)
    alone = observed.observe(frames, readings, vocabulary, tmp_path / "alone")
    shared = observed.observe(frames, readings, vocabulary, tmp_path / "shared", graph.settings)
    assert alone["facts"]["siren"].n_unique() == 3
    for name, rows in alone.items():
        assert shared[name].sort("siren", maintain_order=True).equals(rows.sort("siren", maintain_order=True))
