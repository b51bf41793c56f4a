from werkzeug import Response

from kg.tools.forget import forget
from tests.support.build import files_holding
from tests.support.discovery import article, names


def test_a_name_leaves_the_keywords_and_pages_of_a_crawl(town):
    about = "<p>Ysaure Kervadec pose des ardoises. Demandez Ysaure Kervadec.</p>"
    neighbour = town.firm("voisin", "roofer", [("http://voisin.example/ysaure-kervadec", "Ysaure Kervadec")], about)
    town.discover(town.firm("depart", "roofer", [neighbour]), name="p")
    assert files_holding(town.workspace.discovery, "kervadec")
    forget(town.workspace, town.configured, ["Ysaure Kervadec"])
    assert files_holding(town.workspace.root, "kervadec", "ysaur") == []
    assert "voisin" in names(town.discover(name="p"))


def test_a_forgotten_name_is_not_kept_from_a_page_whose_charset_is_only_in_its_header(town):
    page = article("roofer", "Toits", extra="<p>Ysaure Lecœur pose des ardoises.</p>")
    body = page.replace('<meta charset="utf-8">', "").encode("iso-8859-15")
    site = town.site("toits.example", {"/": Response(body, content_type="text/html; charset=iso-8859-15")})
    forget(town.workspace, town.configured, ["Ysaure Lecœur"])
    town.discover(site, name="p", max_pages=0)
    assert files_holding(town.workspace.discovery, "ardoise")
    assert files_holding(town.workspace.discovery, "ysaur") == []
