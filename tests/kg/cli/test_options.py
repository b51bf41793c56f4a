"""No command ignores an option that it accepts."""

import ast
import inspect
import os
import textwrap

import pytest

from kg.cli.main import all_commands
from kg.core.settings import load_settings
from ontologies.errors import InputError
from tests.kg.cli.test_mistakes import leaves


def root_command():
    root = all_commands()
    return root


def test_every_command_reads_every_parameter():
    unread = {}
    for command in leaves(root_command()):
        function = ast.parse(textwrap.dedent(inspect.getsource(inspect.unwrap(command.callback)))).body[0]
        read = {node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name)}
        # One with a callback acts through the settings, as the next test shows.
        if names := [each.name for each in command.params if each.name not in read and not each.callback]:
            unread[command.name] = names
    assert unread == {}


@pytest.mark.parametrize("setting", ["offline", "allow_private"])
def test_the_network_options_reach_the_settings_of_every_command_and_end_with_it(monkeypatch, setting):
    monkeypatch.delenv("ENSEIGNE_OFFLINE")
    for command in leaves(root_command()):
        command.params = [each for each in command.params if each.name == setting]
        with command.make_context(command.name, [f"--{setting.replace('_', '-')}"]):
            assert getattr(load_settings(), setting), command.name
        assert f"ENSEIGNE_{setting.upper()}" not in os.environ


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("audit -o sheet.csv --author Zoé", "--author"),
        ("discover --list --top 3", "--top"),
        ("discover site.example --webhook http://localhost/", "--webhook"),
        ("discover --profile roofs --max-pages 0 --monitor", "--monitor"),
        ("export --format parquet --shard-size 10", "--shard-size"),
        ("query --examples --format csv", "--format"),
        ("query --examples zinc-work-in-pujols", "An argument"),
        ("list couvreur -o roofs.csv --format jsonl", "--format"),
        ("serve --store-graph urn:graph", "--store-graph"),
        ("vocab import --name mine", "--name"),
        ("vocab suggest 43.91B --nb-topics 3", "--nb-topics"),
        ("vocab suggest 43.91B --method lda --limit 3", "--limit"),
        ("vocab review --queue --kind job", "--kind"),
        ("vocab review --from sheet.csv -o other.csv", "--output"),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused(demo_workspace, monkeypatch, tmp_path, line, option):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=f"^{option} has no effect"):
        root_command().main([*line.split(), "-w", str(demo_workspace.root)], standalone_mode=False)


def test_a_format_that_cannot_hold_the_answer_is_reported(cli, demo_workspace):
    done = cli("query", "ASK { ?s ?p ?o }", "--format", "turtle", "-w", demo_workspace.root)
    assert "Choose among csv, tsv, json, xml" in done.stderr


def test_settings_names_those_of_a_workspace_without_their_values(cli, tmp_path):
    (tmp_path / "settings.env").write_text("ENSEIGNE_EDIT_TOKEN=a-long-enough-token\n")
    printed = cli("settings", "-w", tmp_path).stdout
    assert "ENSEIGNE_EDIT_TOKEN" in printed.splitlines()[-1] and "a-long-enough-token" not in printed
