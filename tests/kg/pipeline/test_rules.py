"""Each cached stage is run in a fresh process. A file that it uses and its rules miss would leave stale results."""

import subprocess
import sys
from pathlib import Path

import pytest

from kg.core.cache import ROOT, rule_files

WATCHED = """
import atexit, importlib, sys
from pathlib import Path
sys.addaudithook(lambda event, details: event == "open" and print(details[0]))
atexit.register(lambda: [print(getattr(each, "__file__", "")) for each in list(sys.modules.values())])
for module in sys.argv[3:]:
    importlib.import_module(module)
from kg.core.settings import load_settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.graph.snapshots import current_snapshot
workspace, scratch = Workspace(Path(sys.argv[1])), Path(sys.argv[2])
snapshot, storage, settings = current_snapshot(workspace), Storage(sys.argv[1]), load_settings(None)
frames = {name: snapshot.tables.read(name) for name in ("firms", "establishments", "managers", "sites")}
"""
STAGES = {
    ("kg.pipeline.readings",): """
from kg.pipeline.readings import Archive, Readings
for visit in Archive(storage).visits():
    Readings(storage).read(Archive(storage).pages(visit.site))
""",
    ("kg.pipeline.readings", "kg.pipeline.firm_facts"): """
from kg.pipeline.firm_facts import firm_records, site_tables
from kg.pipeline.readings import Readings
records = firm_records(frames, frames["sites"].drop_nulls("digest")).to_dicts()
site_tables([(each, Readings(storage).get(each["site"]).reading, "") for each in records], snapshot.vocabulary())
""",
    ("kg.sources.registry.loading", "kg.curation.privacy.forgotten"): """
from kg.pipeline.recipe import Recipe
from kg.sources.registry import Selection, load_registry
load_registry(Recipe.load(workspace.root / "recipe.json").registry, Selection(), scratch, settings)
""",
    ("kg.graph.store", "kg.search.indexing"): """
import shutil
from kg.graph.snapshots import Snapshot
from kg.graph.store import write_stores
from kg.graph.triples.render import renderer_of
from kg.search.indexing import write_index
copy = Snapshot(shutil.copytree(snapshot.folder, scratch / "copy", ignore=shutil.ignore_patterns("store*", "index")))
write_stores(copy, renderer_of(copy), None, frames["firms"]["siren"], 1)
write_index(copy, None, frames["firms"]["siren"])
""",
}


@pytest.mark.parametrize("modules", STAGES, ids="+".join)
def test_a_stage_uses_no_file_that_its_rules_miss(demo_workspace, tmp_path, modules):
    command = [sys.executable, "-c", WATCHED + STAGES[modules], demo_workspace.root, tmp_path, *modules]
    opened = {Path(line) for line in subprocess.check_output(command, text=True).splitlines()}
    ours = {path for path in opened if path.is_relative_to(ROOT) and path.is_file()}
    packages = ("kg", "extractors", "ontologies", "shapes", "sparql")
    data = {path for path in ours if path.relative_to(ROOT).parts[0] in packages and ".py" not in path.name}
    # Python also runs each package's `__init__`, which may load modules that the stage never calls.
    folders = {folder for path in rule_files(*modules) for folder in path.relative_to(ROOT).parents[:-2]}
    files = rule_files(*modules, *(".".join(folder.parts) for folder in folders))
    assert data and data <= set(files)
    if modules == ("kg.pipeline.readings",):
        loaded = {path for path in ours if path.is_relative_to(ROOT / "extractors") and path.suffix == ".py"}
        assert loaded and {path for path in loaded if path.name != "__init__.py"} <= set(files)
