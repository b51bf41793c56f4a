from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyproj import Geod

from kg.search.engine import map_points, rank_establishments, search
from kg.search.ranking.highlighting import Highlighter
from kg.search.request import SearchRequest
from kg.search.results import as_json
from kg.search.suggestions import suggest
from ontologies.codes.schemes import concept_iri
from ontologies.errors import InputError
from tests.support.search import (
    LANGON,
    PAU,
    POINTS,
    PUJOLS,
    ZINC,
    firm,
    numbers,
    siren_of,
    siret_of,
    snapshot_of,
    vocabulary,
)


@pytest.fixture
def find(indexed):
    return lambda text="", **options: search(indexed, SearchRequest(text, lang="en", **{"limit": 50} | options))


@pytest.mark.parametrize(
    "text",
    [
        "zingueur près de Pujols-sur-Ciron",
        "ZINGUEURS PRES DE PUJOLS SUR CIRON",
        "zinguer autour de pujol-sur-ciron",
        "je cherche un zingueur à côté de Pujols s/ Ciron",
        "Pujols-sur-Ciron pose de gouttières",
        "zingueur vers Pujols-sur-Ciron (33)",
    ],
)
def test_a_trade_and_a_place_are_understood_and_shown(find, text):
    results = find(text)
    assert [concept.iri for theme in results.reading.themes for concept in theme.concepts] == [ZINC]
    assert (results.reading.place.code, results.reading.place.radius_km, results.reading.words) == (PUJOLS, 20, [])
    assert numbers(results)[0] == 1
    assert 4 not in numbers(results)


def test_those_who_only_declared_a_specialitys_trade_are_shown_apart(find):
    results = find("zingueur")
    [related] = results.alternatives
    assert set(numbers(results)) == {1, 4}
    assert (2 in numbers(related), [reason.basis for reason in related.hits[1].why]) == (True, ["related"])


def test_a_job_is_answered_by_the_trade_that_does_it_after_the_sites_that_show_it(find):
    assert numbers(find("pose de gouttières"))[:2] == [1, 4]
    assert find("pose de gouttières").total == find("couvreur").total


def test_a_broad_concept_finds_what_is_under_it(find):
    assert set(numbers(find("construction"))) == {1, 2, 3, 4, 5, 7, 10, 11}
    assert numbers(find("NAF 43.22")) == numbers(find("4322a")) == [7]


def test_site_and_registry_together_rank_first_then_the_declared_trade_a_sideline_and_the_closed(find):
    assert numbers(find("couvreur à Langon")) == [5, 2, 3, 11]


def test_a_firm_is_near_when_any_establishment_is(find):
    hit = next(hit for hit in find("couvreur", near="Pujols-sur-Ciron", radius=10).hits if hit.siren == siren_of(5))
    assert (hit.siret, hit.town) == (siret_of(5, 1), "Langon")
    assert hit.distance_km == pytest.approx(Geod(ellps="WGS84").inv(*POINTS[PUJOLS], *POINTS[LANGON])[2] / 1000, 0.01)
    assert hit.phone is None
    assert find("groupe océan").hits[0].phone == "+33536490001"


@pytest.mark.parametrize(("radius", "count"), [(8, 1), (8.8, 5), (200, 8)])
def test_a_given_radius_is_exact(find, radius, count):
    assert find("couvreur", near="44.562,-0.354", radius=radius).total == count
    assert find(f"couvreur à moins de {radius} km de Pujols-sur-Ciron").total == count


@pytest.mark.parametrize("near", ["Pau", "64000", "64445", "PAU CEDEX 9", "64000 Pau", "64", "Pyrénées-Atlantiques"])
def test_a_place_is_taken_by_name_or_code(find, near):
    assert numbers(find("couvreur", near=near)) == [4]


def test_an_address_with_no_point_is_at_its_communes_centre_and_shows_no_distance(find):
    assert [(hit.siren, hit.distance_km) for hit in find("couvreur", near="Bazas", radius=5).hits] == [
        (siren_of(10), None)
    ]


@pytest.mark.parametrize(
    ("text", "where", "cause"),
    [
        ("couvreur", {"radius": 10}, "needs a place"),
        ("couvreur à 10 km", {}, "needs a place"),
        ("couvreur", {"near": "Gironde", "radius": 10}, "Gironde has none"),
    ],
)
def test_a_radius_that_cannot_be_honoured_is_refused(find, text, where, cause):
    with pytest.raises(InputError, match=cause):
        find(text, **where)


def test_an_empty_town_is_widened_with_a_note_unless_a_radius_was_given(find):
    results = find("boulanger à Pujols-sur-Ciron")
    assert (numbers(results), "widened to 20 km" in results.reading.notes[0]) == ([6], True)
    assert find("boulanger", near="Pujols-sur-Ciron", radius=2).total == 0


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("dupond", 2),
        ("S.A.R.L. Dupont et fils", 2),
        ("au bon pain", 6),
        ("martin pau", 7),
        ("Café de Bordeaux", 9),
        ("garonne energie", 3),
        ("oeuf", 6),
        ('"feu de bois"', 6),
        ("sans adresse", 14),
        (f"SIRET {siret_of(5, 1)}", 5),
        ("000 900 027", 2),
    ],
)
def test_names_words_and_identifiers_find_their_firm(find, text, first):
    assert numbers(find(text))[0] == first


def test_a_trade_is_found_in_names_of_the_same_root(find):
    assert numbers(find("plombier")) == [7, 13]


def test_a_verb_of_work_neither_splits_a_phrase_nor_rules_firms_out(find):
    results = find("réparer une fuite de toiture")
    assert [theme.text for theme in results.reading.themes] == ["fuite toiture"]
    assert (results.total, results.reading.notes) == (find("couvreur").total, [])


def test_the_head_of_a_long_official_label_names_its_concept(find):
    assert "46" in [concept.code for concept in find("commerce de gros").reading.themes[0].concepts]


def test_quoted_words_must_follow_each_other(find):
    assert find('"bois de feu"').total == 0


def test_a_common_word_is_not_taken_for_a_village(find):
    assert find("escalier en bois").reading.place is None


def test_a_firm_named_after_a_town_outside_the_graph_is_a_name(tmp_path):
    results = search(snapshot_of(tmp_path, [firm(1, "ORANGE"), firm(2, "B")]), SearchRequest("Orange"))
    assert (numbers(results), results.reading.place) == ([1], None)


def test_a_search_that_no_firm_meets_whole_is_relaxed_with_a_note(find):
    results = find("boulanger xylophone")
    assert (numbers(results), results.reading.notes) == (
        [6],
        ['No result has "xylophone" as well: these match the other words.'],
    )


def test_a_ligature_is_marked_whole_and_is_not_its_first_letter():
    text = "Au cœur de la cour, des œufs"
    assert [text[start:end] for start, end in Highlighter([["coeur"], ["oeufs"]]).marks(text)] == ["cœur", "œufs"]
    assert Highlighter([["cour"]]).marks(text) == [(14, 18)]


def test_a_postcode_is_not_taken_for_the_former_code_of_another_town(find):
    assert [value.value for value in find(filters={"town": ["75011"]}).facets["town"] if value.selected] == ["75111"]


def test_reasons_quote_the_site_and_mark_the_words(find):
    for text, marked in [("zingueur", "zinguerie"), ("cuits", "cuit"), ("oeufs", "Œufs")]:
        reason = find(text).hits[0].why[0]
        assert [reason.quote[start:end] for start, end in reason.marks] == [marked]
        assert reason.page.endswith(".example/")


def test_personal_data_is_neither_shown_nor_searchable(find, indexed):
    assert "odile" not in as_json(find("lacoste"))
    assert find("odile").total == 0
    assert 8 not in numbers(find()) + numbers(find("couvreur")) + numbers(find("Langon"))
    assert [(hit.name, hit.town) for hit in find(siren_of(8)).hits] == [(None, None)]


def test_every_facet_count_is_what_choosing_it_finds(find):
    facets = find("construction").facets
    assert {value.value: value.count for value in facets["has_site"]} == {"true": 5, "false": 4}
    for name, values in facets.items():
        for value in values:
            assert find("construction", filters={name: [value.value]}).total == value.count, (name, value)


def test_values_of_a_facet_add_up_and_facets_narrow_each_other(find):
    results = find(filters={"town": [PAU, "Pujols-sur-Ciron"], "activity": ["43"], "has_site": ["true"]})
    assert sorted(numbers(results)) == [1, 4]
    assert {value.value: value.selected for value in results.facets["town"]}.items() >= {(PAU, True), (LANGON, False)}


def test_pages_rank_and_points_agree_with_the_whole_result(find, indexed):
    whole = find("couvreur")
    assert [numbers(find("couvreur", limit=1, offset=offset))[0] for offset in range(whole.total)] == numbers(whole)
    assert find("couvreur", offset=10**30).hits == find("couvreur", limit=0).hits == []
    assert rank_establishments(indexed, "couvreur", 3) == [(hit.siret, hit.score) for hit in whole.hits[:3]]
    shown = map_points(indexed, SearchRequest("couvreur"), 3)
    assert [point.siret for point in shown.points] == [hit.siret for hit in whole.hits[:3]]
    assert (shown.over_limit, shown.unlocated) == (whole.total - 3, 0)
    assert map_points(indexed, SearchRequest("sans adresse"), 3).unlocated == 1


def test_either_edition_of_naf_finds_firms_of_the_other(tmp_path):
    words = vocabulary().with_codes("naf2025", ["43.41H"])
    old = words.by_code("naf", "43.91B")
    recoded = old._replace(links=old.links | {"recodedAs": [concept_iri("naf2025", "43.41H")]})
    firms = [firm(1, "A", "43.91B"), firm(2, "B", "43.41H", scheme="naf2025"), firm(3, "C")]
    snapshot = snapshot_of(tmp_path, firms, words=replace(words, concepts=words.concepts | {old.iri: recoded}))
    for text in ("couvreur", "43.91B", "43.41H"):
        assert numbers(search(snapshot, SearchRequest(text))) == [1, 2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"near": "Nullepart-les-Oies"}, "not a known place"),
        ({"near": "95.5,2.1"}, "not on the globe"),
        ({"radius": float("nan")}, "radius"),
        ({"limit": -1}, "limit"),
        ({"text": "a" * 301}, "300 characters"),
        ({"text": "ab " * 40}, "32 words"),
        ({"filters": {"activity": ["99.99X"]}}, "activity facet"),
        ({"filters": {"town": ["Gironde"]}}, "town facet"),
        ({"filters": {"colour": ["red"]}}, "no facet"),
    ],
)
def test_a_bad_request_names_its_cause(find, options, cause):
    with pytest.raises(InputError, match=cause):
        find(**options)


def test_suggestions_complete_trades_places_and_names(indexed):
    def texts(typed):
        return [(suggestion.kind, suggestion.text) for suggestion in suggest(indexed, typed)]

    assert texts("zingu")[0] == ("concept", "zingueur")
    assert ("place", "couvreur près de Pujols-sur-Ciron (33)") in texts("couvreur près de pujols-s")
    assert ("firm", "TOITURES LACOSTE") in texts("lacos")
    assert ("firm", "AU BON PAIN") in texts("bon pa")
    assert texts("z") == []


PIECES = (
    "près de d' à au en le la les autour 5 km 0km 2A 33 33210 975 98799 Pau St couvreur sarl 43.91B F1610 ß ½ 東 \0 ²"
)
texts = st.lists(st.sampled_from([*PIECES.split(), *'"«»()*:-+\\.', "\ud800"]) | st.text(max_size=6), max_size=8)


@settings(max_examples=400)
@given(texts, st.sampled_from(" -"), st.none() | texts.map(" ".join))
@example(["près", "de"], " ", None)
def test_any_text_gives_results_or_a_clear_refusal(indexed, pieces, joiner, near):
    try:
        results = search(indexed, SearchRequest(joiner.join(pieces), near))
        suggest(indexed, joiner.join(pieces))
    except InputError as error:
        assert near or "at most" in str(error)
        return
    assert len({(hit.siren, hit.siret) for hit in results.hits}) == min(results.total, 10)
    assert b"NaN" not in as_json(results).encode()
