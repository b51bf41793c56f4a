import os

import pytest

from kg.core.settings import load_settings
from kg.graph.snapshots import current_snapshot
from kg.pipeline.context import RunContext, TableSet
from kg.pipeline.recipe import Recipe
from kg.pipeline.stages import observe


@pytest.fixture
def run(demo_copy):
    return RunContext.start(demo_copy, load_settings(demo_copy.root), Recipe(), current_snapshot(demo_copy), None)


def observed(run, folder):
    tables = observe.observe(run, TableSet.of(run.previous), folder)
    return {name: rows.sort("siren", maintain_order=True).rows() for name, rows in tables.by_name().items()}


def test_workers_attach_the_same_facts_as_one_process(run, tmp_path, monkeypatch):
    alone = observed(run, tmp_path / "alone")
    monkeypatch.setattr(observe, "FIRMS_PER_BATCH", 2)
    assert len({fact[0] for fact in alone["facts"]}) > 2
    assert observed(run, tmp_path / "shared") == alone


def test_facts_are_worked_out_again_only_under_other_rules_or_after_damage(run, tmp_path, monkeypatch):
    first, calls, work = observed(run, tmp_path), [], observe._tables
    monkeypatch.setattr(observe, "_tables", lambda *arguments: calls.append(1) or work(*arguments))
    assert observed(run, tmp_path) == first and not calls
    os.truncate(tmp_path / "texts.parquet", 100)
    assert observed(run, tmp_path) == first and len(calls) == 1
    monkeypatch.setattr(observe, "observation_rules", lambda: "others")
    assert observed(run, tmp_path) == first and len(calls) == 2
