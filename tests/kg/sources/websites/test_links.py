"""A local site is a folder or file that the row plainly names."""

import pytest

from kg import InputError
from kg.core.settings import Settings
from kg.curation.corrections.site_pins import Decisions, decide
from kg.curation.site_lists import read_links
from kg.pipeline.opening import open_workspace
from kg.sources.websites.history import add_proven, proven_before
from tests.support.build import write_csv, write_site
from tests.support.enrich import write_lines

SIREN = "000900019"


@pytest.fixture
def office(tmp_path):
    for folder in ("lists/sites/roofer", "beside", "work"):
        write_site(tmp_path / folder, {"index.html": "<p>Madame, Monsieur</p>"})
    return open_workspace(tmp_path / "work" / "workspace", create=True)


def links(tmp_path, office, *cells):
    path = write_csv(tmp_path / "lists" / "sites.csv", ({"siren": SIREN, "site": cell} for cell in cells))
    return list(read_links(path, office))


def test_cells_that_point_at_the_operators_own_files_are_set_aside(tmp_path, office):
    nameless = [".", "..", "/", "./", ".\\", "../..", "...", "~", "~/", "C:\\", "sites/..", "sites/roofer/../"]
    assert all("names no site" in link.fault for link in links(tmp_path, office, *nameless))
    wide = {"../lists": "this list", str(tmp_path): "this list", "sites.csv": "this list", "../work": "the workspace"}
    for link, what in zip(links(tmp_path, office, *wide), wide.values(), strict=True):
        assert what in link.fault


def test_a_named_folder_or_file_is_a_site(tmp_path, office):
    found = links(tmp_path, office, "sites/roofer", "./sites/roofer/", "../beside", "../beside/index.html", "a.example")
    assert [link.fault for link in found] == [None] * 5


def test_pins_follow_the_same_rule(tmp_path, office, caplog):
    for site in (".", str(tmp_path)):
        with pytest.raises(InputError, match=r"names no site|holds the workspace"):
            decide(office, SIREN, site, "pin")
    office.decisions.mkdir()
    rows = (f"00090001{rank},{site},pin" for rank, site in enumerate(("..", tmp_path, tmp_path / "beside")))
    write_lines(office.decisions / "websites.csv", "siren,site,decision", *rows)
    assert Decisions.of(office).pins == {"000900012": str(tmp_path / "beside")}
    assert "row 2 is set aside" in caplog.text and "row 3 is set aside" in caplog.text


def test_a_remembered_lead_that_holds_the_workspace_is_not_read_again(tmp_path, office):
    sites = [str(tmp_path / "work"), str(tmp_path / "beside")]
    add_proven(office, Settings(), [(SIREN, site, "enrich") for site in sites])
    assert [lead.site for lead in proven_before(office, Settings())[SIREN]] == sites[1:]
