"""The manual agrees with the product: its links lead somewhere, its paths exist, and its examples give what it shows."""

import re
from pathlib import Path

import pytest

from tests.support.manual import blocks, shows, transcripts

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
ON_THE_DEMO = [
    pytest.param(command, output, id=f"{page.stem}-{command[0]}")
    for page in PAGES
    for command, output in transcripts(page)
    if "enseigne-demo" in command
]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    return {
        re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"
    paths = re.findall(
        r"`((?:kg|extractors|ontologies|shapes|sparql|tests|benchmarks)/[\w./*-]*)`(?!:\n)", prose(page)
    )  # or it heads an example
    assert [path for path in paths if not any(ROOT.glob(path.rstrip("/")))] == []


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()}" not in prose(PAGES[0])] == []


def test_the_page_of_settings_is_what_the_command_prints(cli):
    assert cli("settings").stdout == (DOCS / "reference" / "settings.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("command", "output"), ON_THE_DEMO)
def test_a_command_prints_what_the_manual_shows(cli, demo_workspace, command, output):
    done = cli(*(demo_workspace.root if word == "enseigne-demo" else word for word in command))
    assert shows(output, done.stderr + done.stdout) or shows(output, done.stdout + done.stderr), done.stdout


def test_the_python_examples_run(demo_copy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_copy.root.rename("enseigne-demo")
    examples = blocks(DOCS / "reference" / "python.md", "python")
    assert examples
    exec("\n".join(examples), {})
