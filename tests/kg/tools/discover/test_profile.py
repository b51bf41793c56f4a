import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.sources.discovery.profile import Profile
from ontologies.errors import InputError
from tests.support.discovery import names

ROOFING = "http://id.insee.fr/codes/nafr2/sousClasse/43.91B"


def edit(town, *changes):
    path = town.workspace.discovery / "p/profile.toml"
    text = path.read_text(encoding="utf-8")
    for pattern, replacement in changes:
        text, count = re.subn(pattern, replacement, text, count=1, flags=re.MULTILINE)
        assert count, pattern
    path.write_text(text, encoding="utf-8")


def test_a_profile_holds_weighted_keywords_and_concepts(town, caplog):
    caplog.set_level("INFO", "enseigne")
    profile = town.discover(town.street(), max_pages=0).profile
    assert {"toiture", "pose de gouttières"} <= profile.keywords.keys()
    assert Profile.heaviest(profile.concepts)[0] == (ROOFING, 1)
    assert len(re.search("Keywords: (.*)", caplog.text)[1].split(", ")) == 10
    assert town.fetched() == ["depart"]


def test_edits_of_the_file_change_the_ranking(town):
    town.discover(town.street(), name="p")
    edit(
        town, (r"^\[keywords\]", '[keywords]\n"Pains au levain" = 50'), (r"^\[concepts\].*", '[concepts]\n"10.71C" = 9')
    )
    results = town.discover(name="p", max_pages=0)
    assert names(results)[0] == "fournil"
    assert results.profile.concepts["http://id.insee.fr/codes/nafr2/sousClasse/10.71C"] == 9


def test_an_excluded_term_rules_pages_out(town):
    town.discover(town.street(), name="p")
    edit(town, (r"^exclude = \[\]", 'exclude = ["croissant", "vidanges"]'))
    assert set(names(town.discover(name="p", max_pages=0))) == {"voisin", "lointain"}


def test_feedback_updates_the_profile_and_spares_the_users_edits(town):
    before = town.discover(town.street(), name="p")
    edit(
        town,
        (r'^"toiture" = .*\n', ""),
        (r'^"tuiles" = .*', '"tuiles" = 7'),
        (r"^\[keywords\]", '[keywords]\n"lauze" = 2'),
    )
    marks = {"fournil.example": True, "http://pistons.example/": False}
    after = town.discover(name="p", max_pages=0, marks=marks)
    keywords = after.profile.keywords
    assert "levain" in keywords.keys() - before.profile.keywords.keys()
    assert ("toiture" in keywords, keywords["tuiles"], keywords["lauze"]) == (False, 7, 2)
    assert [page.url for page in after.rejected] == ["http://pistons.example/"]
    undone = town.discover(name="p", max_pages=0, marks=dict.fromkeys(marks)).profile
    assert not {"levain", "toiture"} & undone.keywords.keys()


def test_marking_a_page_irrelevant_lowers_the_terms_it_shares(town):
    mixed = town.firm("mixte", "baker", extra="<p>Zinguerie, zinguerie et zinguerie, toujours la zinguerie.</p>")
    before = town.discover(town.firm("depart", "roofer", [mixed]), name="p").profile.keywords
    assert town.discover(name="p", marks={mixed: False}).profile.keywords["zinguerie"] < before["zinguerie"]


def test_unknown_pages_profiles_and_values_are_refused_by_name(town):
    town.discover(town.street(), name="p", max_pages=0)
    for options, message in [
        ({"name": "p", "marks": {"http://ailleurs.example/": True}}, "not among the pages"),
        ({"name": "q"}, "This workspace has: p"),
        ({"name": "../p"}, "cannot name a profile"),
        ({"name": "p", "delta": 2}, "delta"),
        ({"name": "p", "linker": "none"}, "--fresh"),
        ({}, "at least one example"),
    ]:
        with pytest.raises(InputError, match=message):
            town.discover(**options)
    assert town.discover(name="p", linker="none", fresh=True, max_pages=0).profile.concepts == {}


@pytest.mark.parametrize(
    ("line", "message"),
    [("[keywords]\nzinc = 0,5", "line 3"), ("[keywords]\nzinc = -1", "keywords.zinc"), ("detla = 1", "detla")],
)
def test_a_faulty_file_names_its_fault(tmp_path, line, message):
    (path := tmp_path / "profile.toml").write_text(f"examples = []\n{line}", encoding="utf-8")
    with pytest.raises(InputError, match=message):
        Profile.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_however_an_editor_saved_it(tmp_path, encoding):
    (path := tmp_path / "profile.toml").write_bytes('examples = []\r\n[keywords]\r\n"œil-de-bœuf" = 1'.encode(encoding))
    assert Profile.load(path).keywords == {"œil-de-bœuf": 1}


@given(st.text(), st.floats(0.001, 1000))
def test_any_term_survives_the_file(tmp_path_factory, text, weight):
    profile = Profile(examples=[text], keywords={text: weight}, concepts={text: 1})
    profile.save(path := tmp_path_factory.getbasetemp() / "any.toml", {text: text})
    assert Profile.load(path) == profile
