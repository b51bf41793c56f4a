"""Workspaces as a release wrote them. The archives are never made again: every later release must open them."""

import zipfile
from pathlib import Path

from kg import Enseigne
from tests.support.build import CARPENTER, ROOFER, values


def test_a_workspace_of_format_1_opens_whole_and_builds_on(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "fixtures" / "workspace-format-1.zip") as archive:
        archive.extractall(tmp_path)
    graph = Enseigne(tmp_path)
    assert graph.status()["counts"]["firms"] == 2
    for step in (graph.validate, graph.apply, graph.build):
        step()
        assert values(graph, CARPENTER, "schema:telephone") == {"+33536490101", "+33536495555"}  # one is a correction
        assert values(graph, CARPENTER, "schema:faxNumber") == set()  # forgotten
        assert "43.91B" in values(graph, ROOFER, "ens:activity/skos:notation")
        assert graph.query('ASK { naf:43.91B skos:altLabel "mise hors d\'eau"@fr }')  # a reviewer's phrase
        assert graph.search("Larrivet").hits[0].siren == CARPENTER.siren
        assert graph.diff("roofs").rows.filter(change="departure").is_empty()
        assert graph.explain(CARPENTER.siren)["rejected"]
        assert graph.validate().conforms
