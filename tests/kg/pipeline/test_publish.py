import gc

from kg import Enseigne
from kg.pipeline.context import TableSet
from kg.pipeline.stages import publish
from kg.sources.registry import Registry


def tables_in_memory():
    gc.collect()
    return {id(each) for each in gc.get_objects() if type(each) in (TableSet, Registry)}


def test_no_table_is_in_memory_while_the_store_loads(demo_copy, monkeypatch):
    before, alive, patched_from = tables_in_memory(), [], publish.Draft.patched_from
    watched = property(lambda draft: alive.append(tables_in_memory() - before) or patched_from.fget(draft))
    monkeypatch.setattr(publish.Draft, "patched_from", watched)
    graph = Enseigne(demo_copy.root)
    graph.build()
    graph.forget("05 36 49 01 01")
    assert alive == [set(), set()]


def test_a_snapshot_that_other_rules_made_is_not_patched(demo_copy):
    previous = Enseigne(demo_copy.root).snapshot
    for key in (None, "release", "observation_rules", "rendering_rules"):
        manifest = previous.manifest | {key: "other"}
        draft = publish.Draft(previous, manifest, None, previous, publish.NO_FIRMS, may_patch=True)
        assert (draft.patched_from is not None) == (key in (None, "release"))
