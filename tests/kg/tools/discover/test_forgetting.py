from kg.tools.forget import forget
from tests.support.build import files_holding
from tests.support.discovery import names


def test_a_name_leaves_the_keywords_and_pages_of_a_crawl(town):
    about = "<p>Ysaure Kervadec pose des ardoises. Demandez Ysaure Kervadec.</p>"
    neighbour = town.firm("voisin", "roofer", [("http://voisin.example/ysaure-kervadec", "Ysaure Kervadec")], about)
    town.discover(town.firm("depart", "roofer", [neighbour]), name="p")
    assert files_holding(town.workspace.discovery, "kervadec")
    forget(town.workspace, town.configured, ["Ysaure Kervadec"])
    assert files_holding(town.workspace.root, "kervadec", "ysaur") == []
    assert "voisin" in names(town.discover(name="p"))
