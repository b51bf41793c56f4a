import re

import pytest

from extractors.text import wordlists
from extractors.text.patterns import PatternFile


@pytest.fixture
def file(tmp_path, monkeypatch):
    content = """
    places = "point point-de-vente salle_d'eau s.a."
    made = ['(concu|cree) par', 'logo[ (]']
    credits = ['site <MADE>']
    """
    (tmp_path / "invented.toml").write_text(content, encoding="utf-8")
    monkeypatch.setattr(wordlists, "DATA_FOLDER", tmp_path)
    return PatternFile("invented")


def test_words_are_taken_literally_and_the_longest_wins(file):
    found = file.compile("<PLACES>").findall("point de vente, salle d'eau, sxax, point")
    assert found == ["point de vente", "salle d'eau", "point"]


def test_wordings_may_use_other_lists_and_their_brackets_capture_nothing(file):
    pattern = file.compile(r"<CREDITS> ?(?P<name>\w+)", re.I)
    assert pattern.groups == 1
    assert pattern.findall("Site cree par Nuagerie, site logo(Veltor), logo Autre") == ["Nuagerie", "Veltor"]
