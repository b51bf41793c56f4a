"""What a new user meets first: the wheel, the demo and the help."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_wheel

from tests.support.manual import shows, transcripts

ROOT = Path(__file__).parents[2]


def test_the_wheel_alone_runs_the_demo(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "installed")
    assert {path.name for path in tmp_path.glob("installed/*") if path.suffix != ".dist-info"} == {
        "kg",
        "extractors",
        "ontologies",
    }
    installed = {"PYTHONPATH": str(tmp_path / "installed")}
    where = [sys.executable, "-c", "from kg.core.files import data_folder; print(data_folder('shapes'))"]
    assert subprocess.check_output(where, cwd=tmp_path, env=os.environ | installed, text=True).startswith(str(tmp_path))
    said = cli("demo", "--no-serve", cwd=tmp_path, **installed).stdout
    assert "ETABLISSEMENTS LARRIVET, registered as 43.91A" in said and "travaux de zinguerie" in said
    assert [
        shows(output, said) for command, output in transcripts(ROOT / "docs" / "tutorial.md") if command[0] == "demo"
    ] == [True]


def test_the_demo_refuses_a_workspace_of_real_firms(cli, tmp_path):
    (tmp_path / "recipe.json").write_text('{"communes": ["Pau"], "live": true}')
    assert "holds real firms" in cli("demo", "--no-serve", "-w", tmp_path, ok=False).stderr


@pytest.mark.parametrize("command", [["--help"], ["status"], ["query", "ASK {}"]], ids=" ".join)
def test_light_commands_load_nothing_heavy(cli, demo_workspace, command):
    done = cli(*command, ENSEIGNE_WORKSPACE=str(demo_workspace.root), PYTHONPROFILEIMPORTTIME="1")
    loaded = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "typer" in loaded and not loaded & {"spacy", "polars", "rdflib", "flask"}
